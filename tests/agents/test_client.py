import asyncio
import pickle
import subprocess
import sys
from contextlib import aclosing

import pytest

from tests.support.processes import Process, free_port
from tests.support.service import PASSWORD, new_jid
from uwm.agents import Bookmark, Client, RequestError
from uwm.errors import InputError, UwmError

ATTACHED = """
import asyncio, sys
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from uwm.agents import Client

class Eavesdrop(CyclicBehaviour):
    async def run(self):
        if message := await self.receive(0.2):
            print("overheard", message.body, flush=True)

async def main(jid, password, port, uwm, kif):
    host = Agent(jid, password, port=int(port))
    host.add_behaviour(Eavesdrop())
    await host.start()
    async with Client.attach(host, agent=uwm) as client:
        async for change in client.subscribe(kif):
            print(change.added, flush=True)
            if not change.reset:
                break
            host.client.abort()
            print("dropped", flush=True)
    host.client.send_message(uwm, "list", mtype="chat")
    await asyncio.Event().wait()

asyncio.run(main(*sys.argv[1:]))
"""


def stored(service, owner):
    return [each.id for each in service.store.subscriptions.all(owner)]


def test_importing_the_client_loads_neither_scrapy_nor_the_store():
    code = "import sys; from uwm.agents import Client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "uwm.agents" in loaded
    assert not {"scrapy", "uwm.store", "spade"} & set(loaded)


async def test_queries_of_every_kind(service, area):
    notes = [f'{n} "£" \\ <é>' * 50 for n in range(1000)]  # several parts
    service.put(*(area.flat(note[:4], 10, note=note) for note in notes))
    async with service.client() as uwm:
        rows, count, truth, missing = await asyncio.gather(
            uwm.query(area.notes),
            uwm.query(f"(cardinality {area.notes})"),
            uwm.query(f'(not (rentals :pcode "{area.code}"))'),
            uwm.query(f'(kappa (?p ?b) (rentals ?p ?b "{area.code}"))'),
        )
    assert sorted(row["note"] for row in rows) == sorted(notes)
    assert (count, truth) == ([{"cardinality": 1000}], [{"holds": False}])
    assert missing == [{"p": 10, "b": None}]


async def test_a_short_query_takes_its_columns_from_the_reply(service, area):
    short = f'rentals where pcode = "{area.code}"'
    async with service.client() as uwm:
        first = await anext(changes := uwm.subscribe(short))
        assert (first.added, first.columns[:2]) == ([], ("price", "beds"))
        service.put(area.flat("a", 10, note="(kappa (?x) y)"))
        (row,) = (await anext(changes)).added
        assert (row["price"], row["note"], row["source"]) == (10, "(kappa (?x) y)", "load")
        assert await uwm.query(short) == [row]
        resumed = await anext(uwm.subscribe(short, since=str(first.bookmark)))
        assert (resumed.reset, resumed.added) == (False, [row])


def test_a_bookmark_pickled_by_the_first_release_loads():
    pickled = (
        b"\x80\x04\x95I\x00\x00\x00\x00\x00\x00\x00\x8c\x12uwm.agents.changes\x94\x8c\x08Bookmark"
        b"\x94\x93\x94)\x81\x94}\x94(\x8c\x08revision\x94K*\x8c\x05store\x94\x8c\x065f3a9c\x94ub."
    )
    assert pickle.loads(pickled) == Bookmark(42, "5f3a9c")


def test_a_bookmark_has_a_text_form():
    for bookmark, text in [(Bookmark(42, "5f3a9c"), "42@5f3a9c"), (Bookmark(0), "0")]:
        assert str(bookmark) == text
        assert Bookmark.parse(f"\ufeff{text}\r\n") == bookmark
    for text in ["", "soon", "4.2", "42@", "9" * 5000]:
        with pytest.raises(InputError, match="is not a bookmark"):
            Bookmark.parse(text)


