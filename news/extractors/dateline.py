"""The date that a page shows beside its headline, or at the end of its story."""

import re
from collections.abc import Iterator

from uwm.news.blocks import Block
from uwm.news.claims import FAIR, GOOD, Claim
from uwm.news.reading import Reading
from uwm.news.stamps import read_stamp
from uwm.news.words import ends_sentence

_UPDATED = re.compile(r"updat|modif|aktualis|actualiz|atualiz|mis à jour|aggiorn|обновл|更新|수정", re.I)
_LONGEST = 150


def claims(page: Reading) -> Iterator[Claim]:
    for block in page.surroundings:
        for text in _dates(block, page):
            if read_stamp(text, page.page.language):
                yield Claim("published", text, FAIR if _UPDATED.search(block.text[:25]) else GOOD)
                return


def _dates(block: Block, page: Reading) -> Iterator[str]:
    is_sentence = len(block.text) > _LONGEST or (len(block.text) > 60 and ends_sentence(block.text))
    if is_sentence or "caption" in page.places.of(block.element):
        return
    for element in block.element.iter("time", "abbr"):
        if block.index in page.layout.spans.get(element, ()):
            yield element.get("datetime") or element.get("title") or ""
    yield block.text
