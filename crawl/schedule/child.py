"""The scheduler's own process. `supervisor` starts it and sends it the settings."""

import asyncio
import logging
import os
import pickle
import signal
import sys
import threading

from uwm.config import Settings
from uwm.config.logs import start_logging
from uwm.crawl.schedule.scheduler import crawl_when_due
from uwm.crawl.schedule.supervisor import HANDING_OVER
from uwm.errors import UwmError
from uwm.store.waiting import wait_for_store

log = logging.getLogger("uwm.crawl.schedule")

# Parsers and allocators keep a little of all that passes through them. A fresh process has none.
_LIFETIME = 6 * 3600
_NICENESS = 5  # where cores are few, the agent's answers come first


def main() -> None:
    # Ctrl-C reaches the whole process group, and it is for the parent to decide what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings: Settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    start_logging(settings)
    log.info("the scheduler runs as process %d", os.getpid())
    try:
        # psycopg refuses the loop that is the default on Windows.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(_schedule(settings))
    except UwmError as error:
        log.error("%s", error)
        sys.exit(1)


def _end_with_parent() -> None:
    """The pipe closes when the parent ends, even by SIGKILL."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


async def _schedule(settings: Settings) -> None:
    with await wait_for_store(settings) as store:
        if store.settings.crawl.workers:
            from uwm.crawl.schedule.queue import queue_when_due  # an extra

            await queue_when_due(store)
        running = await crawl_when_due(store, _LIFETIME)
        os.write(sys.stdout.fileno(), HANDING_OVER)
        await asyncio.gather(*running, return_exceptions=True)  # A removed source's is cancelled.


if __name__ == "__main__":
    main()
