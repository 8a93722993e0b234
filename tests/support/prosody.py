"""A Prosody server of our own, for the domain `localhost`, on a free loopback port."""

import os
import subprocess
from pathlib import Path

from tests.support import needs
from tests.support.processes import Process, free_port, is_listening, wait_for

_CONFIG = Path(__file__).with_name("prosody.cfg.lua")


class Prosody:
    """Use it in a `with` statement. Clients verify its certificate with `ca_file`."""

    def __init__(self, folder, rate=None):
        """`rate` limits each client. Debian's own settings have "10kb/s"."""
        self._program = needs.program("prosody")
        self.port = free_port()
        self.folder = Path(folder)
        self.ca_file = self.folder / "localhost.crt"
        self._env = {"PROSODY_FOLDER": str(folder), "PROSODY_PORT": str(self.port)}
        self._env |= {"PROSODY_RATE": rate} if rate else {}

    def __enter__(self):
        (self.folder / "data").mkdir(parents=True)
        request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost"
        request += " -addext subjectAltName=DNS:localhost -keyout localhost.key -out localhost.crt"
        self._run(needs.program("openssl"), *request.split())
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def register(self, user, password):
        """Create an account, or set its password, and return its JID."""
        control = needs.program("prosodyctl")
        self._run(control, "--config", _CONFIG, "register", user, "localhost", password)
        return f"{user}@localhost"

    def start(self):
        self.process = Process([self._program, "-F", "--config", _CONFIG], env=self._env)
        wait_for(lambda: is_listening(self.port), "Prosody to listen")

    def stop(self):
        self.process.stop()

    def kill(self):
        self.process.kill()

    def restart(self):
        self.stop()
        self.start()

    def _run(self, *command):
        env = os.environ | self._env
        subprocess.run(command, cwd=self.folder, env=env, check=True, capture_output=True)
