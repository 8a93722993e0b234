"""Whether a page is shaped like an article: one headline, with running text right under it."""

from collections import Counter
from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import FAIR, GOOD, STRONG, Claim
from uwm.news.text import length, overlap, words

_LABEL = 25
"""A heading up to this length names a thing, such as a section; a longer one tells something."""
_FAR = 20
"""So many blocks under a heading, with no prose, are a menu or a list."""
_SCANT = 300
_NEXT_TO_NOTHING = 80


def claims(page: AnalysedPage) -> Iterator[Claim]:
    prose = [block for block in page.story if block.is_prose]
    size = max(sum(block.length for block in page.story if block.linked < 0.5), length(page.text))
    if size < _SCANT:
        yield Claim("is_article", False, 3 * STRONG if size < _NEXT_TO_NOTHING else GOOD)
    if page.headline is None:
        yield Claim("is_article", False, GOOD)
    else:
        tells = length(page.layout.text(page.headline)) > _LABEL
        yield Claim("is_article", tells, FAIR)
        if len(page.head) >= _FAR:
            yield Claim("is_article", False, GOOD)
    if _is_first_of_several(page):
        yield Claim("is_article", False, STRONG)
    longest_run = max(Counter(block.element.getparent() for block in prose).values(), default=0)
    if _are_teasers(prose, page):
        yield Claim("is_article", False, STRONG + FAIR)
    else:
        yield Claim("is_article", longest_run >= 3, GOOD if longest_run >= 3 else FAIR)


def _is_first_of_several(page: AnalysedPage) -> bool:
    """Say whether the story's headline is one of several links, and the page has another title.

    That is a blog's front page, which shows its latest posts in full.
    """
    if not page.story:
        return False
    start = page.story[0].index
    above = page.layout.blocks[max(0, start - 4) : start + 1]
    own = next((block for block in reversed(above) if block.is_heading), None)
    if own is None or not _is_linked_heading(own):
        return False
    if any(overlap(set(words(own.text)), set(words(t))) > 0.4 for t in page.declared_titles):
        return False
    later = page.layout.blocks[start + 1 :]
    return sum(block.is_heading and _is_linked_heading(block) for block in later) >= 2


def _are_teasers(prose: list[Block], page: AnalysedPage) -> bool:
    """Say whether most paragraphs come each after a linked heading of its own."""
    blocks = page.layout.blocks
    starts = [0, *(block.index + 1 for block in prose)]
    headed = sum(
        any(map(_is_linked_heading, blocks[max(start, block.index - 5) : block.index]))
        for start, block in zip(starts, prose, strict=False)
    )
    return len(prose) >= 3 and headed >= 0.6 * len(prose)


def _is_linked_heading(block: Block) -> bool:
    return block.linked > 0.8 and length(block.text) > 15
