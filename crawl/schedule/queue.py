"""The queue of jobs for workers: Procrastinate, in the store's PostgreSQL database.

A job names a source and nothing more, so no secret is written to the queue. Each worker takes the
rest from its own copy of the settings file, and from the store.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site
from uwm.crawl.archives import Archive
from uwm.crawl.schedule.scheduler import TICK, Scheduler
from uwm.errors import InputError, UwmError
from uwm.store import Store, StoreUnavailableError

try:
    import psycopg
    from procrastinate import App, PsycopgConnector
    from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

    from uwm.crawl.schedule.tables import prepare_tables
except ImportError:
    raise UwmError(
        "Workers need the extra `postgres`. Install UWM again with it: pip install '.[postgres]'"
    ) from None

log = logging.getLogger(__name__)

# Each is the name of a task and of its queue.
CRAWL = "uwm.crawl"
WARC = "uwm.warc"

_OUTAGES = (ConnectorException, psycopg.OperationalError, StoreUnavailableError)
# Without probes, a connection to a machine that has vanished looks idle for hours.
_LINK_OPTIONS = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
_CONNECTION_WAIT = 5.0
_BETWEEN_CONNECTIONS = 1.0
_BETWEEN_WARNINGS = 30.0


@asynccontextmanager
async def open_queue(settings: Settings) -> AsyncIterator[App]:
    """Connect to the queue, and create its tables if this is their first use."""
    if not settings.store.is_postgres:
        raise InputError("Workers need PostgreSQL. Set `url` under [store] to postgresql://...")
    await asyncio.to_thread(prepare_tables, settings.store.url)
    connector = PsycopgConnector(
        conninfo=settings.store.url,
        kwargs=_LINK_OPTIONS,
        min_size=1,
        max_size=3,
        timeout=_CONNECTION_WAIT,
    )
    app = App(connector=connector)
    try:
        await app.open_async()
        yield app
    finally:
        await app.close_async()


async def through_outages(
    work: Callable[[], Awaitable[None]], is_wanted: Callable[[], bool] = lambda: True
) -> None:
    """Do `work` while it is wanted, starting it afresh whenever it ends or loses the database."""
    said = -math.inf
    while is_wanted():
        try:
            await work()
        except* _OUTAGES as errors:
            if time.monotonic() - said > _BETWEEN_WARNINGS:
                said = time.monotonic()
                cause = str(errors.exceptions[0]).strip().partition("\n")[0]
                log.warning("waiting for the database: %s", cause)
        await asyncio.sleep(_BETWEEN_CONNECTIONS)


async def queue_when_due(store: Store) -> None:
    """Queue each source whenever it is due, for as long as the settings say to use workers."""
    scheduler = Scheduler(store)

    async def keep_queueing() -> None:
        async with open_queue(store.settings) as app:
            while store.settings.crawl.workers:
                # In this order, a crawl that has left the queue has already moved its next time.
                jobs = await app.job_manager.list_jobs_async(queue=CRAWL)
                queued = {str(job.task_kwargs["source"]) for job in jobs}
                for source in await asyncio.to_thread(scheduler.take, queued):
                    await queue_crawl(app, source)
                await asyncio.sleep(TICK)

    await through_outages(keep_queueing, lambda: store.settings.crawl.workers)


async def queue_crawl(app: App, source: Source) -> None:
    """Queue a crawl, unless it already waits. Jobs for one host run one after another."""
    job = app.configure_task(
        CRAWL, queue=CRAWL, lock=str(Site.of(source.url)), queueing_lock=source.name
    )
    with suppress(AlreadyEnqueued):
        await job.defer_async(source=source.name)


async def queue_archives(settings: Settings, archives: Sequence[Archive]) -> None:
    """Queue one job for each WARC file, so that they spread over the workers."""
    async with open_queue(settings) as app:
        for archive in archives:
            job = app.configure_task(WARC, queue=WARC)
            await job.defer_async(**archive.model_dump(mode="json"))
