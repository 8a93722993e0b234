"""Commands that run until they are told to stop, which is no failure."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def exit_when_stopped() -> None:
    """Call this before slow imports, so that an early signal ends in exit code 0 too."""
    for number in _SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))


def run_until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """A signal cancels the work, which then cleans up. A second one cuts that short."""

    async def run() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
        for number in _SIGNALS:
            signal.signal(
                number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(task.cancel)
            )
        with suppress(asyncio.CancelledError):
            await task

    # psycopg refuses the loop that is the default on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(run())
