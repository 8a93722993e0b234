"""Telling the end of a list from paging that went wrong. Only a true end may retire records.

Many sites offer a next page on every page, and answer with nothing or with 404 past the end. A
site whose search is down answers just the same. What tells them apart is what the site says of its
list's length, a last page that is not full, and how the same list ended before.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from urllib.parse import urljoin

from uwm.config import Source
from uwm.crawl.addresses import Site, shown
from uwm.page import Page, fold, visible_text
from uwm.page.paging import Extent, ListPage, NextStep, Way, control_text, find_extent
from uwm.store import State

BY_AGE = "Records are retired only by age."
_NAME_IT = "Write the API's paging parameter into the source's `url` or `body`."

_SHORT_PAGE = 0.75  # of a full page, where adverts make full pages differ a little
_NEARLY_ALL = 0.9  # of a stated total, which may be out of date or count hidden records
_SCRIPT_LINKS = ("#", "javascript:")
_MOST_WORDS = 100
_SIZES_KEPT = 5


class LastAnswer(StrEnum):
    """What came after the last page with records."""

    NONE = "none"  # Nothing more was asked for.
    EMPTY = "empty"
    NOT_FOUND = "not found"


@dataclass(frozen=True)
class Ending:
    """How a list ended, which is kept for the next crawl to compare with."""

    answer: str
    pages: int
    full_sizes: list[int]
    """The numbers of records on some of the pages before the last."""
    words: list[str] = field(default_factory=list)
    """Those of an empty page that the list's own pages lack, such as "nothing found"."""


@dataclass(frozen=True)
class Stop:
    """Why a crawl stopped. With no reason, and unless it is `partial`, the list itself ended."""

    state: State = State.OK
    reason: str | None = None
    not_before: datetime | None = None
    ending: Ending | None = None
    partial: bool = False

    @property
    def is_complete(self) -> bool:
        return self.state is State.OK and not self.reason and not self.partial


