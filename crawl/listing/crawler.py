"""Following a list from page to page, and saying how far that went and why."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from uwm.config import Settings, Source
from uwm.config.source import LISTING_MAX_PAGES
from uwm.crawl.addresses import Site, shown
from uwm.crawl.fetching import Fetched, FetchError, Trouble
from uwm.crawl.listing import completeness, moves
from uwm.crawl.listing.pages import Pages, open_pages
from uwm.crawl.listing.reader import ListingReader
from uwm.crawl.progress import Progress
from uwm.errors import InputError
from uwm.ontology import Value
from uwm.page import Page, decode, needs_browser, parse_page
from uwm.page.paging import next_page
from uwm.store import CrawlEntry, Listing, Outcome, SavedPage, State, Store


@dataclass(frozen=True)
class _End:
    """Why a walk stopped. With no reason, the list itself ended."""

    state: State = State.OK
    reason: str | None = None
    not_before: datetime | None = None


async def read_source(
    source: Source, settings: Settings, store: Store, progress: Progress, relearn: bool
) -> Listing:
    """Fetch and read a source's list. Nothing is written: the caller commits the result."""
    started = datetime.now(UTC)
    reader = await asyncio.to_thread(ListingReader, source, settings, store, relearn)
    crawls = await asyncio.to_thread(store.sources.crawls, source.name)
    complete = (crawl for crawl in crawls if crawl.state == State.OK and not crawl.reason)
    async with open_pages(source, settings, store) as pages:
        walk = _Walk(source, pages, reader, earlier=next(complete, None))
        end = await walk.to_the_end(progress)
        if end.state is State.OK:
            await walk.drop_outdated()
    return Listing(
        Outcome(end.state, end.reason, started, walk.pages_read, end.not_before),
        records=[row for rows in walk.lists.values() for row in rows],
        complete=end == _End(),
        wrapper=reader.learned,
        page=walk.first_page,
        cache=pages.cache_entries,
    )


class _Walk:
    def __init__(
        self, source: Source, pages: Pages, reader: ListingReader, earlier: CrawlEntry | None
    ) -> None:
        """`earlier` is the source's last complete crawl."""
        self._earlier = earlier
        self._source = source
        self._pages = pages
        self._reader = reader
        self._addresses: set[str] = set()
        self._fingerprints: set[int] = set()
        self._sizes: list[int] = []
        self._last_page: Page | None = None
        self._misfit: str | None = None
        self.pages_read = 0
        self.lists: dict[str, list[dict[str, Value]]] = {}
        """The records of each page that was read well, by the address that was asked for."""
        self.first_page: SavedPage | None = None

    async def to_the_end(self, progress: Progress) -> _End:
        most = self._source.max_pages or LISTING_MAX_PAGES
        step: str | _End = self._source.url
        while isinstance(step, str) and self.pages_read < most:
            step = await self._step(step)
            progress(self.pages_read, sum(self._sizes))
        if isinstance(step, str):
            reason = f"Stopped at `max_pages`, which is {most}. Records are retired only by age."
            step = _End(State.OK, reason)
        if self._misfit and step.state in (State.OK, State.EMPTY):
            return _End(State.FAILED, self._misfit)
        return step

    async def drop_outdated(self) -> None:
        """Of a record that changed and moved on to a later page, keep only the later copy."""
        for url, links in moves.suspects(self.lists, self._reader.rules).items():
            with suppress(FetchError, InputError):
                _, page = await asyncio.to_thread(_parse, await self._pages.fetch(url))
                if now := (await asyncio.to_thread(self._reader.read, page)).rows:
                    moved = links - {row["link"] for row in now}
                    self.lists[url] = [row for row in self.lists[url] if row["link"] not in moved]

    async def _step(self, url: str) -> str | _End:
        """Read one page, and return the address of the next."""
        self._addresses.add(url)
        place = f"Page {self.pages_read + 1}: " if self.pages_read else ""
        try:
            fetched = await self._pages.fetch(url)
            self.pages_read += 1
            return await asyncio.to_thread(self._read, url, fetched)
        except FetchError as error:
            if error.kind is Trouble.GONE and completeness.ran_short(self._sizes):
                return _End()
            state = State.BLOCKED if error.blocked else State.FAILED
            return _End(state, f"{place}{error}", error.retry_at)
        except InputError as error:
            return _End(State.FAILED, f"{place}{shown(url)}: {error}")

    def _read(self, url: str, fetched: Fetched) -> str | _End:
        html, page = _parse(fetched)
        reading = self._reader.read(page, is_first=not self._sizes)
        if reading.trouble:
            self._misfit = self._misfit or f"{shown(fetched.url)}: {reading.trouble}"
        if not reading.rows:
            return self._end_at_empty(page)
        fingerprint = completeness.fingerprint(reading.rows, self._reader.rules)
        if fingerprint in self._fingerprints:
            return _End()
        self._fingerprints.add(fingerprint)
        self._sizes.append(len(reading.rows))
        self._last_page = page
        if not reading.trouble:
            self.lists[url] = reading.rows
            self.first_page = self.first_page or SavedPage(fetched.url, html)
        return self._after(page)

    def _after(self, page: Page) -> str | _End:
        self._addresses.add(page.url or "")
        if url := next_page(page):
            return _End() if url in self._addresses else url
        if url := completeness.unfollowed_next(page, Site.of(self._source.url)):
            reason = f"The next page, {shown(url)}, is not on the site, so the list may go on."
            return _End(State.OK, reason)
        return _End()

    def _end_at_empty(self, page: Page) -> _End:
        url = shown(page.url or "")
        if self._last_page is None:
            if needs_browser(page) and not self._source.render:
                advice = "It seems to build its list in JavaScript: set `render = true`."
            else:
                advice = "If a browser shows some there, `uwm explain` tells what UWM sees."
            return _End(State.EMPTY, f"No records on {url}. {advice}")
        bare = f"Page {self.pages_read}: {url} has no records"
        self.pages_read -= 1  # it is no page of the list
        if completeness.ran_short(self._sizes):
            return _End()
        if not completeness.is_same_list(page, self._last_page):
            return _End(State.FAILED, f"{bare}, and does not look like the list.")
        if completeness.broke_off(self._sizes, self._earlier):
            return _End(State.OK, f"{bare}, though it had before. Records are retired only by age.")
        return _End()


def _parse(fetched: Fetched) -> tuple[str, Page]:
    html = decode(fetched.body, fetched.encoding)
    return html, parse_page(html, fetched.url, max_bytes=len(html))
