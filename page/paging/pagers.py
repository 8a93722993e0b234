"""Pagers: rows of page numbers, one of them current, and what sites call their parts."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from uwm.page.paging.addresses import has_counter, page_number, same_page, shape
from uwm.page.paging.words import numbered_page
from uwm.page.parsing import Element
from uwm.page.text import visible_text

_NUMBER = re.compile(r"(?<![\d.,])\d{1,5}(?![\d]|[.,]\d)")
_CURRENT = re.compile(r"(?<!in)active|curr?(?![a-z])|current(?!cy)|selected|(?<![a-z])on\b", re.I)
_NEXT_NAME = re.compile(
    r"next(?![-_]?(?:js|image|link|gen|ui))|forward|(?:arrow|chevron|angle|caret)[-_]?right", re.I
)
PAGER_NAME = re.compile(r"pagin|pager|paging|page[-_]?(?:nav|num|link|list)|pages\b", re.I)
SLIDER_NAME = re.compile(r"carousel|slid(?:er|es)|swiper|slick|gallery|calendar|datepick", re.I)
_DISABLED = re.compile(r"(?<![:\w])(?:(?:\w+[-_]+)*(?:disabled|inactive)|\w*Disabled)(?![-:\w])")
_REACH = 4  # How many wrappers may lie between a pager and its links.
_MOST_ELEMENTS = 2000


@dataclass(frozen=True)
class PagerLink:
    """A link that may lead to the next page."""

    element: Element
    url: str
    text: str


@dataclass(frozen=True)
class Pager:
    """An element whose links are page numbers."""

    element: Element
    links: Mapping[int, PagerLink]
    current: int

    @property
    def next(self) -> PagerLink | None:
        return self.links.get(self.current + 1)


def find_pagers(links: list[PagerLink], url: str | None) -> list[Pager]:
    """Return the pagers among a page's links. `url` is the page's own address."""
    numbered: dict[Element, dict[int, PagerLink]] = defaultdict(dict)
    for link in links:
        if len(link.text) < 30 and (number := numbered_page(link.text)) is not None:
            for ancestor in islice(link.element.iterancestors(), _REACH):
                numbered[ancestor].setdefault(number, link)
    pagers: list[Pager] = []
    taken: set[Element] = set()
    for element in sorted(numbered, key=lambda each: -sum(1 for _ in each.iterancestors())):
        group = numbered[element]
        if taken.isdisjoint(link.element for link in group.values()) and _is_one_list(group, url):
            current = _current_page(element, group, url)
            if current is not None:
                pagers.append(Pager(element, group, current))
                taken.update(link.element for link in group.values())
    return pagers


def _is_one_list(links: Mapping[int, PagerLink], url: str | None) -> bool:
    """Whether the addresses count pages, and differ in numbers alone (the first may have none)."""
    shapes = {shape(link.url) for number, link in links.items() if number > 1}
    # Bus lines and flats are numbered too, but do not start at 1 or look like this page.
    counts_pages = (
        min(links) <= 2
        or any(has_counter(link.url) for link in links.values())
        or (url is not None and shape(url) in shapes)
    )
    return counts_pages and len(shapes) <= 1


def _current_page(element: Element, links: Mapping[int, PagerLink], url: str | None) -> int | None:
    """The current page is the one that is marked, else the one with no link of its own."""
    for number, link in links.items():
        if len(links) > 1 and is_marked(link.element):
            return number
    for number in _unlinked_numbers(element, links):
        if number + 1 in links or number - 1 in links:
            return number
    for number, link in links.items():
        if len(links) > 1 and url and same_page(link.url, url):
            return number
    if all(page_number(link.url) == number for number, link in links.items() if number > 1):
        current = (page_number(url) if url else None) or 1
        return current if current + 1 in links and len(links) > 1 else None
    return None


def is_marked(link: Element) -> bool:
    """Whether a pager shows this number as the current one."""
    parent = link.getparent()
    holders = [link, *link, parent] if parent is not None and len(parent) == 1 else [link, *link]
    return any(
        holder.get("aria-current", "false") not in ("false", "")
        or _CURRENT.search(holder.get("class", ""))
        for holder in holders
    )


def _unlinked_numbers(element: Element, links: Mapping[int, PagerLink]) -> list[int]:
    """Return the numbers that the element shows outside those links, marked ones first."""
    found: list[tuple[bool, int]] = []
    for node in islice(element.iter(), _MOST_ELEMENTS):
        for text in (node.text, node.tail if node is not element else None, node.get("value")):
            if text and len(text.strip()) < 30 and node.tag != "option":
                found += [(not is_marked(node), int(each)) for each in _NUMBER.findall(text)[:1]]
    found.sort(key=lambda pair: pair[0])
    return [number for _, number in found if number not in links and number > 0]


@lru_cache(maxsize=4096)
def is_next_name(names: str) -> bool:
    return _NEXT_NAME.search(names) is not None


def is_disabled(element: Element) -> bool:
    return (
        element.get("aria-disabled") == "true"
        or element.get("disabled", "false") != "false"
        or _DISABLED.search(element.get("class", "")) is not None
    )


def names_of(element: Element) -> str:
    """Return what the site's developers call the element, and the file name of its icon."""
    return " ".join(
        value.rpartition("/")[2][:80] if name == "src" else value
        for name, value in element.items()
        if name in ("class", "id", "src", "aria-label")
        or (name.startswith("data-") and len(value) < 40)
    )


def is_within_reach(start: Element, goal: Element, most: int) -> bool:
    """Whether `goal` follows `start` with at most that much text between them."""
    holders = {goal, *goal.iterancestors()}
    for level in (start, *start.iterancestors()):
        siblings = level.itersiblings()
        while (sibling := next(siblings, None)) is not None:
            if sibling is goal:
                return True
            if sibling in holders:
                siblings = sibling.iterchildren()
            else:
                most -= len(visible_text(sibling))
                if most < 0:
                    return False
    return False