async def test_a_refusal_is_raised_with_its_code(service):
    async with service.client() as uwm:
        with pytest.raises(RequestError, match="Did you mean rentals") as raised:
            await uwm.query("(kappa (?p) (rental ?p))")
        assert raised.value.code == "unknown-name"
        with pytest.raises(RequestError, match="Did you mean rentals"):
            await anext(uwm.subscribe("(kappa (?p) (rental ?p))"))


async def test_a_subscription_without_an_id_ends_with_the_client(service, area):
    service.put(area.flat("a", 10))
    async with service.client(jid := new_jid()) as uwm:
        changes = uwm.subscribe(area.prices)
        first = await anext(changes)
        assert (first.reset, first.added, first.removed) == (True, [{"price": 10}], [])
        revision = service.put(area.flat("a", 20))
        change = await anext(changes)
        assert (change.reset, change.revision) == (False, revision)
        assert (change.added, change.removed) == ([{"price": 20}], [{"price": 10}])
        assert len(stored(service, jid)) == 1
    assert stored(service, jid) == []
    assert await anext(changes, None) is None


async def test_one_with_an_id_stays_and_resumes_from_a_bookmark(service, area):
    service.put(area.flat("a", 10))
    jid = new_jid()
    async with service.client(jid) as uwm, aclosing(uwm.subscribe(area.prices, id="x")) as changes:
        bookmark = (await anext(changes)).bookmark
    assert stored(service, jid) == ["x"]
    service.put(area.flat("b", 20))
    service.put(area.flat("b", 30))
    async with service.client(jid) as uwm:
        changes = uwm.subscribe(area.prices, id="x", since=bookmark)
        change = await anext(changes)
        assert (change.reset, change.added, change.removed) == (False, [{"price": 30}], [])
        await uwm.cancel("x")
        assert await anext(changes, None) is None
    assert stored(service, jid) == []


async def test_after_a_silence_it_recovers_what_went_elsewhere(service, area):
    async with service.client(jid := new_jid(), silence=1) as uwm:
        changes = uwm.subscribe(area.prices, id="x")
        await anext(changes)
        async with service.outsider(jid) as same_account:
            await same_account.ask("true", "cancel", conversation_id="x")
        service.put(area.flat("a", 10))
        assert (await anext(changes)).added == [{"price": 10}]


def test_attached_to_a_spade_agent_it_reconnects_and_keeps_to_its_own_messages(service, area):
    arguments = [new_jid(), PASSWORD, service.port, service.jid, area.prices]
    with Process([sys.executable, "-c", ATTACHED, *arguments]) as host:
        host.wait_for_line("dropped")
        service.put(area.flat("a", 10))
        host.wait_for_line("overheard")
    assert host.stdout == [
        "[]",
        "dropped",
        "[{'price': 10.0}]",
        "overheard You have no subscriptions.",
    ]


async def test_a_wrong_password_and_an_absent_agent_are_explained(service):
    options = {"port": service.port, "ca_file": service.ca_file}
    async with Client(jid := new_jid(), PASSWORD, agent="nobody@localhost", **options) as uwm:
        with pytest.raises(UwmError, match="nobody@localhost cannot be reached"):
            await uwm.query("(= 1 1)")
    with pytest.raises(UwmError, match="refused the login"):
        await Client(jid, "wrong", **options).__aenter__()


async def test_a_certificate_that_cannot_be_verified_is_refused(service):
    with pytest.raises(UwmError, match=r"cannot be verified.*ca_file"):
        await Client(new_jid(), PASSWORD, port=service.port, verify=True).__aenter__()


async def test_mistakes_in_setting_it_up_are_explained():
    with pytest.raises(InputError, match="name@domain"):
        Client("alice", PASSWORD)
    client = Client(new_jid(), PASSWORD, port=free_port())
    with pytest.raises(UwmError, match="async with"):
        await client.query("(= 1 1)")
    with pytest.raises(UwmError, match="nothing listens there"):
        await client.__aenter__()
