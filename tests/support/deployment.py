"""The services of docker-compose.yml as plain processes, for machines with no container engine.

Each gets the command, environment and volumes that the file gives it. Volumes become folders,
hosts become loopback, and ports become free ones. PostgreSQL is the machine's own.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
from psycopg import sql

from tests.support import needs
from tests.support.postgres import Postgres
from tests.support.processes import Process, free_port, is_listening, wait_for
from uwm.agents import Client

AGENT = "uwm@localhost"


def read_compose_file(folder=needs.ROOT):
    """Return the file as Compose itself reads it, which fails if it is not valid."""
    command = [needs.program("docker-compose"), "--env-file", os.devnull, "config", "--format=json"]
    done = subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))


class Deployment:
    """Use it in a `with` statement, which runs `setup` and starts both servers."""

    def __init__(self):
        needs.program("prosody")
        # Not under pytest's folders, which Prosody's own user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="uwm-deployment-")).resolve()
        self.xmpp_port, self.dashboard_port = free_port(), free_port()
        self.certificate = self.folder / "common-secrets" / "certificate.pem"
        self.postgres = Postgres()
        self._stack = ExitStack()

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, self.folder)
            stack.enter_context(self.postgres)
            stack.enter_context(self._stack)
            self._lay_out()
            self.run("setup")
            self._protect_database()
            self.start_prosody()
            self._exit = stack.pop_all().close
        return self

    def __exit__(self, *_):
        self._exit()

    def add_sources(self, sources):
        """Edit deploy/uwm.toml as an operator would. Each source is a dict of its keys."""
        with (self.folder / "deploy" / "uwm.toml").open("a", encoding="utf-8") as settings:
            for source in sources:
                keys = {"relation": "rentals", "delay": "0s", **source}
                lines = (f"{key} = {json.dumps(value)}" for key, value in keys.items())
                print("[[source]]", *lines, sep="\n", file=settings)

    def start(self, service, **environment):
        """Start a service in the background, as `docker compose up` would."""
        command, folder, given = self._describe(service)
        return self._stack.enter_context(Process(command, folder, given | environment))

    def start_prosody(self):
        self.prosody = self.start("prosody")
        wait_for(lambda: is_listening(self.xmpp_port), "Prosody to listen")

    def run(self, service, *command, expect=0, **environment):
        """Run a command, or the service's own, to its end, as `docker compose run` would."""
        command, folder, given = self._describe(service, command)
        env = os.environ | given | environment
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def check_health(self, service, expect=0):
        self.run(service, *self._services[service]["healthcheck"]["test"][1:], expect=expect)

    def add_client(self, name, **options):
        """Make an account with the documented command, and return a Client for it."""
        jid, password = self.run("prosody", "add-client", name).stdout.split()
        place = {"server": "127.0.0.1", "port": self.xmpp_port, "ca_file": self.certificate}
        return Client(jid, password, AGENT, **place, **options)

    def _lay_out(self):
        shutil.copy(needs.ROOT / "docker-compose.yml", self.folder)
        shutil.copytree(needs.ROOT / "deploy", self.folder / "deploy")
        compose = read_compose_file(self.folder)
        self._services = compose["services"]
        for volume in compose["volumes"]:
            (self.folder / volume).mkdir()
        if os.geteuid() == 0:
            for path in [self.folder, *self.folder.rglob("*")]:
                shutil.chown(path, "prosody", "prosody")

    def _protect_database(self):
        """Do what PostgreSQL's image does with POSTGRES_USER and POSTGRES_PASSWORD_FILE."""
        given = self._environment("postgres")
        user = sql.Identifier(given["POSTGRES_USER"])
        password = Path(given["POSTGRES_PASSWORD_FILE"]).read_text().strip()
        with psycopg.connect(self.postgres.url(), autocommit=True) as server:
            server.execute(sql.SQL("CREATE DATABASE {}").format(user))
            server.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(user, password))
            [rules] = server.execute("SHOW hba_file").fetchone()
            Path(rules).write_text("host all all all scram-sha-256\n")
            server.execute("SELECT pg_reload_conf()")

    def _describe(self, name, command=()):
        service = self._services[name]
        command = list(command or service["command"])
        if service["build"]["target"] == "prosody" and os.geteuid() == 0:
            command[:0] = ["setpriv", "--reuid=prosody", "--regid=prosody", "--clear-groups"]
        programs = [self.folder / "deploy" / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        environment = self._environment(name) | {"PATH": os.pathsep.join(map(str, programs))}
        folder = self._outside(name, service.get("working_dir", str(self.folder)))
        return command, folder, environment

    def _environment(self, name):
        here = {
            r"^(prosody|0\.0\.0\.0)$": "127.0.0.1",
            r"@postgres:5432/": f"@127.0.0.1:{self.postgres.port}/",
            r"^5222$": str(self.xmpp_port),
            r"^10000$": str(self.dashboard_port),
        }
        environment = {}
        for key, value in self._services[name]["environment"].items():
            for pattern, replacement in here.items():
                value = re.sub(pattern, replacement, value)
            environment[key] = self._outside(name, value)
        return environment

    def _outside(self, name, path):
        """Return where a path in the service's container is, if one of its volumes has it."""
        for volume in self._services[name]["volumes"]:
            if Path(path).is_relative_to(volume["target"]):
                inside = Path(path).relative_to(volume["target"])
                return str(self.folder / volume["source"] / inside)
        return path


def kill_container(process):
    """End a service with all its children at once, as `docker kill` does."""
    os.killpg(process.pid, signal.SIGKILL)
    process.kill()
