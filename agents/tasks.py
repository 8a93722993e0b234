"""Background tasks whose failure is never lost."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

log = logging.getLogger(__name__)


class BackgroundTasks:
    """Unlike a `TaskGroup`, it needs no enclosing block, which a SPADE agent does not have."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        self._failure: BaseException | None = None
        self._failed = asyncio.Event()

    def start(self, work: Coroutine[Any, Any, Any], essential: bool = False) -> asyncio.Task[Any]:
        """An exception is logged. That of an `essential` task is also raised by `watch`."""

        def finish(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                log.error("A background task has failed.", exc_info=error)
                if essential:
                    self._failure = self._failure or error
                    self._failed.set()

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finish)
        return task

    async def watch(self) -> None:
        """Wait for ever, or raise what ended an essential task."""
        await self._failed.wait()
        assert self._failure
        raise self._failure

    async def cancel(self) -> None:
        """End every task but the one that calls this."""
        others = self._tasks - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


def first_cause(error: BaseException) -> BaseException:
    """Return the first exception inside any nesting of exception groups."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
