"""The fetching side of a news crawl. All else is done in one thread of its own, in `CrawlState`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from typing import TypeVar, TypeVarTuple

from uwm.config import Settings, Source
from uwm.crawl.articles.entries import EntryType
from uwm.crawl.articles.frontier import FetchOrder, QueuedUrl, StartedJob
from uwm.crawl.articles.indexes import is_index
from uwm.crawl.articles.state import CrawlState
from uwm.crawl.articles.stories import Story
from uwm.crawl.fetching import Fetched, Fetcher, FetchError, Trouble
from uwm.crawl.fetching.browser import Browser, open_browser
from uwm.crawl.progress import Progress, unwatched
from uwm.page import Page
from uwm.store import Outcome, Store

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25  # how soon a batch that is due, or a feed that has stalled, is noticed
_OF_ONE_PAGE = (Trouble.ROBOTS, Trouble.REFUSED, Trouble.GONE, Trouble.STATUS, Trouble.UNREADABLE)

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


async def crawl_articles(
    source: Source,
    settings: Settings,
    store: Store,
    fetcher: Fetcher,
    progress: Progress = unwatched,
) -> Outcome:
    """Find the source's articles and commit them in batches. The caller records the outcome."""
    async with AsyncExitStack() as stack:
        thread = ThreadPoolExecutor(1, "news")
        stack.callback(thread.shutdown, wait=False)
        crawler = _Crawler(source, settings, fetcher, CrawlState(source, settings, store), thread)
        stack.push_async_callback(crawler.close)
        if source.render:
            crawler.browser = await stack.enter_async_context(
                open_browser(fetcher, source, settings)
            )
        await crawler.run(progress)
    stats = crawler.state.stats
    log.debug("%s: %s", source.name, stats.summary())
    return stats.outcome()


class _Crawler:
    def __init__(
        self,
        source: Source,
        settings: Settings,
        fetcher: Fetcher,
        state: CrawlState,
        thread: ThreadPoolExecutor,
    ) -> None:
        self.state = state
        self.browser: Browser | None = None
        self._source = source
        self._index_size = settings.limits.sitemap_size
        self._fetcher = fetcher
        self._thread = thread
        self._order = FetchOrder(source, state.frontier)
        self._running: dict[asyncio.Task[None], StartedJob] = {}

    async def run(self, progress: Progress) -> None:
        stats = self.state.stats
        trouble = await self._start()
        await self._work(progress)
        if self._order.is_spent:
            stats.tried.append(f"the {self._source.max_pages} pages that `max_pages` allows")
        elif not stats.fatal and await self._in_thread(self.state.fall_back_to_links):
            await self._work(progress)
        if trouble and not stats.has_articles:
            stats.fatal = stats.fatal or trouble

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await self._in_thread(self.state.close)

    async def _start(self) -> FetchError | None:
        """Return why the home page could not be had. Sitemaps may work all the same."""
        state = self.state
        try:
            home = await self._fetch_home()
            if is_index(home.body):
                await self._in_thread(state.start_at_index, home)
            else:
                await self._in_thread(
                    state.start_at_page, await self._shown(home), await self._sitemaps()
                )
        except FetchError as error:
            if error.retry_at or error.kind not in _OF_ONE_PAGE:
                raise
            state.stats.problems.append(str(error))
            await self._in_thread(state.start_at_page, None, await self._sitemaps())
            return error
        return None

    async def _fetch_home(self) -> Fetched:
        """Only the address of a feed may redirect to another site, such as a feed service."""
        url = self._source.url
        size = self._index_size if "sitemap" in url else None
        try:
            return await self._fetcher.fetch(url, size)
        except FetchError as error:
            if error.kind is not Trouble.OFF_SITE:
                raise
            with suppress(FetchError):
                if is_index((moved := await self._fetcher.fetch(url, size, any_site=True)).body):
                    return moved
            raise

    async def _sitemaps(self) -> list[str]:
        return await self._fetcher.sitemaps() if self.state.uses("sitemap") else []

    async def _work(self, progress: Progress) -> None:
        stats = self.state.stats
        while not stats.fatal:
            while started := await self._in_thread(self._order.next, list(self._running.values())):
                visit = (
                    self._read_index
                    if started.job.entry.kind is EntryType.INDEX
                    else self._read_page
                )
                self._running[asyncio.create_task(visit(started.job))] = started
            if not self._running:
                return
            done, _ = await asyncio.wait(
                self._running, timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            for task in done:
                del self._running[task]
                task.result()
            await self._in_thread(self.state.memory.commit_if_due)
            progress(stats.pages, stats.stored)

    async def _read_index(self, job: QueuedUrl) -> None:
        indexes = self.state.indexes
        validators = await self._in_thread(indexes.prepare, job)
        if validators is None:
            return
        try:
            fetched = await self._fetcher.fetch(
                job.entry.url, self._index_size, validators, any_site=job.entry.anywhere
            )
        except FetchError as error:
            await self._in_thread(indexes.failed, job, error)
        else:
            await self._in_thread(indexes.read, job, fetched)

    async def _read_page(self, job: QueuedUrl) -> None:
        state = self.state
        try:
            story = await self._in_thread(Story, await self._page(job.entry.url, job))
        except FetchError as error:
            await self._in_thread(state.page_failed, job, error)
            return
        try:
            while story.wanted:
                await self._in_thread(story.add, await self._page(story.wanted, job))
        except FetchError as error:
            await self._in_thread(state.later_page_failed, job, story, error)
        else:
            await self._in_thread(state.read_story, job, story)

    async def _page(self, url: str, job: QueuedUrl) -> Page:
        fetched = await self._shown(await self._fetcher.fetch(url, any_site=job.entry.anywhere))
        return await self._in_thread(self.state.parse, fetched)

    async def _shown(self, fetched: Fetched) -> Fetched:
        """Return the page as its scripts leave it, if the source asks for that."""
        return (await self.browser.render(fetched)).page if self.browser else fetched

    def _in_thread(self, work: Callable[[*Ts], T], *arguments: *Ts) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
