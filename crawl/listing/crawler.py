"""Following a list from page to page, and saying how far that went and why."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from uwm.config import Settings, Source
from uwm.config.source import LISTING_MAX_PAGES
from uwm.crawl.addresses import Site, shown
from uwm.crawl.fetching import Fetched, FetchError, Trouble, first_request
from uwm.crawl.listing import comparing
from uwm.crawl.listing.completeness import BY_AGE, PagesRead, Stop
from uwm.crawl.listing.details import Details
from uwm.crawl.listing.notes import Notes
from uwm.crawl.listing.pages import Pages, open_pages
from uwm.crawl.listing.reader import ListingReader
from uwm.crawl.progress import Progress
from uwm.errors import InputError
from uwm.ontology import Value
from uwm.page import Page, needs_browser
from uwm.page.paging import ListPage, NextStep, PageRequest, Way, find_next
from uwm.store import Listing, Outcome, SavedPage, State, Store

_Rows = list[dict[str, Value]]

_BLANK = (b"", b"0", b"false", b"null")  # what the address of a button answers past the end
_BAD_PARAMETER = (400, 405, 416, 422)  # and what some APIs answer
_MOST_EMPTY = 2  # pages with a cursor, which an API may send if it filters after paging


async def read_source(
    source: Source,
    settings: Settings,
    store: Store,
    progress: Progress,
    relearn: bool = False,
    full: bool = False,
) -> Listing:
    """Fetch and read a source's list. Nothing is written: the caller commits the result.

    With `full`, every page is read even if `full_every` has not passed.
    """
    started = datetime.now(UTC)
    reader = await asyncio.to_thread(ListingReader, source, settings, store, relearn)
    notes = await asyncio.to_thread(Notes, source, store, reader.rules)
    async with open_pages(source, settings, store) as pages:
        stops_early = not (full or relearn or notes.is_full_crawl_due(started))
        crawler = _ListCrawler(source, pages, reader, notes, stops_early)
        stop = await crawler.run(progress)
        records, read = crawler.records(), crawler.pages_read
        outcome = Outcome(stop.state, stop.reason, started, read, stop.not_before)
        is_settled = stop.state is State.OK
        if source.details and not reader.is_item:
            details, count = Details(source, settings, pages, reader, notes), len(records)
            records = await details.added_to(
                records, stop, lambda *done: progress(read, count, *done)
            )
            outcome = details.reported_in(outcome)
            is_settled = is_settled and not details.has_delayed
    notes.note_crawl(started, stop, is_settled)
    return Listing(
        outcome,
        records,
        complete=stop.is_complete,
        partial=stop.partial,
        wrapper=reader.learned,
        page=crawler.first_page,
        trouble_page=crawler.trouble_page if stop.reason else None,
        cache=pages.cache_entries,
        notes=notes.changes,
    )


class _ListCrawler:
    def __init__(
        self, source: Source, pages: Pages, reader: ListingReader, notes: Notes, stops_early: bool
    ) -> None:
        """With `stops_early`, the first page that brings nothing new is the last."""
        self.pages_read = 0
        self.first_page: SavedPage | None = None
        self.trouble_page: SavedPage | None = None
        """The first page that the wrapper did not fit, or else the last that was fetched."""
        self._source = source
        self._site = Site.of(source.url)
        self._most = source.max_pages or LISTING_MAX_PAGES
        self._pages = pages
        self._reader = reader
        self._notes = notes
        self._stops_early = stops_early
        self._asked: set[PageRequest] = set()
        self._page_keys: set[int] = set()
        self._record_keys: set[Hashable] = set()
        self._sizes: list[int] = []
        self._rows: dict[PageRequest, _Rows] = {}  # of the pages that were read well
        self._first: ListPage | None = None
        self._last: ListPage | None = None
        self._idle_scrolls = 0
        self._empty_pages = 0  # in a row
        self._misfit: str | None = None

    async def run(self, progress: Progress) -> Stop:
        step: NextStep | Stop = NextStep(Way.LINK, (first_request(self._source),))
        while isinstance(step, NextStep):
            # Whether scrolling brings more shows only by trying it.
            is_over = self.pages_read >= self._most and (
                step.way is not Way.SCROLL or step.requests
            )
            step = self._at_max_pages() if is_over else await self._take(step)
            progress(self.pages_read, sum(self._sizes))
        if self._misfit and step.state in (State.OK, State.EMPTY):
            return Stop(State.FAILED, self._misfit)
        if step.state is State.OK and not self._source.render:
            await self._drop_outdated()
        return step

    def records(self) -> _Rows:
        return [row for rows in self._rows.values() for row in rows]

    async def _drop_outdated(self) -> None:
        """Of a record that changed and moved on to a later page, keep only the later copy."""
        for request, links in comparing.changed_later(self._rows, self._reader.rules).items():
            with suppress(FetchError, InputError):
                page = await asyncio.to_thread((await self._pages.fetch(request)).page)
                if now := await asyncio.to_thread(self._reader.read_again, page):
                    moved = links - {row["link"] for row in now}
                    self._rows[request] = [r for r in self._rows[request] if r["link"] not in moved]

    async def _take(self, step: NextStep) -> NextStep | Stop:
        """Fetch and read one page, and return the step after it."""
        place = f"Page {self.pages_read + 1}: " if self.pages_read else ""
        request = step.requests[0] if step.requests else self._so_far().last.request
        self._asked.add(request)
        try:
            fetched = await (self._pages.fetch(request) if step.requests else self._pages.act(step))
            self.pages_read += 1
            return await asyncio.to_thread(self._read, step, request, fetched)
        except FetchError as error:
            if error.page and not self._misfit:
                self.trouble_page = SavedPage(*error.page)
            state = State.BLOCKED if error.blocked else State.FAILED
            failure = Stop(state, f"{place}{error}", error.retry_at)
            if self._last and self._is_no_page(step, error):
                return _other_way(step) or self._so_far().at_not_found(step, failure)
            return failure
        except InputError as error:
            return Stop(State.FAILED, f"{place}{shown(request.url)}: {error}")

    def _is_no_page(self, step: NextStep, error: FetchError) -> bool:
        """Whether the error only says that there is no such page. Ours may be a wrong address."""
        if error.kind is Trouble.GONE or (step.is_guess and error.kind is Trouble.ROBOTS):
            return True
        if step.way is Way.COUNTER and error.status == 500 and self._so_far().seems_ended():
            return True
        return (step.is_guess or step.way is Way.COUNTER) and error.status in _BAD_PARAMETER

    def _read(self, step: NextStep, request: PageRequest, fetched: Fetched) -> NextStep | Stop:
        if not self._misfit:
            self.trouble_page = SavedPage(fetched.url, fetched.text)
        if request.by_script and fetched.body.strip() in _BLANK:
            return self._at_empty(step, None, fetched.url)
        self._reader.check_encoding(fetched)
        listed = ListPage(
            fetched.page(),
            request,
            number=len(self._sizes) + 1,
            headers=fetched.headers,
            encoding=fetched.encoding,
        )
        reading, listed = self._reader.read(listed, self._first)
        # Past the end, an API may leave out its array.
        is_past_the_end = step.way is Way.COUNTER and not reading.rows
        if reading.trouble and not (is_past_the_end and self._so_far().may_end_with(listed.page)):
            self._misfit = self._misfit or f"{shown(fetched.url)}: {reading.trouble}"
        if not reading.rows:
            return self._past_gap(step, listed) or self._at_empty(step, listed.page, fetched.url)
        self._empty_pages = 0
        rows = self._not_yet_read(reading.rows, step)
        if not rows:
            self.pages_read -= step.way is not Way.LINK
            if step.way is Way.SCROLL and self._pages.is_midway:
                self._idle_scrolls += 1
                return step if self._idle_scrolls < self._most else self._at_max_pages()
            return _other_way(step) or self._so_far().at_repeat(step, self._pages.refusal)
        if self.pages_read > self._most:
            self.pages_read -= 1
            return self._at_max_pages()
        self._sizes.append(len(rows))
        self._last = replace(listed, before=sum(self._sizes) - len(reading.rows))
        self._first = self._first or self._last
        if not reading.trouble:
            self._rows.setdefault(request, []).extend(rows)
            self.first_page = self.first_page or SavedPage(fetched.url, fetched.text, len(rows))
        if reading.is_item:
            return Stop()
        following = self._after(self._last)
        is_known = self._stops_early and all(map(self._reader.stored.has_unchanged, rows))
        return Stop(partial=True) if is_known and isinstance(following, NextStep) else following

    def _not_yet_read(self, rows: _Rows, step: NextStep) -> _Rows:
        """Return no rows for a page that repeats, and only the added ones for a page that grows."""
        page_key = comparing.page_key(rows, self._reader.rules)
        if page_key in self._page_keys:
            return []
        self._page_keys.add(page_key)
        keys = [comparing.record_key(row, self._reader.rules) for row in rows]
        known, self._record_keys = self._record_keys, self._record_keys.union(keys)
        fresh = [row for row, key in zip(rows, keys, strict=True) if key not in known]
        # Other repeats are left in: they tell the store that the list is shuffled.
        has_grown = not step.requests or known <= set(keys)
        return fresh if has_grown or (not fresh and step.way is Way.CURSOR) else rows

    def _after(self, listed: ListPage) -> NextStep | Stop:
        if listed.request.method == "GET":
            self._asked.add(PageRequest(listed.page.url or ""))
        step = find_next(listed)
        can_act = self._source.render and listed.page.data is None
        if step is None:
            return NextStep(Way.SCROLL) if can_act else self._so_far().at_no_next()
        if can_act and step.way in (Way.CONTROL, Way.SCROLL):
            return NextStep(step.way, control=step.control)  # The page's own script knows best.
        if not step.requests:
            return self._so_far().at_script_control(step)
        request = step.requests[0]
        if not self._site.holds(request.url):
            return self._so_far().at_other_site(request.url)
        # A server may keep the list's place in a session, so that one form gives page after page.
        is_form = step.way is Way.CONTROL and request.method == "POST"
        return self._so_far().at_repeat(step) if request in self._asked and not is_form else step

    def _past_gap(self, step: NextStep, empty: ListPage) -> NextStep | None:
        """Return the step after a page that has no records, but a new cursor."""
        self._empty_pages += 1
        if step.way is not Way.CURSOR or self._misfit or self._empty_pages > _MOST_EMPTY:
            return None
        following = self._after(empty)
        if isinstance(following, NextStep) and following.way is Way.CURSOR:
            self.pages_read -= 1
            return following
        return None

    def _at_empty(self, step: NextStep, page: Page | None, url: str) -> NextStep | Stop:
        if self._last is None:
            if page and page.data is None and needs_browser(page) and not self._source.render:
                advice = "It seems to build its list in JavaScript: set `render = true`."
            else:
                advice = "If a browser shows some there, `uwm explain` tells what UWM sees."
            return Stop(State.EMPTY, f"No records on {shown(url)}. {advice}")
        place = f"Page {self.pages_read}: {shown(url)}"
        self.pages_read -= 1  # It is no page of the list.
        return self._so_far().at_empty(step, page, place)

    def _at_max_pages(self) -> Stop:
        return Stop(reason=f"Stopped at `max_pages`, which is {self._most}. {BY_AGE}")

    def _so_far(self) -> PagesRead:
        assert self._first is not None
        assert self._last is not None
        ending, stored = self._notes.ending, self._notes.stored_count
        return PagesRead(self._source, self._first, self._last, self._sizes, ending, stored)


def _other_way(step: NextStep) -> NextStep | None:
    """Return the step with its next guess at a parameter's name, if it has one."""
    return replace(step, requests=step.requests[1:]) if len(step.requests) > 1 else None
