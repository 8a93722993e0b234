"""Identity is pure logic, so these crawls need no database."""

import random
from dataclasses import replace

import pytest

from uwm.ontology import Datatype
from uwm.store.records.identity import Identity
from uwm.store.records.matching import match
from uwm.store.records.values import storable_record

ATTRIBUTES = {
    "title": Datatype.TITLE,
    "price": Datatype.NUMBER,
    "image": Datatype.IMAGE,
    "text": Datatype.TEXT,
    "link": Datatype.LINK,
}


class Watcher:
    """Keeps one source's records in memory, and retires at once."""

    def __init__(self, **options):
        self.identity = Identity(ATTRIBUTES, **options)
        self.stored = {}

    def see(self, records):
        attributes = self.identity.attributes
        seen = [storable_record(record, attributes) for record in records]
        stored = {name: storable_record(old, attributes) for name, old in self.stored.items()}
        self.identity = self.identity.adapted(stored.values(), seen)
        found = match("site", stored, seen, self.identity)
        kept = {name: old for name, old in stored.items() if name not in found.absent}
        self.stored = kept | found.added | found.changed
        return len(found.added), len(found.changed), len(found.absent)


def page(pattern, prices, view=0):
    """Return a list of records, given as {id: price}, with links that a view has stamped."""
    return [
        {
            "title": f"Job {number}",
            "price": price,
            "link": pattern.format(id=number, n=place, view=f"v{view}", token=f"t{view}x{number}"),
        }
        for place, (number, price) in enumerate(prices.items(), 1)
    ]


