"""The agent's replies within one conversation, put together from their parts."""

import asyncio
from enum import Enum, auto

from uwm.agents.acl.message import Message
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Row, Update
from uwm.errors import UwmError
from uwm.kif import Question, is_short
from uwm.kif.replies import question_in, read_reason, read_reply


class Event(Enum):
    """What can happen to a conversation, other than a reply."""

    RECONNECTED = auto()
    BOUNCED = auto()
    SILENCE = auto()
    CLOSED = auto()
    FAILED = auto()
    """The task that reconnects has died."""


class Inbox(asyncio.Queue[Message | Event]):
    async def next(self, timeout: float | None) -> Message | Event:
        try:
            async with asyncio.timeout(timeout):
                item = await self.get()
        except TimeoutError:
            return Event.SILENCE
        if item is Event.FAILED:
            raise UwmError("The client can no longer reconnect. The log has the cause.")
        return item


def raise_if_refusal(reply: Message) -> None:
    if reply.performative in ("not-understood", "refuse", "failure"):
        raise RequestError(*read_reason(reply.content))


class PartMissingError(Exception):
    """A message has been lost on the way, so the request must be made again."""


class Assembler:
    def __init__(self, question: Question) -> None:
        self.question = question
        """A short query has no columns until the first inform, which has it as KIF."""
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
        if not self.question.columns and is_short(self.question.text):
            self.question = question_in(reply.content)
        rows = read_reply(self.question, reply.content)
        self._added += rows.added
        self._removed += rows.removed
        self._parts = number % total
        if self._parts:
            return None
        since = reply.parameters.get("x-since")
        return Update(revision, self._added, self._removed, int(since) if since else None)
