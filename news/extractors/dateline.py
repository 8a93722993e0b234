"""The date that a page shows beside its headline, or at the end of its story."""

import re
from collections.abc import Iterable, Iterator

from uwm.news.blocks import Block
from uwm.news.claims import FAIR, GOOD, WEAK, Claim
from uwm.news.reading import AnalysedPage
from uwm.news.stamps import read_stamp
from uwm.news.text import ends_sentence

_UPDATED = re.compile(
    r"updat|modif|aktualis|actualiz|atualiz|mis à jour|aggiorn|обновл|更新|수정", re.I
)
_LONGEST = 150


def claims(page: AnalysedPage) -> Iterator[Claim]:
    if near := _first_date(page.surroundings, page):
        block, text = near
        yield Claim("published", text, FAIR if _UPDATED.search(block.text[:25]) else GOOD)
        yield Claim("is_article", True, FAIR)
        return
    yield Claim("is_article", False, FAIR)
    below = page.layout.blocks[page.head.start :]
    if far := _first_date((b for b in below if page.places.of(b.element) <= {"credits"}), page):
        yield Claim("published", far[1], WEAK)


def _first_date(blocks: Iterable[Block], page: AnalysedPage) -> tuple[Block, str] | None:
    dated = ((block, text) for block in blocks for text in _dates(block, page))
    return next((pair for pair in dated if read_stamp(pair[1], page.page.language)), None)


def _dates(block: Block, page: AnalysedPage) -> Iterator[str]:
    is_sentence = len(block.text) > _LONGEST or (len(block.text) > 60 and ends_sentence(block.text))
    if is_sentence or "caption" in page.places.of(block.element):
        return
    for element in block.element.iter("time", "abbr"):
        if block.index in page.layout.spans.get(element, ()):
            yield element.get("datetime") or element.get("title") or ""
    yield block.text
