"""Alerts, from commits in a real store to a receiver on loopback."""

import asyncio
import base64
import threading
from contextlib import contextmanager, suppress

import pytest
from apprise.plugins.custom_json import NotifyJSON

from tests.support.processes import wait_for
from tests.support.site import Response
from tests.support.stores import listing
from uwm.errors import InputError
from uwm.service.alerts import AlertRunner, alert_status, mask

RULES = """\
money price
quantity beds
boolean garden
title title
link link
image image
text text
"""
CHEAP = "flats where price < 400"


def flat(number, price, site="north", **values):
    return {
        "title": f"Flat {number}",
        "price": price and float(price),
        "price_currency": price and "GBP",
        "link": f"https://{site}.example/{number}",
        **values,
    }


class Portals:
    """Two sources of the relation `flats`, each with a first crawl behind it."""

    def __init__(self, store, manager, receiver):
        self.store, self.manager, self.receiver = store, manager, receiver
        self.listed = {}
        for name in ["north", "south"]:
            self.add(name)
            self.crawl(name, flat(f"old-{name}", 900, name))

    def add(self, name, **keys):
        keys = {"url": f"https://{name}.example/", "rules": [{"text": RULES}], **keys}
        self.manager.add_source({"name": name, "relation": "flats", "retire_after": 1, **keys})

    def crawl(self, name, *records, drop=(), **outcome):
        """Commit a crawl in which these records are new or changed, and the others as before."""
        listed = self.listed.setdefault(name, {})
        listed |= {record["link"]: record for record in records}
        for record in drop:
            del listed[record["link"]]
        found = [] if outcome else list(listed.values())
        source = self.store.settings.source(name)
        self.store.commit_listing(source, listing(found, complete=not outcome, **outcome))

    def alert(self, query=CHEAP, **keys):
        defaults = {"name": "cheap", "query": query, "notify": self.receiver.url, "pace": "0"}
        return self.manager.add_alert(defaults | keys)

    @contextmanager
    def serving(self):
        async def run():
            stop.append((asyncio.get_running_loop(), asyncio.current_task()))
            with suppress(asyncio.CancelledError):
                await AlertRunner(self.store).run()

        stop = []
        thread = threading.Thread(target=asyncio.run, args=[run()])
        thread.start()
        loop, task = wait_for(lambda: stop)[0]
        try:
            yield
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join()

    def told(self):
        """Run the alerts until they have caught up, and return the messages since the last call."""

        def is_done():
            cursors = self.store.alert_cursors.all()
            return all(c.revision == revision and c.notes.get("outbox") == [] for c in cursors)

        revision = self.store.revision()
        with self.serving():
            wait_for(is_done, "the alerts to catch up")
        messages = self.receiver.messages
        self.receiver.taken.clear()
        return messages


@pytest.fixture
def portals(store, manager, receiver):
    return Portals(store, manager, receiver)


def test_an_alert_speaks_of_records(store_url, portals):
    portals.crawl("north", flat(1, 390), flat(2, 450))
    portals.alert(on=["new", "changed", "gone"])
    new = flat(3, 350, price_period="week", beds=2.0, garden=True, text="3 views")
    portals.crawl("north", new, flat(4, 800))
    assert portals.told() == [
        ("cheap: 1 new", "Flat 3\n£350 a week · 2 beds · garden\nhttps://north.example/3")
    ]
    portals.crawl("north", {**new, "text": "4 views"})
    assert portals.told() == []
    portals.crawl("north", {**new, "price": 320.0})
    assert portals.told() == [
        (
            "cheap: 1 changed",
            "Flat 3\n£350 → £320 a week · 2 beds · garden\nhttps://north.example/3",
        )
    ]
    portals.crawl("north", flat(1, 1200), flat(2, 399.5), drop=[new])
    [(title, body)] = portals.told()
    assert title == "cheap: 1 changed, 2 gone"
    assert [entry.split("\n")[:2] for entry in body.split("\n\n")] == [
        ["Flat 2", "£450 → £399.50"],
        ["No longer matches: Flat 1", "£390 → £1,200"],
        ["Gone: Flat 3", "£320 a week · 2 beds · garden"],
    ]


@pytest.mark.parametrize(
    ("on", "title"),
    [(None, "1 new, 1 changed"), ("new", "1 new"), ("changed", "1 changed"), ("gone", "1 gone")],
)
def test_on_picks_the_events(portals, on, title):
    portals.crawl("north", flat(1, 300), flat(2, 300))
    portals.alert(on=on)
    portals.crawl("north", flat(1, 290), flat(3, 300), drop=[flat(2, 300)])
    assert [each for each, _ in portals.told()] == [f"cheap: {title}"]


def test_kif_that_selects_only_prices_still_tells_of_each_record(store_url, portals):
    portals.crawl("north", flat(1, 300))
    portals.alert("(kappa (?p) (and (flats :price ?p) (or (< ?p 400) (> ?p 2000))))")
    portals.crawl("north", flat(2, 300))
    assert portals.told() == [("cheap: 1 new", "Flat 2\n£300\nhttps://north.example/2")]


