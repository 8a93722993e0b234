"""A page beside what its site gave before, which is worked out only when repair asks for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from uwm.ontology import Datatype, Rules
from uwm.page import Page, visible_text
from uwm.wrapper.fields import ExampleError, Region
from uwm.wrapper.learner import Analysis, Precedent, analyse
from uwm.wrapper.records.cues import UrlPattern, url_pattern
from uwm.wrapper.records.notices import notices_on, results_among
from uwm.wrapper.records.outline import share
from uwm.wrapper.wrappers import Html, Row, Wrapper, as_page

_OPENING = 3  # words of a title
_ID = re.compile(r"\d+")
_LONG_ID = 7  # digits, which two records do not share by chance


@dataclass
class SitePage:
    """A page, how it is to be read, and what its site gave before."""

    page: Page
    rules: Rules
    locale: str | None
    timeout: float
    examples: Mapping[str, str]
    stored: Wrapper | None
    previous_html: Html | None
    stored_rows: Iterable[Row]

    def analyse(
        self, pages: Sequence[Page], precedent: Precedent, item: bool | None
    ) -> tuple[Analysis, tuple[str, ...]]:
        """Learn with the examples that can be used, and say which cannot.

        An example's record may be on another page, or have gone before the first crawl.
        """
        examples, notes = dict(self.examples), []
        while True:
            try:
                found = analyse(
                    pages, self.rules, self.timeout, examples, item=item, precedent=precedent
                )
            except ExampleError as error:
                del examples[error.name]
                if precedent.wrapper and (old := precedent.wrapper.examples.get(error.name)):
                    examples |= {error.name: old} if old != error.value else {}
                notes.append(str(error))
            else:
                return found, tuple(notes)

    @cached_property
    def previous(self) -> Page | None:
        """The list's first page as it was when the stored wrapper last found records there."""
        return None if self.previous_html is None else as_page(self.previous_html, self.page.url)

    @cached_property
    def known(self) -> list[Row]:
        """The rows of the previous first page or, with none, all that are stored."""
        rows = self.extract(self.stored, self.previous) if self.stored and self.previous else []
        return rows or self._stored

    @cached_property
    def all_known(self) -> list[Row]:
        """The rows that are stored or, with none, those of the previous first page."""
        return self._stored or self.known

    @cached_property
    def _stored(self) -> list[Row]:
        return list(self.stored_rows)

    @cached_property
    def idle_notices(self) -> set[str]:
        """Some sites always carry their notice of no results, and hide it with a style sheet."""
        return notices_on(self.previous) if self.previous and self.known else set()

    def results_among(self, regions: Sequence[Region]) -> int:
        """Return how many of the page's first records are results, and not suggestions."""
        return results_among(
            regions, self.page, lambda: (self.idle_notices, len(self.known) if self.previous else 0)
        )

    def results(self, wrapper: Wrapper) -> list[Row]:
        """Run a wrapper on this page, and leave out the records that are only suggestions."""
        if wrapper.kind == "item" or wrapper.is_json:
            return self.extract(wrapper, self.page)
        regions = wrapper.regions(self.page)
        rows = wrapper.read(regions, self.page, self.locale, self.timeout)
        return rows[: self.results_among(regions)]

    def extract(self, wrapper: Wrapper, page: Page) -> list[Row]:
        """Run a wrapper on this page or the previous one."""
        return wrapper.extract(page, locale=self.locale, timeout=self.timeout)

    def overlap(self, rows: Sequence[Row], others: Sequence[Row]) -> float:
        """Return the share of `rows` that are among `others`, by link, title or text."""
        present = {mark for row in others for mark in self.marks(row)}
        return share([self.marks(row) & present for row in rows]) if rows else 0

    def marks(self, row: Row) -> set[object]:
        """Return the values by which a record is recognised."""
        if not self.identifying:
            return {tuple(row.get(rule.name) for rule in self.rules)}
        marks: set[object] = {row[name] for name in self.identifying if row.get(name) is not None}
        # A redesign may move the links and reword the titles. A picture, the id in a link or the
        # start of a title is then left, and any of these tells a record if its numbers agree too.
        numbers = tuple(row.get(r.name) for r in self.rules if r.datatype.stored is Datatype.NUMBER)
        for rule in self.rules:
            if value := row.get(rule.name):
                trace = _trace(rule.datatype, str(value))
                is_long_id = rule.datatype is Datatype.LINK and len(trace) >= _LONG_ID
                if trace and (is_long_id or any(numbers)):
                    marks.add((rule.name, trace, *(() if is_long_id else numbers)))
        return marks

    def has_previous_name(self) -> bool:
        """Whether the page calls itself what the previous one did, but for counts and dates."""
        return self.previous is not None and not _names(self.page).isdisjoint(_names(self.previous))

    @cached_property
    def identifying(self) -> list[str]:
        """The attributes by which a record is recognised."""
        kinds = (Datatype.TITLE, Datatype.LINK, Datatype.TEXT)
        return [rule.name for rule in self.rules if rule.datatype in kinds]

    def url_patterns(self, rows: Sequence[Row]) -> set[UrlPattern]:
        """Return the forms of the addresses that some rows lead to."""
        names = [rule.name for rule in self.rules if rule.datatype is Datatype.LINK]
        return {url_pattern(str(row[name])) for row in rows for name in names if row.get(name)}


def _trace(datatype: Datatype, value: str) -> str:
    """Return the part of a value that is likeliest to outlast a redesign, or nothing."""
    if datatype is Datatype.TITLE:
        return " ".join(value.split()[:_OPENING])
    if datatype is Datatype.LINK:
        path = value.partition("?")[0].split("/", 3)[-1]
        return str(max(_ID.findall(path)[::-1] or _ID.findall(value)[-1:], key=len, default=""))
    return value.partition("?")[0].rpartition("/")[2] if datatype is Datatype.IMAGE else ""


def _names(page: Page) -> set[str]:
    """Return a page's main heading or, if it has none, its title, less the numbers."""
    headings = [] if page.data is not None else [*page.root.iter("h1")] or page.root.iter("title")
    return {_ID.sub("", visible_text(each)) for each in headings} - {""}
