"""Elasticsearch Serverless cannot be run here, so a mock answers the few calls that UWM makes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.flats import flat
from uwm.store.export import Index, mirror, own_fields


class Serverless(BaseHTTPRequestHandler):
    """It has one index, whose settings are hidden."""

    def do_GET(self):
        mappings = self.server.mappings
        index = {"flats": {"aliases": {}, "mappings": mappings, "settings": {}}}
        self._send(index, 404 if mappings is None else 200)

    def do_PUT(self):
        body = json.loads(self._body())
        if self.path.endswith("/_mapping"):
            self.server.mappings |= body
        else:
            self.server.mappings, self.server.documents = body["mappings"], {}
        self._send({"acknowledged": True})

    def do_POST(self):
        lines, items = map(json.loads, self._body().splitlines()), []
        for line in lines:
            [(action, target)] = line.items()
            if action == "index":
                self.server.documents[target["_id"]] = next(lines)
            else:
                del self.server.documents[target["_id"]]
            items.append({action: {"status": 200}})
        self._send({"items": items})

    def _body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def _send(self, answer, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Serverless) as server:
        server.mappings, server.documents = None, {}
        server.url = f"http://127.0.0.1:{server.server_port}/flats"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_an_index_with_no_uuid_gets_only_changes_until_it_is_made_anew(store, server):
    def send():
        fields = own_fields(store.relations["flats"])
        report = mirror(store, fields, Index(server.url, fields))
        return report.written, report.removed, len(server.documents)

    store.load("flats", map(flat, range(3)))
    assert send() == (3, 0, 3)
    store.load("flats", [flat(0), flat(1, price=1.0)], replace=True)
    assert send() == (1, 1, 2)

    server.mappings, server.documents = {"_meta": {"owner": "ann"}}, {}
    assert send() == (2, 0, 2)
    assert server.mappings["_meta"]["owner"] == "ann"
