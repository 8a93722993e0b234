"""What a page's text says of its list's length: "Showing 1–10 of 240", or "Page 2 of 5".

Ratings and photo galleries say "3 of 10" too, so a statement counts only if it is outside the
records and its first number agrees with how far the list has come.
"""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from uwm.page.hidden import is_hidden
from uwm.page.paging.addresses import PAGE_WORDS
from uwm.page.paging.steps import Extent, ListPage
from uwm.page.parsing import Element
from uwm.page.text import UNSEEN, visible_text

_OF = r"out of|of|von|de|sur|di|su|van|av|af|z|ze|od|iz|din|dari|trên|από|из|із|з|от|من|از|מתוך|/"
_N = r"\d{1,3}(?:[.,\s'’]\d{3})+|\d{1,9}"
_RANGE = rf"(?<![\d.,])(?:(?P<first>{_N})\s?(?:[-–—~〜～]|[^\W\d]{{1,3}})\s?)?(?P<last>{_N})"
_WORD = r"(?:[^\W\d]+\.?\s)"
_STATEMENTS = (
    re.compile(
        rf"(?P<page>(?<!\w)(?:{PAGE_WORDS}|p[áà]g\w*|стр\w*)\W{{1,2}})?{_RANGE}\s?{_WORD}?"
        rf"(?P<of>{_OF})\s?{_WORD}{{0,2}}(?P<total>{_N})(?![.,/]?\d)",
        re.IGNORECASE,
    ),
    re.compile(rf"(?P<total>{_N})\s?(?P<of>件中|건 중)\s?(?P<page>){_RANGE}"),
)
_HAS_OF = re.compile(rf"(?:^|[\s\d])(?:{_OF}|件中|중)(?:[\s\d]|$)", re.IGNORECASE)
_TEXTS = etree.XPath("//body//text()[normalize-space()]")
_RATING_SCALES = (5, 10, 100)
_RATING = re.compile(
    r"sta?r|ster|étoile|estrel|stell|rat(?:ed|ing)|score|photo|image|★", re.IGNORECASE
)
_MOST_CHILDREN = 8
_LONGEST = 120  # characters of the element that holds a statement
_REACH = 2  # Its numbers may each be in an element of their own.


def stated_extent(listed: ListPage) -> Extent | None:
    """Return the page's own statement of how far its list has come, if it makes one."""
    if not listed.count:
        return None
    for element, text in _short_texts(listed.page.root):
        for statement in _STATEMENTS:
            for found in statement.finditer(text):
                if (extent := _extent(found, listed)) and _is_about_the_list(element, listed):
                    return extent
    return None


def _short_texts(root: Element) -> Iterator[tuple[Element, str]]:
    seen = set()
    for piece in _TEXTS(root):
        if len(piece.strip()) > _LONGEST or not _HAS_OF.search(piece):
            continue
        holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
        if holder.tag in UNSEEN:
            continue
        for element in islice((holder, *holder.iterancestors()), _REACH):
            if element in seen or len(element) > _MOST_CHILDREN:
                break
            seen.add(element)
            if len(text := visible_text(element)) > _LONGEST:
                break
            yield element, text


def _extent(found: re.Match[str], listed: ListPage) -> Extent | None:
    first, last, total = (
        int(re.sub(r"\D", "", found[name] or "0")) for name in ("first", "last", "total")
    )
    words, count = f"“{found[0].strip()}”", listed.count or 0
    if last > total:
        return None
    if found["page"]:
        return Extent(words, last < total) if last >= listed.number else None
    # Sponsored records are seldom counted in.
    slack = count // 4
    if first:
        agrees = (
            abs(last - first + 1 - count) <= slack or abs(last - listed.before - count) <= slack
        )
        return Extent(words, last < total, total) if agrees else None
    is_fraction = found["of"] == "/"
    if (is_fraction and last < 10) or (total in _RATING_SCALES and _RATING.search(found.string)):
        return None
    reached = listed.before + count
    if last == count or abs(last - reached) <= (0 if is_fraction else slack // 2):
        return Extent(words, max(last, reached) < total, total)
    return None


def _is_about_the_list(element: Element, listed: ListPage) -> bool:
    above = [element, *element.iterancestors()]
    return set(listed.records).isdisjoint(above) and not any(map(is_hidden, above[:_REACH]))
