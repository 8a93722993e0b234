"""The summary that a page sets apart between its headline and its story."""

from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import STRONG, WEAK, Claim
from uwm.news.text import ends_sentence, length, names_of

_NAMES = {
    "lead",
    "lede",
    "standfirst",
    "subtitle",
    "subtitles",
    "subhead",
    "subheading",
    "subheadline",
    "intro",
    "introduction",
    "dek",
    "deck",
    "summary",
    "excerpt",
    "abstract",
    "perex",
    "chapo",
    "ingress",
    "teaser",
    "description",
    "vorspann",
    "entradilla",
    "bajada",
    "sumario",
}
_SHORTEST, _LONGEST = 40, 700


def claims(page: AnalysedPage) -> Iterator[Claim]:
    blocks = page.layout.blocks[page.head.start : page.head.stop + 2]
    fitting = [block for block in blocks if _may_be_lead(block, page)]
    if named := next(filter(_is_named, fitting), None):
        yield Claim("lead", page.layout.text(named.element), 2 * STRONG)
    elif fitting and _stands_apart(fitting[0], page):
        yield Claim("lead", fitting[0].text, STRONG + WEAK)
    # These count only if a description quotes them, and then restore what it cut off.
    for block in fitting[:3]:
        yield Claim("lead", block.text, WEAK / 2)


def _may_be_lead(block: Block, page: AnalysedPage) -> bool:
    elsewhere = page.regions.of(block.element) & {"caption", "byline", "comment", "margin"}
    if page.headline is not None and page.layout.text(page.headline) in block.text:
        return False
    return _SHORTEST <= length(block.text) <= _LONGEST and block.linked < 0.5 and not elsewhere


def _is_named(block: Block) -> bool:
    parent = block.element.getparent()
    around = names_of(parent) if parent is not None and len(parent) <= 2 else frozenset()
    names = names_of(block.element) | around
    return not names.isdisjoint(_NAMES) and names.isdisjoint(("image", "video", "photo", "media"))


def _stands_apart(block: Block, page: AnalysedPage) -> bool:
    if block.element.tag == "h2" and block.index == page.head.start:
        return True
    below = block.index == page.head.start and block.index < page.head.stop
    return ends_sentence(block.text) and (block.bold > 0.9 or below)
