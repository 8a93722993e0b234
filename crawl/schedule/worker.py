"""`uwm worker`: takes crawls and WARC files from the queue."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

# This comes first, because it says in plain words if the extra is missing.
from uwm.crawl.schedule.queue import CRAWL, WARC, open_queue, through_outages

# isort: split
from procrastinate import App, JobContext, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import DeleteJobCondition, Job, Status

from uwm.config import Settings
from uwm.crawl.archives import Archive, import_archive
from uwm.crawl.runner import crawl_unattended, log_crawl
from uwm.errors import InputError, UwmError
from uwm.store import Store, open_store

log = logging.getLogger(__name__)

_HEARTBEAT = 2.0
_PRESUMED_DEAD = 15.0  # seconds without a heartbeat
_POLLING = 0.5  # Procrastinate announces a new job, but not that a host has become free
_GRACE = 3.0  # for running jobs at shutdown; the rest are done again elsewhere
_ATTEMPTS = 5


async def work(settings: Settings) -> None:
    """Take jobs until cancelled. A database that is away is waited for."""
    # It logs each lost connection with a traceback. We say that in a line, and log jobs ourselves.
    logging.getLogger("procrastinate").setLevel(logging.CRITICAL)
    await through_outages(lambda: _work_while_connected(settings))


async def _work_while_connected(settings: Settings) -> None:
    async with open_queue(settings) as app:
        with await asyncio.to_thread(open_store, settings) as store:
            _define_tasks(app, settings, store)
            log.info("ready: taking up to %d crawls at a time", settings.crawl.concurrency)
            rescue = _Rescue(app)
            await _until_one_ends(
                _take(app, CRAWL, settings.crawl.concurrency, rescue),
                # One file keeps a worker busy, so the next is better left to another.
                _take(app, WARC, 1, rescue),
                rescue.keep_watch(),
            )


def _define_tasks(app: App, settings: Settings, store: Store) -> None:
    # A crawl needs no retry: its source stays due, and is queued again.
    @app.task(name=CRAWL, queue=CRAWL)
    async def crawl(source: str) -> None:
        try:
            await crawl_unattended(settings.source(source), settings, store)
        except InputError as error:
            log.error("%s Give this worker the same settings as `uwm serve`.", error)

    @app.task(name=WARC, queue=WARC, retry=RetryStrategy(max_attempts=_ATTEMPTS, wait=2))
    async def warc(**job: Any) -> None:
        archive = Archive(**job)
        log_crawl(archive.location, await import_archive(archive, settings, store))


async def _take(app: App, queue: str, at_a_time: int, rescue: "_Rescue") -> None:
    await app.run_worker_async(
        queues=[queue],
        concurrency=at_a_time,
        delete_jobs=DeleteJobCondition.ALWAYS,
        fetch_job_polling_interval=_POLLING,
        update_heartbeat_interval=_HEARTBEAT,
        shutdown_graceful_timeout=_GRACE,
        install_signal_handlers=False,
        worker_middleware=[rescue.note_end],
    )


async def _until_one_ends(*parts: Awaitable[None]) -> None:
    """Procrastinate answers a lost connection by stopping, and then all must start afresh."""
    tasks = [asyncio.ensure_future(part) for part in parts]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    done.pop().result()


class _Rescue:
    """Frees jobs that the queue counts as running though nobody runs them. Each holds up a host."""

    def __init__(self, app: App) -> None:
        self._jobs = app.job_manager
        self._ended: set[tuple[int | None, int]] = set()

    async def note_end(
        self, run: Callable[[], Awaitable[Any]], context: JobContext, _worker: object
    ) -> Any:
        try:
            return await run()
        except UwmError as error:
            log.error("%s: %s", _subject(context.job), error)
            raise
        except Exception:
            log.exception("%s: the job crashed", _subject(context.job))
            raise
        finally:
            self._ended.add(_attempt(context.job))

    async def keep_watch(self) -> None:
        while True:
            # The queue hears of a job's end within a moment, unless the connection broke just then.
            ended, self._ended = self._ended, set()
            await asyncio.sleep(_HEARTBEAT)
            running = await self._jobs.list_jobs_async(status=Status.DOING.value)
            unheard = [job for job in running if _attempt(job) in ended]
            orphans = await self._jobs.get_stalled_jobs(seconds_since_heartbeat=_PRESUMED_DEAD)
            for job in [*unheard, *orphans]:
                with suppress(ConnectorException):  # another worker was quicker
                    await self._free(job)

    async def _free(self, job: Job) -> None:
        subject = _subject(job)
        if job.attempts < _ATTEMPTS:
            await self._jobs.retry_job(job)
            log.warning("%s: taking over from a worker that is gone", subject)
        else:
            await self._jobs.finish_job(job, Status.FAILED, delete_job=True)
            log.error("%s: giving up on a job that %d workers left unfinished", subject, _ATTEMPTS)


def _subject(job: Job) -> str:
    return str(job.task_kwargs.get("location") or job.task_kwargs["source"])


def _attempt(job: Job) -> tuple[int | None, int]:
    return job.id, job.attempts
