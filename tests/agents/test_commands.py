"""`uwm query` and `uwm subscribe`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.processes import wait_for
from tests.support.service import Service, new_jid

PRICES = "(kappa (?price) (rentals ?price))"


@pytest.fixture
def offline(tmp_path):
    """A store that no agent serves."""
    with Service(tmp_path) as service:
        yield service


def subscribe(service, *arguments):
    process = service.spawn("subscribe", *arguments, "--format", "jsonl")
    process.wait_for_line("Subscribed at revision")
    return process


def printed(process, count):
    wait_for(lambda: len(process.stdout) >= count, f"{count} rows")
    return [(row["_change"], row["price"]) for row in map(json.loads, process.stdout)]


def test_query_answers_from_the_store(offline):
    offline.put({"name": "a", "price": 10}, {"name": "b"})
    lines = offline.run("query", PRICES, "--format", "jsonl").stdout.splitlines()
    assert lines == ['{"price": 10}', '{"price": null}']
    assert "SELECT" in offline.run("query", PRICES, "--sql").stdout
    error = offline.run("query", "(kappa (?p) (rental ?p))", expect=2).stderr
    assert "column 14" in error
    assert "Did you mean rentals?" in error


def test_query_asks_an_agent(service, area):
    service.put(area.flat("a", 10))
    asking = ["--agent", service.jid, "--jid", new_jid(), "--format", "csv"]
    assert service.run("query", area.prices, *asking).stdout.split() == ["price", "10"]
    error = service.run("query", "(kappa (?p) (rental ?p))", *asking, expect=2).stderr
    assert "Did you mean rentals?" in error


def test_subscribe_at_an_agent_resumes_with_an_id_and_else_cancels(service, area):
    asking = ["--agent", service.jid, "--jid", jid := new_jid()]
    service.put(area.flat("a", 10))
    named, unnamed = (subscribe(service, area.prices, *asking, *id) for id in [["--id", "x"], []])
    revision = service.put(area.flat("a", 20))
    for process in named, unnamed:
        assert printed(process, 3) == [("added", 10), ("removed", 10), ("added", 20)]
        assert json.loads(process.stdout[2])["_revision"] == revision
        assert process.stop() == 0
    assert [row.id for row in service.store.subscriptions.all(jid)] == ["x"]

    service.put(area.flat("b", 30))
    resumed = subscribe(service, area.prices, *asking, "--id", "x")
    assert resumed.stop() == 0
    assert printed(resumed, 1) == [("added", 30)]
    service.run("subscribe", *asking, "--id", "x", "--cancel")
    assert service.store.subscriptions.all(jid) == []


def test_subscribe_says_when_it_cannot_resume(tmp_path):
    with Service(tmp_path, store={"keep_history": "1ms"}) as service:
        service.put({"name": "a", "price": 10})
        subscribe(service, PRICES, "--id", "x").kill()
        latest = service.put({"name": "a", "price": 20})
        wait_for(lambda: service.store.prune() or service.store.oldest_revision() == latest)
        assert printed(subscribe(service, PRICES, "--id", "x"), 2) == [
            ("reset", None),
            ("added", 20),
        ]


class Webhook(HTTPServer):
    """Where Apprise's json:// posts. `taken` has the lines of each notification that it took."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Post)
        self.url = f"json://127.0.0.1:{self.server_port}/"
        self.status, self.tried, self.taken = 200, 0, []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    @property
    def lines(self):
        return [line for notification in self.taken for line in notification]


class Post(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        if (status := self.server.status) == 200:
            self.server.taken.append(message.splitlines())
        self.server.tried += 1
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server
        server.shutdown()


def test_notify_skips_the_first_result_digests_a_burst_and_drops_nothing(offline, webhook):
    arguments = [PRICES, "--id", "x", "--notify", webhook.url, "--pace", "2"]
    offline.put({"name": "first", "price": 0})
    process = subscribe(offline, *arguments)

    def arrive(prices):
        for price in prices:
            offline.put({"name": f"f{price}", "price": price})

    def notified(count):
        wait_for(lambda: len(webhook.lines) >= count, "notifications")
        return webhook.lines == [f"+ price: {price}" for price in range(1, count + 1)]

    arrive(range(1, 21))
    assert notified(20)
    assert len(webhook.taken) <= 5

    webhook.status, tried = 500, webhook.tried
    arrive([21])
    wait_for(lambda: webhook.tried > tried)
    webhook.status = 200
    assert notified(21)

    webhook.status, tried = 500, webhook.tried
    arrive([22])
    wait_for(lambda: webhook.tried > tried)
    process.kill()
    webhook.status = 200
    subscribe(offline, *arguments)
    assert notified(22)


def test_a_notify_address_that_is_no_good_is_not_shown(offline):
    error = offline.run("subscribe", PRICES, "--notify", "nosuch://s3cret", expect=2).stderr
    assert "ntfy://" in error
    assert "s3cret" not in error
