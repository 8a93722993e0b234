"""Running a stored wrapper on a site that may have changed, and learning again when it has.

Learning always finds the likeliest list, and on an error page that is a menu or a carousel. So a
new wrapper has to show that it reads the same list as the old one did, and reads it better.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from uwm.ontology import Datatype, Rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element, Page, visible_text
from uwm.wrapper.fields import Region, read
from uwm.wrapper.learner import Analysis, analyse
from uwm.wrapper.records.cues import UrlPattern, url_pattern
from uwm.wrapper.records.notices import says_nothing_found
from uwm.wrapper.records.outline import Outline, share, spread
from uwm.wrapper.wrappers import Html, Row, Wrapper, as_page

_ENOUGH = 3  # records; fewer prove nothing about a site
_SHRUNK = 0.75  # of the records that the page had before
_CONVINCING = 2.0  # the score of a list that can be believed with no record in common


_SAMPLE = 3


@dataclass(frozen=True)
class Reading:
    """What a page gave, and the wrapper to read the site's next page with."""

    rows: list[Row]
    wrapper: Wrapper | None
    """None while no page of the site has had records."""
    learned: bool = False
    """Whether `wrapper` is new, and so is to be stored."""
    trouble: str | None = None
    """Why `rows` cannot be trusted to be what the page lists."""
    is_item: bool = False
    """Whether the page is about one item, and so has no next page."""
    empty: bool = False
    """Whether the page has no rows and says that nothing was found."""
    notes: tuple[str, ...] = ()
    """What the user may want to know, though the rows can be trusted."""


def read_listing(
    page: Page,
    rules: Rules,
    wrapper: Wrapper | None,
    previous: Html | None = None,
    pinned: bool = False,
    *,
    is_first: bool = True,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
    examples: Mapping[str, str] | None = None,
    item: bool | None = None,
    previous_count: int | None = None,
    earlier: Iterable[Wrapper] = (),
    known: Iterable[Row] = (),
) -> Reading:
    """Read a page with its site's wrapper, and replace the wrapper if a new one does better.

    `previous` is the list's first page as it was when the wrapper last found records there. Pages
    after the first are not counted against it, since the last is short as a rule. A `pinned`
    wrapper is never replaced, only reported.
    """
    if wrapper is None:
        first = analyse([page], rules, timeout).wrapper
        rows = first.extract(page, locale=locale, timeout=timeout)
        return Reading(rows, first if rows else None, learned=bool(rows))
    regions = wrapper.regions(page)
    rows = read(regions, wrapper.rules, wrapper.positions, page, locale, timeout)
    repair = _Repair(page, rules, wrapper, rows, previous, locale, timeout)
    emptied = _emptied(wrapper, rows) if len(rows) >= _ENOUGH else []
    if not rows:
        complaint, better = "finds no records", repair.after_redesign()
    elif lost := emptied or _moved(wrapper, regions, page, timeout):
        complaint, better = f"no longer finds {', '.join(lost)}", repair.after_redesign()
    elif is_first and (better := repair.after_shrinking()):
        complaint = "misses most records"
    elif _has_lookalikes(regions):
        complaint, better = "misses some records", repair.widened()
    else:
        return Reading(rows, wrapper)
    if better and not pinned:
        return better
    if better and better.rows != rows:
        advice = "Edit it, or write a new one with `uwm learn`."
        return Reading(rows, wrapper, trouble=f"The pinned wrapper {complaint}. {advice}")
    if emptied:
        advice = "Check the page's encoding and the rules with `uwm explain`."
        trouble = f"The wrapper {complaint}, and a new one does no better. {advice}"
        return Reading(rows, wrapper, trouble=trouble)
    return Reading(rows, wrapper)


