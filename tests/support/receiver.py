"""A notification service on loopback, to which Apprise's json:// posts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.processes import wait_for


class Receiver(ThreadingHTTPServer):
    """`taken` has what it accepted. `status` may be a function of the attempt's number."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Post)
        self.url = f"json://127.0.0.1:{self.server_port}/s3cret-topic"
        self.status, self.location, self.tried, self.taken = 200, None, 0, []
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    @property
    def messages(self):
        return [(each["title"], each["message"].replace("\r\n", "\n")) for each in self.taken]

    def message(self, number):
        """Wait for a message, counted from 1, and return its title and body."""
        wait_for(lambda: len(self.taken) >= number, f"message {number}")
        return self.messages[number - 1]


class _Post(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = server.status(server.tried + 1) if callable(server.status) else server.status
        server.tried += 1
        server.answering.wait()
        if status == 200:
            server.taken.append(payload)
        self.send_response(status)
        if server.location:
            self.send_header("Location", server.location)
        self.end_headers()

    def log_message(self, *_):
        pass
