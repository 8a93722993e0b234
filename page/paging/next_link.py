"""Weighing the signs that a link leads to the next page. Links to one address pool theirs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from itertools import islice

from uwm.page.paging.addresses import (
    has_counter,
    page_number,
    same_page,
    same_site,
    stays_in_folder,
)
from uwm.page.paging.pagers import (
    PAGER_NAME,
    SLIDER_NAME,
    Pager,
    PagerLink,
    find_pagers,
    is_disabled,
    is_next_name,
    names_of,
)
from uwm.page.paging.words import Label, read_label
from uwm.page.parsing import Element, Page
from uwm.page.text import fold


class Sign(Enum):
    """A sign and its weight. Strong ones suffice alone; the others need a second."""

    REL = ("rel=next", 3)
    WORD = ("a word for next", 3)
    NAME = ("next in a class, id or icon", 2)
    ARROW = ("an arrow", 2)
    SUCCESSOR = ("the number after a pager's current one", 2)
    HINT = ("a double arrow, or a word for more", 1)
    STEP = ("the address is of the following page", 2)
    COUNTER = ("the address holds a page number or an offset", 1)
    PAGER = ("it stands in a pager", 1)
    STRAY = ("nothing ties its address or its place to this list", -2)
    ELSEWHERE = ("it leads back, or to the last page", -2)
    REPEATED = ("many links say next, as one in each record would", -2)
    BACK = ("its address is of an earlier page", -4)
    UNCOUNTED = ("this page's address has a number, and its own has none", -1)

    @property
    def weight(self) -> int:
        return self.value[1]


_ENOUGH = 3
_MOST_LISTS = 2
_LABEL_SIGNS = {
    Label.NEXT: Sign.WORD,
    Label.ARROW: Sign.ARROW,
    Label.DOUBLE_ARROW: Sign.HINT,
    Label.MORE: Sign.HINT,
    Label.ELSEWHERE: Sign.ELSEWHERE,
}
_LABELS = ("aria-label", "title", "alt")
_DIGIT_OR_NEXT = re.compile(r"\d|next|right", re.I)  # Icon fonts spell out chevron_right.
_LINK_TAGS = ("a", "area", "link")
_SIGN_LENGTH = 2
_NEAR = 4
_SHORT = 30
_ICON_ELEMENTS = 6


def next_link(page: Page) -> str | None:
    """Return the address of the list's next page, or None if this is its last or only one."""
    return _obvious(page) or _weighed(page)


def _obvious(page: Page) -> str | None:
    """Return the one address that is called next and counts on from this page, if there is one.

    Most lists have it, and weighing all of a page's links costs as much as parsing it.
    """
    following = _following_number(page)
    mention = re.compile(rf"{following}(?<!\d{following})(?!\w)")
    urls = set()
    for element in page.root.iter(*_LINK_TAGS):
        href = element.get("href", "")
        if "next" in element.get("rel", ""):
            counts_on = has_counter(href)
        else:
            counts_on = mention.search(href) is not None and page_number(href) == following
        if counts_on and (url := page.link(href)):
            link = PagerLink(element, url, _text(element))
            if _score(set(_own_signs(link))) >= Sign.NAME.weight and _can_follow(link, page):
                urls.add(url)
    return urls.pop() if len(urls) == 1 else None


def _following_number(page: Page) -> int:
    return (page_number(page.url or "") or 1) + 1


