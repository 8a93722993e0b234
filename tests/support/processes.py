"""Running `uwm` and servers as real processes."""

import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time

UWM = [sys.executable, "-m", "uwm.cli"]
_ports = random.SystemRandom()


def free_port():
    """Return an unused loopback port, below those that the kernel gives to outgoing connections."""
    while True:
        port = _ports.randrange(12000, 32000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, what="the condition", timeout=60):
    """Return the first true value of `condition()`, or fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.05)
    return value


def uwm(*arguments, cwd=None, env=None, stdin=None, expect=0, timeout=120):
    """Run a command to its end, and check its exit code unless `expect` is None."""
    done = subprocess.run(
        [*UWM, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def uwm_rows(*arguments, **options):
    """Run a command that prints rows, and return them."""
    output = uwm(*arguments, "--format", "jsonl", **options).stdout
    return [json.loads(line) for line in output.split("\n") if line]


class Process:
    """A program in the background. `stdout` and `stderr` are the lines that it has printed."""

    def __init__(self, command, cwd=None, env=None):
        self.popen = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        self.pid = self.popen.pid
        self.stdout, self.stderr = [], []
        self._readers = [
            threading.Thread(target=_collect, args=pair, daemon=True)
            for pair in [(self.popen.stdout, self.stdout), (self.popen.stderr, self.stderr)]
        ]
        for reader in self._readers:
            reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            # Open pipes show that children are left. With none, the id may be a stranger's by now.
            if self._is_printing():
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(self.pid, signal.SIGKILL)

    def _is_printing(self):
        return any(reader.is_alive() for reader in self._readers)

    @property
    def output(self):
        return "\n".join(self.stdout + self.stderr)

    def wait_for_line(self, text, timeout=60):
        """Return the first line, of either stream, that holds `text`."""

        def find():
            ended = not self._is_printing()
            line = next((line for line in self.stdout + self.stderr if text in line), None)
            assert line or not ended, f"it ended without printing {text!r}:\n{self.output}"
            return line

        try:
            return wait_for(find, f"a line with {text!r}", timeout)
        except AssertionError as error:
            error.add_note(self.output)
            raise

    def stop(self, how=signal.SIGTERM):
        """Signal the program itself, not its children, and return its exit code."""
        self.popen.send_signal(how)
        code = self.popen.wait(60)
        for reader in self._readers:
            reader.join(2)
        return code

    def kill(self):
        return self.stop(signal.SIGKILL)


def start_uwm(*arguments, cwd=None, env=None):
    """Start a command in the background. Use the result in a `with` statement."""
    return Process([*UWM, *arguments], cwd, env)


def _collect(stream, lines):
    with stream:
        for line in stream:
            lines.append(line.rstrip("\n"))