def test_a_record_may_enter_because_another_one_changed(store_url, portals):
    portals.crawl("north", flat(1, 300), flat(2, 310))
    cheaper = "(exists (?q) (and (flats :price ?q) (< ?q ?p)))"
    portals.alert(f"(kappa (?l) (and (flats :link ?l :price ?p) (not {cheaper})))")
    portals.crawl("north", drop=[flat(1, 300)])
    assert portals.told() == [("cheap: 1 new", "Flat 2\n£310\nhttps://north.example/2")]


def test_a_query_that_has_no_records_tells_its_value(portals):
    portals.alert("(cardinality (setofall ?l (flats :link ?l)))")
    portals.crawl("north", flat(1, 300))
    assert portals.told() == [("cheap: changed", "2 → 3")]


def test_a_first_crawl_is_not_news_but_what_follows_is(store_url, portals):
    portals.alert()
    portals.add("west")
    portals.crawl("west", *(flat(number, 300, "west") for number in range(26)))
    assert portals.told() == []
    portals.add("east")
    portals.crawl("east", flat("a", 310, "east"), flat("b", 310, "east"))
    portals.crawl("east", flat("a", 305, "east"), flat("c", 310, "east"))
    [(title, body)] = portals.told()
    assert title == "cheap: 1 new, 1 changed"
    assert "£310 → £305" in body
    assert "Flat b" not in body


def test_a_source_that_is_always_cut_short_still_brings_news(portals, store):
    portals.alert()
    portals.add("west")
    for count in [2, 3]:
        found = [flat(number, 300, "west") for number in range(count)]
        store.commit_listing(store.settings.source("west"), listing(found, "blocked", False))
    assert [title for title, _ in portals.told()] == ["cheap: trouble with west", "cheap: 1 new"]


def test_a_new_column_and_a_removed_source_are_not_news(portals):
    portals.crawl("north", flat(1, 300), flat(2, 310))
    portals.alert(on=["new", "changed", "gone"])
    portals.manager.edit_source("north", {"examples": {"agent": "Hill"}})
    portals.crawl("north", flat(1, 300, agent="Hill"), flat(2, 310, agent="Dale"))
    assert portals.told() == []
    portals.manager.remove_source("north")
    assert portals.told() == []


def test_trouble_and_recovery_are_each_told_once(store_url, portals):
    portals.alert()
    portals.crawl("north", state="blocked", reason="It answered 403. See `headers`.")
    assert portals.told() == [
        ("cheap: trouble with north", "The source north is blocked.\nIt answered 403. See headers.")
    ]
    portals.crawl("north", state="failed", reason="It answered 500.")
    assert portals.told() == []
    portals.crawl("north")
    assert portals.told() == [
        ("cheap: recovery of north", "The source north has recovered, and is ok again.")
    ]
    portals.crawl("north")
    assert portals.told() == []


def test_an_item_that_another_source_brought_is_not_told_again(store_url, portals):
    def titles():
        return [title for title, _ in portals.told()]

    portals.alert()
    portals.crawl("north", flat(1, 300, title="Sunny flat, Fulham"))
    portals.crawl("south", flat(1, 300, "south", title="SUNNY FLAT - Fulham"))
    assert titles() == ["cheap: 1 new"]
    portals.crawl("north", flat(1, 280, title="Sunny flat, Fulham"))
    assert titles() == ["cheap: 1 changed"]
    portals.crawl("south", flat(1, 280, "south", title="SUNNY FLAT - Fulham"))
    assert titles() == []
    doubtful = [
        flat(2, 280, "south", title="Sunny flat, Fulham"),  # north has only one of these
        flat(3, 281, "south", title="Sunny flat, Fulham"),
        flat(4, 280, "south", title="Sunny flat, Fulham", beds=2.0),
    ]
    portals.crawl("south", *doubtful)
    assert titles() == ["cheap: 3 new"]


def test_equal_titles_alone_are_no_duplicate_unless_same_says_so(portals):
    portals.alert("flats")
    portals.alert("flats", name="by title", same="title")
    portals.crawl("north", flat(1, None))
    portals.crawl("south", flat(1, None, "south"))
    assert sorted(title for title, _ in portals.told()) == ["by title: 1 new", "cheap: 2 new"]


def test_a_template_only_substitutes_names(portals):
    portals.crawl("north", flat(1, 350))
    portals.alert(template="{event}: {title} £{old_price}>£{price} {beds}{title.__class__} {0}")
    portals.crawl("north", flat(1, 320, title="{link}\n@everyone"))
    [(_, body)] = portals.told()
    assert body == "changed: {link} @\u200beveryone £350>£320 {title.__class__} {0}"
    with pytest.raises(InputError, match=r"Did you mean price\?"):
        portals.alert(name="other", template="{prise}")


