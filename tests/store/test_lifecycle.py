"""Sources that leave the settings, are renamed or removed, and what else is kept of each."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.stores import column, counts, flat, listing
from uwm.config import load_settings
from uwm.config.loading import make_settings
from uwm.errors import InputError
from uwm.store import CrawlProgress, NewWrapper, Outcome, SavedPage, State, open_store

NORTH, SOUTH = "https://north.example/", "https://south.example/"


@pytest.fixture
def declare(store_url, tmp_path):
    """Open the store with a settings file that has these sources, as NAME=URL."""

    def opened(file="uwm.toml", relation="flats", **sources):
        lines = [f'store.url = "{store_url}"', "[[relation]]", 'name = "flats"']
        lines += ['rules = ["real-estate"]']
        for name, url in sources.items():
            lines += [
                "[[source]]",
                f'name = "{name}"',
                f'relation = "{relation}"',
                f'url = "{url}"',
            ]
        (tmp_path / file).write_text("\n".join(lines), encoding="utf-8")
        return open_store(load_settings(tmp_path / file))

    return opened


def commit(store, name, records, **options):
    return store.commit_listing(store.settings.source(name), listing(records, **options))


def states(store):
    return {row["source"]: (row["state"], row["records"]) for row in store.history.rows("sources")}


def test_a_source_that_leaves_the_file_keeps_its_rows_and_may_come_back(declare):
    with declare(north=NORTH, south=SOUTH) as store:
        commit(store, "north", [flat(1)], state="failed", reason="Page 2 is gone.")
    with declare(south=SOUTH) as store:
        assert states(store) == {"north": ("removed", 1), "south": ("new", 0)}
        assert [each.source for each in store.sources.status(removed=True)] == ["south", "north"]
        assert column(store, "source") == ["north"]
    with declare(north=NORTH, south=SOUTH) as store:
        north, _ = store.sources.status(removed=True)
        assert (north.state, north.reason) == ("failed", "Page 2 is gone.")


def test_only_the_file_that_declared_a_source_marks_it(declare, store_url):
    declare(north=NORTH).close()
    declare("other.toml", south=SOUTH).close()
    paper = {"name": "paper", "relation": "articles", "url": SOUTH}
    open_store(make_settings({"store": {"url": store_url}, "source": [paper]})).close()

    with declare(north=NORTH) as store:
        assert states(store) == dict.fromkeys(["north", "south", "paper"], ("new", 0))


def test_a_renamed_source_takes_over_its_rows_and_all_else(declare):
    with declare(north=NORTH) as store:
        commit(store, "north", [flat(1), flat(2)], wrapper=NewWrapper("A", "first"), notes={"n": 1})
        commit(store, "north", [flat(1)])
        before = {row["_record"]: row for row in store.history.rows("flats")}
    with declare(nord=NORTH) as store:
        assert states(store) == {"nord": ("ok", 2)}
        after = {row["_record"]: row | {"source": "north"} for row in store.history.rows("flats")}
        assert (after, column(store, "source")) == (before, ["nord"] * 2)
        assert (store.sources.wrapper("nord").text, store.sources.notes("nord")) == ("A", {"n": 1})
        assert counts(commit(store, "nord", [flat(1)])) == (0, 0, 1)
        assert len(store.sources.crawls("nord")) == 3


def test_a_renamed_news_source_and_a_new_one_of_its_old_name_stay_apart(declare):
    def publish(store, name):
        return counts(store.commit_articles(store.settings.source(name), [flat(1)]))

    with declare(relation="articles", paper=NORTH) as store:
        publish(store, "paper")
    declare(relation="articles", daily=NORTH).close()
    with declare(relation="articles", daily=NORTH, paper=SOUTH) as store:
        assert [publish(store, "daily"), publish(store, "paper")] == [(0, 0, 0), (1, 0, 0)]
        assert column(store, "source", "articles") == ["daily", "paper"]


def test_removal_retires_the_rows_and_keeps_their_history(declare):
    with declare(north=NORTH, south=SOUTH) as store:
        commit(store, "south", [flat(3)])
        first = commit(store, "north", [flat(1), flat(2)], wrapper=NewWrapper("A", "first"))
    with declare(south=SOUTH) as store:
        assert counts(store.remove_source("north")) == (0, 0, 2)
        assert states(store) == {"north": ("removed", 0), "south": ("ok", 1)}
        assert column(store, "price", revision=first.revision) == [101, 102, 103]
        assert column(store, "price") == [103]
        with pytest.raises(InputError, match=r"no source nroth.*north"):
            store.remove_source("nroth")
    with declare(north=NORTH, south=SOUTH) as store:
        assert (states(store)["north"], store.sources.wrapper("north")) == (("new", 0), None)
        assert list(store.sources.first_revisions()) == ["south"]


def test_last_success_makes_revisions_only_once_it_is_watched(store, crawl):
    def last_success():
        return next(store.history.rows("sources", source="north"))["last_success"]

    first, second = crawl([flat(1)]), crawl([flat(1)])
    assert (second.revision, last_success()) == (first.revision, second.crawl.finished)
    store.sources.publish_last_success()
    third = crawl([flat(1)])
    assert (third.revision, last_success()) == (first.revision + 1, third.crawl.finished)
    assert store.changed_relations(first.revision, third.revision) == {"sources"}
    crawl([], state="blocked")
    assert last_success() == third.crawl.finished


def test_wrappers_are_used_again_and_the_least_recent_are_dropped(store, crawl):
    def use(text):
        entry = crawl([flat(1)], wrapper=NewWrapper(text, "why")).crawl
        return entry.wrapper_version, entry.repaired

    assert list(map(use, "AABAB")) == [(1, False), (1, False), (2, True), (1, True), (2, True)]
    for number in range(22):
        use(f"new {number}")
        use("A")
    kept = [each.version for each in store.sources.wrappers("north")]
    assert kept == [1, *range(24, 5, -1)]


def test_crawls_keep_their_order_when_the_clock_is_wrong(store, crawl):
    crawl([flat(1)])
    with store.write() as connection:
        connection.exec_driver_sql("UPDATE uwm_crawls SET finished = '2999-01-01 00:00:00'")

    assert crawl([], state="blocked").crawl == store.sources.crawls("north", 1)[0]


def test_requests_progress_notes_and_pages_make_no_revision(store, crawl, settings, monkeypatch):
    sources, page = store.sources, SavedPage(NORTH, "<p>", records=3)
    before = crawl([flat(1)], notes={"a": "\0", "b": 1, "c": 2}).revision
    crawl([flat(1)], notes={"b": None, "c": [3]}, trouble_page=page)
    sources.request_crawl("north")
    sources.set_progress("north", progress := CrawlProgress(datetime.now(UTC), 2, 20))

    assert (sources.notes("north"), sources.trouble_page("north")) == ({"a": "\0", "c": [3]}, page)
    assert [bool(each.requested) for each in sources.status()] == [True, False, False]
    assert sources.progress() == {"north": progress}
    sources.clear_request("north")
    monkeypatch.setattr("uwm.store.sources._SILENCE", timedelta())
    assert (sources.status()[0].requested, sources.progress()) == (None, {})
    assert store.revision() == before


def test_record_changes_have_both_rows_and_know_a_first_crawl(store, crawl, settings):
    def changes(since, relation="flats", name="price"):
        found = store.history.record_changes(relation, since, store.revision())
        return {(c.old and c.old[name], c.new and c.new[name], c.first_crawl) for c in found}

    crawl([], state="blocked")
    first = crawl([flat(1), flat(2), flat(3), flat(4)]).revision
    crawl([flat(1, 5), flat(3, 6), flat(4), flat(5), flat(6)])
    crawl([flat(1, 7), flat(3), flat(4), flat(5)])
    crawl([flat(1, 7), flat(3), flat(4), flat(5)])
    store.load("flats", [flat(9)])
    news = {(101, 7, False), (None, 105, False), (None, 109, False)}

    assert changes(first) == news | {(102, None, False)}
    assert changes(0) == news | {(None, 104, True)}

    paper = settings.source("paper")
    store.commit_articles(paper, [flat(1)])
    assert changes(0, "articles", "title") == {(None, "Flat 1", True)}
    store.finish_crawl(paper, Outcome(State.OK))
    store.commit_articles(paper, [flat(2)])
    assert changes(0, "articles", "title") == {(None, "Flat 1", True), (None, "Flat 2", False)}
