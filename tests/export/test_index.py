import base64
from datetime import UTC, datetime

import pytest

from tests.support.flats import flat
from tests.support.opensearch import OpenSearch
from tests.support.processes import free_port, uwm
from tests.support.site import Response
from uwm.errors import UwmError
from uwm.ontology.relations import ARTICLES
from uwm.store.export import Index, mirror, news_please_fields, own_fields


@pytest.fixture(scope="module")
def server():
    with OpenSearch() as server:
        yield server


def send(store, address):
    fields = own_fields(store.relations["flats"])
    report = mirror(store, fields, Index(address, fields))
    return report.written, report.removed, len(report.rejected)


def titles(documents):
    return sorted(document["title"] for document in documents)


def test_a_second_run_sends_only_what_changed(store, server, tmp_path):
    flats = [flat(number) for number in range(2500)]
    store.load("flats", flats)
    assert "2,500 written" in uwm("export", "flats", "--to", server.url(), cwd=tmp_path).stderr
    assert len(server.search("flats")) == 2500
    assert send(store, server.url("flats")) == (0, 0, 0)

    store.load("flats", [flat(1, price=250.5), *flats[2:], flat("new\né")], replace=True)
    assert send(store, server.url("flats")) == (2, 1, 0)
    assert set(titles(server.search("flats"))) == {
        row["title"] for row in store.history.rows("flats")
    }
    assert titles(server.search("flats", {"range": {"price": {"gt": 250.2}}})) == ["Flat 1"]
    writes = server.ask("GET", "flats/_stats")["_all"]["primaries"]["indexing"]
    assert (writes["index_total"], writes["delete_total"]) == (2502, 1)


def test_rejected_documents_are_reported_and_tried_again(store, server, tmp_path):
    server.ask("PUT", "strict", {"mappings": {"properties": {"pcode": {"type": "integer"}}}})
    store.load("flats", [flat(1, pcode="10115"), flat(2, pcode="SW6"), flat(3, pcode="N1")])
    done = uwm("export", "flats", "--to", server.url("strict"), cwd=tmp_path, expect=1)
    assert "rejected https://example.org/flats/2: failed to parse field [pcode]" in done.stderr
    assert send(store, server.url("strict")) == (0, 0, 2)

    store.load("flats", [flat(2, pcode="75001")])
    assert send(store, server.url("strict")) == (1, 0, 1)
    assert titles(server.search("strict")) == ["Flat 1", "Flat 2"]

    server.ask("DELETE", "strict")
    assert send(store, server.url("strict")) == (3, 0, 0)


def test_the_dates_of_news_please_are_searchable(store, server):
    published = datetime(2026, 5, 3, 9, 30, tzinfo=UTC)
    store.load("articles", [{"link": "https://example.org/a", "published": published}])
    fields = news_please_fields(ARTICLES)
    assert mirror(store, fields, Index(server.url("news"), fields)).written == 1
    [found] = server.search("news", {"range": {"date_publish": {"gt": "2026-05-03 09:00:00"}}})
    assert found["url"] == "https://example.org/a"


def test_the_servers_own_reason_is_passed_on(store, server):
    with pytest.raises(UwmError, match="must be lowercase"):
        send(store, server.url("Flats"))


def test_a_password_is_sent_and_never_shown(store, site, monkeypatch):
    site.routes["/flats"] = Response("No", 401)
    monkeypatch.setenv("UWM_INDEX_PASSWORD", "from-env")
    for login, pair in [("ann:s%40cret", b"ann:s@cret"), ("ann", b"ann:from-env")]:
        with pytest.raises(UwmError, match="answered 401") as caught:
            send(store, site.url("/flats").replace("//", f"//{login}@"))
        assert "cret" not in str(caught.value)
        assert (
            site.requests[-1].headers["Authorization"] == f"Basic {base64.b64encode(pair).decode()}"
        )


def test_a_busy_server_is_asked_again_and_a_stranger_is_named(store, site):
    answers = [Response("Busy", 429), Response("<html>A web site</html>")]
    site.routes["/flats"] = lambda request: answers.pop(0)
    with pytest.raises(UwmError, match="does not answer as an Elasticsearch"):
        send(store, site.url("/flats"))


def test_a_server_that_is_down(store):
    with pytest.raises(UwmError, match="Cannot reach"):
        send(store, f"http://127.0.0.1:{free_port()}/flats")
