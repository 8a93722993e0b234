"""A website on loopback whose pages a test can change."""

import contextlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic


@dataclass
class Request:
    path: str
    """With its query."""
    headers: Message
    time: float
    method: str = "GET"
    body: str = ""


@dataclass
class Response:
    body: str | bytes | Iterable[bytes] = b""
    """An iterable is sent piece by piece, with no Content-Length."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site:
    """Use it in a `with` statement.

    `routes` maps a path (with or else without its query) to HTML, a Response, or a function from
    a Request to either. `requests` lists what was asked for.
    """

    def __init__(self, routes=None, host="127.0.0.1", port=0):
        self.routes = dict(routes or {})
        self.requests = []
        self._server = _Server((host, port), _Handler)
        self._server.site = self
        self.host, self.port = self._server.server_address

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return f"http://{self.host}:{self.port}{path}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def answer(self, request):
        self.requests.append(request)
        absent = self.routes.get(request.path.partition("?")[0], Response("Not found", 404))
        route = self.routes.get(request.path, absent)
        response = route(request) if callable(route) else route
        return response if isinstance(response, Response) else Response(response)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Crawlers hang up on purpose.
            super().handle()

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode(errors="replace")
        request = Request(self.path, self.headers, monotonic(), self.command, sent)
        response = self.server.site.answer(request)
        body, headers = response.body, {"Content-Type": "text/html"}
        if isinstance(body, str):
            body, headers = body.encode(), {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, bytes):
            body, headers["Content-Length"] = [body], len(body)
        else:
            headers["Connection"] = "close"
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
