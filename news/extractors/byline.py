"""The authors that a page names beside its headline, or at the end of its story."""

from collections.abc import Iterator
from itertools import islice

import regex

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import GOOD, STRONG, WEAK, Claim
from uwm.news.names import BY, is_personal, read_names
from uwm.news.regions import PROFILE
from uwm.news.text import names_of
from uwm.page import Element, visible_text

_NAMES = {
    "author",
    "authors",
    "autor",
    "autoren",
    "autore",
    "auteur",
    "byline",
    "writer",
    "journalist",
    "reporter",
    "creator",
}
_NOT_THE_NAME = {"bio", "description", "role", "job", "position", "date", "time", "image", "avatar"}
_INTRODUCED = regex.compile(rf"(?:^|[\d|•·,–—-]\s*)(?i:{BY})\s*(?P<names>\P{{Ll}}.+)")
_LONGEST = 160


def claims(page: AnalysedPage) -> Iterator[Claim]:
    blocks = [
        block
        for block in page.surroundings
        if len(block.text) <= _LONGEST and "caption" not in page.regions.of(block.element)
    ]
    marked = _first_names(_marked(block, page) for block in blocks)
    introduced = _first_names(map(_introduced, blocks))
    yield Claim("authors", marked, STRONG)
    yield Claim("authors", introduced, GOOD)
    if marked or introduced:
        yield Claim("is_article", True, WEAK)


def _first_names(bylines: Iterator[list[str]]) -> list[str]:
    """Return the first run of names: several authors may have a block each."""
    names: list[str] = []
    gap = 0
    for byline in bylines:
        found = read_names(byline)
        names += found
        gap = 0 if found else gap + bool(names)
        if gap > 1:
            break
    return names


def _marked(block: Block, page: AnalysedPage) -> list[str]:
    """Return the texts in a block that the markup calls an author's."""
    inner = [
        element
        for element in islice(block.element.iter(), 60)
        if block.index in page.layout.spans.get(element, ()) and _is_marked(element)
    ]
    if not inner:
        inner = [box for box in islice(block.element.iterancestors(), 2) if _is_marked(box)]
        inner = [block.element] if inner and len(page.layout.spans[inner[0]]) <= 4 else []
    innermost = [e for e in inner if not any(e in other.iterancestors() for other in inner)]
    return [visible_text(e) for element in innermost for e in element.findall(".//a") or [element]]


def _is_marked(element: Element) -> bool:
    names = names_of(element)
    named = not names.isdisjoint(_NAMES) and names.isdisjoint(_NOT_THE_NAME)
    return named or PROFILE.search(element.get("href", "")) is not None


def _introduced(block: Block) -> list[str]:
    match = _INTRODUCED.search(block.text)
    return list(filter(is_personal, read_names([match["names"]]))) if match else []
