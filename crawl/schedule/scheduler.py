"""Which sources are due, and crawling those side by side in this process.

The times follow from the store, so they outlast restarts and edits.
"""

import asyncio
import logging
import math
import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from uwm.config import Source
from uwm.store import SourceStatus, Store, StoreUnavailableError

log = logging.getLogger(__name__)

TICK = 0.5
"""Seconds between looks at the store."""

# A crawl that could record nothing, as on a full disk, leaves its source due or requested.
_BETWEEN_TRIES = 30.0
_BETWEEN_REQUESTED_TRIES = 5.0
_CLOCKS_DIFFER = timedelta(seconds=5)  # between machines that are set right
_AT_ONCE = datetime.min.replace(tzinfo=UTC)


def next_crawl(source: Source, status: SourceStatus) -> datetime | None:
    """When the scheduler will next crawl `source`: None if never, long ago if it is new."""
    if status.requested:
        return _AT_ONCE
    if source.every is None or source.paused:
        return None
    if status.last_attempt is None or _is_in_the_future(status.last_attempt):
        return _AT_ONCE
    return max(status.last_attempt + source.every, status.not_before or _AT_ONCE)


def _is_in_the_future(moment: datetime | None) -> bool:
    """Such a time was written while a clock was wrong, and says nothing."""
    return moment is not None and moment > datetime.now(UTC) + _CLOCKS_DIFFER


class _Start(NamedTuple):
    """When a source was last handed out, by the clock that never jumps, and for which request."""

    time: float
    requested: datetime | None


class Scheduler:
    """Hands out the sources that are due, by the settings as they now are."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._starts: dict[str, _Start] = {}

    def take(self, busy: Collection[str], most: int | None = None) -> list[Source]:
        """Return due sources that are not `busy`: requested ones, then the longest overdue."""
        self._store.live.refresh()
        sources = {source.name: source for source in self._store.settings.sources}
        now = datetime.now(UTC)
        due = [
            (status.requested is None, when, status.source, status.requested)
            for status in self._store.sources.status()
            if (source := sources.get(status.source))
            and source.name not in busy
            and (when := next_crawl(source, status))
            and when <= now
            and self._may_start_again(source, status)
        ]
        taken = sorted(due, key=lambda each: each[:2])[:most]
        self._starts |= {name: _Start(time.monotonic(), asked) for *_, name, asked in taken}
        return [sources[name] for *_, name, _ in taken]

    def _may_start_again(self, source: Source, status: SourceStatus) -> bool:
        start = self._starts.get(source.name, _Start(-math.inf, None))
        passed = time.monotonic() - start.time
        if status.requested:
            return status.requested != start.requested or passed >= _BETWEEN_REQUESTED_TRIES
        every = source.every.total_seconds() if source.every else math.inf
        # A worker whose clock stays ahead must not have its sources crawled over and over.
        is_ahead = _is_in_the_future(status.last_attempt)
        return passed >= (every if is_ahead else min(every, _BETWEEN_TRIES))


async def crawl_when_due(store: Store, seconds: float) -> Collection[asyncio.Task[None]]:
    """Start each crawl when it is due, for that long or until the settings leave it to workers.

    Return the crawls that are still running.
    """
    scheduler = Scheduler(store)
    running: dict[str, asyncio.Task[None]] = {}
    end = time.monotonic() + seconds
    while time.monotonic() < end and not store.settings.crawl.workers:
        running = {name: task for name, task in running.items() if not task.done()}
        free = max(0, store.settings.crawl.concurrency - len(running))
        try:
            due = await asyncio.to_thread(scheduler.take, set(running), free)
        except StoreUnavailableError as error:
            log.debug("%s", error)  # the agent says it louder
            due = []
        for name in running.keys() - {source.name for source in store.settings.sources}:
            running[name].cancel()
        running |= {source.name: _start(source, store) for source in due}
        if len(running) < store.settings.crawl.concurrency:
            await asyncio.sleep(TICK)
        else:
            await asyncio.wait(running.values(), timeout=TICK, return_when=asyncio.FIRST_COMPLETED)
    return running.values()


def _start(source: Source, store: Store) -> asyncio.Task[None]:
    from uwm.crawl.runner import crawl_unattended  # It loads Scrapy, which takes a second.

    return asyncio.create_task(crawl_unattended(source, store.settings, store))
