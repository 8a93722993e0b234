"""One crawl of one source into the store: the same for `uwm crawl`, the scheduler and workers."""

import asyncio
import logging
from datetime import UTC, datetime

from uwm.config import Settings, Source
from uwm.crawl.fetching import FetchError, open_fetcher
from uwm.crawl.listing import read_source
from uwm.crawl.progress import Progress, unwatched
from uwm.errors import UwmError
from uwm.store import (
    CrawlEntry,
    Listing,
    Lock,
    Outcome,
    State,
    Store,
    StoreError,
    StoreUnavailableError,
)

log = logging.getLogger(__name__)

_LOCK_POLL = 0.2


async def crawl_source(
    source: Source,
    settings: Settings,
    store: Store,
    progress: Progress = unwatched,
    *,
    relearn: bool = False,
) -> CrawlEntry:
    """Crawl a source, once any other crawl of it has ended, and return how that went.

    Trouble with the site is an outcome like any other. Only StoreError is raised.
    With `relearn`, a listing's wrapper is learned afresh even if the stored one still fits.
    """
    lock = store.crawl_lock(source.name)
    try:
        while not await asyncio.to_thread(lock.acquire):
            await asyncio.sleep(_LOCK_POLL)
        return await _crawl(source, settings, store, lock, progress, relearn)
    finally:
        await asyncio.to_thread(lock.release)


async def crawl_unattended(source: Source, settings: Settings, store: Store) -> None:
    """Crawl a source unless somebody else is at it, and log how that went."""
    lock = store.crawl_lock(source.name)
    try:
        if await asyncio.to_thread(lock.acquire):
            crawl = await _crawl(source, settings, store, lock, unwatched, relearn=False)
            log_crawl(source.name, crawl)
    except StoreError as error:
        log.error("%s: %s", source.name, error)
    finally:
        await asyncio.to_thread(lock.release)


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
    return f"{line} {crawl.reason}" if crawl.reason else line


async def _crawl(
    source: Source, settings: Settings, store: Store, lock: Lock, progress: Progress, relearn: bool
) -> CrawlEntry:
    started = datetime.now(UTC)
    try:
        if source.is_news:
            await _crawl_news(source, settings, store, progress)
        else:
            listing = await read_source(source, settings, store, progress, relearn)
            await asyncio.to_thread(_commit, source, listing, store, lock)
    except StoreError:
        raise
    except Exception as error:  # noqa: BLE001 (a watcher must not go blind without saying so)
        await asyncio.to_thread(store.finish_crawl, source, _failure(source, error, started))
    return (await asyncio.to_thread(store.sources.crawls, source.name, 1))[0]


async def _crawl_news(source: Source, settings: Settings, store: Store, progress: Progress) -> None:
    # Its extractors take a second to import, which a crawl of listings need not spend.
    from uwm.crawl.articles import crawl_articles

    async with open_fetcher(source, settings) as fetcher:
        outcome = await crawl_articles(source, settings, store, fetcher, progress)
    await asyncio.to_thread(store.finish_crawl, source, outcome)


def _commit(source: Source, listing: Listing, store: Store, lock: Lock) -> None:
    # Without the lock, another crawl may have committed newer pages than these.
    if not lock.is_held():
        raise StoreUnavailableError("The database went away during the crawl. Crawl again.")
    store.commit_listing(source, listing)


def _failure(source: Source, error: Exception, started: datetime) -> Outcome:
    if isinstance(error, FetchError):
        state = State.BLOCKED if error.blocked else State.FAILED
        return Outcome(state, str(error), started, not_before=error.retry_at)
    if isinstance(error, UwmError):
        return Outcome(State.FAILED, str(error), started)
    log.error("%s: the crawl crashed", source.name, exc_info=error)
    return Outcome(State.FAILED, f"UWM itself failed: {type(error).__name__}: {error}", started)
