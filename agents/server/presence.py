"""Finding out which subscribers are still there.

A server takes messages for a client that has gone without a word, so having sent an inform proves
nothing. A client's answer to a ping does: it has read all that was sent to it before the ping.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from uwm.agents.server.replies import Replies
from uwm.agents.server.subscription_group import Subscriber
from uwm.store.subscriptions import is_temporary

_PING_TIMEOUT = 5.0
_SHORTEST_ROUND, _LONGEST_ROUND = 1.0, 15.0
_PINGS_A_SECOND = 20
# A silent subscriber may only be busy. If it wakes after this many pings, it subscribes again.
_MOST_UNANSWERED = 20


class PresenceStore(Protocol):
    """What the pings need from the publisher."""

    through: int

    def subscribers(self) -> Iterable[Subscriber]: ...

    async def record_presence(self, subscribers: Iterable[Subscriber], online: bool) -> None: ...

    async def forget(self, subscribers: Iterable[Subscriber]) -> None: ...


class PresenceMonitor:
    """Pings the address of each subscriber after a commit, and now and then between commits."""

    def __init__(self, replies: Replies, publisher: PresenceStore) -> None:
        self.wake = asyncio.Event()
        self._replies = replies
        self._publisher = publisher
        self._pinging: set[str] = set()

    async def run(self) -> None:
        clock, full_round_due = asyncio.get_running_loop().time, 0.0
        async with asyncio.TaskGroup() as pings:
            while True:
                await asyncio.sleep(_SHORTEST_ROUND)
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(full_round_due):
                        await self.wake.wait()
                self.wake.clear()
                if is_full := clock() >= full_round_due:
                    full_round_due = clock() + _LONGEST_ROUND
                for address, subscribers in self._by_address().items():
                    if is_full or any(each.is_online for each in subscribers):
                        await self._replies.flow.room()
                        self._pinging.add(address)
                        pings.create_task(self._ping(address, subscribers))
                        await asyncio.sleep(1 / _PINGS_A_SECOND)

    def _by_address(self) -> dict[str, list[Subscriber]]:
        """A ping to an address with no resource would be answered by its server."""
        found = defaultdict(list)
        for subscriber in self._publisher.subscribers():
            address = subscriber.conversation.peer
            if "/" in address and address not in self._pinging:
                found[address].append(subscriber)
        return found

    async def _ping(self, address: str, subscribers: list[Subscriber]) -> None:
        through = self._publisher.through
        answer = await self._replies.connection.is_online(address, _PING_TIMEOUT)
        abandoned, online = [], bool(answer)
        for each in subscribers:
            each.unanswered = 0 if online else each.unanswered + 1
            if online:
                each.received = max(each.received, through)
            is_gone = answer is False or each.unanswered >= _MOST_UNANSWERED
            if is_gone and is_temporary(each.conversation.id):
                abandoned.append(each)
        await self._publisher.forget(abandoned)
        await self._publisher.record_presence(subscribers, online)
        self._pinging.remove(address)
