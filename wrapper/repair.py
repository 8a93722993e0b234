"""Running a stored wrapper on a site that may have changed, and learning again when it has.

Learning always finds the likeliest list, and on an error page that is a menu or a carousel. So a
new wrapper has to show that it reads the same list as the old one did, and reads it better. When
none does, values that have gone are simply missing: many a true record has no price.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from uwm.ontology import Datatype, Rules
from uwm.ontology.relations import with_examples
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element, Page, visible_text
from uwm.wrapper.continuity import keeping_values
from uwm.wrapper.fields import Position, Region, choose, read
from uwm.wrapper.fields.reading import has_position
from uwm.wrapper.history import SitePage
from uwm.wrapper.items import item_trouble
from uwm.wrapper.json.trouble import json_trouble
from uwm.wrapper.learner import Analysis, Precedent, analyse, checked_examples
from uwm.wrapper.records.cues import UrlPattern, url_pattern
from uwm.wrapper.records.notices import notices_on
from uwm.wrapper.records.outline import share, spread
from uwm.wrapper.wrappers import Html, Row, Wrapper

_ENOUGH = 3  # records; fewer prove nothing about a site
_SHRUNK = 0.75  # of the records that the page had before
_CONVINCING = 2.0  # the score of a list that can be believed with no record in common
_EARLIER = 8  # versions that are tried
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
    """Read a page with its site's wrapper, and replace the wrapper if another does better.

    `previous` is the list's first page as it was when the wrapper last found records there, and
    `previous_count` is how many it found. Pages after the first are not counted against it, since
    the last is short as a rule. A `pinned` wrapper is never replaced, only reported.

    `earlier` are the site's other wrappers, the last used first, and `known` the rows that it is
    known to list. These and `previous` are looked at only when the wrapper seems not to fit.
    """
    checked = {} if pinned else checked_examples(examples)
    rules = with_examples(rules, checked)
    site = SitePage(page, rules, locale, timeout, checked, wrapper, previous, known)
    if wrapper is None or (item not in (None, wrapper.kind == "item") and not pinned):
        return _first_reading(site, item)
    if wrapper.kind == "item":
        return _item_reading(site, wrapper, pinned)
    repair = _Repair(site, wrapper, () if pinned else earlier)
    reading = repair.reading(pinned, is_first, previous_count)
    return reading if pinned else _updated(site, reading, is_first)


def _first_reading(site: SitePage, item: bool | None) -> Reading:
    """Learn with no wrapper to go by."""
    if item is None and len(site.all_known) > 1:
        item = False
    analysis, notes = site.analyse([site.page], Precedent(site.all_known), item)
    wrapper = analysis.wrapper
    if rows := site.results(wrapper):
        return Reading(rows, wrapper, learned=True, is_item=wrapper.kind == "item", notes=notes)
    return _no_rows(site, None, json_trouble(site.page))


def _item_reading(site: SitePage, stored: Wrapper, pinned: bool) -> Reading:
    """Read the page of a watched item, unless it has become some other page."""
    listing = analyse([site.page], site.rules, site.timeout, item=False)
    regions = listing.wrapper.regions(site.page) if listing.winner else []
    if trouble := item_trouble(site.page, site.previous, regions, listing.score):
        return Reading([], stored, trouble=trouble, is_item=True)
    rows = site.extract(stored, site.page)
    if pinned:
        return Reading(rows, stored, is_item=True)
    analysis, notes = site.analyse([site.page], Precedent(site.all_known, stored), item=True)
    wrapper, now = analysis.wrapper, site.extract(analysis.wrapper, site.page)
    if now and (now != rows or wrapper.examples != stored.examples):
        return Reading(now, wrapper, learned=True, is_item=True, notes=notes)
    return Reading(rows, stored, is_item=True, notes=notes)


def _updated(site: SitePage, reading: Reading, is_first: bool) -> Reading:
    """Apply the examples and rules that are newer than the wrapper which read the page."""
    wrapper = reading.wrapper
    if wrapper is None or reading.trouble or reading.empty:
        return reading
    if wrapper.examples != site.examples and (is_first or reading.rows):
        known = [*reading.rows, *site.all_known]
        analysis, notes = site.analyse([site.page], Precedent(known, wrapper), item=False)
        reading = replace(reading, notes=reading.notes + notes * is_first)
        taught = analysis.wrapper
        if taught.examples != wrapper.examples and (rows := site.results(taught)):
            is_new = not wrapper.examples.items() >= taught.examples.items()
            if is_new or site.overlap(reading.rows, rows) > 0.5:
                return replace(reading, rows=rows, wrapper=taught, learned=True)
    return _with_new_rules(site, reading, wrapper) if is_first and reading.rows else reading


def _with_new_rules(site: SitePage, reading: Reading, wrapper: Wrapper) -> Reading:
    """Find the columns of rules that the wrapper does not know, and change nothing else."""
    placed = {
        rule.name
        for rule in wrapper.rules
        if (position := wrapper.positions.get(rule.name))
        and (position.selectors or position.anywhere or rule.extra)
    }
    lacking = [r.name for r in wrapper.rules if has_position(r) and r.name not in placed]
    if wrapper.is_json or not lacking:
        return reading
    choice = choose(wrapper.regions(site.page), wrapper.rules, site.page, timeout=site.timeout)
    positions = {**wrapper.positions, **{name: choice.positions[name] for name in lacking}}
    if positions == wrapper.positions:
        return reading
    usual = wrapper.usual + tuple(name for name in lacking if name in choice.usual)
    extended = replace(wrapper, positions=positions, usual=tuple(dict.fromkeys(usual)))
    rows = site.extract(extended, site.page)[: len(reading.rows)]
    return replace(reading, rows=rows, wrapper=extended, learned=True)


def _no_rows(site: SitePage, wrapper: Wrapper | None, trouble: str | None) -> Reading:
    """Return the reading of a page that gave nothing."""
    says_so = site.page.data is not None or bool(notices_on(site.page) - site.idle_notices)
    return Reading([], wrapper, trouble=trouble, empty=says_so and not trouble)


class _Repair:
    """Runs a list's stored wrapper, and weighs others against it if it seems not to fit."""

    def __init__(self, site: SitePage, stored: Wrapper, earlier: Iterable[Wrapper]) -> None:
        self._site = site
        self._stored = stored
        self._earlier = earlier
        page = site.page
        self._regions = [] if stored.is_json else stored.regions(page)
        self._rows = stored.read(self._regions, page, site.locale, site.timeout)
        self._doubted = 0
        """The size of a convincing list that could not be shown to be the site's results."""

    def reading(self, pinned: bool, is_first: bool, previous_count: int | None) -> Reading:
        site, stored, rows = self._site, self._stored, self._rows
        count = site.results_among(self._regions)
        if count < len(self._regions):
            return Reading(rows[:count], stored, empty=not count)
        emptied = _emptied(stored, rows) if len(rows) >= _ENOUGH else []
        if not rows:
            complaint, better = "finds no records", self._after_redesign()
        elif lost := emptied or _moved(stored, self._regions, site.page, site.timeout):
            complaint, better = f"no longer finds {', '.join(lost)}", self._after_redesign()
        elif is_first and (better := self._after_shrinking(previous_count)):
            complaint = "misses most records"
        elif self._has_new_lookalikes():
            complaint, better = "misses some records", self._widened()
        else:
            return Reading(rows, stored)
        if better and not pinned:
            return better
        if better and better.rows != rows:
            advice = "Edit it, or write a new one with `uwm learn`."
            return Reading(rows, stored, trouble=f"The pinned wrapper {complaint}. {advice}")
        if not rows:
            find_trouble = stored.json.trouble if stored.json and stored.is_json else json_trouble
            reading = _no_rows(site, stored, find_trouble(site.page))
            if self._doubted and not reading.empty and not pinned:
                note = (
                    f"The page lists {self._doubted} records that are unlike the source's. "
                    "If they are its results now, run `uwm crawl --relearn`."
                )
                return replace(reading, notes=(note,))
            return reading
        if {*emptied} == {*stored.usual} and not {*emptied}.isdisjoint(site.identifying):
            advice = "Check the page's encoding and the rules with `uwm explain`."
            trouble = f"The wrapper {complaint}, and a new one does no better. {advice}"
            return Reading(rows, stored, trouble=trouble)
        notes = tuple(f"No record of a page has a value for {name}." for name in emptied)
        return Reading(rows, stored, notes=notes)

    def _after_redesign(self) -> Reading | None:
        """Return the reading of an earlier or a new wrapper, if it is the list read better."""
        site = self._site
        for wrapper in islice(self._earlier, _EARLIER):
            if rows := self._rows_if_fitting(wrapper):
                return Reading(rows, wrapper, learned=True)
        precedent = Precedent(site.known, self._stored, site.idle_notices)
        if site.all_known is not site.known:
            precedent = replace(precedent, rows=self._known_here())
        analysis, _ = site.analyse([site.page], precedent, item=False)
        wrapper = keeping_values(analysis.wrapper, site)
        rows = site.results(wrapper)
        if not rows or str(wrapper) == str(self._stored) or self._was_elsewhere(wrapper, rows):
            return None
        is_better = self._reads_more(rows) if self._is_same(rows) else self._is_list(rows, analysis)
        if is_better:
            return Reading(rows, wrapper, learned=True)
        self._doubted = len(rows) if analysis.score > _CONVINCING and len(rows) >= _ENOUGH else 0
        return None

    def _known_here(self) -> list[Row]:
        """Return the stored rows that the page may list. It need not be the list's first."""
        site = self._site
        text = visible_text(site.page.root) if site.page.data is None else ""
        names = [rule.name for rule in site.rules if rule.datatype is Datatype.TITLE][:1]
        here = [r for r in site.all_known for n in names if r.get(n) and str(r[n]) in text]
        return here if len(here) > len(site.known) * site.overlap(site.known, here) else site.known

    def _rows_if_fitting(self, wrapper: Wrapper) -> list[Row]:
        """Return what an earlier version reads, if it shows no sign of not fitting."""
        site = self._site
        if wrapper.kind != self._stored.kind or wrapper.examples != self._stored.examples:
            return []
        regions = [] if wrapper.is_json else wrapper.regions(site.page)
        rows = wrapper.read(regions, site.page, site.locale, site.timeout)
        if not rows or _emptied(wrapper, rows) or _moved(wrapper, regions, site.page, site.timeout):
            return []
        if site.results_among(regions) < len(regions):
            return []
        is_better = self._reads_more(rows) if self._is_same(rows) else len(rows) > len(self._rows)
        return rows if is_better and not self._was_elsewhere(wrapper, rows) else []

    def _after_shrinking(self, previous_count: int | None) -> Reading | None:
        """If many records seem to have gone, return a reading that shows them to be there still.

        A redesign may spare a few rows, such as the sponsored ones, and the stored wrapper then
        looks healthy.
        """
        site = self._site
        if previous_count is None:
            previous_count = len(site.known) if site.previous else 0
        if len(self._rows) >= _SHRUNK * previous_count or not (better := self._after_redesign()):
            return None
        before, now = (site.overlap(site.known, rows) for rows in (self._rows, better.rows))
        # Titles that many records share make an overlap look larger than it can be.
        return better if min(now, len(better.rows) / previous_count) > max(before, 0.5) else None

    def _has_new_lookalikes(self) -> bool:
        """Whether there are some of a kind that was not looked into on the previous page."""
        kinds = _lookalikes(self._regions)
        if kinds and (previous := self._site.previous):
            kinds -= _lookalikes(self._stored.regions(previous))
        return bool(kinds)

    def _widened(self) -> Reading | None:
        """Learn from both pages, and return the result if it adds records and loses none."""
        site = self._site
        previous = site.previous if site.previous and site.previous.data is None else None
        pages = [site.page, previous] if previous and site.known else [site.page]
        precedent = Precedent([*self._rows, *(site.known if previous else ())], self._stored)
        wrapper = keeping_values(site.analyse(pages, precedent, item=False)[0].wrapper, site)
        rows = site.results(wrapper)
        adds = len(rows) > len(self._rows) and site.overlap(rows, self._rows) < 1
        if not adds or site.overlap(self._rows, rows) < 1:
            return None
        return Reading(rows, wrapper, learned=True)

    def _is_same(self, rows: list[Row]) -> bool:
        return bool(self._rows) and self._site.overlap(self._rows, rows) > 0.5

    def _reads_more(self, rows: list[Row]) -> bool:
        """Whether another reading of the records that the stored wrapper finds is to be taken."""
        lacking, lacked = ({*_emptied(self._stored, each)} for each in (rows, self._rows))
        is_fuller = lacking < lacked or len(rows) > len(self._rows) or not lacking
        return is_fuller and lacking <= lacked and len(rows) >= max(0.9 * len(self._rows), _ENOUGH)

    def _is_list(self, rows: list[Row], analysis: Analysis) -> bool:
        """Whether rows from a page that the stored wrapper cannot read are the site's results."""
        site, signals = self._site, analysis.winner and analysis.winner.signals
        notice = signals.notice if signals else 0
        if max(site.overlap(site.known, rows), site.overlap(rows, site.all_known)) > 0.8:
            return notice < 1 and len(rows) >= min(_ENOUGH, len(site.known))
        if notice or (signals and signals.furniture) or len(rows) < _ENOUGH:
            return False
        if site.overlap(rows, site.all_known) > 0.2:
            return True
        if site.idle_notices:
            return False  # This time they may be meant.
        # All the listings may have changed as well. Their links should still lead the same way, or
        # else the page should have its old name and a list as full as before.
        old, new = site.url_patterns(site.known), site.url_patterns(rows)
        is_alike = not old.isdisjoint(new) or (
            not _emptied(self._stored, rows)
            and (not old or (site.has_previous_name() and len(rows) > _SHRUNK * len(site.known)))
        )
        return analysis.score > _CONVINCING and is_alike and not (signals and signals.container)

    def _was_elsewhere(self, wrapper: Wrapper, rows: list[Row]) -> bool:
        """Whether the previous page already had what `wrapper` reads, and it was something else.

        That is another list, or another column: the deposit, on a page where no flat has a rent.
        """
        site = self._site
        if not (site.previous and site.known):
            return False
        before = site.extract(wrapper, site.previous)
        if site.overlap(site.known, rows) <= 0.8 and site.overlap(before, site.known) < 0.2:
            return len(before) > 1
        pairs = (
            list(zip(before, site.known, strict=False)) if len(before) == len(site.known) else []
        )
        return any(
            share([new.get(name) not in (None, old.get(name)) for new, old in pairs]) > 0.5
            for name in (_emptied(self._stored, self._rows) if pairs and self._rows else ())
        )


