"""`details = true`: adding what each record's own page says to its row.

What a page said is kept in the source's notes, and merged into the list's row on every crawl. So
the page is fetched once, and again only when the list shows that the record has changed.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site, shown
from uwm.crawl.fetching import FetchError, Trouble
from uwm.crawl.fetching.failures import check_challenge
from uwm.crawl.listing.comparing import lasting_values, plain_title
from uwm.crawl.listing.completeness import Stop
from uwm.crawl.listing.notes import Notes
from uwm.crawl.listing.pages import Pages
from uwm.crawl.listing.reader import ListingReader
from uwm.errors import InputError
from uwm.ontology import Datatype, Rules, Value, money_attributes
from uwm.page import Page
from uwm.store import Outcome, State
from uwm.store.records.values import digest
from uwm.wrapper.items import read_details

_Row = dict[str, Value]

_PREFIX = "detail "
_BATCH = 20  # pages that are read together, which shows what is the site's template
_MOST_TRIES = 4  # crawls that ask for a page that fails
_MOST_FAILURES = 5  # in a row, after which the site is left alone until the next crawl
_FINAL = (Trouble.ROBOTS, Trouble.OFF_SITE, Trouble.PRIVATE, Trouble.NOT_WEB, Trouble.TOO_BIG)


@dataclass
class _Detail:
    """What is known of the page behind one link."""

    link: str
    title: str | None
    version: str
    """A digest of what the list says of the record, and of the rules."""
    values: dict[str, Any] | None = None
    """As JSON. They stay while a newer version cannot be fetched."""
    tries_left: int = _MOST_TRIES
    """0 once this version has been read or given up."""
    problem: str | None = None
    rows: list[_Row] = field(default_factory=list, repr=False)
    is_new: bool = False

    def note(self) -> dict[str, Any]:
        note = asdict(replace(self, rows=[]))
        return {name: value for name, value in note.items() if name not in ("rows", "is_new")}


class Details:
    """The detail pages of one crawl."""

    def __init__(
        self, source: Source, settings: Settings, pages: Pages, reader: ListingReader, notes: Notes
    ) -> None:
        self.has_delayed = False
        """Whether a new record was left out, because its page failed."""
        self._source = source
        self._rule_time = settings.limits.rule_time.total_seconds()
        self._pages = pages
        self._rules = reader.rules
        self._stored = reader.stored
        self._notes = notes
        self._details: dict[Value, _Detail] = {}
        self._replaced: set[str] = set()  # links whose records now have others
        self._retry_at: datetime | None = None

    async def added_to(
        self, rows: Sequence[_Row], stop: Stop, progress: Callable[[int, int], None]
    ) -> list[_Row]:
        """Return the rows with their details, less new ones whose page has first failed."""
        await asyncio.to_thread(self._recall, rows)
        wanted = [detail for detail in self._details.values() if detail.tries_left]
        if stop.state is not State.BLOCKED and not stop.not_before:
            await self._fetch(wanted, progress)
        return await asyncio.to_thread(self._finish, rows)

    def reported_in(self, outcome: Outcome) -> Outcome:
        """Return the outcome with a word on the pages that could not be read."""
        unread = [each for each in self._details.values() if each.problem or each.tries_left]
        if problem := next((each.problem for each in unread if each.problem), None):
            pages = "1 detail page was" if len(unread) == 1 else f"{len(unread)} detail pages were"
            reason = " ".join(filter(None, [outcome.reason, f"{pages} not read: {problem}"]))
            return replace(outcome, reason=reason, not_before=outcome.not_before or self._retry_at)
        return outcome

    def _recall(self, rows: Sequence[_Row]) -> None:
        """Pair each link with what earlier crawls found behind it."""
        for row in rows:
            link = row["link"]
            if isinstance(link, str) and link.partition("#")[0] != self._source.url:
                fresh = _Detail(link, plain_title(row, self._rules), "", is_new=True)
                self._details.setdefault(link, fresh).rows.append(row)
        kept = {note["link"]: note for note in self._kept().values()}
        moved = self._under_new_links(kept)
        self._replaced = {note["link"] for note in moved.values()}
        kept |= moved
        for link, detail in self._details.items():
            said = sorted({ascii(lasting_values(row, self._rules)) for row in detail.rows})
            detail.version = digest(self._notes.rules_digest, detail.title, said)
            if note := kept.get(link):
                detail.values, detail.is_new = note["values"], False
                if note["version"] == detail.version:
                    detail.tries_left, detail.problem = note["tries_left"], note["problem"]

    def _under_new_links(self, kept: Mapping[Value, Any]) -> dict[Value, Any]:
        """If most links have changed, as with a session id in each, pair the notes by title."""
        strangers = [each for link, each in self._details.items() if link not in kept]
        left = [note for link, note in kept.items() if link not in self._details]
        titles = Counter([*(each.title for each in strangers), *(note["title"] for note in left)])
        by_title = {note["title"]: note for note in left if note["title"]}
        pairs: dict[Value, Any] = {
            each.link: by_title[each.title]
            for each in strangers
            if each.title in by_title and titles[each.title] == 2
        }
        # One flat that comes back under a new link is listed anew, and its page may differ.
        return pairs if len(pairs) > len(self._details) - len(strangers) else {}

    async def _fetch(self, wanted: list[_Detail], progress: Callable[[int, int], None]) -> None:
        batch: list[tuple[_Detail, Page]] = []
        failures = 0
        # Those that have failed before come last, so that they do not stand in the others' way.
        for done, detail in enumerate(sorted(wanted, key=lambda each: -each.tries_left)):
            progress(done, len(wanted))
            detail.tries_left -= 1
            try:
                batch.append((detail, await self._page(detail.link)))
                failures = 0
            except FetchError as error:
                detail.problem, self._retry_at = str(error), error.retry_at
                if error.kind in _FINAL:
                    detail.tries_left = 0
                elif error.kind is not Trouble.GONE:
                    failures += 1
                if error.retry_at or error.status == 429 or failures >= _MOST_FAILURES:
                    break
            if len(batch) >= _BATCH and len(wanted) - done > _BATCH // 2:
                await asyncio.to_thread(self._read, batch)
                batch = []
        await asyncio.to_thread(self._read, batch)

    async def _page(self, link: str) -> Page:
        site = Site.of(self._source.url)
        if not site.holds(link):
            raise FetchError(Trouble.OFF_SITE, f"{shown(link)} is off the site {site}.")
        try:
            page = await asyncio.to_thread((await self._pages.fetch_detail(link)).page)
        except InputError as error:
            raise FetchError(Trouble.UNREADABLE, f"{shown(link)}: {error}") from None
        if page.holds_html:
            await asyncio.to_thread(check_challenge, page, has_list=True)
        return page

    def _read(self, batch: Sequence[tuple[_Detail, Page]]) -> None:
        if not batch:
            return
        pages, rows = [page for _, page in batch], [detail.rows[0] for detail, _ in batch]
        found = read_details(pages, rows, self._rules, self._source.locale, self._rule_time)
        for (detail, _), values in zip(batch, found, strict=True):
            if values:
                detail.values, detail.tries_left, detail.problem = _as_json(values), 0, None
            else:
                detail.problem = f"{shown(detail.link)} does not seem to be about its record."

    def _finish(self, rows: Sequence[_Row]) -> list[_Row]:
        notes = {_PREFIX + digest(link): detail.note() for link, detail in self._details.items()}
        for key, note in notes.items():
            self._notes.set(key, note)
        for key, note in self._kept().items():
            # A record that this crawl did not reach, or missed once, keeps its details.
            if key not in notes and (note["link"] in self._replaced or not self._is_current(note)):
                self._notes.set(key, None)
        return list(self._with_details(rows))

    def _with_details(self, rows: Sequence[_Row]) -> Iterator[_Row]:
        for row in rows:
            detail = self._details.get(row["link"])
            if detail and detail.values is not None:
                yield _merged(row, _from_json(detail.values), self._rules)
            elif detail and detail.is_new and detail.tries_left and not self._is_stored(row):
                self.has_delayed = True
            else:
                yield row

    def _is_current(self, note: Mapping[str, Any]) -> bool:
        return self._stored.mentions(note["link"]) or self._stored.mentions(note["title"])

    def _is_stored(self, row: _Row) -> bool:
        """A stored record is never left out, since that would count as its absence."""
        return self._stored.mentions(row["link"]) or self._stored.has_unchanged(row)

    def _kept(self) -> dict[str, Any]:
        return {key: note for key, note in self._notes.kept.items() if key.startswith(_PREFIX)}


def _merged(row: _Row, found: _Row, rules: Rules) -> _Row:
    """The list's values stand. The page fills the missing ones, and adds to text and booleans."""
    merged = dict(row)
    of_money = money_attributes(rules)
    for rule in rules:
        listed, value = row.get(rule.name), found.get(rule.name)
        if rule.datatype is Datatype.TEXT and listed and value:
            merged[rule.name] = listed if str(value) in str(listed) else f"{listed} {value}"
        elif value is not None and (listed is None or listed is False):
            merged[rule.name] = value
        # A currency or a period holds only for the amount that it stood beside.
        if value is not None and merged.get(rule.name) == value:
            for name in filter(None, of_money.get(rule.name, ())):
                merged[name] = row.get(name) or found.get(name)
    return merged


def _as_json(values: _Row) -> dict[str, Any]:
    return {
        name: {"time": value.isoformat()} if isinstance(value, datetime) else value
        for name, value in values.items()
        if value is not None
    }


def _from_json(values: Mapping[str, Any]) -> _Row:
    return {
        name: datetime.fromisoformat(value["time"]) if isinstance(value, dict) else value
        for name, value in values.items()
    }