@dataclass(frozen=True)
class PagesRead:
    """The pages of a crawl that can go no further, and whether that is the end of the list."""

    source: Source
    first: ListPage
    last: ListPage
    sizes: Sequence[int]
    earlier: Ending | None
    stored: int
    """How many records the source has."""

    def at_no_next(self) -> Stop:
        """The last page offers no way on."""
        if url := _foreign_next(self.last.page, Site.of(self.source.url)):
            return self.at_other_site(url)
        return self._if_there_is_more("but UWM finds no way on") or self._end()

    def at_other_site(self, url: str) -> Stop:
        return Stop(
            reason=f"The next page, {shown(url)}, is not on the site, so the list may go on."
        )

    def at_script_control(self, step: NextStep) -> Stop:
        """Only the page's scripts know what its button does."""
        if self._extent and not self._extent.has_more:
            return self._end()
        if step.way is Way.SCROLL:
            reason = "The page loads more as it is scrolled. Set `render = true` to have that done."
        else:
            reason = (
                f"The list goes on behind {_button(step)}. Set `render = true` to have it clicked."
            )
        return Stop(reason=f"{reason} {BY_AGE}")

    def at_repeat(self, step: NextStep, refusal: str | None = None) -> Stop:
        """The step leads to a page, or brings only records, that the crawl has already read."""
        if refusal:
            return Stop(reason=f"The list may go on, but {refusal} {BY_AGE}")
        if step.is_guess:
            return self._at_wrong_guess(step)
        if step.way is Way.SCROLL:
            return self.at_no_next()
        if stop := self._if_there_is_more("but its next page repeats"):
            return stop
        if self._extent is None and step.way is Way.CURSOR:
            return Stop(reason=f"The cursor never ends: it leads to the same records. {BY_AGE}")
        # A button that has worked before may just be one that the site never takes away.
        if self._extent is None and step.way is Way.CONTROL and len(self.sizes) == 1:
            return Stop(
                reason=f"The list goes on behind {_button(step)}, which adds nothing. {BY_AGE}"
            )
        return self._end()

    def at_not_found(self, step: NextStep, failure: Stop) -> Stop:
        """The next page does not exist. `failure` stands unless that is how the list ends."""
        if step.is_guess:
            return self._at_wrong_guess(step)
        ending = self._ending(LastAnswer.NOT_FOUND)
        if self.seems_ended() or (self._extent is None and self._is_usual(ending)):
            return Stop(ending=ending)
        if self._extent or self._ends_sooner():
            return failure
        # A link to a missing page is believed the second time. A counter was only our guess.
        return Stop(ending=ending) if step.way is Way.COUNTER else replace(failure, ending=ending)

    def at_empty(self, step: NextStep, page: Page | None, place: str) -> Stop:
        """The next page has no records. It is None if it has nothing at all."""
        if step.is_guess and step.way in (Way.CONTROL, Way.SCROLL):
            return self._at_wrong_guess(step)
        words = sorted(_words(page) - _words(self.last.page))[:_MOST_WORDS] if page else []
        ending = self._ending(LastAnswer.EMPTY, words)
        if self.seems_ended():
            return Stop(ending=ending)
        if page and page.data is None and not self._is_the_list(page, step):
            return Stop(State.FAILED, f"{place} has no records, and does not look like the list.")
        if self._extent:
            return Stop(
                reason=f"{place} has no records, but the site says {self._extent.words}. {BY_AGE}"
            )
        if self._ends_sooner() and not self._is_usual(ending):
            return Stop(reason=f"{place} has no records, though it had before. {BY_AGE}")
        return Stop(ending=ending)

    def seems_ended(self) -> bool:
        """Whether the site says that there is no more, or else the last page is not full."""
        extent, is_short = self._extent, self._ran_short()
        if extent is None or not extent.has_more:
            return extent is not None or is_short
        return is_short and sum(self.sizes) >= _NEARLY_ALL * (extent.total or math.inf)

    def may_end_with(self, page: Page) -> bool:
        """Whether JSON without the list's array may be its end, since it tells of no error."""
        data, before = page.data, self.last.page.data
        if self.seems_ended():
            return True
        if not (isinstance(data, dict) and isinstance(before, dict)):
            return False
        return all(key in before and value in (None, before[key]) for key, value in data.items())

    def _at_wrong_guess(self, step: NextStep) -> Stop:
        if step.control is None and (stop := self._if_there_is_more("but UWM finds no way on")):
            return stop
        if step.way in (Way.CONTROL, Way.SCROLL):
            return self.at_script_control(step)
        cause = (
            "The cursor never ends: under each usual name, it leads to no new records."
            if step.way is Way.CURSOR
            else "The page is as full as it may be, but UWM finds no way on."
        )
        return Stop(reason=f"{cause} {_NAME_IT} {BY_AGE}")

    def _is_the_list(self, page: Page, step: NextStep) -> bool:
        """Whether a page without records is still the list, and not an error with status 200."""
        if any(request.by_script for request in step.requests) and not _heading(page):
            return True
        return _heading(page) in (_heading(self.last.page), _heading(self.first.page))

    def _if_there_is_more(self, cause: str) -> Stop | None:
        if not (self._extent and self._extent.has_more):
            return None
        if self.first.page.data is not None:
            advice = f" {_NAME_IT}" if len(self.sizes) == 1 else ""
        else:
            advice = "" if self.source.render else " Try `render = true`."
        return Stop(reason=f"The site says {self._extent.words}, {cause}.{advice} {BY_AGE}")

    @cached_property
    def _extent(self) -> Extent | None:
        if (extent := find_extent(self.last)) or self.last is self.first:
            return extent
        # What a button loads may say nothing, and some APIs give the total on the first page alone.
        extent = find_extent(self.first)
        if extent is None or extent.total is None:
            return None
        return extent._replace(has_more=sum(self.sizes) < _NEARLY_ALL * extent.total)

    def _ran_short(self) -> bool:
        """Whether the last page has fewer records than a full one."""
        full = [*self.sizes[:-1], *(self.earlier.full_sizes if self.earlier else ())]
        if not full:
            return False
        is_fixed = len(full) > 1 and len(set(full)) == 1
        return self.sizes[-1] < (full[0] if is_fixed else _SHORT_PAGE * min(full))

    def _ends_sooner(self) -> bool:
        return (
            len(self.sizes) < self.earlier.pages if self.earlier else sum(self.sizes) < self.stored
        )

    def _is_usual(self, ending: Ending) -> bool:
        if self.earlier is None or self.earlier.answer != ending.answer:
            return False
        return len(set(ending.words) - set(self.earlier.words)) <= 1

    def _end(self) -> Stop:
        return Stop(ending=self._ending(LastAnswer.NONE))

    def _ending(self, answer: LastAnswer, words: Sequence[str] = ()) -> Ending:
        full = list(self.sizes[:-1]) or (self.earlier.full_sizes if self.earlier else [])
        return Ending(answer.value, len(self.sizes), full[-_SIZES_KEPT:], list(words))


def _button(step: NextStep) -> str:
    text = "" if step.control is None else control_text(step.control)
    return f"the button “{text}”" if text else "a button"


def _heading(page: Page) -> str:
    text = page.root.xpath("string(//title)") or page.root.xpath("string(//h1)")
    # "Flats" becomes "Flats - page 3" or "Flats (41-60)", so only the opening words count.
    return fold(re.split(r"[\d|(:,–—·-]", text)[0]).casefold() or re.sub(r"\d+", "", text)


def _words(page: Page) -> set[str]:
    if not page.holds_html:
        return set()
    return {word for word in visible_text(page.root).casefold().split() if word.isalpha()}


def _foreign_next(page: Page, site: Site) -> str | None:
    """A next page that the page declares but a crawl may not fetch: a file, or on another site."""
    for href in page.root.xpath("(//a|//link)[@rel='next']/@href") if page.holds_html else ():
        if not href.strip().startswith(_SCRIPT_LINKS):
            with suppress(ValueError):
                if not site.holds(url := urljoin(page.base or "", href.strip())):
                    return url
    return None
