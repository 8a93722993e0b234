"""The subscriptions, for as long as both the store and the XMPP server stay in reach.

There is one way to recover from anything: drop the publisher, and start another from the store.
A cursor moves only once the server has the inform, so the new one may repeat but never skips.
"""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from itertools import count
from uuid import uuid4

from uwm.agents.acl.conversation import Conversation
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark
from uwm.agents.server.access import check_may_ask
from uwm.agents.server.presence import PresenceMonitor
from uwm.agents.server.replies import Replies, reason_for
from uwm.agents.server.subscription_group import Subscriber, SubscriptionGroup
from uwm.agents.updates import Updates, check_same_meaning
from uwm.config import Settings
from uwm.errors import InputError
from uwm.kif import Query
from uwm.kif.shapes import Shape
from uwm.store import Store, Subscription
from uwm.store.answers import Answers, Watchlist
from uwm.store.answers.positions import Positions, positions_of, record_positions

log = logging.getLogger(__name__)

# Quick queries share one group. Those that may be slow go to a group of their owner's, where they
# hold up nobody else. So do an owner's shapes past a budget: one that only filters rows costs 1,
# and one that needs a statement of its own costs more.
_SHARED = ""
_SHARED_BUDGET, _STATEMENT_COST = 256, 16
_OWN_GROUPS_AT_ONCE = 6  # which leaves threads and connections for queries and the shared group
_WAIT = 1.0
_CLEANING_INTERVAL = 15.0


