"""A PostgreSQL server of our own, on a free loopback port."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import needs
from tests.support.processes import Process, free_port, is_listening, wait_for


class Postgres:
    """Use it in a `with` statement. The user `uwm` needs no password."""

    def __init__(self):
        self._programs = Path(needs.program("initdb")).parent
        self.port = free_port()
        # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="uwm-postgres-"))
        self._numbers = itertools.count(1)

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        # A linguistic collation, as most servers have: under "C" wrong orderings would pass.
        collation = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        self._run("initdb", "-U", "uwm", "-A", "trust", "-E", "UTF8", "--no-sync", *collation)
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.kill()
        shutil.rmtree(self._folder)

    def url(self, database="postgres"):
        return f"postgresql://uwm@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """Create an empty database, and return its URL."""
        name = f"test{next(self._numbers)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "uwm", name)
        return self.url(name)

    def start(self):
        # Without fsync a commit still outlives the server's death, though not the machine's.
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=200"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "fast")

    def kill(self):
        """End it with no checkpoint, so that the next start is a crash recovery."""
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def restart(self):
        self.stop()
        self.start()

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, *arguments],
            cwd=self._folder,
            env={"PGDATA": str(self._folder / "data"), "PATH": os.defpath},
            user=self._user,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{program}: {done.stdout}{done.stderr}"


class PgBouncer:
    """Use it in a `with` statement. It has one database under three names, for its pool modes."""

    def __init__(self, postgres, url):
        self._program = needs.program("pgbouncer")
        self.port = free_port()
        server = f"host=127.0.0.1 port={postgres.port} user=uwm dbname={url.rpartition('/')[2]}"
        self._settings = f"""[databases]
session = {server} pool_mode=session
transaction = {server} pool_mode=transaction
single = {server} pool_mode=transaction pool_size=1
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {self.port}
unix_socket_dir =
auth_type = any
"""

    def __enter__(self):
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.NamedTemporaryFile("w", suffix=".ini"))
            file.write(self._settings)
            file.flush()
            # It too refuses to run as root.
            user = ["--user", "postgres"] if os.geteuid() == 0 else []
            stack.enter_context(Process([self._program, *user, file.name]))
            wait_for(lambda: is_listening(self.port), "PgBouncer")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def url(self, database):
        return f"postgresql://uwm@127.0.0.1:{self.port}/{database}"