PATTERNS = [
    "/job/{id}",
    "/job/{id}?position={n}&pageNum=0&refId={view}&trackingId={token}",
    "/job/{id}?nr={n}&zz={token}",
    "/clk?jk={id}&tk={view}&vjs=3",
    "/view?id={id}&position={n}",
    "/view?id={id}&nr={n}",
    "/view?sig={token}&x={id}",
    "/view?ref={id}&utm_source={view}",
    "/view?refId={id}&tk={token}",
    "/view?position={id}",
    "/dp/{id}/ref=sr_1_{n}?qid={view}",
    "/list#job-{id}",
    "/job/{id}#from={view}&n={n}",
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_whatever_the_links_only_real_changes_show(pattern):
    for seed in range(12):
        chance, watcher = random.Random(seed), Watcher()
        prices = {number: chance.randrange(3) for number in range(1, 7)}
        assert watcher.see(page(pattern, prices)) == (6, 0, 0)
        for view in range(1, 8):
            added, changed, removed = expected = tuple(chance.randrange(2) for _ in range(3))
            gone, dearer = chance.sample(list(prices), 2)
            prices[dearer] += changed
            if removed and len(prices) > 3:
                del prices[gone]
            else:
                expected = (added, changed, 0)
            prices |= {6 + view: 0} if added else {}
            prices = dict(chance.sample(list(prices.items()), len(prices)))
            assert watcher.see(page(pattern, prices, view)) == expected, (seed, view)


@pytest.mark.parametrize("pattern", ["/view?id={id}", "/view?id={id}&position={n}"])
def test_a_record_with_old_values_under_a_new_id_is_new(pattern):
    watcher = Watcher()
    watcher.see(page(pattern, {1: 10, 2: 20, 3: 30}))
    relisted = page(pattern, {1: 10, 2: 20, 4: 30})
    relisted[2]["title"] = "Job 3"

    assert watcher.see(relisted) == (1, 0, 1)


def test_ids_in_the_query_tell_apart_records_that_look_alike():
    watcher = Watcher()
    alike = [{"title": "Garage", "link": f"/view?id={number}"} for number in range(4)]

    assert [watcher.see(alike[:3]), watcher.see(alike[1:])] == [(3, 0, 0), (1, 0, 1)]


def test_the_only_result_is_not_taken_for_the_one_before():
    watcher = Watcher()
    watcher.see(page("/view?id={id}", {1: 10}))

    assert watcher.see(page("/view?id={id}", {2: 20})) == (1, 0, 1)


def test_a_token_is_found_even_if_every_record_changes():
    watcher = Watcher()
    watcher.see(page("/post/{id}?zz={token}", {1: 10, 2: 20}, view=1))

    assert watcher.see(page("/post/{id}?zz={token}", {1: 11, 2: 21}, view=2)) == (0, 2, 0)


def test_an_update_keeps_the_link_that_subscribers_know():
    watcher = Watcher()
    watcher.see(page("/job/{id}?tk={view}", {1: 10}, view=1))
    watcher.see(page("/job/{id}?tk={view}", {1: 9}, view=2))

    assert [(each["price"], each["link"]) for each in watcher.stored.values()] == [
        (9, "/job/1?tk=v1")
    ]


def test_ignore_params_overrules_the_links():
    watcher = Watcher(ignore_params=["S_*"])
    watcher.see(page("/job/{id}?s_a={view}", {1: 10}, view=1))

    assert watcher.see(page("/job/{id}?s_a={view}", {1: 9}, view=2)) == (0, 1, 0)


@pytest.mark.parametrize("query", ["", "?position={n}", "?zz={view}"])
def test_one_link_may_cover_many_showings(query):
    def showings(view, *times):
        return [
            {"title": film, "price": time, "link": f"/{film}" + query.format(n=n, view=view)}
            for n, (film, time) in enumerate(times)
        ]

    watcher = Watcher()
    watcher.see(showings(1, ("a", 18), ("b", 18)))

    assert watcher.see(showings(2, ("b", 18), ("a", 20), ("a", 18))) == (1, 0, 0)
    assert watcher.see(showings(3, ("a", 18), ("b", 19), ("a", 20))) == (0, 1, 0)
    assert watcher.see(showings(4, ("b", 19), ("a", 20))) == (0, 0, 1)
    assert watcher.see(showings(5, ("b", 19), ("a", 22))) == (1, 0, 1)


def test_a_record_met_on_two_pages_is_one_record():
    first, second = page("/job/{id}?position={n}", {1: 10, 2: 20})
    moved = {**second, "link": "/job/2?position=3", "text": "just now", "image": "/2.jpg"}
    watcher = Watcher()

    assert watcher.see([first, second, moved]) == (2, 0, 0)
    assert watcher.see([second, moved, first]) == (0, 0, 0)


def test_without_a_link_the_values_are_the_identity():
    watcher = Watcher()
    watcher.see([{"price": 1, "text": "a"}, {"price": 2, "image": "/x"}])

    assert watcher.see([{"price": 2, "image": "/y"}, {"price": 1, "text": "b"}]) == (0, 1, 0)
    assert watcher.see([{"price": 3}, {"price": 1}]) == (1, 0, 1)


def test_records_with_nothing_but_text_stay_apart():
    assert Watcher().see([{"text": "a"}, {"text": "b"}, {"text": "a"}]) == (2, 0, 0)


def test_a_key_outranks_the_link_and_can_be_set_later():
    watcher = Watcher()
    watcher.see(page("/old/{id}", {1: 10, 2: 20}))
    watcher.identity = replace(watcher.identity, key=["title"])

    assert watcher.see(page("/old/{id}", {1: 10, 2: 20})) == (0, 0, 0)
    assert watcher.see(page("/new/{id}", {1: 10, 2: 25})) == (0, 2, 0)


def test_records_that_lack_the_key_stay_apart():
    assert Watcher(key=["title"]).see([{"link": "/1"}, {"link": "/2"}]) == (2, 0, 0)


def test_a_new_rule_updates_records_that_have_no_link():
    watcher = Watcher()
    watcher.see([{"price": 1}, {"price": 2}])
    watcher.identity = replace(watcher.identity, attributes=ATTRIBUTES | {"beds": Datatype.NUMBER})

    assert watcher.see([{"price": 1, "beds": 3}, {"price": 2}, {"price": 5}]) == (1, 1, 0)
