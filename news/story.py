"""Which blocks of a page tell its story.

trafilatura's choice is the first opinion. It errs in two ways: it keeps captions, teasers and
appeals that stand between the paragraphs, and it loses paragraphs that a site has put in several
boxes. A story's paragraphs are marked up alike, so the commonest markup corrects both.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from uwm.news.blocks import Block, Layout
from uwm.news.places import Places
from uwm.news.text import ends_sentence, length
from uwm.page import Element

# A block belongs to the story if the weights of its signs add up to more than nothing.
WEIGHTS = {
    "taken": 3.0,
    "not taken": -1.5,
    "like the paragraphs": 2.0,
    "among the paragraphs": 1.0,
    "sentence": 1.0,
    "quote": 3.5,
    "boxed": -1.0,
    "above the headline": -3.0,
    "before": -1.0,
    "after": -1.0,
    "link": -6.0,
    "closing italics": -6.0,
    "caption": -3.0,
    "margin": -2.5,
    "appeal": -2.0,
    "credits": -2.0,
    "comment": -4.0,
    "hidden": -1.0,
}

_EDGE = 30
_PROSE = 80
_NOT_A_LETTER = re.compile(r"\W+")

Markup = tuple[object, ...]


def find_story(layout: Layout, headline: Element | None, taken: list[str]) -> list[Block]:
    """Return the story's blocks. `taken` is the pieces of text that trafilatura chose."""
    return [
        block
        for block, signs in _describe(layout, headline, taken)
        if sum(WEIGHTS[sign] for sign in signs) > 0
    ]


def is_prose(block: Block) -> bool:
    return block.linked < 0.5 and length(block.text) >= _PROSE


def _describe(
    layout: Layout, headline: Element | None, taken: list[str]
) -> Iterator[tuple[Block, set[str]]]:
    """Yield each block that may belong to the story, with the signs for and against."""
    title = layout.spans[headline] if headline is not None else range(0)
    blocks = [block for block in layout.blocks if block.index not in title]
    chosen = _match(blocks, taken)
    core = _find_core(blocks, chosen, title.stop, Places(headline))
    if not core:
        yield from ((block, {"taken"}) for block in blocks if block in chosen)
        return
    first, middle, last = core[0], core[len(core) // 2], core[-1]
    frame = layout.spans[common_ancestor(first.element, last.element)]
    parents = {block.element.getparent() for block in core}
    markup, places = _markup(middle.element), Places(middle.element)
    for block in blocks:
        if block not in chosen and block.index not in frame:
            continue
        signs = {
            "taken": block in chosen,
            "not taken": block not in chosen,
            "like the paragraphs": _markup(block.element) == markup,
            "among the paragraphs": block.element.getparent() in parents
            and first.index <= block.index <= last.index,
            "sentence": ends_sentence(block.text),
            "boxed": parents.isdisjoint(islice(block.element.iterancestors(), 2)),
            "above the headline": block.index < title.start <= middle.index,
            "before": block.index < first.index,
            "after": block.index > last.index,
            "link": block.linked > 0.5,
            "closing italics": block.italic > 0.8 >= middle.italic and block.index >= last.index,
        }
        yield block, {sign for sign, holds in signs.items() if holds} | places.of(block.element)


def _match(blocks: list[Block], pieces: list[str]) -> set[Block]:
    """Return the blocks that begin or end like one of the pieces."""
    known = {edge for piece in pieces for edge in _edges(piece)} - {""}
    return {block for block in blocks if not known.isdisjoint(_edges(block.text))}


def _edges(text: str) -> tuple[str, str]:
    bare = _NOT_A_LETTER.sub("", unicodedata.normalize("NFC", text))
    return bare[:_EDGE], bare[-_EDGE:]


def _markup(element: Element) -> Markup:
    parent = element.getparent()
    named = element.get("class", "").split()[:1]
    if named or parent is None:
        return element.tag, *named
    return element.tag, parent.tag, *parent.get("class", "").split()[:1]


def _find_core(blocks: list[Block], chosen: set[Block], start: int, places: Places) -> list[Block]:
    """Return the paragraphs that share the markup which holds most of the story's prose."""

    def mass(block: Block) -> float:
        trust = 1.0 if block in chosen else 0.05 if places.of(block.element) else 0.4
        return length(block.text) * trust * (1.0 if block.index >= start else 0.3)

    groups: dict[Markup, list[Block]] = {}
    for block in filter(is_prose, blocks):
        if block in chosen or "comment" not in places.of(block.element):
            groups.setdefault(_markup(block.element), []).append(block)
    if not groups:
        return []
    group = max(groups.values(), key=lambda group: sum(map(mass, group)))
    sure = [block for block in group if block in chosen] or group
    frame = common_ancestor(sure[0].element, sure[-1].element)
    return [block for block in group if frame in block.element.iterancestors()] or sure


def common_ancestor(first: Element, last: Element) -> Element:
    around = set(first.iterancestors())
    return next((element for element in last.iterancestors() if element in around), first)