def _emptied(wrapper: Wrapper, rows: Sequence[Row]) -> list[str]:
    """Return the usual attributes that no row has."""
    names = [rule.name for rule in wrapper.rules if rule.name in wrapper.usual]
    return [name for name in names if all(row.get(name) is None for row in rows)]


def _moved(wrapper: Wrapper, regions: Sequence[Region], page: Page, timeout: float) -> list[str]:
    """Return the usual attributes that are no longer where the wrapper has them.

    They may still be found elsewhere in a record, but then it may be the old price that is read.
    """
    # A title's or a link's later selectors only fill in, with what may be another link.
    main = {rule.name for rule in wrapper.rules if rule.datatype in (Datatype.TITLE, Datatype.LINK)}
    exact = {
        name: Position(position.selectors[: 1 if name in main else None], anywhere=False)
        for name, position in wrapper.positions.items()
        if name in wrapper.usual and position.selectors
    }
    lost = tuple(rule for rule in wrapper.rules if rule.name in exact)
    for region in spread(regions, _SAMPLE):
        if lost:
            [row] = read([region], lost, exact, page, timeout=timeout)
            lost = tuple(rule for rule in lost if row[rule.name] is None)
    return [rule.name for rule in lost]


def _lookalikes(regions: Sequence[Region]) -> set[tuple[object, ...]]:
    """Return the kinds of element among the records that look like one more, yet are not one."""
    if not regions:
        return set()
    sample = spread(regions, _SAMPLE)
    forms = set.intersection(*(_forms(region.elements) for region in sample))
    builds = {(element.tag, len(element)) for region in sample for element in region.elements[:1]}
    shortest = min(len(region.text) for region in sample)
    return {
        (element.tag, element.get("class"), len(element))
        for element in _neighbours(regions)
        if (forms & _forms([element]) if forms else (element.tag, len(element)) in builds)
        and not _is_heading(element)
        and len(visible_text(element)) > shortest / 2
    }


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
