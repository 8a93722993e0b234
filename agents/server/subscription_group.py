"""Subscriptions that move through the revisions together, and are told what each changed."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from uwm.agents.acl.conversation import Conversation
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Update
from uwm.agents.server.replies import Replies
from uwm.agents.updates import Updates, as_update, next_stop
from uwm.kif import Query, QueryLimitError
from uwm.store import StoreUnavailableError
from uwm.store.answers import Delta, Watchlist

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Subscriber:
    conversation: Conversation
    query: Query
    sent: int | None
    """The revision of the last inform. None until the first result has gone out."""
    doubtful: int = 0
    """An earlier run may have told it changes up to this revision, and died before noting so."""
    lane: str = ""
    ended: bool = False


class Books(Protocol):
    """What a lane needs from whoever keeps the subscriptions."""

    latest: int

    async def record(self, told: Iterable[Subscriber]) -> None: ...

    async def fail(self, subscriber: Subscriber, error: Exception) -> None: ...


class SubscriptionGroup:
    """Its members are all at `revision`. One that joins from elsewhere is brought there first."""

    def __init__(
        self,
        revision: int,
        watchlist: Watchlist[Subscriber],
        updates: Updates,
        replies: Replies,
        books: Books,
    ) -> None:
        self.revision = revision
        self.wake = asyncio.Event()
        self._watchlist = watchlist
        self._updates = updates
        self._replies = replies
        self._books = books
        self._members: set[Subscriber] = set()
        self._joining: dict[Subscriber, int | None] = {}
        self._arrivals: list[Subscriber] = []
        self._leaving: list[Subscriber] = []

    @property
    def is_empty(self) -> bool:
        return not (self._members or self._joining)

    @property
    def through(self) -> int:
        """The server has all that was to be told here up to this revision."""
        return min([self.revision, *(at for at in self._joining.values() if at is not None)])

    def join(self, subscriber: Subscriber, position: int | None) -> None:
        self._joining[subscriber] = position
        self._arrivals.append(subscriber)
        self.wake.set()

    def leave(self, subscriber: Subscriber) -> None:
        # Only noted: the lane may be halfway through its members.
        self._leaving.append(subscriber)
        self.wake.set()

    async def advance(self) -> None:
        """Go one step, and leave `wake` set if there is more to do."""
        self.wake.clear()
        await self._admit()
        if self.revision < self._books.latest:
            # Stopping where others wait spares bringing each of them along by itself.
            waiting = [at for at in self._joining.values() if at and at > self.revision]
            await self._step(min([next_stop(self.revision, self._books.latest), *waiting]))
            self.wake.set()

    async def _admit(self) -> None:
        while self._leaving:
            self._joining.pop(subscriber := self._leaving.pop(), None)
            self._dismiss(subscriber)
        told, self._arrivals = set(self._arrivals), []
        due = [each for each, at in self._joining.items() if at is None or at <= self.revision]
        for subscriber in due:
            if self._joining[subscriber] != self.revision:
                await self._catch_up(subscriber, self._joining[subscriber])
                told.add(subscriber)
            self._members.add(subscriber)
            self._watchlist.add(subscriber, subscriber.query)
        if told:
            await self._replies.link.confirm()
        for subscriber in due:
            del self._joining[subscriber]
        if told:
            await self._books.record(told)

    async def _catch_up(self, subscriber: Subscriber, position: int | None) -> None:
        while position != self.revision and not subscriber.ended:
            until = self.revision if position is None else next_stop(position, self.revision)
            await self._bring(subscriber, position, until)
            position = until

    async def _bring(self, subscriber: Subscriber, since: int | None, until: int) -> None:
        if subscriber.ended:
            return
        try:
            update = await asyncio.to_thread(self._updates.between, subscriber.query, since, until)
        except StoreUnavailableError:
            raise
        except Exception as error:  # noqa: BLE001 (it ends this subscription and no other)
            await self._books.fail(subscriber, error)
        else:
            await self._tell(subscriber, update)

    async def _step(self, until: int) -> None:
        since = self.revision
        changes = await asyncio.to_thread(self._changes, since, until)
        if changes is None:
            self._joining |= dict.fromkeys(self._members, since)
            for subscriber in list(self._members):
                self._dismiss(subscriber)
            changes = {}
        for subscriber, change in changes.items():
            if isinstance(change, QueryLimitError):
                await self._bring(subscriber, None, until)  # the whole result may still fit
            else:
                await self._tell(subscriber, as_update(subscriber.query, change, since, until))
        told = set(changes)
        if until - since > 1:
            for subscriber in self._members - told:
                if await self._tell(subscriber, Update(until, (), (), since)):
                    told.add(subscriber)
        if told:
            await self._replies.link.confirm()
        self.revision = until
        if told or until == self._books.latest:
            await self._books.record(told)

    def _changes(self, since: int, until: int) -> dict[Subscriber, Delta | QueryLimitError] | None:
        """None if the members have to be brought forward one by one."""
        try:
            changes = dict(self._watchlist.changes(since, until))
        except StoreUnavailableError:
            raise
        except Exception:
            log.exception("Could not work out the changes of all subscriptions at once.")
            return None
        return changes if self._updates.is_kept(since) else None

    async def _tell(self, subscriber: Subscriber, update: Update) -> bool:
        """Send the update if the subscriber needs it, and return whether it did."""
        query = subscriber.query
        if update.since is not None:
            # A net change may be empty because it undoes what an earlier run has told already.
            hides = update.since < min(subscriber.doubtful, update.revision - 1)
            if not (update.is_news or hides):
                return False
            if query.kind.is_set:
                update = replace(update, since=subscriber.sent)
            else:
                update = await asyncio.to_thread(
                    self._updates.between, query, None, update.revision
                )
        try:
            stanzas = await self._replies.compose(subscriber.conversation, query, update)
        except RequestError as error:
            await self._books.fail(subscriber, error)
            return False
        await self._replies.inform(stanzas, lambda: not subscriber.ended)
        subscriber.sent = update.revision
        return True

    def _dismiss(self, subscriber: Subscriber) -> None:
        if subscriber in self._members:
            self._members.remove(subscriber)
            self._watchlist.remove(subscriber)
