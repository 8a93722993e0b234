"""The authors that a page names beside its headline, or at the end of its story."""

from collections.abc import Iterable, Iterator
from itertools import islice

import regex

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import FAIR, GOOD, STRONG, WEAK, Claim
from uwm.news.names import BY, is_personal, read_names
from uwm.news.regions import PROFILE
from uwm.news.text import comparison_key, first_class, names_of
from uwm.page import Element, visible_text

_AUTHOR_NAMES = frozenset(
    {"author", "authors", "autor", "autoren", "autore", "auteur", "byline"}
    | {"writer", "journalist", "reporter", "creator"}
)
_NOT_THE_NAME = {"bio", "description", "role", "job", "position", "date", "time", "image", "avatar"}
_INTRODUCED = regex.compile(rf"(?:^|[\d|•·,–—-]\s*)(?i:{BY})\s*(?P<names>\P{{Ll}}.+)")
_FULL_NAME = regex.compile(r"(?:\p{Lu}(?:\.|[\p{Ll}'’][\p{L}'’-]+) ){1,2}\p{Lu}\p{Ll}[\p{L}'’-]+")
_PARTING = regex.compile(r"\s*[|•·,/]\s*|\s[-–—]\s")
_DATED = regex.compile(r"\b(?:19|20)\d\d\b")
_LONGEST = 160


def claims(page: AnalysedPage) -> Iterator[Claim]:
    blocks = [
        block
        for block in page.surroundings
        if len(block.text) <= _LONGEST
        and page.regions.of(block.element).isdisjoint(("caption", "quote"))
    ]
    marked = _marked_names(blocks, page)
    introduced = _first_run(map(_introduced, blocks))
    # A full name outweighs the metadata, which often names whoever entered the story.
    yield Claim(
        "authors", marked, STRONG + WEAK / 2 if all(map(is_personal, marked)) else GOOD + WEAK
    )
    yield Claim("authors", introduced, GOOD)
    if marked or introduced:
        yield Claim("is_article", True, WEAK)
    else:
        yield Claim("authors", _first_run(_bare(block, page) for block in blocks), FAIR + WEAK / 2)


def _first_run(bylines: Iterable[list[str]]) -> list[str]:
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


def _marked_names(blocks: list[Block], page: AnalysedPage) -> list[str]:
    """Co-authors are marked up like the first author, and job titles and labels are not."""
    marked = [_marked(block, page) for block in blocks]
    first = next((e for each in marked for e in each if read_names([visible_text(e)])), None)
    if first is None:
        return []
    return _first_run([visible_text(e) for e in each if _is_alike(e, first)] for each in marked)


def _is_alike(element: Element, other: Element) -> bool:
    return element.tag == other.tag and first_class(element) == first_class(other)


def _marked(block: Block, page: AnalysedPage) -> list[Element]:
    """Return the elements in a block that the markup calls an author's."""
    inner = [
        element
        for element in islice(block.element.iter(), 60)
        if block.index in page.layout.spans.get(element, ()) and _is_marked(element)
    ]
    if not inner:
        inner = [box for box in islice(block.element.iterancestors(), 2) if _is_marked(box)]
        inner = [block.element] if inner and len(page.layout.spans[inner[0]]) <= 4 else []
    innermost = [e for e in inner if not any(e in other.iterancestors() for other in inner)]
    return [part for element in innermost for part in _parts(element)]


def _parts(element: Element) -> list[Element]:
    """Return a byline's links, or its children if each is a name with nothing between them."""
    between = [element.text, *(child.tail for child in element)]
    is_list = not "".join(filter(None, between)).strip() and all(
        is_personal(visible_text(child)) for child in element
    )
    return element.findall(".//a") or (list(element) if is_list else []) or [element]


def _is_marked(element: Element) -> bool:
    names = names_of(element)
    named = not names.isdisjoint(_AUTHOR_NAMES) and names.isdisjoint(_NOT_THE_NAME)
    return named or PROFILE.search(element.get("href", "")) is not None


def _introduced(block: Block) -> list[str]:
    match = _INTRODUCED.search(block.text)
    return list(filter(is_personal, read_names([match["names"]]))) if match else []


def _bare(block: Block, page: AnalysedPage) -> list[str]:
    """Return the full names that stand alone beside the date, under the headline.

    A place, a section or a subject looks the same, but is a link or comes up again in the story.
    """
    if not page.head.start <= block.index < page.head.stop + 3 or block.is_heading:
        return []
    names = list(filter(_FULL_NAME.fullmatch, _PARTING.split(block.text)))
    beside = page.layout.blocks[max(0, block.index - 1) : block.index + 2]
    if not names or not any(len(b.text) <= _LONGEST and _DATED.search(b.text) for b in beside):
        return []
    prose = (each.text for each in page.story if each.is_prose)
    links = map(visible_text, block.element.iter("a"))
    topics = page.metadata.tag("article:section"), page.metadata.tag("keywords")
    known = comparison_key(" ".join([*prose, *links, *topics, *page.declared_titles]))
    return [name for name in names if comparison_key(name) not in known]
