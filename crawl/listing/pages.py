"""Where a list's pages come from: the site, the cache behind a 304, or the browser."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from w3lib.encoding import http_content_type_encoding

from uwm.config import Settings, Source
from uwm.crawl.fetching import Fetched, Fetcher, Validators, open_fetcher
from uwm.page.paging import NextStep, PageRequest, paging_headers
from uwm.store import CachedPage, Store

if TYPE_CHECKING:
    from uwm.crawl.fetching.browser import Browser, Tab


class Pages:
    """Fetches a list's pages, each only if it has changed.

    The page itself is cached, and not its records, so that a change of rules or wrapper reaches a
    page that never changes. Its scripts are run each time, since their data may be new.
    """

    def __init__(
        self, source: Source, store: Store, fetcher: Fetcher, browser: "Browser | None"
    ) -> None:
        self._source = source
        self._store = store
        self._fetcher = fetcher
        self._browser = browser
        self._tab: Tab | None = None
        self.cache_entries: dict[str, CachedPage | None] = {}
        """What to commit, for the next crawl to use."""

    @property
    def refusal(self) -> str | None:
        """Why the site kept back some data that the last click or scroll asked for."""
        return self._tab.refusal if self._tab else None

    @property
    def is_midway(self) -> bool:
        """Whether the last scroll stopped short of the page's foot."""
        return self._tab is not None and self._tab.is_midway

    async def fetch(self, request: PageRequest) -> Fetched:
        """Return a page of the list as it now is, or raise FetchError."""
        is_cached = request.method == "GET"
        page = await (self._fetch_if_changed if is_cached else self._fetcher.fetch)(request)
        if self._browser is None or page.is_json:
            return page
        if self._tab:
            await self._tab.close()
        self._tab = await self._browser.open(page)
        return (await self._tab.read()).whole()

    async def act(self, step: NextStep) -> Fetched:
        """Click the step's control, or else scroll, and return the page as it then is."""
        assert self._tab is not None
        await (self._tab.scroll() if step.control is None else self._tab.click(step.control))
        return (await self._tab.read()).whole()

    async def fetch_detail(self, url: str) -> Fetched:
        """Return the page of one record, or raise FetchError."""
        page = await self._fetcher.fetch(url)
        if self._browser is None or page.is_json:
            return page
        return (await self._browser.render(page)).whole()

    async def _fetch_if_changed(self, request: PageRequest) -> Fetched:
        url = request.url
        kept = await asyncio.to_thread(self._store.sources.cached_page, self._source.name, url)
        validators = Validators(kept.etag, kept.last_modified) if kept else None
        fetched = await self._fetcher.fetch(request, validators=validators)
        if kept and fetched.unchanged:
            self.cache_entries[url] = None
            encoding = self._source.encoding or kept.encoding
            return Fetched(fetched.url, 200, {}, zlib.decompress(kept.body), encoding)
        # A 304 need not repeat the headers that tell how an API's list goes on.
        if any(fetched.validators) and not (fetched.is_json and paging_headers(fetched.headers)):
            encoding = http_content_type_encoding(fetched.headers.get("content-type"))
            body = zlib.compress(fetched.body, level=1)
            self.cache_entries[url] = CachedPage(*fetched.validators, encoding, body)
        return fetched


@asynccontextmanager
async def open_pages(source: Source, settings: Settings, store: Store) -> AsyncIterator[Pages]:
    """Start fetching for `source`, with a browser if it asks for one."""
    async with AsyncExitStack() as stack:
        fetcher = await stack.enter_async_context(open_fetcher(source, settings))
        browser = None
        if source.render:
            from uwm.crawl.fetching.browser import open_browser  # an extra

            browser = await stack.enter_async_context(open_browser(fetcher, source, settings))
        yield Pages(source, store, fetcher, browser)
