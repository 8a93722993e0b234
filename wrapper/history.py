"""A page beside what its site gave before, which is worked out only when repair asks for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from uwm.ontology import Datatype, Rules
from uwm.page import Page
from uwm.wrapper.fields import ExampleError, Region
from uwm.wrapper.learner import Analysis, Precedent, analyse
from uwm.wrapper.records.cues import UrlPattern, url_pattern
from uwm.wrapper.records.notices import notices_on, results_among
from uwm.wrapper.records.outline import share
from uwm.wrapper.wrappers import Html, Row, Wrapper, as_page

_OPENING = 3  # words of a title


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
            regions, self.page, lambda: self.idle_notices if self.previous else None
        )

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
        # A redesign may move the links too, and a title may end in "3 hours ago".
        numbers = tuple(row.get(r.name) for r in self.rules if r.datatype.stored is Datatype.NUMBER)
        titles = (row.get(rule.name) for rule in self.rules if rule.datatype is Datatype.TITLE)
        if any(numbers) and (title := next(titles, None)):
            marks.add((*str(title).split()[:_OPENING], *numbers))
        return marks

    @cached_property
    def identifying(self) -> list[str]:
        """The attributes by which a record is recognised."""
        kinds = (Datatype.TITLE, Datatype.LINK, Datatype.TEXT)
        return [rule.name for rule in self.rules if rule.datatype in kinds]

    def url_patterns(self, rows: Sequence[Row]) -> set[UrlPattern]:
        """Return the forms of the addresses that some rows lead to."""
        names = [rule.name for rule in self.rules if rule.datatype is Datatype.LINK]
        return {url_pattern(str(row[name])) for row in rows for name in names if row.get(name)}
