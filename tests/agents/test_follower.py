"""The subscriber's side against losses and repeats, which no server makes on demand."""

import asyncio

import pytest

from uwm.agents.acl.message import Message
from uwm.agents.client.follower import Follower
from uwm.agents.client.inbox import Event, Inbox
from uwm.kif import read_question

KIF = "(setofall ?p (rentals ?p))"


class Script:
    def __init__(self):
        self.inbox, self.requests, self.heard = Inbox(), [], []
        follower = Follower(KIF, read_question(KIF), self.inbox, self.requests.append, silence=60)
        self.task = asyncio.create_task(self._listen(follower))

    async def _listen(self, follower):
        async for change in follower.changes(None):
            self.heard.append([row["p"] for row in change.added])

    async def deliver(self, item):
        self.inbox.put_nowait(item)
        await asyncio.sleep(0)

    async def inform(self, price, revision, since="", part="1/1", request=-1):
        parameters = {"x-revision": str(revision), "x-since": str(since), "x-part": part}
        parameters["in-reply-to"] = self.requests[request].parameters["reply-with"]
        await self.deliver(Message("inform", f"(subset (setof {price}) {KIF})", parameters))

    @property
    def resumed_from(self):
        return [request.parameters["x-since"] for request in self.requests[1:]]


@pytest.fixture
async def script():
    script = Script()
    await asyncio.sleep(0)
    await script.inform(1, revision=5)
    yield script
    await script.deliver(Event.CLOSED)
    await script.task


async def test_a_repeat_is_dropped(script):
    await script.inform(2, revision=7, since=5)
    await script.inform(2, revision=7, since=5)
    assert (script.heard, script.resumed_from) == ([[1], [2]], [])


async def test_a_gap_makes_it_resume_and_ignore_the_old_stream(script):
    await script.inform(3, revision=9, since=7)
    await script.inform(4, revision=10, since=5, request=0)
    await script.inform(2, revision=10, since=5)
    assert (script.heard, script.resumed_from) == ([[1], [2]], ["5"])


async def test_parts_count_only_once_all_have_come(script):
    await script.inform(2, revision=7, since=5, part="1/3")
    await script.inform(4, revision=7, since=5, part="3/3")
    assert (script.heard, script.resumed_from) == ([[1]], ["5"])
    await script.inform(2, revision=7, since=5, part="1/2")
    await script.inform(3, revision=7, since=5, part="2/2")
    assert script.heard == [[1], [2, 3]]


async def test_a_store_restored_from_a_backup_may_go_back_in_revisions(script):
    await script.deliver(Event.RECONNECTED)
    await script.inform(9, revision=2)
    assert (script.heard, script.resumed_from) == ([[1], [9]], ["5"])
