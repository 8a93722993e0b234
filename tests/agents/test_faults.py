"""Subscriptions lose nothing, whatever is killed."""

import asyncio
import itertools
import random
from contextlib import aclosing, asynccontextmanager, suppress

import pytest

from tests.support.processes import wait_for
from tests.support.prosody import Prosody
from tests.support.service import Service, new_jid
from uwm.agents import RequestError

QUERIES = [
    "(kappa (?p) (and (rentals :price ?p) (< ?p 6)))",
    "(kappa (?n ?p ?b) (rentals :name ?n :price ?p :beds ?b :pcode 'sw6))",
    "(kappa (?a ?b) (and (rentals :name ?a :price ?p) (rentals :name ?b :beds ?p)))",
    "(setofall ?c (and (rentals :pcode ?c) (not (rentals :pcode ?c :beds 1))))",
    "(cardinality (kappa (?n) (rentals :name ?n :beds 2)))",
]


def as_set(rows):
    return {tuple(row.values()) for row in rows}


class Mirror:
    """A subscriber's copy of a result. Every change must make sense against it."""

    def __init__(self, kif, name):
        self.kif, self.name = kif, name
        self.rows, self.bookmark, self.resets = None, None, 0

    async def follow(self, uwm):
        async with aclosing(uwm.subscribe(self.kif, id=self.name, since=self.bookmark)) as changes:
            async for change in changes:
                added, removed = as_set(change.added), as_set(change.removed)
                held = set() if change.reset else self.rows
                assert removed <= held
                assert not added & held
                self.rows, self.bookmark = held - removed | added, change.bookmark
                self.resets += change.reset


class Subscriber:
    def __init__(self, service):
        self.service, self.jid = service, new_jid()
        self.mirrors = [Mirror(kif, f"q{number}") for number, kif in enumerate(QUERIES)]

    @asynccontextmanager
    async def online(self):
        # So long a silence never comes, so it cannot hide a loss.
        async with self.service.client(self.jid, silence=600) as self.uwm:
            self.tasks = [asyncio.create_task(mirror.follow(self.uwm)) for mirror in self.mirrors]
            yield
        await asyncio.gather(*self.tasks)

    async def assert_right(self):
        for mirror in self.mirrors:
            expected = as_set(await self.uwm.query(mirror.kif))
            with suppress(TimeoutError):
                async with asyncio.timeout(60):
                    while mirror.rows != expected and not any(task.done() for task in self.tasks):
                        await asyncio.sleep(0.02)
            for task in filter(asyncio.Task.done, self.tasks):
                task.result()
            assert mirror.rows == expected, mirror.kif


class Market:
    """Random inserts, updates and removals, over few values so that rows often share tuples."""

    def __init__(self, service, seed):
        self.service, self.random, self.flats = service, random.Random(seed), {}

    def move(self):
        choose = self.random.choice
        for name in self.random.sample(range(12), 3):
            self.flats[name] = {"name": f"f{name}", "price": choose([None, *range(8)])}
            self.flats[name] |= {"beds": choose([1, 2, 3]), "pcode": choose(["SW6", "sw6", "E8"])}
        self.flats.pop(self.random.randrange(12), None)
        self.service.put(*self.flats.values(), replace=True)

    async def moves(self, count):
        for _ in range(count):
            await asyncio.to_thread(self.move)

    @asynccontextmanager
    async def busy(self):
        """Tuples keep arriving while the block runs, and for a while before and after."""
        over = asyncio.Event()

        async def trade():
            while not over.is_set():
                await self.moves(1)
                await asyncio.sleep(0.05)

        await self.moves(3)
        trading = asyncio.create_task(trade())
        try:
            yield
        finally:
            over.set()
            await trading
        await self.moves(3)


def restart(service):
    service.process.kill()
    service.start()


async def test_first_result_plus_changes_equals_a_fresh_query(tmp_path, store_url):
    with Service(tmp_path, store={"url": store_url}) as service:
        service.start()
        market, subscriber = Market(service, seed=1), Subscriber(service)
        restarts = market.random.sample(range(10), 2)
        for session in range(10):
            async with subscriber.online():
                await market.moves(market.random.randrange(8))
                if session in restarts:
                    async with market.busy():
                        await asyncio.to_thread(restart, service)
                await subscriber.assert_right()
                await market.moves(market.random.randrange(3))  # it leaves with these on their way
            await market.moves(market.random.choice([0, 1, 5]))
        assert [mirror.resets for mirror in subscriber.mirrors[:-1]] == [1] * 4


