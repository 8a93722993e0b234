"""One crawl of one source into the store: the same for `uwm crawl`, the scheduler and workers."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from uwm.config import Settings, Source
from uwm.crawl.fetching import FetchError, open_fetcher
from uwm.crawl.listing import read_source
from uwm.crawl.progress import Progress, unwatched
from uwm.errors import UwmError
from uwm.store import (
    Commit,
    CrawlEntry,
    CrawlProgress,
    Listing,
    Lock,
    Outcome,
    SourceRemovedError,
    State,
    Store,
    StoreError,
    StoreUnavailableError,
)

log = logging.getLogger(__name__)

_LOCK_POLL = 0.2
_BETWEEN_REPORTS = 0.5
_HEARTBEAT = 10.0  # The store takes a crawl that is silent for much longer to have been killed.


async def crawl_source(
    source: Source,
    settings: Settings,
    store: Store,
    progress: Progress = unwatched,
    *,
    relearn: bool = False,
    full: bool = False,
) -> CrawlEntry:
    """Crawl a source, once any other crawl of it has ended, and return how that went.

    Trouble with the site is an outcome like any other. Only StoreError is raised.
    With `relearn`, a listing's wrapper is learned afresh even if the stored one still fits.
    With `full`, every page is read even if `full_every` has not passed.
    """
    lock = store.crawl_lock(source.name)
    try:
        while not await asyncio.to_thread(lock.acquire):
            await asyncio.sleep(_LOCK_POLL)
        return await _crawl(source, settings, store, lock, progress, relearn, full)
    finally:
        await asyncio.to_thread(lock.release)


async def crawl_unattended(source: Source, settings: Settings, store: Store) -> None:
    """Crawl a source unless somebody else is at it, and log how that went. It never raises."""
    lock = store.crawl_lock(source.name)
    try:
        try:
            if await asyncio.to_thread(lock.acquire):
                log_crawl(source.name, await _crawl(source, settings, store, lock, unwatched))
        finally:
            await asyncio.to_thread(lock.release)
    except SourceRemovedError as error:
        log.info("%s: %s", source.name, error)
    except StoreError as error:
        log.error("%s: %s", source.name, error)
    except Exception:
        log.exception("%s: the crawl crashed", source.name)


def log_crawl(name: str, crawl: CrawlEntry) -> None:
    """Log how a crawl went, as a warning unless it went well."""
    level = logging.INFO if crawl.state == State.OK else logging.WARNING
    log.log(level, "%s", describe(name, crawl))


def describe(name: str, crawl: CrawlEntry) -> str:
    """One line on how a crawl went."""
    pages = f"{crawl.pages} page{'' if crawl.pages == 1 else 's'}"
    records = f"{crawl.records} record{'' if crawl.records == 1 else 's'}"
    changes = f"{crawl.added} new, {crawl.changed} changed, {crawl.removed} retired"
    line = f"{name}: {crawl.state}, {pages}, {records} ({changes})."
    if crawl.repaired:
        line += f" The wrapper was repaired, and is now version {crawl.wrapper_version}."
    return f"{line} {crawl.reason}" if crawl.reason else line


async def _crawl(
    source: Source,
    settings: Settings,
    store: Store,
    lock: Lock,
    progress: Progress,
    relearn: bool = False,
    full: bool = False,
) -> CrawlEntry:
    started = datetime.now(UTC)
    async with _shown_as_running(source.name, store, started, progress) as progress:
        try:
            if source.is_news:
                commit = await _crawl_news(source, settings, store, progress)
            else:
                listing = await read_source(source, settings, store, progress, relearn, full)
                commit = await asyncio.to_thread(_commit, source, listing, store, lock)
        except (SourceRemovedError, StoreUnavailableError):
            raise
        except StoreError as error:
            # A disk with no room for the records may still have some for the reason.
            outcome = Outcome(
                State.FAILED, f"What the crawl found was not stored. {error}", started
            )
            with suppress(StoreError):
                await asyncio.to_thread(store.finish_crawl, source, outcome)
            raise
        except Exception as error:  # noqa: BLE001 (a watcher must not go blind without saying so)
            outcome = _failure(source, error, started)
            commit = await asyncio.to_thread(store.finish_crawl, source, outcome)
    assert commit.crawl is not None
    return commit.crawl


@asynccontextmanager
async def _shown_as_running(
    name: str, store: Store, started: datetime, watcher: Progress
) -> AsyncIterator[Progress]:
    """Keep the crawl's progress in the store, where any process can read it."""
    latest = CrawlProgress(started)
    ended = asyncio.Event()

    def note(pages: int, records: int, details: int = 0, details_total: int = 0) -> None:
        nonlocal latest
        latest = CrawlProgress(started, pages, records, details, details_total)
        watcher(pages, records, details, details_total)

    def write(progress: CrawlProgress | None, is_start: bool = False) -> None:
        with suppress(StoreError):  # The crawl's own commit will report that.
            store.sources.set_progress(name, progress)
            if is_start:
                store.sources.clear_request(name)

    async def keep_writing() -> None:
        written, written_at = CrawlProgress(started), time.monotonic()
        while not await _is_set_within(ended, _BETWEEN_REPORTS):
            if latest != written or time.monotonic() - written_at > _HEARTBEAT:
                written, written_at = latest, time.monotonic()
                await asyncio.to_thread(write, written)
        await asyncio.to_thread(write, None)

    await asyncio.to_thread(write, latest, is_start=True)
    writing = asyncio.create_task(keep_writing())
    try:
        yield note
    finally:
        ended.set()
        await writing


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


async def _crawl_news(
    source: Source, settings: Settings, store: Store, progress: Progress
) -> Commit:
    # Its extractors take a second to import, which a crawl of listings need not spend.
    from uwm.crawl.articles import crawl_articles

    async with open_fetcher(source, settings) as fetcher:
        outcome = await crawl_articles(source, settings, store, fetcher, progress)
    return await asyncio.to_thread(store.finish_crawl, source, outcome)


def _commit(source: Source, listing: Listing, store: Store, lock: Lock) -> Commit:
    # Without the lock, another crawl may have committed newer pages than these.
    if not lock.is_held():
        raise StoreUnavailableError("The database went away during the crawl. Crawl again.")
    return store.commit_listing(source, listing)


def _failure(source: Source, error: Exception, started: datetime) -> Outcome:
    if isinstance(error, FetchError):
        state = State.BLOCKED if error.blocked else State.FAILED
        return Outcome(state, str(error), started, not_before=error.retry_at)
    if isinstance(error, UwmError):
        return Outcome(State.FAILED, str(error), started)
    log.error("%s: the crawl crashed", source.name, exc_info=error)
    return Outcome(State.FAILED, f"UWM itself failed: {type(error).__name__}: {error}", started)
