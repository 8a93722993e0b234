"""`uwm subscribe --notify`: changes as notifications, paced and gathered into digests."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from uwm.agents import Bookmark, Change
from uwm.service.alerts.destination import DeliveryError, Destination
from uwm.service.alerts.wording import describe_tuple

log = logging.getLogger(__name__)

_GATHERING = 1.0  # A burst takes a moment to arrive.
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0
_MOST_ROWS = 50
_RESET = "What changed since the last run is not known. This is the whole result now:"


class Notifier:
    """One destination. Each has its own backlog, so one that is down repeats nothing elsewhere."""

    def __init__(self, url: str, pace: float) -> None:
        self.delivered: Bookmark | None = None
        self._destination = Destination(url)
        self._pace = pace
        self._backlog: list[Change] = []
        self._pending = asyncio.Event()
        self._sending = threading.Lock()
        # The digest that is being sent: how many changes it covers, and its unsent parts.
        self._covered, self._title = 0, ""
        self._parts: list[str] = []

    def add(self, change: Change) -> None:
        if change.added or change.removed or change.reset or self._backlog:
            self._backlog.append(change)
            self._pending.set()
        else:
            self.delivered = change.bookmark

    async def run(self, on_delivery: Callable[[], None]) -> None:
        retry = _FIRST_RETRY
        while True:
            await self._pending.wait()
            await asyncio.sleep(min(_GATHERING, self._pace))
            if await self._send_digest():
                on_delivery()
                retry = _FIRST_RETRY
                await asyncio.sleep(self._pace)
            else:
                await asyncio.sleep(retry)
                retry = min(retry * 2, _LONGEST_RETRY)

    async def flush(self) -> bool:
        """Send the whole backlog now, and return whether it went."""
        while self._backlog:
            if not await self._send_digest():
                return False
        return True

    async def _send_digest(self) -> bool:
        if not self._covered:
            self._compose(self._backlog)
        try:
            await asyncio.to_thread(self._send_parts)
        except DeliveryError as error:
            log.warning("%s", error)
            return False
        self.delivered = self._backlog[self._covered - 1].bookmark
        del self._backlog[: self._covered]
        self._covered = 0
        if not self._backlog:
            self._pending.clear()
        return True

    def _compose(self, changes: Sequence[Change]) -> None:
        added = sum(len(change.added) for change in changes)
        removed = sum(len(change.removed) for change in changes)
        total = added + removed + sum(change.reset for change in changes)
        lines = list(islice(_lines(changes), _MOST_ROWS))
        self._covered, self._title = len(changes), f"UWM: {added:,} new, {removed:,} gone"
        self._parts = self._destination.digest(self._title, lines, total, "\n")

    def _send_parts(self) -> None:
        # The thread of a cancelled `run` may still be sending when `flush` starts another.
        with self._sending:
            while self._parts:
                self._destination.send(self._title, self._parts[0])
                del self._parts[0]


def _lines(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        if change.reset:
            yield _RESET
        yield from (f"+ {describe_tuple(row)}" for row in change.added)
        yield from (f"- {describe_tuple(row)}" for row in change.removed)