def _weighed(page: Page) -> str | None:
    links = list(_links(page))
    pagers = find_pagers(links, page.url)
    current = _current_number(page, pagers)
    signs: dict[str, set[Sign]] = defaultdict(set)
    for link in links:
        own = set(_own_signs(link))
        if any(pager.next is link for pager in pagers):
            own.add(Sign.SUCCESSOR)
        # A pager may label its links in a way of its own ("21-30"), and then the address tells.
        stepping = len(link.text) < _SHORT and page_number(link.url) == current + 1
        if (own or stepping) and _can_follow(link, page):
            signs[link.url] |= own | set(_context(link, page, pagers, current))
    called_next = [found for found in signs.values() if Sign.WORD in found]
    for found in called_next if len(called_next) > _MOST_LISTS else ():
        if found.isdisjoint((Sign.REL, Sign.STEP, Sign.PAGER)):
            found.add(Sign.REPEATED)
    scores = {url: _score(found) for url, found in signs.items()}
    # Where two lists are paged, the main one is seldom the upper.
    best = max(reversed(scores), key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= _ENOUGH else None


def _score(signs: set[Sign]) -> int:
    return sum(sign.weight for sign in signs)


def _links(page: Page) -> Iterator[PagerLink]:
    following = _following_number(page)
    for element in page.root.iter(*_LINK_TAGS):
        href = element.get("href")
        if not href or (element.tag == "link" and "next" not in element.get("rel", "").lower()):
            continue
        text = _text(element)
        counts_on = str(following) in href and page_number(href) == following
        if (counts_on or _may_page(element, text)) and (url := page.link(href)):
            yield PagerLink(element, url, text)


def _text(link: Element) -> str:
    return fold(" ".join(link.itertext()) if len(link) else link.text or "")


def _may_page(element: Element, text: str) -> bool:
    """Rule out most links cheaply: those with words about something else."""
    if len(text) >= _SHORT:
        return "next" in element.get("rel", "") or read_label(text) is not None
    return (
        len(text) <= _SIGN_LENGTH
        or _DIGIT_OR_NEXT.search(text) is not None
        or read_label(text) is not None
        or "next" in element.get("rel", "")
        or is_next_name(element.get("class", ""))
    )


def _current_number(page: Page, pagers: list[Pager]) -> int:
    stated = page_number(page.url) if page.url else None
    return stated if stated is not None else pagers[0].current if pagers else 1


def _own_signs(link: PagerLink) -> Iterator[Sign]:
    element = link.element
    rel = element.get("rel", "").lower().split()
    if "next" in rel:
        yield Sign.REL
    elif "prev" in rel:
        yield Sign.ELSEWHERE
    parts = list(islice(element.iter(), _ICON_ELEMENTS))
    labels = [link.text, *(text for part in parts for name in _LABELS if (text := part.get(name)))]
    yield from (_LABEL_SIGNS[label] for text in labels if (label := read_label(text)))
    parent = element.getparent()
    if parent is not None and len(parent) == 1:
        parts.append(parent)
    if len(link.text) < _SHORT and any(is_next_name(names_of(part)) for part in parts):
        yield Sign.NAME


def _can_follow(link: PagerLink, page: Page) -> bool:
    if link.element.get("href", "").lstrip().startswith("#"):
        return False
    if page.url and (same_page(link.url, page.url) or not same_site(link.url, page.url)):
        return False
    near = [link.element, *islice(link.element.iterancestors(), 3)]
    if any(is_disabled(element) for element in near[:2]):
        return False
    return has_counter(link.url) or not any(SLIDER_NAME.search(names_of(each)) for each in near)


def _context(link: PagerLink, page: Page, pagers: list[Pager], current: int) -> Iterator[Sign]:
    number = page_number(link.url)
    if number == current + 1:
        yield Sign.STEP
    elif number is not None and number < (page_number(page.url or "") or 0):
        yield Sign.BACK
    elif has_counter(link.url):
        yield Sign.COUNTER
    elif current > 1 and has_counter(page.url or ""):
        yield Sign.UNCOUNTED
    near = [link.element, *islice(link.element.iterancestors(), _NEAR)]
    if any(PAGER_NAME.search(names_of(element)) for element in near) or any(
        pager.element in near and len(pager.links) > 1 for pager in pagers
    ):
        yield Sign.PAGER
    elif page.url and not has_counter(link.url) and not stays_in_folder(page.url, link.url):
        yield Sign.STRAY
