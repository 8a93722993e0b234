"""`uwm worker`"""

import asyncio
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from uwm.cli.options import DEFAULT_CONFIG, Config


def worker(config: Config = DEFAULT_CONFIG) -> None:
    """Take crawl jobs from PostgreSQL until stopped.

    Start any number, on any machines, with the settings of a `uwm serve` that has crawl.workers on.

    Example: uwm worker -c /etc/uwm/uwm.toml
    """
    from uwm.config import load_settings
    from uwm.config.logs import start_logging
    from uwm.crawl.schedule.worker import work

    settings = load_settings(config)
    start_logging(settings)
    asyncio.run(_until_signalled(work(settings)))


async def _until_signalled(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
    with suppress(asyncio.CancelledError):
        await task
