"""When each source is next due. It follows from the store, so it outlasts restarts and edits."""

import asyncio
import logging
import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from uwm.config import Settings, Source
from uwm.store import SourceStatus, Store, StoreUnavailableError

log = logging.getLogger(__name__)

TICK = 0.5
"""Seconds between looks at the store."""

# A crawl that could record nothing, as on a full disk, leaves its source due.
_BETWEEN_TRIES = timedelta(seconds=30)
_AT_ONCE = datetime.min.replace(tzinfo=UTC)


def next_crawl(source: Source, status: SourceStatus) -> datetime | None:
    """When the scheduler will next crawl `source`: None if never, long ago if it is new."""
    if source.every is None:
        return None
    if status.last_attempt is None:
        return _AT_ONCE
    return max(status.last_attempt + source.every, status.not_before or _AT_ONCE)


class Scheduler:
    """Hands out the sources that are due."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._sources = {source.name: source for source in settings.sources}
        self._store = store
        self._not_before: dict[str, datetime] = {}

    def take(self, busy: set[str], most: int | None = None) -> list[Source]:
        """Return due sources that are not `busy`, the longest overdue first."""
        times = {
            status.source: max(due, self._not_before.get(status.source, _AT_ONCE))
            for status in self._store.sources.status()
            if status.source in self._sources
            and status.source not in busy
            and (due := next_crawl(self._sources[status.source], status))
        }
        now = datetime.now(UTC)
        names = sorted((name for name in times if times[name] <= now), key=times.__getitem__)
        taken = [self._sources[name] for name in names[:most]]
        for source in taken:
            self._not_before[source.name] = now + min(
                source.every or _BETWEEN_TRIES, _BETWEEN_TRIES
            )
        return taken


async def crawl_when_due(
    settings: Settings, store: Store, seconds: float
) -> Collection[asyncio.Task[None]]:
    """Start each crawl when it is due, for that long. Return those that are still running."""
    from uwm.crawl.runner import crawl_unattended  # It loads Scrapy, which takes a second.

    scheduler = Scheduler(settings, store)
    running: dict[str, asyncio.Task[None]] = {}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        running = {name: task for name, task in running.items() if not task.done()}
        free = settings.crawl.concurrency - len(running)
        try:
            due = await asyncio.to_thread(scheduler.take, set(running), free)
        except StoreUnavailableError as error:
            log.debug("%s", error)  # the agent says it louder
            due = []
        for source in due:
            running[source.name] = asyncio.create_task(crawl_unattended(source, settings, store))
        if len(running) < settings.crawl.concurrency:
            await asyncio.sleep(TICK)
        else:
            await asyncio.wait(running.values(), return_when=asyncio.FIRST_COMPLETED)
    return running.values()
