"""The subscriptions, for as long as both the store and the XMPP server stay in reach.

There is one way to recover from anything: drop the publisher, and start another from the store.
A cursor moves only once the server has the inform, so the new one may repeat but never skips.
"""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from itertools import count
from uuid import uuid4

from uwm.agents.acl.conversation import Conversation
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark
from uwm.agents.server.access import check_allowed
from uwm.agents.server.replies import Replies, reason_for
from uwm.agents.server.subscription_group import Subscriber, SubscriptionGroup
from uwm.agents.updates import Updates
from uwm.config import Settings
from uwm.errors import InputError
from uwm.kif import Query
from uwm.kif.shapes import Shape
from uwm.store import Store, Subscription
from uwm.store.answers import Answers, Watchlist

log = logging.getLogger(__name__)

# Quick queries share one lane. Those that may be slow go to a lane of their owner's, where they
# hold up nobody else. So do an owner's shapes past the first few, since each costs a statement.
_SHARED = ""
_SHARED_SHAPES = 16
_OWN_LANES_AT_ONCE = 6  # which leaves threads and connections for queries and the shared lane
_WAIT = 1.0


class Publisher:
    def __init__(
        self, settings: Settings, store: Store, answers: Answers, replies: Replies
    ) -> None:
        self.latest = 0
        self._settings = settings
        self._store = store
        self._answers = answers
        self._replies = replies
        self._updates = Updates(store, answers)
        self._subscribers: dict[str, dict[str, Subscriber]] = {}
        self._lanes: dict[str, SubscriptionGroup] = {}
        self._shared_shapes: dict[str, Counter[Shape]] = defaultdict(Counter)
        self._turns = asyncio.Semaphore(_OWN_LANES_AT_ONCE)
        self._through: int | None = None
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
                await self._follow_store()
        finally:
            self._running = False

    def owned_by(self, owner: str) -> Mapping[str, Subscriber]:
        return self._subscribers.get(owner, {})

    async def subscribe(
        self, conversation: Conversation, query: Query, since: Bookmark | None
    ) -> None:
        """Agree, and send the first inform. If it is refused, one of the same name stays."""
        conversation = self._name(conversation)
        update = await asyncio.to_thread(self._updates.first, query, since)
        stanzas = await self._replies.compose(conversation, query, update)
        subscriber = Subscriber(conversation, query, update.revision)
        row = Subscription(
            conversation.owner, conversation.id, query.text, None, conversation.stored()
        )
        async with self._writing:
            await asyncio.to_thread(self._store.subscriptions.save, row)
            self._check_running()
            self._end(conversation.owner, conversation.id)
            self._enrol(subscriber)
        words = f"Subscribed. To stop, send: cancel {conversation.id}"
        self._replies.done(conversation, "agree", words)
        await self._replies.inform(stanzas)
        self._check_running()
        self._lane_of(subscriber).join(subscriber, update.revision)

    async def cancel(self, owner: str, name: str) -> None:
        async with self._writing:
            stored = await asyncio.to_thread(self._store.subscriptions.remove, owner, name)
            self._check_running()
            if not (self._end(owner, name) or stored):
                raise RequestError(
                    "unknown-subscription",
                    f"You have no subscription named {name!r}. "
                    "Cancel with the conversation-id that came when you subscribed.",
                )

    async def record(self, told: Iterable[Subscriber]) -> None:
        """Move the cursors of those whose informs the server has."""
        async with self._writing:
            sent = {
                (each.conversation.owner, each.conversation.id): each.sent
                for each in told
                if each.sent is not None and not each.ended
            }
            through = min(lane.through for lane in self._lanes.values())
            if sent or through != self._through:
                await asyncio.to_thread(self._store.subscriptions.advance, sent, through)
                self._through = through

    async def fail(self, subscriber: Subscriber, error: Exception) -> None:
        """End a subscription that cannot go on, and say why."""
        conversation = subscriber.conversation
        async with self._writing:
            if not subscriber.ended:
                self._end(conversation.owner, conversation.id)
                await self._dismiss(conversation, error)

    async def _dismiss(self, conversation: Conversation, error: Exception) -> None:
        owner, name, reason = conversation.owner, conversation.id, reason_for(error)
        log.warning("Ended the subscription %s of %s: %s", name, owner, reason)
        ended = RequestError(reason.code, f"Subscription {name} has ended. {reason.text}")
        self._replies.refuse(conversation, ended, "failure")
        await self._replies.link.confirm()
        await asyncio.to_thread(self._store.subscriptions.remove, owner, name)

    async def _restore(self) -> None:
        through = await asyncio.to_thread(self._store.subscriptions.through)
        self.latest = await asyncio.to_thread(self._store.revision)
        restored, broken = await asyncio.to_thread(self._read_stored)
        for conversation, error in broken:
            await self._dismiss(conversation, error)
        kept = await asyncio.to_thread(self._updates.is_kept, through)
        self._open_lane(_SHARED, through if kept else self.latest)
        for subscriber in restored:
            self._enrol(subscriber)
            position = None if subscriber.sent is None else max(subscriber.sent, through)
            self._lane_of(subscriber).join(subscriber, position)

    def _read_stored(self) -> tuple[list[Subscriber], list[tuple[Conversation, Exception]]]:
        """The settings may have changed since they were made."""
        restored: list[Subscriber] = []
        broken: list[tuple[Conversation, Exception]] = []
        for row in self._store.subscriptions.all():
            conversation = Conversation.restore(row.reply)
            try:
                check_allowed(row.owner, self._settings.xmpp)
                query = self._answers.check(row.query)
                self._replies.composer.check_fits(conversation, query)
            except (InputError, RequestError) as error:
                broken.append((conversation, error))
            else:
                self._answers.watch(query)
                restored.append(Subscriber(conversation, query, row.revision, self.latest))
        return restored, broken

    async def _follow_store(self) -> None:
        while True:
            latest = await asyncio.to_thread(self._store.wait, self.latest, _WAIT)
            if latest > self.latest:
                self.latest = latest
                for lane in self._lanes.values():
                    lane.wake.set()

    def _name(self, conversation: Conversation) -> Conversation:
        """Give the subscription its name, if there is room for it."""
        owned = self.owned_by(conversation.owner)
        most = self._settings.limits.subscriptions
        if conversation.id not in owned and len(owned) >= most:
            raise RequestError(
                "too-many-subscriptions",
                f"You have {most:,} subscriptions, which is the limit (limits.subscriptions). "
                "Cancel one first.",
            )
        if conversation.is_chat:
            return conversation.named(next(str(n) for n in count(1) if str(n) not in owned))
        return conversation.named(conversation.id or f"s{uuid4().hex}")

    def _enrol(self, subscriber: Subscriber) -> None:
        owner, query = subscriber.conversation.owner, subscriber.query
        self._subscribers.setdefault(owner, {})[subscriber.conversation.id] = subscriber
        shapes = self._shared_shapes[owner]
        has_room = query.shape in shapes or len(shapes) < _SHARED_SHAPES
        if has_room and query.is_incremental and not query.has_join:
            subscriber.lane = _SHARED
            shapes[query.shape] += 1
        else:
            subscriber.lane = owner

    def _end(self, owner: str, name: str) -> bool:
        subscriber = self._subscribers.get(owner, {}).pop(name, None)
        if subscriber:
            subscriber.ended = True
            self._lane_of(subscriber).leave(subscriber)
            if subscriber.lane == _SHARED:
                self._shared_shapes[owner] -= Counter([subscriber.query.shape])
            if not self._subscribers[owner]:
                del self._subscribers[owner], self._shared_shapes[owner]
        return subscriber is not None

    def _lane_of(self, subscriber: Subscriber) -> SubscriptionGroup:
        name = subscriber.lane
        return self._lanes.get(name) or self._open_lane(name, self._lanes[_SHARED].revision)

    def _open_lane(self, name: str, revision: int) -> SubscriptionGroup:
        watchlist = Watchlist[Subscriber](self._answers)
        lane = self._lanes[name] = SubscriptionGroup(
            revision, watchlist, self._updates, self._replies, self
        )
        self._tasks.create_task(self._drive(name, lane))
        return lane

    async def _drive(self, name: str, lane: SubscriptionGroup) -> None:
        lane.wake.set()
        while name == _SHARED or not lane.is_empty:
            await lane.wake.wait()
            async with nullcontext() if name == _SHARED else self._turns:
                await lane.advance()
        del self._lanes[name]

    def _check_running(self) -> None:
        """A request that outlasts its publisher may have been missed by the next one."""
        if not self._running:
            raise RequestError("unavailable", "The agent is reconnecting. Try again shortly.")
