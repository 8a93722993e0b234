"""The agent as a SPADE agent: other behaviours can live in it."""

import ast
import asyncio
import re

import pytest
from spade.behaviour import CyclicBehaviour
from spade.template import Template

from tests.support.needs import ROOT
from tests.support.service import PASSWORD, Service
from uwm.agents.server.agent import UwmAgent
from uwm.agents.xmpp.account import Account
from uwm.agents.xmpp.connection import Connection


class Shout(CyclicBehaviour):
    async def run(self):
        if message := await self.receive(60):
            reply = message.make_reply()
            reply.body = message.body.upper()
            reply.set_metadata("performative", "confirm")
            await self.send(reply)


@pytest.fixture
async def hosted(prosody, tmp_path):
    """An agent in this process that has not been started, and its service."""
    with Service(tmp_path, prosody) as service:
        account = Account(service.jid, PASSWORD, "127.0.0.1", prosody.port, prosody.ca_file)
        agent = UwmAgent(service.store, account)
        yield agent, service
        await agent.stop()


async def test_an_added_behaviour_gets_its_messages_and_ours_keep_theirs(hosted):
    agent, service = hosted
    agent.add_behaviour(Shout(), Template(metadata={"performative": "inform"}))
    await agent.start(auto_register=False)
    others = Template(metadata={"protocol": "shout"}) | Template(body="hello")
    agent.add_behaviour(
        Shout(), others | Template(metadata={"performative": "request"}, thread="t")
    )
    async with service.outsider() as asker:
        for body, performative, metadata in [
            ("news", "inform", {}),
            ("(sing)", "request", {"thread": "t"}),
            ("(= a a)", "query-if", {"protocol": "shout"}),
            ("hello", None, {}),
        ]:
            reply = await asker.ask(body, performative, **metadata)
            assert (reply["performative"], reply.body) == ("confirm", body.upper())
        assert (await asker.ask("(= 1 1)", "query-if", protocol="fipa-query")).body == "(= 1 1)"
        assert (await asker.ask("(sing)", "request"))["performative"] == "not-understood"
        assert (await asker.ask("(= 2 2)", "query-if", protocol="unclaimed")).body == "(= 2 2)"


async def test_the_death_of_a_background_task_is_raised(hosted, monkeypatch):
    async def broken(_):
        raise NotImplementedError("no timers")

    monkeypatch.setattr(Connection, "keep_up", broken)
    agent, _ = hosted
    await agent.start(auto_register=False)
    with pytest.raises(NotImplementedError, match="no timers"):
        await asyncio.wait_for(agent.watch(), 60)


def test_one_module_has_every_private_name_of_our_dependencies():
    """A private name is ours if the same module defines it."""
    users = set()
    for path in (ROOT / "agents").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        stored = [node for node in attributes if isinstance(node.ctx, ast.Store)]
        ours = {node.attr for node in stored if ast.unparse(node.value) == "self"}
        ours |= {node.name for node in nodes if hasattr(node, "decorator_list")}
        if any(re.match("_[^_]", node.attr) and node.attr not in ours for node in attributes):
            users.add(path.name)
    assert users == {"internals.py"}