class Publisher:
    def __init__(self, store: Store, answers: Answers, replies: Replies) -> None:
        self.latest = 0
        self.through = 0
        """Every subscriber has been sent all up to this revision."""
        self._settings: Settings | None = store.settings
        """Those under which every subscription has been checked."""
        self._store = store
        self._answers = answers
        self._replies = replies
        self._updates = Updates(store, answers)
        self._subscribers: dict[str, dict[str, Subscriber]] = {}
        self._groups: dict[str, SubscriptionGroup] = {}
        self._shared_shapes: dict[str, Counter[Shape]] = defaultdict(Counter)
        self._turns = asyncio.Semaphore(_OWN_GROUPS_AT_ONCE)
        self._presence = PresenceMonitor(replies, self)
        self._tasks = asyncio.TaskGroup()
        self._writing = asyncio.Lock()
        self._running = False

    async def run(self, started: Callable[[], None]) -> None:
        """Restore the stored subscriptions, and keep all informed until something fails."""
        try:
            async with self._tasks:
                await self._restore()
                self._running = True
                started()
                self._tasks.create_task(self._presence.run())
                self._tasks.create_task(self._remove_abandoned())
                await self._follow_store()
        finally:
            self._running = False

    def owned_by(self, owner: str) -> Mapping[str, Subscriber]:
        return self._subscribers.get(owner, {})

    def subscribers(self) -> Iterator[Subscriber]:
        return (each for owned in self._subscribers.values() for each in owned.values())

    async def subscribe(
        self, conversation: Conversation, query: Query, since: Bookmark | None, settings: Settings
    ) -> None:
        """Agree, and send the first inform. If it is refused, one of the same name stays.

        `settings` are those under which the query was checked.
        """
        conversation = self._name(conversation)
        update = await asyncio.to_thread(self._updates.first, query, since)
        stanzas = await self._replies.compose(conversation, query, update)
        subscriber = Subscriber(conversation, query, settings, None, received=update.revision)
        row = Subscription(
            conversation.owner, conversation.id, query.text, None, conversation.stored()
        )
        async with self._writing:
            await asyncio.to_thread(self._store.subscriptions.save, row)
            self._check_running()
            self._remove(conversation.owner, conversation.id)
            self._add(subscriber)
            if settings is not self._settings:
                self._settings = None
        words = f"Subscribed. To stop, send: cancel {conversation.id}"
        self._replies.notify(conversation, "agree", words)
        await self._replies.inform(stanzas, lambda: not subscriber.ended)
        self._check_running()
        if not subscriber.ended:
            subscriber.sent = update.revision
            self._group_of(subscriber).join(subscriber, update.revision)

    async def cancel(self, owner: str, name: str) -> None:
        async with self._writing:
            stored = await asyncio.to_thread(self._store.subscriptions.remove, owner, name)
            self._check_running()
            if not (self._remove(owner, name) or stored):
                raise RequestError(
                    "unknown-subscription",
                    f"You have no subscription named {name!r}. "
                    "Cancel with the conversation-id that came when you subscribed.",
                )

    async def record_sent(self, told: Iterable[Subscriber]) -> None:
        """Move the cursors of those whose informs the server has."""
        async with self._writing:
            sent = {
                each.name: each.sent for each in told if each.sent is not None and not each.ended
            }
            through = min(group.through for group in self._groups.values())
            if sent or through != self.through:
                await asyncio.to_thread(self._store.subscriptions.advance, sent, through)
                self.through = through
                self._presence.wake.set()

    async def record_presence(self, subscribers: Iterable[Subscriber], online: bool) -> None:
        async with self._writing:
            changed = [each for each in subscribers if each.is_online != online and not each.ended]
            if received := {each.name: None if online else each.received for each in changed}:
                await asyncio.to_thread(self._store.subscriptions.set_presence, received)
            for subscriber in changed:
                subscriber.is_online = online

    async def forget(self, subscribers: Iterable[Subscriber]) -> None:
        """End the subscriptions of a client that has gone for good."""
        async with self._writing:
            names = [each.name for each in subscribers if not each.ended]
            for owner, id in names:
                self._remove(owner, id)
            if names:
                ids = (id for _, id in names)
                await asyncio.to_thread(self._store.subscriptions.remove, names[0][0], *ids)

    def move_to_own_group(self, subscriber: Subscriber, position: int | None) -> bool:
        """Take a subscriber out of the shared group, and return whether it was there."""
        if subscriber.group != _SHARED or subscriber.ended:
            return False
        self._leave_group(subscriber)
        subscriber.group = subscriber.conversation.owner
        self._group_of(subscriber).join(subscriber, position)
        return True

    async def fail(self, subscriber: Subscriber, error: Exception) -> None:
        """End a subscription that cannot go on, and say why."""
        conversation = subscriber.conversation
        async with self._writing:
            if not subscriber.ended:
                self._remove(conversation.owner, conversation.id)
                await self._send_failure(conversation, error)

    async def _send_failure(self, conversation: Conversation, error: Exception) -> None:
        owner, name, reason = conversation.owner, conversation.id, reason_for(error)
        log.warning("Ended the subscription %s of %s: %s", name, owner, reason)
        ended = RequestError(reason.code, f"Subscription {name} has ended. {reason.text}")
        self._replies.refuse(conversation, ended, "failure")
        await self._replies.connection.confirm()
        await asyncio.to_thread(self._store.subscriptions.remove, owner, name)

    async def _restore(self) -> None:
        through = self.through = await asyncio.to_thread(self._store.subscriptions.through)
        restored, broken = await asyncio.to_thread(self._read_stored, through)
        for conversation, error in broken:
            await self._send_failure(conversation, error)
        kept = await asyncio.to_thread(self._updates.is_kept, through)
        self._open_group(_SHARED, through if kept else self.latest)
        for subscriber in restored:
            self._add(subscriber)
            position = None if subscriber.sent is None else max(subscriber.sent, through)
            self._group_of(subscriber).join(subscriber, position)

    def _read_stored(
        self, through: int
    ) -> tuple[list[Subscriber], list[tuple[Conversation, Exception]]]:
        """The settings may have changed since they were made."""
        settings = self._settings = self._store.settings
        history = record_positions(self._store, settings.relations)
        self.latest = self._store.revision()
        restored: list[Subscriber] = []
        broken: list[tuple[Conversation, Exception]] = []
        for row in self._store.subscriptions.all():
            if row.is_local:
                continue
            conversation = Conversation.restore(row.reply)
            position = max(row.revision or 0, through)
            try:
                then = history.at(through if row.revision is None else row.revision)
                query = self._check(conversation, row.query, then, settings)
            except (InputError, RequestError) as error:
                broken.append((conversation, error))
                continue
            self._answers.watch(query)
            subscriber = Subscriber(conversation, query, settings, row.revision, self.latest)
            subscriber.is_online = row.online_until is None
            subscriber.received = position if row.received is None else row.received
            restored.append(subscriber)
        return restored, broken

    def _check(self, talk: Conversation, kif: str, then: Positions, settings: Settings) -> Query:
        """Return a query that was made under the positions `then`, if it may still stand."""
        check_may_ask(talk.owner, settings.xmpp)
        check_same_meaning(kif, then, positions_of(settings.relations))
        query = self._answers.check(kif)
        self._replies.composer.check_fits(talk, query)
        return query

    async def _follow_store(self) -> None:
        while True:
            latest = await asyncio.to_thread(self._store.wait, self.latest, _WAIT)
            while self._settings is not (settings := self._store.settings):
                self._settings = settings
                subscribers = [each for each in self.subscribers() if each.settings is not settings]
                for each, error in await asyncio.to_thread(self._recheck, subscribers, settings):
                    await self.fail(each, error)
            if latest > self.latest:
                self.latest = latest
                for group in self._groups.values():
                    group.wake.set()

    def _recheck(
        self, subscribers: list[Subscriber], settings: Settings
    ) -> list[tuple[Subscriber, Exception]]:
        """Return those that cannot go on under new settings. The others keep their plans."""
        record_positions(self._store, settings.relations)
        broken: list[tuple[Subscriber, Exception]] = []
        for each in subscribers:
            old, each.settings = each.settings, settings
            if _terms(old, each.query) != _terms(settings, each.query):
                try:
                    then = positions_of(old.relations)
                    self._check(each.conversation, each.query.text, then, settings)
                except (InputError, RequestError) as error:
                    broken.append((each, error))
        return broken

    async def _remove_abandoned(self) -> None:
        while True:
            await asyncio.to_thread(self._store.subscriptions.remove_abandoned)
            await asyncio.sleep(_CLEANING_INTERVAL)

    def _name(self, conversation: Conversation) -> Conversation:
        """Give the subscription its name, if there is room for it."""
        owned = self.owned_by(conversation.owner)
        most = self._store.settings.limits.subscriptions
        if conversation.id not in owned and len(owned) >= most:
            raise RequestError(
                "too-many-subscriptions",
                f"You have {most:,} subscriptions, which is the limit (limits.subscriptions). "
                "Cancel one first.",
            )
        if conversation.is_chat:
            return conversation.named(next(str(n) for n in count(1) if str(n) not in owned))
        return conversation.named(conversation.id or f"s{uuid4().hex}")

    def _add(self, subscriber: Subscriber) -> None:
        owner, query = subscriber.conversation.owner, subscriber.query
        self._subscribers.setdefault(owner, {})[subscriber.conversation.id] = subscriber
        shapes = self._shared_shapes[owner]
        cost = sum(1 if shape.is_filter else _STATEMENT_COST for shape in shapes)
        has_room = query.shape in shapes or cost < _SHARED_BUDGET
        if has_room and query.is_incremental and not query.has_join:
            subscriber.group = _SHARED
            shapes[query.shape] += 1
        else:
            subscriber.group = owner

    def _remove(self, owner: str, name: str) -> bool:
        subscriber = self._subscribers.get(owner, {}).pop(name, None)
        if subscriber:
            subscriber.ended = True
            self._leave_group(subscriber)
            if not self._subscribers[owner]:
                del self._subscribers[owner], self._shared_shapes[owner]
        return subscriber is not None

    def _leave_group(self, subscriber: Subscriber) -> None:
        self._group_of(subscriber).leave(subscriber)
        if subscriber.group == _SHARED:
            self._shared_shapes[subscriber.conversation.owner] -= Counter([subscriber.query.shape])

    def _group_of(self, subscriber: Subscriber) -> SubscriptionGroup:
        name = subscriber.group
        return self._groups.get(name) or self._open_group(name, self._groups[_SHARED].revision)

    def _open_group(self, name: str, revision: int) -> SubscriptionGroup:
        watchlist = Watchlist[Subscriber](self._answers)
        group = self._groups[name] = SubscriptionGroup(
            name, revision, watchlist, self._updates, self._replies, self
        )
        self._tasks.create_task(self._run_group(group))
        return group

    async def _run_group(self, group: SubscriptionGroup) -> None:
        name = group.name
        group.wake.set()
        while name == _SHARED or not group.is_empty:
            await group.wake.wait()
            async with nullcontext() if name == _SHARED else self._turns:
                await group.advance()
        del self._groups[name]

    def _check_running(self) -> None:
        """A request that outlasts its publisher may have been missed by the next one."""
        if not self._running:
            raise RequestError("unavailable", "The agent is reconnecting. Try again shortly.")


def _terms(settings: Settings, query: Query) -> object:
    """Return all in the settings that decides whether a query may stand."""
    relations = (settings.relations.get(name) for name in sorted(query.relations))
    schemas = [relation and (relation.attributes, relation.columns) for relation in relations]
    return schemas, settings.limits, settings.xmpp.allow