@dataclass
class _Repair:
    page: Page
    rules: Rules
    stored: Wrapper
    rows: list[Row]
    """What the stored wrapper reads from the page."""
    previous: Html | None
    locale: str | None
    timeout: float

    def after_redesign(self) -> Reading | None:
        """Learn from the page alone, and return the result if it is the site's list read better."""
        analysis = analyse([self.page], self.rules, self.timeout, self._known, self._idle_notices)
        rows = self._extract(analysis.wrapper, self.page)
        if not rows or self._was_beside_the_list(analysis.wrapper, rows):
            return None
        lacking = {*self.stored.usual} & {*_emptied(self.stored, rows)}
        if self.rows and self._overlap(self.rows, rows) > 0.5:
            is_better = not lacking and len(rows) >= max(0.9 * len(self.rows), _ENOUGH)
        else:
            is_better = not lacking and self._is_the_list(rows, analysis)
        is_new = str(analysis.wrapper) != str(self.stored)
        return Reading(rows, analysis.wrapper, learned=True) if is_better and is_new else None

    def after_shrinking(self) -> Reading | None:
        """If many records seem to have gone, return a reading that shows them to be there still.

        A redesign may spare a few rows, such as the sponsored ones, and the stored wrapper then
        looks healthy.
        """
        if len(self.rows) >= _SHRUNK * len(self._known) or not (better := self.after_redesign()):
            return None
        before, now = (self._overlap(self._known, rows) for rows in (self.rows, better.rows))
        # Titles that many records share make an overlap look larger than it can be.
        return better if min(now, len(better.rows) / len(self._known)) > max(before, 0.5) else None

    def widened(self) -> Reading | None:
        """Learn from both pages, and return the result if it adds records and loses none."""
        pages = [self.page, self._previous] if self._previous and self._known else [self.page]
        wrapper = analyse(pages, self.rules, self.timeout, [*self.rows, *self._known]).wrapper
        rows = self._extract(wrapper, self.page)
        if len(rows) <= len(self.rows) or self._overlap(self.rows, rows) < 1:
            return None
        return Reading(rows, wrapper, learned=True)

    def _is_the_list(self, rows: list[Row], analysis: Analysis) -> bool:
        """Whether rows from a page that the stored wrapper cannot read are the site's results."""
        winner = analysis.candidates[0]
        if max(self._overlap(self._known, rows), self._overlap(rows, self._known)) > 0.8:
            return not winner.signals.notice and len(rows) >= min(_ENOUGH, len(self._known))
        if winner.signals.notice or winner.signals.furniture or len(rows) < _ENOUGH:
            return False
        if self._overlap(rows, self._known) > 0.2:
            return True
        if self._idle_notices:
            return False  # This time they may be meant.
        # All the listings may have changed as well. Their links should still lead the same way.
        old, new = self._url_patterns(self._known), self._url_patterns(rows)
        return winner.score > _CONVINCING and (not old or not old.isdisjoint(new))

    def _was_beside_the_list(self, wrapper: Wrapper, rows: list[Row]) -> bool:
        """Whether the earlier page already had what `wrapper` reads, and it was not the list."""
        if not (self._previous and self._known) or self._overlap(self._known, rows) > 0.8:
            return False
        earlier = self._extract(wrapper, self._previous)
        return len(earlier) > 1 and self._overlap(earlier, self._known) < 0.2

    @cached_property
    def _idle_notices(self) -> set[str]:
        """Some sites always carry their notice of no results, and hide it with a style sheet."""
        texts = Outline([self._previous]).texts if self._previous and self._known else []
        return set(filter(says_nothing_found, texts))

    @cached_property
    def _previous(self) -> Page | None:
        return None if self.previous is None else as_page(self.previous, self.page.url)

    @cached_property
    def _known(self) -> list[Row]:
        return self._extract(self.stored, self._previous) if self._previous else []

    def _extract(self, wrapper: Wrapper, page: Page) -> list[Row]:
        return wrapper.extract(page, locale=self.locale, timeout=self.timeout)

    def _overlap(self, rows: Sequence[Row], others: Sequence[Row]) -> float:
        """Return the share of `rows` that are among `others`, by link, title or text."""
        names = [
            r.name
            for r in self.rules
            if r.datatype.is_structural and r.datatype is not Datatype.IMAGE
        ]

        def marks(row: Row) -> set[object]:
            if not names:
                return {tuple(row.values())}
            return {row[name] for name in names if row.get(name) is not None}

        present = {mark for row in others for mark in marks(row)}
        return share([marks(row) & present for row in rows]) if rows else 0

    def _url_patterns(self, rows: Sequence[Row]) -> set[object]:
        names = [rule.name for rule in self.rules if rule.datatype is Datatype.LINK]
        return {url_pattern(str(row[name])) for row in rows for name in names if row.get(name)}


def _emptied(wrapper: Wrapper, rows: Sequence[Row]) -> list[str]:
    """Return the usual attributes that no row has."""
    names = [rule.name for rule in wrapper.rules if rule.name in wrapper.usual]
    return [name for name in names if all(row[name] is None for row in rows)]


def _moved(wrapper: Wrapper, regions: Sequence[Region], page: Page, timeout: float) -> list[str]:
    """Return the usual attributes that are no longer where the wrapper has them.

    They may still be found elsewhere in a record, but then it may be the old price that is read.
    """
    exact = {
        name: replace(position, anywhere=False)
        for name, position in wrapper.positions.items()
        if name in wrapper.usual and position.selectors
    }
    lost = tuple(rule for rule in wrapper.rules if rule.name in exact)
    for region in spread(regions, _SAMPLE):
        if lost:
            [row] = read([region], lost, exact, page, timeout=timeout)
            lost = tuple(rule for rule in lost if row[rule.name] is None)
    return [rule.name for rule in lost]


def _has_lookalikes(regions: Sequence[Region]) -> bool:
    """Whether something among the records looks like one more, yet was not parsed as one."""
    sample = spread(regions, _SAMPLE)
    forms = set.intersection(*(_forms(region.elements) for region in sample))
    builds = {(element.tag, len(element)) for region in sample for element in region.elements[:1]}
    shortest = min(len(region.text) for region in sample)
    for element in _neighbours(regions):
        is_akin = forms & _forms([element]) if forms else (element.tag, len(element)) in builds
        if is_akin and not _is_heading(element) and len(visible_text(element)) > shortest / 2:
            return True
    return False


def _forms(elements: Sequence[Element]) -> set[UrlPattern]:
    hrefs = (link.get("href", "#") for element in elements for link in element.iter("a"))
    return {url_pattern(href) for href in hrefs if not href.startswith(("#", "javascript:"))}


def _is_heading(element: Element) -> bool:
    return len(element) > 0 and all(cell.tag == "th" for cell in element)


def _neighbours(regions: Sequence[Region]) -> Iterator[Element]:
    """Yield what else lies within the smallest element that holds all the records."""
    taken = {element for region in regions for element in region.elements}
    level = {region.parent for region in regions if region.parent is not None}
    holders = set(level)
    while len(level) > 1 or (len(level) == 1 and len(regions) == len(next(iter(level))) == 1):
        level = {parent for each in level if (parent := each.getparent()) is not None} - holders
        holders |= level
    for holder in holders:
        yield from (child for child in holder if child not in taken and child not in holders)
