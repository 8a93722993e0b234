"""Other agents add, crawl and remove sources."""

import json
import sys

import pytest

from tests.support.processes import Process
from tests.support.service import PASSWORD, Service, new_jid
from tests.support.site import Response
from tests.support.watching import Lettings, flat
from uwm.agents import RequestError

# Sends each request, and prints its replies up to the last one of the protocol.
PLAIN_SPADE = """
import asyncio, json, sys
from spade.agent import Agent
from spade.behaviour import OneShotBehaviour
from spade.message import Message

class Ask(OneShotBehaviour):
    async def run(self):
        for performative, content in json.loads(sys.argv[4]):
            metadata = {"performative": performative, "conversation-id": "c"}
            await self.send(Message(to="uwm@localhost", body=content, metadata=metadata))
            replies = []
            while not replies or replies[-1][0] == "agree":
                reply = await self.receive(120)
                replies.append((reply.get_metadata("performative"), reply.body))
            print(json.dumps(replies), flush=True)

async def main(jid, password, port, _):
    agent = Agent(jid, password, port=int(port))
    agent.add_behaviour(ask := Ask())
    await agent.start()
    await ask.join()
    await agent.stop()

asyncio.run(main(*sys.argv[1:]))
"""
MANAGERS = {"manage": ["boss*@localhost"]}


def test_a_plain_spade_agent_manages_a_source(tmp_path, store_url, site):
    has_workers = store_url.startswith("postgres")
    url, count = Lettings(site, 6, per_page=10).url, "(cardinality (setofall ?p (rentals ?p)))"
    crawl = {"allow_private": True, "workers": has_workers}
    with Service(tmp_path, store={"url": store_url}, xmpp=MANAGERS, crawl=crawl) as service:
        if has_workers:
            service.spawn("worker")
        service.start()
        add = f'(add-source :name "n" :relation rentals :url "{url}" :delay "0s")'
        requests = [("request", add), ("request", add), ("request", '(crawl :name "n")')]
        requests += [("query-ref", count), ("request", '(remove-source :name "n")')]
        requests += [("query-ref", count), ("request", '(crawl :name "n")')]
        arguments = [new_jid("boss"), PASSWORD, service.port, json.dumps(requests)]
        with Process([sys.executable, "-c", PLAIN_SPADE, *arguments]) as boss:
            assert boss.popen.wait(240) == 0, boss.output
    added, again, crawled, full, removed, empty, unknown = map(json.loads, boss.stdout)
    agree = ["agree", "true"]
    assert added == [agree, ["inform", '(done (add-source :name "n" :relation "rentals"))']]
    assert crawled == [agree, ["inform", '(done (crawl :name "n"))']]
    assert removed == [agree, ["inform", '(done (remove-source :name "n"))']]
    assert (full, empty) == ([["inform", f"(= {count} 6)"]], [["inform", f"(= {count} 0)"]])
    for [(performative, body)] in again, unknown:
        assert (performative, body.split()[1]) == ("refuse", "invalid-request")


async def test_the_client_adds_a_relation_while_its_subscriptions_go_on(tmp_path, site):
    lettings = Lettings(site, 6, per_page=10)
    declared = f'[[source]]\nname = "file"\nrelation = "rentals"\nurl = "{site.url("/no")}"\n'
    extra = declared + 'every = "never"'
    with Service(tmp_path, extra=extra, xmpp=MANAGERS, crawl={"allow_private": True}) as service:
        service.start()
        async with service.client(new_jid("boss"), silence=600) as uwm:
            await anext(standing := uwm.subscribe("(setofall ?p (rentals ?p))"))
            name = await uwm.add_source(url=lettings.url, relation="homes", rules="real-estate")
            await uwm.crawl(name)
            assert len(await uwm.query("homes")) == 6
            lettings.flats.append(flat(7))
            await uwm.crawl(name)
            assert len(await uwm.query("homes")) == 7

            lettings.overrides[1] = Response("No robots", 403)
            with pytest.raises(RequestError, match=r"is blocked.*\[crawl-failed\]"):
                await uwm.crawl(name)
            await uwm.remove_source(name)
            assert await uwm.query("homes") == []
            with pytest.raises(RequestError, match="not-allowed"):
                await uwm.remove_source("file")
            service.put({"name": "a", "price": 10})
            assert (await anext(standing)).added == [{"p": 10}]


async def test_an_agent_may_name_no_private_address_or_file(service, site):
    async with service.client(new_jid("boss")) as uwm:
        with pytest.raises(RequestError, match=r"allow_private.*\[not-allowed\]"):
            await uwm.add_source("n", "rentals", site.url())
        with pytest.raises(RequestError, match=r"rules file.*\[not-allowed\]"):
            await uwm.add_source(url=site.url(), rules="rentals.rules")
    assert site.requests == []
