"""The summary that a page sets apart between its headline and its story."""

from collections.abc import Iterator
from itertools import takewhile

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import STRONG, WEAK, Claim
from uwm.news.regions import is_named_as_lead
from uwm.news.text import comparison_key, ends_sentence, length

_SHORTEST, _LONGEST = 40, 700


def claims(page: AnalysedPage) -> Iterator[Claim]:
    blocks = page.layout.blocks[page.head.start : page.head.stop + 2]
    fitting = [block for block in blocks if _may_be_lead(block, page)]
    if named := next(filter(is_named_as_lead, fitting), None):
        yield Claim("lead", _with_further_lines(named, page), 2 * STRONG)
    elif fitting and _stands_apart(fitting[0], page):
        yield Claim("lead", fitting[0].text, STRONG + WEAK)
    # These count only if a description quotes them, and then restore what it cut off.
    for block in fitting[:3]:
        yield Claim("lead", block.text, WEAK / 2)


def _may_be_lead(block: Block, page: AnalysedPage) -> bool:
    elsewhere = page.regions.of(block.element) & {"caption", "byline", "comment", "margin"}
    if page.headline is not None and page.layout.text(page.headline) in block.text:
        return False
    if comparison_key(block.text) in map(comparison_key, page.declared_titles):
        return False
    return _SHORTEST <= length(block.text) <= _LONGEST and block.linked < 0.5 and not elsewhere


def _with_further_lines(first: Block, page: AnalysedPage) -> str:
    """Return a lead with the lines after it that are marked up the same, such as further points."""

    def continues(block: Block) -> bool:
        one, other = block.element, first.element
        is_alike = (one.tag, one.get("class")) == (other.tag, other.get("class"))
        return is_alike and one.getparent() is other.getparent() and block.linked < 0.5

    lines = takewhile(continues, page.layout.blocks[first.index : first.index + 6])
    text = " ".join(block.text for block in lines)
    return text if length(text) <= _LONGEST else first.text


def _stands_apart(block: Block, page: AnalysedPage) -> bool:
    if block.element.tag == "h2" and block.index == page.head.start:
        return True
    below = block.index == page.head.start and block.index < page.head.stop
    return ends_sentence(block.text) and (block.bold > 0.9 or below)
