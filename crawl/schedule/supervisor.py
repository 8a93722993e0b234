"""The agent's side of the scheduler: a child process, kept alive for as long as the agent lives."""

import asyncio
import logging
import pickle
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE

from uwm.config import Settings

log = logging.getLogger(__name__)

HANDING_OVER = b"handing over\n"
"""What a child prints when it takes no more crawls, so that a fresh one is started beside it."""

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0


@asynccontextmanager
async def scheduled_crawls(settings: Settings) -> AsyncIterator[None]:
    """Crawl each source whenever it is due, or queue it for workers, until the block ends.

    The work is done in another process, so that it never holds up the caller's event loop.
    """
    if not any(source.every for source in settings.sources):
        yield
        return
    supervising = asyncio.create_task(_supervise(settings))
    try:
        yield
    finally:
        supervising.cancel()
        await asyncio.wait([supervising])


async def _supervise(settings: Settings) -> None:
    children: list[asyncio.subprocess.Process] = []
    pause = _FIRST_PAUSE
    try:
        while True:
            started = time.monotonic()
            children = [child for child in children if child.returncode is None]
            if trouble := await _run_child(settings, children):
                if time.monotonic() - started > _LONGEST_PAUSE:
                    pause = _FIRST_PAUSE
                log.error("the scheduler %s; starting it again in %g s", trouble, pause)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
    finally:
        # A crawl writes in single transactions and its lock dies with it, so it needs no notice.
        for child in children:
            with suppress(ProcessLookupError):
                child.kill()
        await asyncio.gather(*(child.wait() for child in children))


async def _run_child(settings: Settings, children: list[asyncio.subprocess.Process]) -> str | None:
    """Start a child and wait until another is needed. Return what went wrong, if anything did."""
    try:
        # -P keeps a user's own random.py or queue.py, in the working folder, from being imported.
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "uwm.crawl.schedule.child", stdin=PIPE, stdout=PIPE
        )
    except OSError as error:
        return f"could not be started: {error}"
    children.append(child)
    assert child.stdin is not None
    assert child.stdout is not None
    # The settings hold secrets, so they go through the pipe. It stays open: the child ends with it.
    child.stdin.write(pickle.dumps(settings))
    async for line in child.stdout:
        if line == HANDING_OVER:
            return None
    return f"ended with code {await child.wait()}"
