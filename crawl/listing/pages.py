"""Where a list's pages come from: the site, the cache behind a 304, or the browser."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from w3lib.encoding import http_content_type_encoding

from uwm.config import Settings, Source
from uwm.crawl.fetching import Fetched, Fetcher, Validators, open_fetcher
from uwm.store import CachedPage, Store

if TYPE_CHECKING:
    from uwm.crawl.fetching.browser import Browser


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
        self.cache_entries: dict[str, CachedPage | None] = {}
        """What to commit, for the next crawl to use."""

    async def fetch(self, url: str) -> Fetched:
        """Return a page as it now is, or raise FetchError."""
        page = await self._fetch_if_changed(url)
        if self._browser is None:
            return page
        rendered = await self._browser.render(page)
        # Part of a list would pass for a list that has shrunk.
        if rendered.failure:
            raise rendered.failure
        return rendered.page

    async def _fetch_if_changed(self, url: str) -> Fetched:
        kept = await asyncio.to_thread(self._store.sources.cached_page, self._source.name, url)
        validators = Validators(kept.etag, kept.last_modified) if kept else None
        fetched = await self._fetcher.fetch(url, validators=validators)
        if kept and fetched.unchanged:
            self.cache_entries[url] = None
            encoding = self._source.encoding or kept.encoding
            return Fetched(fetched.url, 200, {}, zlib.decompress(kept.body), encoding)
        if any(fetched.validators):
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
