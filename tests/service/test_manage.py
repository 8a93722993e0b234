"""Changing sources and alerts, as the command line, the dashboard and the agent do."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.processes import wait_for
from tests.support.stores import flat, listing
from uwm.config import load_settings
from uwm.errors import InputError, NotAllowedError, UwmError
from uwm.service.alerts.destination import DeliveryError, Destination
from uwm.service.manage import Manager
from uwm.store import open_store

NORTH = {"url": "https://www.north.example/flats", "rules": "real-estate"}
IN_FILE = """
[[relation]]
name = "homes"
rules = ["real-estate"]

[[source]]
name = "north"
relation = "homes"
url = "https://file.example/"
"""


def append(config, store, text):
    config.write_text(config.read_text() + text)
    wait_for(store.live.refresh, "the edit to be taken up")


@pytest.fixture
def remote(store):
    return Manager(store, remote=True)


def test_what_is_added_gets_names_and_is_seen_by_every_process(store_url, config, manager):
    with open_store(load_settings(config)) as running:
        manager.add_source(NORTH)
        manager.add_source({**NORTH, "url": "https://north.example/houses?x=1"})
        manager.add_source({"url": "https://north.example/", "rules": ["jobs"]})
        manager.add_source({"url": "https://plain.example/"})
        assert running.live.refresh()
        assert not running.live.refresh()
        assert [(each.name, each.relation) for each in running.settings.sources] == [
            ("north.example", "rentals"),
            ("north.example-houses", "rentals"),
            ("north.example-2", "jobs"),
            ("plain.example", "items"),
        ]
        assert running.history.count("jobs") == 0
    with pytest.raises(InputError, match=r"north\.example watches that address already"):
        manager.add_source(NORTH)


def test_changes_at_the_same_moment_all_count(store_url, config, store):
    def add(number):
        with open_store(load_settings(config)) as own:
            return (
                Manager(own).add_source({**NORTH, "url": f"https://north.example/?{number}"}).name
            )

    with ThreadPoolExecutor(4) as pool:
        names = set(pool.map(add, range(4)))
    store.live.refresh()
    assert {(each.source, each.state) for each in store.sources.status(removed=True)} == {
        (name, "new") for name in names
    }
    assert len(names) == 4


def test_a_rules_file_is_kept_in_the_store_and_an_example_makes_a_column(config, manager, tmp_path):
    (rules := tmp_path / "boats.rules").write_text("title title\nnumber feet = {[0-9]+} ft")
    manager.add_source({**NORTH, "rules": [str(rules)], "examples": {"Agent": "${HOME}"}})
    rules.unlink()
    with open_store(load_settings(config)) as later:
        boats = later.relations["boats"]
        assert boats.columns == ("title", "feet")
        assert "agent" in boats.attributes
        assert later.settings.sources[0].examples == {"agent": "${HOME}"}


def test_a_draft_and_a_refused_change_store_nothing(store, manager):
    source, settings = manager.draft_source(NORTH)
    assert "price" in [rule.name for rule in settings.rules_for(source)]
    for keys, message in [
        ({"url": "north.example"}, "url: expected an address"),
        ({**NORTH, "evry": "1h"}, "Did you mean every"),
        ({**NORTH, "relation": "sources"}, "UWM itself fills"),
        ({**NORTH, "relation": "two words"}, "name: expected a letter"),
        ({**NORTH, "rules": [{"text": "numbr x"}]}, "line 1, column 1"),
        ({**NORTH, "examples": {"source": "x"}}, "its own source"),
        ({}, "url: this key is required"),
    ]:
        with pytest.raises(InputError, match=message):
            manager.add_source(keys)
    assert not store.live.refresh()
    assert set(store.relations) == {"articles", "sources"}
    assert store.sources.status(removed=True) == []


def test_a_source_is_edited_paused_crawled_and_removed(store_url, store, manager):
    def requested():
        return store.sources.status()[0].requested

    source = manager.add_source({**NORTH, "name": "n", "headers": {"Authorization": "s3cret"}})
    store.commit_listing(source, listing([flat(1), flat(2)]))
    assert manager.edit_source("n", {"every": "5m"}).every == timedelta(minutes=5)
    manager.pause_source("n")
    assert store.settings.source("n").paused
    assert manager.stored_keys("source", "n").keys() == {
        "name",
        "url",
        "relation",
        "every",
        "paused",
    }
    manager.pause_source("n", paused=False)
    assert not requested()
    moved = manager.edit_source("n", {"url": "https://other.example/", "every": None})
    assert (moved.headers, moved.every) == ({}, timedelta(hours=1))
    assert requested()

    before = store.revision()
    assert manager.remove_source("n") == 2
    assert store.settings.sources == ()
    assert store.history.count("rentals") == 0
    assert len(list(store.history.rows("rentals", before))) == 2
    with pytest.raises(InputError, match="There is no source"):
        manager.crawl_now("n")


def test_the_file_wins_a_clash_and_is_changed_only_there(config, store, manager):
    manager.add_source({**NORTH, "name": "north"})
    append(config, store, IN_FILE)
    assert [each.url for each in store.settings.sources] == ["https://file.example/"]
    assert "stored source north is not in use" in store.live.problems[0]
    manager.remove_source("north")
    assert store.live.problems == ()
    for change in [manager.remove_source, manager.pause_source]:
        with pytest.raises(NotAllowedError, match="settings file"):
            change("north")
    with pytest.raises(NotAllowedError, match="settings file"):
        manager.add_source({**NORTH, "name": "north"})
    manager.crawl_now("north")
    assert store.sources.status()[0].requested


def test_a_remote_caller_reaches_nothing_private(remote, site, receiver, config, store):
    private = {"url": site.url()}
    alert = {"query": "articles", "notify": receiver.url}
    for change in [
        lambda: remote.add_source(private),
        lambda: remote.draft_source({"url": site.url().replace("127.0.0.1", "localhost")}),
        lambda: remote.add_alert(alert),
        lambda: remote.test_addresses([receiver.url]),
    ]:
        with pytest.raises(NotAllowedError, match="allow_private"):
            change()
    assert (site.requests, receiver.tried) == ([], 0)

    append(config, store, "[crawl]\nallow_private = true\n")
    assert remote.add_source(private).is_remote
    remote.test_alert(remote.add_alert(alert).name)
    assert receiver.message(1)[0] == "articles: a test"


def test_a_remote_caller_names_no_file_or_proxy(remote, site, receiver, config, store, tmp_path):
    append(config, store, "[crawl]\nallow_private = true\n")
    (file := tmp_path / "mine.rules").write_text("boolean garden")
    for keys in [{"rules": str(file)}, {"wrapper": str(file)}, {"proxy": site.url()}]:
        with pytest.raises(NotAllowedError, match="only on the machine"):
            remote.add_source({"url": site.url(), **keys})
    with pytest.raises(NotAllowedError, match="uses a file"):
        remote.add_alert({"query": "articles", "notify": f"{receiver.url}?Templ%61te={file}"})


def test_a_remote_edit_does_not_inherit_a_local_callers_trust(manager, remote, site, receiver):
    manager.add_source({"name": "lan", "url": site.url()})
    assert not remote.edit_source("lan", {"every": "2h", "url": site.url()}).is_remote
    for keys in [{"url": site.url("/other")}, {"body": "a=1"}]:
        with pytest.raises(NotAllowedError):
            remote.edit_source("lan", keys)
    manager.add_alert({"name": "a", "query": "items", "notify": receiver.url})
    assert not remote.edit_alert("a", {"pace": "1m"}).is_remote
    with pytest.raises(NotAllowedError):
        remote.edit_alert("a", {"notify": f"{receiver.url}/other"})


def test_each_connection_of_a_guarded_address_is_checked(receiver, other_receiver, monkeypatch):
    with pytest.raises(DeliveryError, match="private address"):
        Destination(receiver.url, guarded=True).send("title", "body")
    assert receiver.tried == 0

    # The first connection stands in for a public host, which then redirects.
    verdicts = iter([True])
    monkeypatch.setattr("uwm.crawl.addresses.is_public", lambda _: next(verdicts, False))
    receiver.status, receiver.location = 307, other_receiver.url.replace("json", "http")
    with pytest.raises(DeliveryError, match="private address"):
        Destination(receiver.url, guarded=True).send("title", "body")
    assert (receiver.tried, other_receiver.tried) == (1, 0)
    Destination(receiver.url).send("title", "body")
    assert other_receiver.tried == 1


def test_an_alert_is_checked_tested_and_removed(store, manager, receiver):
    manager.add_source(NORTH)
    alert = {"query": "rentals where price < 400", "notify": [receiver.url]}
    for keys, message in [
        ({"query": "rentals where prise < 4"}, "Did you mean price"),
        ({"notify": "nosuch://s3cret-topic"}, "ntfy://TOPIC"),
        ({"notify": []}, "at least one"),
        ({"same": ["titel"]}, "Did you mean title"),
        ({"on": ["old"]}, "expected 'new', 'changed' or 'gone'"),
    ]:
        with pytest.raises(InputError, match=message) as caught:
            manager.add_alert(alert | keys)
        assert "s3cret" not in str(caught.value)
    assert [manager.add_alert(alert).name for _ in range(2)] == ["rentals", "rentals-2"]
    assert "notify" not in manager.stored_keys("alert", "rentals")
    receiver.status = 401
    with pytest.raises(UwmError, match="HTTP status 401"):
        manager.test_alert("rentals")
    manager.remove_alert("rentals")
    assert [each.name for each in store.settings.alerts] == ["rentals-2"]
    assert [each.alert for each in store.alert_cursors.all()] == ["rentals-2"]