async def test_serve_is_killed_prosody_restarts_and_the_subscriber_drops(tmp_path):
    with Prosody(tmp_path / "prosody") as prosody, Service(tmp_path, prosody) as service:
        service.start()
        market, subscriber = Market(service, 2), Subscriber(service)

        def crash_prosody():
            prosody.kill()
            prosody.start()

        async with subscriber.online():
            await subscriber.assert_right()
            for fault in [lambda: restart(service), prosody.restart, crash_prosody]:
                async with market.busy():
                    await asyncio.to_thread(fault)
                await subscriber.assert_right()
            async with market.busy():
                subscriber.uwm._session.link.xmpp.abort()
            await subscriber.assert_right()
        assert service.process.stop() == 0


async def test_a_change_past_the_limit_comes_as_the_whole_result_while_that_fits(tmp_path):
    def prices(*values):
        return service.put(*({"name": f"f{n}", "price": p} for n, p in enumerate(values)))

    with Service(tmp_path, limits={"answer_rows": 3}) as service:
        service.start()
        before = prices(1, 2)
        async with service.client() as uwm:
            await anext(changes := uwm.subscribe("(setofall ?p (rentals ?p))"))
            prices(3, 4)
            resumed = uwm.subscribe("(setofall ?p (rentals ?p))", since=before)
            for change in await anext(changes), await anext(resumed):
                assert (change.reset, change.added) == (True, [{"p": 3}, {"p": 4}])
            prices(5, 6, 7, 8)
            with pytest.raises(RequestError, match=r"limits\.answer_rows"):
                await anext(changes)


async def test_a_plain_subscriber_hears_what_happened_while_serve_was_down(tmp_path, prosody):
    kif = "(setofall ?p (rentals ?p))"
    with Service(tmp_path, prosody) as service:
        service.start()
        first = service.put({"name": "a", "price": 10})
        async with service.outsider() as asker:
            for name, content in [("kept", kif), ("broken", "(setofall ?n (rentals :note ?n))")]:
                await asker.ask(content, "subscribe", conversation_id=name)
                await asker.hear()
            rows = service.store.subscriptions.all
            await asyncio.to_thread(wait_for, lambda: all(row.revision for row in rows()))
            service.process.kill()
            revisions = [first, *(service.put({"name": "a", "price": p}) for p in (20, 10))]
            rules = tmp_path / "rentals.rules"
            rules.write_text(rules.read_text("utf-8").partition("string note")[0], "utf-8")
            await asyncio.to_thread(service.start)

            failure = await asker.hear()
            assert (failure["performative"], failure["conversation-id"]) == ("failure", "broken")
            assert "unknown-name" in failure.body
            for price, span in zip((20, 10), itertools.pairwise(revisions), strict=True):
                change = await asker.hear()
                assert change.body.startswith(f"(and (subset (setof {price})")
                assert (int(change["x-since"]), int(change["x-revision"])) == span
            assert [row.id for row in rows()] == ["kept"]


async def test_a_long_backlog_that_undoes_an_unrecorded_inform_is_still_told(tmp_path, prosody):
    with Service(tmp_path, prosody) as service:
        service.start()
        before = service.put({"name": "a", "price": 10})
        async with service.client(jid := new_jid(), silence=600) as uwm:
            changes = uwm.subscribe("(setofall ?p (rentals ?p))", id="x")
            await anext(changes)
            service.put({"name": "a", "price": 20})
            assert (await anext(changes)).added == [{"p": 20}]
            service.process.kill()
            service.store.subscriptions.advance({(jid, "x"): before}, before)  # it died too soon
            for beds in range(40):
                service.put({"name": "a", "price": 10, "beds": beds})
            await asyncio.to_thread(service.start)
            change = await asyncio.wait_for(anext(changes), 60)
            assert (change.added, change.removed) == ([{"p": 10}], [{"p": 20}])
