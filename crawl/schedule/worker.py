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

from uwm.config import Settings, Source
from uwm.crawl.archives import Archive, import_archive
from uwm.crawl.runner import crawl_unattended, log_crawl
from uwm.errors import UwmError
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
    store: Store | None = None

    async def work_while_connected() -> None:
        nonlocal store
        async with open_queue(settings) as app:
            # The store outlasts outages, and with it the last good settings.
            store = store or await asyncio.to_thread(open_store, settings)
            await _work(app, store)

    try:
        await through_outages(work_while_connected)
    finally:
        if store:
            store.close()


async def _work(app: App, store: Store) -> None:
    _define_tasks(app, store)
    concurrency = store.settings.crawl.concurrency
    log.info("ready: taking up to %d crawls at a time", concurrency)
    stalled = _StalledJobs(app)
    await _until_one_ends(
        _take(app, CRAWL, concurrency, stalled),
        # One file keeps a worker busy, so the next is better left to another.
        _take(app, WARC, 1, stalled),
        stalled.keep_freeing(),
        _follow_settings(store, concurrency),
    )


async def _follow_settings(store: Store, concurrency: int) -> None:
    """Take up edits, and return at one that Procrastinate has to be started again for."""
    while store.settings.crawl.concurrency == concurrency:
        await asyncio.sleep(_HEARTBEAT)
        await asyncio.to_thread(store.live.refresh)


def _still_wanted(name: str, store: Store) -> Source | None:
    """Return the source of a job as it now is, unless it has been paused or removed meanwhile."""
    store.live.refresh()
    source = next((source for source in store.settings.sources if source.name == name), None)
    if source and not source.paused:
        return source
    status = next(
        (each for each in store.sources.status(removed=True) if each.source == name), None
    )
    if status is None:
        log.error("There is no source %s. Give this worker the same settings as `uwm serve`.", name)
    return source if status and status.requested else None


def _define_tasks(app: App, store: Store) -> None:
    # A crawl needs no retry: its source stays due, and is queued again.
    @app.task(name=CRAWL, queue=CRAWL)
    async def crawl(source: str) -> None:
        if wanted := await asyncio.to_thread(_still_wanted, source, store):
            await crawl_unattended(wanted, store.settings, store)

    @app.task(name=WARC, queue=WARC, retry=RetryStrategy(max_attempts=_ATTEMPTS, wait=2))
    async def warc(**job: Any) -> None:
        archive = Archive(**job)
        log_crawl(archive.location, await import_archive(archive, store.settings, store))


async def _take(app: App, queue: str, at_a_time: int, stalled: "_StalledJobs") -> None:
    await app.run_worker_async(
        queues=[queue],
        concurrency=at_a_time,
        delete_jobs=DeleteJobCondition.ALWAYS,
        fetch_job_polling_interval=_POLLING,
        update_heartbeat_interval=_HEARTBEAT,
        shutdown_graceful_timeout=_GRACE,
        install_signal_handlers=False,
        worker_middleware=[stalled.note_end],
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


class _StalledJobs:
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

    async def keep_freeing(self) -> None:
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
