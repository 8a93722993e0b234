"""The date that a page shows beside its headline, or at the end of its story."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import FAIR, GOOD, WEAK, Claim
from uwm.news.published import Published, day_of, read_published
from uwm.news.text import ends_sentence, names_of
from uwm.page import Element

_UPDATED = (
    r"updat|modif|revis|edited|aktualis|aktualiz|geändert|\bstand\b|actualiz|atualiz|mise? à jour"
    r"|aggiorn|bijgewerkt|oppdat|uppdat|opdat|päivit|güncel|обновл|оновл|更新|수정|تحديث"
)
_PUBLISHED = r"publi|posted|veröffentl|erstellt|pubblic|опубл|公開|发布|發布|입력|등록"
_IS_UPDATED = re.compile(_UPDATED, re.IGNORECASE)
_IS_PUBLISHED = re.compile(_PUBLISHED, re.IGNORECASE)
# A line may hold two dates, each after its label.
_PARTING = re.compile(rf"(?={_UPDATED}|{_PUBLISHED})|[(（](?=\D*\d{{4}})", re.IGNORECASE)
_YEAR = re.compile(r"\d{4}|\d[./]\d\d[./]\d\d|\d年")
# A press release opens with them, as in "Oslo, 3 May 2024 - The council ...".
_PLACE_AND_DATE = re.compile(r"[^\W\d]\D{1,30}?[,(][ (]*(?P<date>.{4,20}?\d{4})(?:[.):]|\s*[-–—/])")
_LONGEST = 150
_LONGEST_LABEL = 30


class _Shown(NamedTuple):
    published: Published
    is_update: bool
    block: Block


def claims(page: AnalysedPage) -> Iterator[Claim]:
    if near := _best(page.surroundings, page):
        yield Claim("published", near.published, FAIR if near.is_update else GOOD)
        yield Claim("is_article", True, FAIR)
        return
    first = next((block.text for block in page.story if block.is_prose), "")
    opening = _PLACE_AND_DATE.match(first)
    if opening and (published := read_published(opening["date"], page.locale)):
        yield Claim("published", published, FAIR)
        return
    yield Claim("is_article", False, FAIR)
    below = (
        block
        for block in page.layout.blocks[page.head.start :]
        if page.regions.of(block.element) <= {"byline"} and block.element not in page.teasers
    )
    if far := _best((block for block in below if block not in page.excluded), page):
        yield Claim("published", far.published, WEAK)


def _best(blocks: Iterable[Block], page: AnalysedPage) -> _Shown | None:
    """Return the first date that is no update's, or else the first update."""
    update = None
    for block in blocks:
        found = list(_dates(block, page))
        # Whatever the labels of two dates in one line say, publication came first.
        if plain := [each for each in found if not each.is_update]:
            first = min(plain, key=lambda each: day_of(each.published))
            is_later = update and day_of(first.published) > day_of(update.published)
            return update if is_later else first
        update = update or next(iter(found), None)
    return update


def _dates(block: Block, page: AnalysedPage) -> Iterator[_Shown]:
    is_sentence = len(block.text) > _LONGEST or (len(block.text) > 60 and ends_sentence(block.text))
    if is_sentence or "caption" in page.regions.of(block.element):
        return
    label = _label_above(block, page)
    for element in block.element.iter("time", "abbr"):
        if block.index in page.layout.spans.get(element, ()):
            value = element.get("datetime") or element.get("title") or ""
            if published := read_published(value, page.locale):
                text = " ".join("".join(element.itertext()).split())
                before = block.text[: block.text.find(text) + len(text)] if text else ""
                said = _PARTING.split(f"{label} {before}")[-1]
                yield _Shown(published, _is_update(said, element), block)
    if _YEAR.search(block.text):
        parts = _PARTING.split(f"{label} {block.text}")
        for part in parts:
            if published := read_published(part, page.locale):
                yield _Shown(published, _is_update(part, block.element), block)


def _label_above(block: Block, page: AnalysedPage) -> str:
    """Return the line before a block, if that is only a label such as "Updated:"."""
    above = page.layout.blocks[block.index - 1].text if block.index else ""
    return above if len(above) <= _LONGEST_LABEL and not re.search(r"\d", above) else ""


def _is_update(label: str, element: Element) -> bool:
    """Go by what the reader is told, and failing that by the element's class."""
    for text in (label, " ".join(names_of(element))):
        if _IS_PUBLISHED.search(text):
            return False
        if _IS_UPDATED.search(text):
            return True
    return False
