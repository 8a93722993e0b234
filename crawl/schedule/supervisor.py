"""The agent's side of the scheduler: a child process, kept alive for as long as the agent lives.

It is started with `subprocess` and watched from a thread, because the event loop that SPADE sets on
Windows cannot start processes.
"""

import asyncio
import logging
import pickle
import sys
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE, Popen
from typing import TYPE_CHECKING

from uwm.config import Settings

if TYPE_CHECKING:
    from uwm.store import Store

log = logging.getLogger(__name__)

HANDING_OVER = b"handing over\n"
"""What a child prints when it takes no more crawls, so that a fresh one is started beside it."""

# -P keeps a user's own random.py or queue.py, in the working folder, from being imported.
_CHILD = (sys.executable, "-P", "-m", "uwm.crawl.schedule.child")
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0


async def run_scheduler(store: "Store") -> None:
    """Crawl each source whenever it is due, or queue it for workers, until cancelled.

    The work is done in another process, so that it never holds up the caller's event loop. That
    process follows edits of the settings by itself. Whatever stops it is logged, and it is started
    again with the store's last good settings.
    """
    await _supervise(lambda: store.settings)


@asynccontextmanager
async def scheduled_crawls(settings: Settings) -> AsyncIterator[None]:
    """Run the scheduler, as `run_scheduler` does, until the block ends."""
    supervising = asyncio.create_task(_supervise(lambda: settings))
    try:
        yield
    finally:
        supervising.cancel()
        await asyncio.wait([supervising])


async def _supervise(settings: Callable[[], Settings]) -> None:
    children: list[Popen[bytes]] = []
    thread = ThreadPoolExecutor(1, "scheduler")
    pause = _FIRST_PAUSE
    try:
        while True:
            started = time.monotonic()
            for child in [child for child in children if child.poll() is not None]:
                children.remove(child)
                _end(child)
            try:
                children.append(Popen(_CHILD, stdin=PIPE, stdout=PIPE))
                watching = thread.submit(_watch, children[-1], pickle.dumps(settings()))
                trouble = await asyncio.wrap_future(watching)
            except Exception as error:  # noqa: BLE001 (nobody awaits this task but to end it)
                trouble = f"could not be started: {type(error).__name__}: {error}"
            if trouble:
                if time.monotonic() - started > _LONGEST_PAUSE:
                    pause = _FIRST_PAUSE
                log.error("the scheduler %s; starting it again in %g s", trouble, pause)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
    finally:
        for child in children:
            _end(child)
        thread.shutdown(wait=False)


def _watch(child: Popen[bytes], settings: bytes) -> str | None:
    """Wait until another child is needed. Return what went wrong, if anything did."""
    assert child.stdin is not None
    assert child.stdout is not None
    # The settings hold secrets, so they go through the pipe. It stays open: the child ends with it.
    with suppress(OSError):
        child.stdin.write(settings)
        child.stdin.flush()
    with child.stdout:
        if HANDING_OVER in child.stdout:
            return None
    return f"ended with code {child.wait()}"


def _end(child: Popen[bytes]) -> None:
    """A crawl writes in single transactions and its lock dies with it, so it needs no notice."""
    child.kill()
    child.wait()
    assert child.stdin is not None
    with suppress(OSError):
        child.stdin.close()