def test_a_burst_is_one_capped_digest_whose_parts_each_go_once(portals, receiver, monkeypatch):
    portals.alert()
    portals.crawl("north", *(flat(number, 300) for number in range(1000)))
    [(title, whole)] = portals.told()
    assert title == "cheap: 1,000 new"
    assert whole.count("https://") == 20
    assert whole.endswith("… and 980 more")

    monkeypatch.setattr(NotifyJSON, "body_maxlen", 250)
    receiver.tried, receiver.status = 0, lambda attempt: 500 if attempt == 3 else 200
    portals.crawl("north", *(flat(number, 200) for number in range(1000)))
    parts = [body for _, body in portals.told()]
    links = [line for part in parts for line in part.split("\n") if line.startswith("https://")]
    assert len(set(links)) == len(links) == 20
    assert receiver.tried == len(parts) + 1 > 3
    assert max(map(len, parts)) <= 250


def test_pace_gathers_what_comes_meanwhile(portals, receiver, store):
    portals.alert(pace="1h")
    with portals.serving():
        portals.crawl("north", flat(1, 300))
        assert receiver.message(1)[0] == "cheap: 1 new"
        portals.alert(name="quick", on="gone")
        portals.crawl("north", flat(2, 300))
        portals.crawl("north", flat(3, 300))
        latest = store.revision()
        wait_for(lambda: latest in [each.revision for each in store.alert_cursors.all()])
        portals.manager.edit_alert("cheap", {"pace": "0"})
        assert receiver.message(2)[0] == "cheap: 2 new"


def test_a_failing_address_holds_up_no_other_and_loses_nothing(
    store_url, portals, store, receiver, other_receiver, caplog
):
    other_receiver.status = 503
    portals.alert(notify=[other_receiver.url, receiver.url])
    with portals.serving():
        portals.crawl("north", flat(1, 300))
        receiver.message(1)
        # Each address makes its own digests, so one that is late would put both flats in one.
        wait_for(lambda: other_receiver.tried)
        portals.crawl("north", flat(2, 300))
        receiver.message(2)
        [status] = wait_for(
            lambda: [s for s in alert_status(store) if s.waiting == 1 and s.problem]
        )
    assert "HTTP status 503" in status.problem
    assert status.state == "failing"
    assert "s3cret" not in f"{status} {caplog.text} {store.alert_cursors.all()}"

    other_receiver.status = 200
    assert portals.told() == other_receiver.messages
    assert [body.split("\n")[0] for _, body in other_receiver.messages] == ["Flat 1", "Flat 2"]
    assert alert_status(store)[0].state == "ok"


def test_an_address_that_hangs_holds_up_no_other(portals, receiver, other_receiver):
    other_receiver.answering.clear()
    portals.alert(notify=[f"{other_receiver.url}?rto=600", receiver.url])
    with portals.serving():
        portals.crawl("north", flat(1, 300))
        wait_for(lambda: other_receiver.tried)
        portals.crawl("north", flat(2, 300))
        wait_for(lambda: "Flat 2" in str(receiver.messages))
        other_receiver.answering.set()


def test_what_happens_during_a_pause_is_never_told(portals):
    portals.alert()
    portals.manager.pause_alert("cheap")
    portals.crawl("north", flat(1, 300))
    portals.manager.pause_alert("cheap", paused=False)
    portals.crawl("north", flat(2, 300))
    assert [body.split("\n")[0] for _, body in portals.told()] == ["Flat 2"]


def test_an_alert_that_is_behind_outlasts_pruning(portals, store, config):
    config.write_text(config.read_text() + 'keep_history = "1ms"\n')
    wait_for(store.live.refresh)
    portals.crawl("north", flat(1, 350), flat(2, 300))
    portals.alert(on=["changed", "gone"])
    portals.crawl("north", flat(1, 340))
    portals.crawl("north", flat(1, 320), drop=[flat(2, 300)])
    wait_for(lambda: store.prune() or store.oldest_revision() == store.revision())
    [(title, body)] = portals.told()
    assert title == "cheap: 1 changed, 1 gone"
    assert "£350 → £320" in body


def test_a_picture_is_fetched_under_its_sources_guard(portals, receiver, site):
    site.routes["/1.png"] = Response(b"\x89PNG picture", headers={"Content-Type": "image/png"})
    picture = site.url("/1.png")
    portals.add("local", url=site.url(), delay="0")
    portals.crawl("local", flat(0, 900, "local"))
    portals.alert()
    with portals.serving():
        portals.crawl("north", flat(1, 300, image=picture))
        receiver.message(1)
        assert not site.requests
        portals.crawl("local", flat(2, 300, "local", image=picture))
        receiver.message(2)
    public, local = (each["attachments"] for each in receiver.taken)
    assert public == []
    assert base64.b64decode(local[0]["base64"]) == b"\x89PNG picture"


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("ntfy://my-own-topic", "ntfy://my-…"),
        ("ntfy://abc", "ntfy://…"),
        ("tgram://123456789:abcdefg_hijklmnop/12345", "tgram://1234…"),
        ("mailto://me:p@ss@mail.example.org", "mailto://mail…"),
        ("mailto://a:b/c@mail.example.org", "mailto://a…"),
        ("my-token", "…"),
    ],
)
def test_an_address_is_never_shown_whole(address, shown):
    assert mask(address) == shown
