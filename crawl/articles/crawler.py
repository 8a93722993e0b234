"""The fetching side of a news crawl. All else is done in one thread of its own, in `Survey`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import TypeVar, TypeVarTuple

from uwm.config import Settings, Source
from uwm.crawl.articles.entries import EntryType
from uwm.crawl.articles.frontier import QueuedUrl
from uwm.crawl.articles.indexes import is_index
from uwm.crawl.articles.state import CrawlState
from uwm.crawl.articles.turns import Turn, Turns
from uwm.crawl.fetching import Fetched, Fetcher, FetchError, Trouble
from uwm.crawl.fetching.browser import Browser, open_browser
from uwm.crawl.progress import Progress, unwatched
from uwm.store import Outcome, Store

log = logging.getLogger(__name__)

_GLANCE = 0.25  # how soon a batch that is due, or a feed that has stalled, is noticed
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
    report = crawler.survey.report
    log.debug("%s: %s", source.name, report.summary())
    return report.outcome()


class _Crawler:
    def __init__(
        self,
        source: Source,
        settings: Settings,
        fetcher: Fetcher,
        survey: CrawlState,
        thread: ThreadPoolExecutor,
    ) -> None:
        self.survey = survey
        self.browser: Browser | None = None
        self._source = source
        self._index_size = settings.limits.sitemap_size
        self._fetcher = fetcher
        self._thread = thread
        self._turns = Turns(source, survey.frontier)
        self._running: dict[asyncio.Task[None], Turn] = {}

    async def run(self, progress: Progress) -> None:
        report = self.survey.report
        trouble = await self._start()
        await self._work(progress)
        if self._turns.is_spent:
            report.tried.append(f"the {self._source.max_pages} pages that `max_pages` allows")
        elif not report.fatal and await self._aside(self.survey.fall_back_to_links):
            await self._work(progress)
        if trouble and not report.is_fruitful:
            report.fatal = report.fatal or trouble

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await self._aside(self.survey.close)

    async def _start(self) -> FetchError | None:
        """Return why the home page could not be had. Sitemaps may work all the same."""
        url, survey = self._source.url, self.survey
        try:
            home = await self._fetcher.fetch(url, self._index_size if "sitemap" in url else None)
            if is_index(home.body):
                await self._aside(survey.start_at_index, home)
            else:
                await self._aside(
                    survey.start_at_page, await self._shown(home), await self._sitemaps()
                )
        except FetchError as error:
            if error.retry_at or error.kind not in _OF_ONE_PAGE:
                raise
            survey.report.problems.append(str(error))
            await self._aside(survey.start_at_page, None, await self._sitemaps())
            return error
        return None

    async def _sitemaps(self) -> list[str]:
        return await self._fetcher.sitemaps() if self.survey.uses("sitemap") else []

    async def _work(self, progress: Progress) -> None:
        report = self.survey.report
        while not report.fatal:
            while turn := await self._aside(self._turns.next, list(self._running.values())):
                visit = (
                    self._read_index if turn.job.entry.kind is EntryType.INDEX else self._read_page
                )
                self._running[asyncio.create_task(visit(turn.job))] = turn
            if not self._running:
                return
            done, _ = await asyncio.wait(
                self._running, timeout=_GLANCE, return_when=asyncio.FIRST_COMPLETED
            )
            for task in done:
                del self._running[task]
                task.result()
            await self._aside(self.survey.memory.commit_if_due)
            progress(report.pages, report.stored)

    async def _read_index(self, job: QueuedUrl) -> None:
        indexes = self.survey.indexes
        validators = await self._aside(indexes.prepare, job)
        if validators is None:
            return
        try:
            fetched = await self._fetcher.fetch(job.entry.url, self._index_size, validators)
        except FetchError as error:
            await self._aside(indexes.failed, job, error)
        else:
            await self._aside(indexes.read, job, fetched)

    async def _read_page(self, job: QueuedUrl) -> None:
        try:
            fetched = await self._shown(await self._fetcher.fetch(job.entry.url))
        except FetchError as error:
            await self._aside(self.survey.page_failed, job, error)
        else:
            await self._aside(self.survey.read_page, job, fetched)

    async def _shown(self, fetched: Fetched) -> Fetched:
        """Return the page as its scripts leave it, if the source asks for that."""
        return (await self.browser.render(fetched)).page if self.browser else fetched

    def _aside(self, work: Callable[[*Ts], T], *arguments: *Ts) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
