"""The summary that a page sets apart between its headline and its story."""

from collections.abc import Iterator
from itertools import takewhile

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import STRONG, WEAK, Claim
from uwm.news.features import markup_of
from uwm.news.regions import is_named_as_lead
from uwm.news.text import ends_sentence, length, overlap, words

_SHORTEST, _LONGEST = 40, 700


def claims(page: AnalysedPage) -> Iterator[Claim]:
    blocks = page.layout.blocks[page.head.start : page.head.stop + 2]
    fitting = [block for block in blocks if _may_be_lead(block, page)]
    plain = [block for block in fitting if not page.regions.of(block.element)]
    if named := next(filter(is_named_as_lead, fitting), None):
        yield Claim("lead", _with_further_lines(named, page), 2 * STRONG)
    elif plain and _stands_apart(plain[0], page):
        yield Claim("lead", _with_further_lines(plain[0], page), STRONG + WEAK)
    # These count only if a description quotes them, and then restore what it cut off.
    for block in fitting[:3]:
        yield Claim("lead", block.text, WEAK / 2)


def _may_be_lead(block: Block, page: AnalysedPage) -> bool:
    elsewhere = page.regions.of(block.element) & {"caption", "byline", "comment", "margin"}
    if page.headline is not None and page.layout.text(page.headline) in block.text:
        return False
    text = _with_further_lines(block, page) if block.is_heading else block.text
    if elsewhere or block.linked >= 0.5 or not _SHORTEST <= length(text) <= _LONGEST:
        return False
    own = set(words(text))
    is_title = any(overlap(own, set(words(title))) > 0.7 for title in page.declared_titles)
    return not is_title and 5 * sum(map(str.isdigit, text)) < len(text)


def _with_further_lines(first: Block, page: AnalysedPage) -> str:
    """Return a lead with the lines after it that are marked up the same, such as further points."""

    def continues(block: Block) -> bool:
        one, other = block.element, first.element
        is_alike = (one.tag, one.get("class")) == (other.tag, other.get("class"))
        is_alike &= (block.bold > 0.9) == (first.bold > 0.9)
        return is_alike and one.getparent() is other.getparent() and block.linked < 0.5

    lines = takewhile(continues, page.layout.blocks[first.index : first.index + 6])
    text = " ".join(block.text for block in lines)
    return text if length(text) <= _LONGEST else first.text


def _stands_apart(block: Block, page: AnalysedPage) -> bool:
    """Say whether the first longer line under the headline is set unlike the story."""
    if block.is_heading:
        return block.index < page.head.stop
    is_first = block.index == page.head.start and block.index < page.head.stop
    return ends_sentence(block.text) and (block.bold > 0.9 or is_first or _is_summary(block, page))


def _is_summary(block: Block, page: AnalysedPage) -> bool:
    """Say whether a line has markup of its own and, unlike a notice, the story's words."""
    own = block.element.getparent() if block.element.tag == "li" else block.element
    end = page.layout.spans[block.element if own is None else own].stop
    later = [each for each in page.story if each.index >= end and each.is_prose]
    if len(later) < 2 or markup_of(block.element) in (markup_of(each.element) for each in later):
        return False
    said = set(words(block.text))
    return 3 * len(said.intersection(words(" ".join(each.text for each in later)))) >= len(said)
