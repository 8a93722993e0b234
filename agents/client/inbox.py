"""The agent's replies within one conversation, put together from their parts."""

import asyncio
from enum import Enum, auto

from uwm.agents.acl.message import Message
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Row, Update
from uwm.kif import Question
from uwm.kif.replies import read_reason, read_reply


class Event(Enum):
    """What can happen to a conversation, other than a reply."""

    RECONNECTED = auto()
    BOUNCED = auto()
    SILENCE = auto()
    CLOSED = auto()


class Inbox(asyncio.Queue[Message | Event]):
    async def next(self, patience: float) -> Message | Event:
        try:
            async with asyncio.timeout(patience):
                return await self.get()
        except TimeoutError:
            return Event.SILENCE


def raise_if_refusal(reply: Message) -> None:
    if reply.performative in ("not-understood", "refuse", "failure"):
        raise RequestError(*read_reason(reply.content))


class PartMissingError(Exception):
    """A message has been lost on the way, so the request must be made again."""


class Assembler:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._parts = 0
        self._revision = 0
        self._added: list[Row] = []
        self._removed: list[Row] = []

    def add(self, reply: Message) -> Update | None:
        """The update, once its last part has come. Raises if the reply is a refusal."""
        raise_if_refusal(reply)
        if "x-revision" not in reply.parameters:
            return None
        revision = int(reply.parameters["x-revision"])
        number, total = map(int, reply.parameters.get("x-part", "1/1").split("/"))
        if not self._parts:
            self._revision, self._added, self._removed = revision, [], []
        if (number, revision) != (self._parts + 1, self._revision):
            raise PartMissingError
        rows = read_reply(self._question, reply.content)
        self._added += rows.added
        self._removed += rows.removed
        self._parts = number % total
        if self._parts:
            return None
        since = reply.parameters.get("x-since")
        return Update(revision, self._added, self._removed, int(since) if since else None)
