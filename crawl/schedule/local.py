"""Crawling due sources side by side in this process."""

import asyncio
import logging
import time
from collections.abc import Collection

from uwm.config import Settings
from uwm.crawl.runner import crawl_unattended
from uwm.crawl.schedule.timetable import TICK, Timetable
from uwm.store import Store, StoreUnavailableError

log = logging.getLogger(__name__)


async def crawl_when_due(
    settings: Settings, store: Store, seconds: float
) -> Collection[asyncio.Task[None]]:
    """Start each crawl when it is due, for that long. Return those that are still running."""
    timetable = Timetable(settings, store)
    running: dict[str, asyncio.Task[None]] = {}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        running = {name: task for name, task in running.items() if not task.done()}
        free = settings.crawl.concurrency - len(running)
        try:
            due = await asyncio.to_thread(timetable.take, set(running), free)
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
