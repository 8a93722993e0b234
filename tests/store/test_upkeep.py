"""Subscriptions' rows, pruning and copying."""

from dataclasses import replace

import pytest

from tests.support.processes import uwm
from tests.support.stores import RULES, column, counts, flat, listing, settings_for
from uwm.config.stored import Definition
from uwm.errors import InputError
from uwm.store import CachedPage, Cursor, NewWrapper, SavedPage, Subscription, open_store
from uwm.store.alert_cursors import AlertCursor
from uwm.store.copying import copy_store

ALERT = Subscription("ann@localhost", "id " * 2000, "(kappa (?p) (flats ?p))", None, {"to": "é\0"})


def test_subscriptions_are_saved_advanced_and_removed_without_a_revision(store):
    kept, before = store.subscriptions, store.revision()
    other = replace(ALERT, owner="bob@localhost")
    for subscription in replace(ALERT, query="old"), ALERT, other:
        kept.save(subscription)
    kept.advance({(ALERT.owner, ALERT.id): 7, ("gone@localhost", "x"): 7}, through=9)

    assert kept.all() == [replace(ALERT, revision=7), other]
    assert (kept.all(other.owner), kept.through()) == ([other], 9)
    assert [kept.remove(other.owner, other.id), kept.remove(other.owner, other.id)] == [True, False]
    assert store.revision() == before


@pytest.fixture
def forgetful(store, store_url, tmp_path):
    """The same store, under settings that keep no history."""
    with open_store(settings_for(store_url, tmp_path, store={"keep_history": "0.001ms"})) as opened:
        yield opened


def test_pruning_forgets_ended_versions_once_they_are_old(store, crawl, forgetful, monkeypatch):
    monkeypatch.setattr("uwm.store.pruning._REVISIONS_AT_ONCE", 2)
    for price in range(1, 7):
        last = crawl([flat(1, price), flat(2)])

    assert (store.prune(), store.oldest_revision()) == (0, 0)
    # Five prices, and the source's row from when it was new.
    assert (forgetful.prune(), store.oldest_revision()) == (6, last.revision)
    assert (store.prune(), store.oldest_revision()) == (0, last.revision)
    assert column(store, "price", revision=last.revision) == [6, 102]
    assert store.sources.crawls("north") == []
    for row in list(store.history.rows("flats")):
        [version] = store.history.versions("flats", row["_record"])
        assert version.time is not None


def test_an_export_still_hears_of_removals_after_pruning(store, crawl, forgetful):
    cursor = Cursor(crawl([flat(1), flat(2)]).revision, {"rejected": []})
    store.cursors.set("flats", "folder", cursor)
    for price in range(1, 5):
        crawl([flat(1, price)])
    forgetful.prune()

    assert (store.cursors.get("flats", "folder"), store.cursors.get("flats", "x")) == (cursor, None)
    changes = store.history.changes("flats", cursor.revision, store.revision())
    assert [row and row["price"] for _, row in changes] == [None, 4]


def everything(store):
    sources = store.sources
    return (
        (store.id, store.revision(), store.subscriptions.all(), store.cursors.get("flats", "out")),
        (sources.notes("north"), sources.trouble_page("north"), sources.first_revisions()),
        (store.alert_cursors.all(), store.live.definition("alert", "a")),
        (sources.status(), sources.wrappers("north"), sources.crawls("north")),
        (
            sources.last_page("north"),
            sources.cached_page("north", "a"),
            sources.seen("paper", "ab"),
        ),
        {
            (name, row["_record"]): store.history.versions(name, row["_record"])
            for name in store.relations
            for row in list(store.history.rows(name))
        },
    )


def test_a_copy_goes_on_where_the_store_stopped(store, settings, crawl, postgres, tmp_path):
    kept = {"page": SavedPage("/", "<p>é"), "cache": {"a": CachedPage("e", None, None, b"\0\\")}}
    crawl([flat(1, garden=True), flat(2), flat(3)], wrapper=NewWrapper("A -> ε", "first"), **kept)
    crawl([flat(1, 5, garden=False), flat(2)], complete=True, cache={"a": None})
    store.commit_articles(settings.source("paper"), [flat(1, text="tab\there")], {"a": "1"})
    crawl([], state="blocked", notes={"n": ["\0"]}, trouble_page=SavedPage("/", "Who are you?"))
    store.sources.request_crawl("north")
    store.alert_cursors.save(AlertCursor("a", "phone", 2, {"unsent": ["é"]}))
    store.live.save(
        Definition("alert", "a", {"query": "flats", "notify": "json://127.0.0.1"}, False)
    )
    store.live.refresh()
    store.subscriptions.save(ALERT)
    store.cursors.set("flats", "out", Cursor(2))
    other_kind = postgres.new_database() if store.dialect == "sqlite" else f"sqlite:///{tmp_path}/c"
    without_garden = settings_for(settings.store.url, tmp_path, RULES.replace("boolean garden", ""))

    with open_store(without_garden) as origin:
        assert copy_store(origin, other_kind).subscriptions == 1
    with open_store(settings_for(other_kind, tmp_path)) as copy:
        assert everything(copy) == everything(store)
        again = listing([flat(1, 5, garden=False), flat(2)])
        assert counts(copy.commit_listing(settings.source("north"), again)) == (0, 0, 1)
    with pytest.raises(InputError, match="already holds a store"):
        copy_store(store, other_kind)


def test_the_command_copies_and_says_what_to_do_next(postgres, tmp_path):
    (tmp_path / "uwm.toml").write_text("")

    assert "set store.url" in uwm("copy", postgres.new_database(), cwd=tmp_path).stderr
    assert "postgresql://user" in uwm("copy", "mysql:uwm", cwd=tmp_path, expect=2).stderr
