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
from uwm.config import Settings
from uwm.kif import Query, QueryLimitError
from uwm.store import StoreUnavailableError
from uwm.store.answers import Delta, Watchlist

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Subscriber:
    conversation: Conversation
    query: Query
    settings: Settings
    """Those under which the query was last checked."""
    sent: int | None
    """The revision of the last inform. None until the first result has gone out."""
    maybe_sent: int = 0
    """An earlier run may have sent it changes up to this revision, and died before noting so."""
    received: int = 0
    """The last revision that it is known to have."""
    is_online: bool = True
    unanswered: int = 0
    """How many pings in a row it has not answered."""
    group: str = ""
    ended: bool = False

    @property
    def name(self) -> tuple[str, str]:
        """Its owner and id."""
        return self.conversation.owner, self.conversation.id


class CursorStore(Protocol):
    """What a group needs from the publisher."""

    latest: int

    async def record_sent(self, told: Iterable[Subscriber]) -> None: ...

    async def fail(self, subscriber: Subscriber, error: Exception) -> None: ...

    def move_to_own_group(self, subscriber: Subscriber, position: int | None) -> bool: ...


class SubscriptionGroup:
    """Its members are all at `revision`. One that joins from elsewhere is brought there first."""

    def __init__(
        self,
        name: str,
        revision: int,
        watchlist: Watchlist[Subscriber],
        updates: Updates,
        replies: Replies,
        publisher: CursorStore,
    ) -> None:
        self.name = name
        self.revision = revision
        self.wake = asyncio.Event()
        self._watchlist = watchlist
        self._updates = updates
        self._replies = replies
        self._publisher = publisher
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
        # Only noted, because the group may be halfway through its members.
        self._leaving.append(subscriber)
        self.wake.set()

    async def advance(self) -> None:
        """Go one step, and leave `wake` set if there is more to do."""
        self.wake.clear()
        await self._admit()
        if self.revision < self._publisher.latest:
            # Stopping where others wait spares bringing each of them along by itself.
            waiting = [at for at in self._joining.values() if at and at > self.revision]
            await self._step(min([next_stop(self.revision, self._publisher.latest), *waiting]))
            self.wake.set()

    async def _admit(self) -> None:
        while self._leaving:
            self._joining.pop(subscriber := self._leaving.pop(), None)
            self._remove(subscriber)
        told, self._arrivals = set(self._arrivals), []
        due = [each for each, at in self._joining.items() if at is None or at <= self.revision]
        for subscriber in due:
            if self._joining[subscriber] != self.revision:
                await self._catch_up(subscriber, self._joining[subscriber])
                told.add(subscriber)
            self._members.add(subscriber)
            self._watchlist.add(subscriber, subscriber.query)
        if told:
            await self._replies.connection.confirm()
        for subscriber in due:
            del self._joining[subscriber]
        if told:
            await self._publisher.record_sent(told)

    async def _catch_up(self, subscriber: Subscriber, position: int | None) -> None:
        while position != self.revision and self._has(subscriber):
            until = self.revision if position is None else next_stop(position, self.revision)
            await self._tell_between(subscriber, position, until)
            position = until

    async def _tell_between(self, subscriber: Subscriber, since: int | None, until: int) -> None:
        if not self._has(subscriber):
            return
        try:
            update = await asyncio.to_thread(self._updates.between, subscriber.query, since, until)
        except StoreUnavailableError:
            raise
        except Exception as error:  # noqa: BLE001 (it ends this subscription and no other)
            await self._publisher.fail(subscriber, error)
        else:
            await self._tell(subscriber, update)

    async def _step(self, until: int) -> None:
        since = self.revision
        changes = await asyncio.to_thread(self._changes, since, until)
        if changes is None:
            self._joining |= dict.fromkeys(self._members, since)
            for subscriber in list(self._members):
                self._remove(subscriber)
            changes = {}
        for subscriber, change in changes.items():
            if isinstance(change, QueryLimitError):
                await self._tell_between(subscriber, None, until)  # the whole result may still fit
            else:
                await self._tell(subscriber, as_update(subscriber.query, change, since, until))
        told = set(changes)
        if until - since > 1:
            for subscriber in self._members - told:
                if await self._tell(subscriber, Update(until, (), (), since)):
                    told.add(subscriber)
        if told:
            await self._replies.connection.confirm()
        self.revision = until
        if told or until == self._publisher.latest:
            await self._publisher.record_sent(told)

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
        if not self._has(subscriber):
            return False
        query, position = subscriber.query, update.since
        if update.since is not None:
            # A net change may be empty because it undoes what an earlier run has told already.
            may_undo = update.since < min(subscriber.maybe_sent, update.revision - 1)
            if not (update.is_news or may_undo):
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
            await self._publisher.fail(subscriber, error)
            return False
        # On a slow connection a long inform takes minutes, for which the others should not wait.
        is_long = len(stanzas) > 1 and self._replies.flow.is_slow
        if is_long and self._publisher.move_to_own_group(subscriber, position):
            return False
        await self._replies.inform(stanzas, lambda: not subscriber.ended)
        subscriber.sent = update.revision
        return True

    def _has(self, subscriber: Subscriber) -> bool:
        return not subscriber.ended and subscriber.group == self.name

    def _remove(self, subscriber: Subscriber) -> None:
        if subscriber in self._members:
            self._members.remove(subscriber)
            self._watchlist.remove(subscriber)
