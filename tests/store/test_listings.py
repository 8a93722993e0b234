import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support.stores import column, counts, flat, listing
from uwm.store import CachedPage, NewWrapper, Outcome, SavedPage, State


def test_each_change_is_a_revision_that_can_be_read_later(store, crawl):
    first = crawl([flat(1, 10), flat(2, 50)])
    second = crawl([flat(1, 20), flat(2, 50)])
    third = crawl([flat(1, 10), flat(2, 50)])

    assert [counts(each) for each in (first, second, third)] == [(2, 0, 0), (0, 1, 0), (0, 1, 0)]
    assert first.revision + 2 == second.revision + 1 == third.revision == store.revision()
    assert column(store, "price", revision=second.revision) == [20, 50]
    record = next(store.history.rows("flats", order_by="price"))["_record"]
    versions = store.history.versions("flats", record)
    assert [version.values["price"] for version in versions] == [10, 20, 10]
    assert len({version.values["first_seen"] for version in versions}) == 1
    assert versions[1].time == store.history.time_of(second.revision) > versions[0].time


def test_a_crawl_that_changes_nothing_makes_no_revision(store, crawl):
    noon = datetime(2026, 3, 1, 12, tzinfo=UTC)
    odd = {"title": "a\0b\ud800 ß", "garden": True}
    before = crawl([flat(1, 2879.2, text="1 minute ago", listed=noon, **odd), flat(2)])
    in_paris = noon.astimezone(timezone(timedelta(hours=1)))
    after = crawl([flat(2), flat(1, 2879.20, text="9 minutes ago", listed=in_paris, **odd)])

    assert counts(after) == (0, 0, 0)
    assert after.revision == before.revision == store.revision()


def test_a_record_retires_after_two_complete_crawls_in_a_row_lack_it(store, crawl):
    both, one = [flat(1), flat(2)], [flat(1)]
    removals = [crawl(records).removed for records in [both, one, both, one, one]]

    assert removals == [0, 0, 0, 0, 1]
    assert column(store, "title") == ["Flat 1"]
    assert store.sources.status()[0].records == 1


@pytest.mark.parametrize(
    ("records", "options"),
    [
        ([flat(1)], {"complete": False}),
        ([flat(1)], {"state": "failed"}),
        ([], {"state": "blocked"}),
        ([], {"state": "empty"}),
    ],
    ids=["incomplete", "failed", "blocked", "empty"],
)
def test_other_crawls_retire_nothing(store, crawl, records, options):
    crawl([flat(1), flat(2)])
    crawl([flat(1)])
    for _ in range(3):
        crawl(records, **options)

    assert store.history.count("flats") == 2


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def test_an_unseen_record_expires_but_not_while_the_source_is_failing(store, crawl):
    crawl([flat(1), flat(2)], started=day(0))
    for number in range(1, 30, 4):
        assert crawl([flat(1)], started=day(number), complete=False).removed == 0

    assert crawl([], started=day(32), state="failed").removed == 0
    assert crawl([], started=day(33), state="empty").removed == 1
    assert column(store, "title") == ["Flat 1"]


def test_time_in_which_nobody_looked_expires_nothing(crawl):
    crawl([flat(1), flat(2)], started=day(0))

    assert [crawl([], started=day(n), state="empty").removed for n in (31, 400, 401)] == [0, 0, 0]


def test_a_crawl_that_stops_early_on_purpose_is_no_evidence(store, crawl):
    crawl([flat(1), flat(2)], started=day(0), cache={"b": CachedPage("e", None, None, b"")})

    assert not any(crawl([flat(1)], started=day(n), partial=True).removed for n in range(0, 50, 5))
    assert store.sources.cached_page("north", "b")


def test_a_record_that_comes_back_keeps_its_first_sighting(store, crawl):
    crawl([flat(1), flat(2)])
    before = column(store, "first_seen")
    for records in [flat(1)], [flat(1)], [flat(1), flat(2)]:
        last = crawl(records)

    assert counts(last) == (1, 0, 0)
    assert column(store, "first_seen") == before


def test_only_its_own_source_updates_or_retires_a_record(store, crawl):
    crawl([flat(1, 10)])
    store.load("flats", [flat(1, 30)])
    for records in [flat(1, 20)], [flat(2, 5)], [flat(2, 5)]:
        crawl(records, source="south")

    rows = {(row["source"], row["price"]) for row in store.history.rows("flats")}
    assert rows == {("north", 10), ("load", 30), ("south", 5)}


def test_choices_about_links_are_remembered_between_crawls(crawl):
    def showing(price, token):
        return flat(1, price, query=f"?z={token}{price}")

    crawl([showing(1, "a"), showing(2, "a")])
    crawl([showing(1, "b"), showing(2, "b")])
    crawl([showing(1, "c"), showing(2, "c")])

    assert counts(crawl([showing(2, "d")])) == (0, 0, 0)
    assert counts(crawl([showing(3, "e")])) == (1, 0, 1)


def test_health_is_a_relation_that_changes_only_with_the_news(store, crawl, settings):
    assert column(store, "state", "sources") == ["new"] * 3
    good = crawl([flat(1)])
    success = store.sources.status()[0].last_success
    later = datetime(2030, 1, 1, tzinfo=UTC)
    outcome = Outcome(State.BLOCKED, "HTTP 403\0", not_before=later)
    blocked = store.finish_crawl(settings.source("north"), outcome)

    assert store.finish_crawl(settings.source("north"), outcome).revision == blocked.revision
    assert store.changed_relations(good.revision, blocked.revision) == {"sources"}
    status = store.sources.status()[0]
    assert (status.state, status.reason, status.records) == ("blocked", "HTTP 403\ufffd", 1)
    assert (status.last_success, status.not_before) == (success, later)
    assert [entry.state for entry in store.sources.crawls("north")] == ["blocked", "blocked", "ok"]


