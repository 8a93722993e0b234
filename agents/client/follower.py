"""One subscription, seen from the subscriber: it misses nothing and hears nothing twice."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from uuid import uuid4

from uwm.agents.acl.message import Message
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark, Change, Update
from uwm.agents.client.inbox import Assembler, Event, Inbox, PartMissingError
from uwm.kif import Question

log = logging.getLogger(__name__)

_TRANSIENT = {"unavailable", "too-many-messages"}
_TRANSIENT_ONCE_AGREED = _TRANSIENT | {"timeout", "internal-error"}
_FIRST_RETRY = 1.0
_FIRST_TIMEOUT = 3.0


class Follower:
    """Whatever goes wrong, the remedy is to subscribe again from the revision that it holds.

    Each new request has its own `reply-with`, which tells its informs from any older ones.
    """

    def __init__(
        self,
        kif: str,
        question: Question,
        inbox: Inbox,
        send: Callable[[Message], None],
        silence: float,
    ) -> None:
        self.on_reply: Callable[[], None] = lambda: None
        self._established = False
        self._question = question
        self._inbox = inbox
        self._kif = kif
        self._send = send
        self._held: Bookmark | None = None
        self._silence = silence
        self._token = ""
        self._answered = True
        self._attempts = 0
        self._value: Update | None = None

    async def changes(self, since: Bookmark | None) -> AsyncGenerator[Change, None]:
        self._held = since
        while True:
            self._subscribe()
            assembler = Assembler(self._question)
            try:
                while isinstance(item := await self._inbox.next(self._timeout), Message):
                    if change := self._take(item, assembler):
                        yield change
            except PartMissingError:
                self._answered = True
                continue
            except RequestError as error:
                if error.code not in (_TRANSIENT_ONCE_AGREED if self._established else _TRANSIENT):
                    raise
                log.warning("The subscription is interrupted: %s", error)
                item = Event.BOUNCED
            if item is Event.CLOSED:
                return
            if item is Event.BOUNCED:
                await asyncio.sleep(min(_FIRST_RETRY * self._attempts, _FIRST_TIMEOUT))

    @property
    def _timeout(self) -> float:
        if self._answered:
            return self._silence
        return min(_FIRST_TIMEOUT * self._attempts, self._silence)

    def _subscribe(self) -> None:
        # An unanswered request is repeated as it was, so that a slow answer to it still counts.
        if self._answered:
            self._token, self._answered, self._attempts = f"r{uuid4().hex}", False, 0
        self._attempts += 1
        parameters = {"reply-with": self._token}
        if self._held:
            parameters |= {"x-since": str(self._held.revision), "x-store": self._held.store or ""}
        self._send(Message("subscribe", self._kif, parameters))

    def _take(self, reply: Message, assembler: Assembler) -> Change | None:
        if reply.parameters.get("in-reply-to") != self._token:
            return None
        self.on_reply()
        if not (update := assembler.add(reply)):
            return None
        if assembler.question is not self._question:
            # From now on it asks in KIF, so that a new attribute does not change its columns.
            self._question, self._kif = assembler.question, assembler.question.text
        held = self._held.revision if self._held else None
        if self._answered and held is not None and update.revision <= held:
            return None
        if update.since not in (None, held):
            raise PartMissingError
        # A value comes whole after every resume, changed or not.
        is_unchanged = self._value is not None and self._value.added == update.added
        is_news = not self._established or (update.is_news and not is_unchanged)
        self._value = None if self._question.kind.is_set else update
        self._held = Bookmark(update.revision, reply.parameters.get("x-store"))
        self._answered = self._established = True
        return Change.of(update, self._question.columns, self._held.store) if is_news else None