def test_wrappers_and_pages_are_kept(store, crawl):
    page = SavedPage("https://north.example/", "<p>£1")
    cached = CachedPage('"e"', None, "utf-8", b"\0\xff")
    crawl(
        [flat(1)], wrapper=NewWrapper("one", "first"), page=page, cache={"a": cached, "b": cached}
    )
    crawl([flat(1)], wrapper=NewWrapper("one", "again"), cache={"a": None})
    crawl([flat(1)], wrapper=NewWrapper("two", "redesign"), state="failed")

    kept = store.sources
    assert [(each.version, each.text) for each in kept.wrappers("north")] == [
        (2, "two"),
        (1, "one"),
    ]
    assert kept.wrapper("north").version == kept.status()[0].wrapper_version == 2
    assert kept.last_page("north") == page
    assert (kept.cached_page("north", "a"), kept.cached_page("north", "b")) == (cached, None)
    assert (kept.wrapper("south"), kept.last_page("south")) == (None, None)


def test_a_commit_that_fails_halfway_writes_nothing(store, settings):
    before = store.revision()
    broken = listing([flat(1)], page=SavedPage("https://north.example/", html=None))
    with pytest.raises(AttributeError):
        store.commit_listing(settings.source("north"), broken)

    assert (store.revision(), store.history.count("flats")) == (before, 0)


def test_articles_are_updated_by_link_and_never_retired(store, settings):
    paper, outcome = settings.source("paper"), Outcome(State.OK)
    one, two = ({"link": f"https://p.example/{name}", "text": name} for name in "ab")
    address = "https://p.example/" + "long/" * 2000

    assert counts(store.commit_articles(paper, [one, two, one], {address: None})) == (2, 0, 0)
    assert counts(store.finish_crawl(paper, outcome)) == (2, 0, 0)
    outcome, before = Outcome(State.OK), store.revision()
    assert store.commit_articles(paper, [one], {address: "monday", "x": None}).revision == before
    assert counts(store.commit_articles(paper, [{**one, "text": "corrected"}])) == (0, 1, 0)
    assert counts(store.finish_crawl(paper, outcome)) == (0, 1, 0)
    assert column(store, "text", "articles") == ["b", "corrected"]
    assert store.sources.status()[2].records == 2
    assert store.sources.seen("paper", [address, "x", "y"]) == {address: "monday", "x": None}
    assert store.sources.seen("north", [address]) == {}


def test_changes_name_each_record_once_with_its_last_row(store, crawl):
    since = crawl([flat(1), flat(2), flat(3)]).revision
    crawl([flat(1, 5), flat(3), flat(4)])
    until = crawl([flat(1, 6), flat(3), flat(4)]).revision
    crawl([flat(1, 7), flat(3), flat(4), flat(5)])

    changes = list(store.history.changes("flats", since, until))
    assert len(dict(changes)) == 3
    assert sorted(row["price"] if row else 0 for _, row in changes) == [0, 6, 104]


def test_rows_come_in_pages_with_missing_values_last(store, crawl):
    crawl([flat(1), flat(2) | {"price": None}, flat(3), flat(4)])
    page = store.history.rows("flats", order_by="price", descending=True, limit=3, offset=1)

    assert [row["price"] for row in page] == [103, 101, None]


def test_a_shuffled_list_loses_no_record_by_chance_and_still_retires(store, crawl):
    chance, flats = random.Random(1), [flat(number) for number in range(30)]

    def pages():
        return [each for _ in range(3) for each in chance.sample(flats, 10)]

    assert not any(crawl(pages()).removed for _ in range(20))
    del flats[0]
    assert sum(crawl(pages()).removed for _ in range(14)) == 1
    assert column(store, "price") == [each["price"] for each in flats]


def test_a_shuffled_list_loses_nothing_in_a_crawl_that_happens_to_repeat_none(crawl):
    flats = [flat(number) for number in range(12)]
    crawl(flats)
    crawl([flats[5], *flats[1:]])
    crawl([flats[0], flats[5], *flats[2:]])

    assert crawl([flats[0], *flats[2:]]).removed == 0
    assert sum(crawl([flats[0], *flats[2:]]).removed for _ in range(3)) == 1


def test_a_page_that_shows_a_sample_of_the_list_loses_no_record(crawl):
    chance, flats = random.Random(1), [flat(number) for number in range(30)]

    assert not any(crawl(chance.sample(flats, 20)).removed for _ in range(20))


def test_a_record_that_a_repeat_has_displaced_stays_until_a_crawl_repeats_none(crawl):
    flats = [flat(number) for number in range(6)]
    crawl(flats)

    assert [crawl([flats[1], *flats[1:]]).removed for _ in range(3)] == [0, 0, 0]
    assert crawl(flats[1:]).removed == 1


def test_a_record_that_is_pinned_to_each_page_delays_no_removal(crawl):
    flats = [flat(number) for number in range(6)]
    crawl([flats[1], *flats])

    assert [crawl([flats[1], *flats[1:]]).removed for _ in range(2)] == [0, 1]
