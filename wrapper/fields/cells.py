"""Reading one attribute from one element, for the attributes that are texts or addresses."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from uwm.ontology import Rule, Value
from uwm.ontology.locales import PageLocale, page_locale, written_language
from uwm.page import Element, Page, Visibility, fold, is_hidden, visible_text
from uwm.page.classes import name_words
from uwm.wrapper.fields.addresses import (
    PICTURE_TAGS,
    is_action,
    is_decoration,
    is_side_link,
    is_tiny,
    link_around,
    link_of,
    picture_of,
)
from uwm.wrapper.fields.labels import Labels
from uwm.wrapper.fields.parts import COLONS, cut, lines, nodes_at, text_at
from uwm.wrapper.fields.region import Region, is_shown
from uwm.wrapper.fields.selectors import Part

Parts = tuple[Part, ...]

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
LINK, IMAGE = Part("link"), Part("image")

_BADGES = frozenset({"badge", "flag", "sticker", "ribbon", "pill", "new"})
_LOOSE_SEPARATOR = re.compile(r"^[·•|] | [-–·•|]$")
_WORD = re.compile(r"[^\W\d]{2}")


class Cell(NamedTuple):
    """An attribute as one record shows it."""

    value: str | float
    """What tells it from another cell. The attribute's value is settled for a column at once."""
    element: Element | None
    text: str = ""
    """The text that the value was found in, if it is only part of that."""
    span: tuple[int, int] = (0, 0)
    is_doubtful: bool = False
    """Whether it is hidden, or is a sum in running text, an old price or the postage."""
    digits: str = ""
    """What a `number` rule's braces captured."""

    @property
    def shown(self) -> str:
        """The value as the page writes it."""
        return self.text[slice(*self.span)] or str(self.value)


@dataclass
class Context:
    """What the readers of one page's records share."""

    regions: Sequence[Region]
    page: Page | None
    chosen_locale: str | None
    timeout: float
    texts: dict[object, str] = field(default_factory=dict)
    """The texts that readers of values have joined so far."""

    @cached_property
    def labels(self) -> Labels:
        """The labels of the records' cells."""
        return Labels(self.regions)

    @cached_property
    def visibility(self) -> Visibility | None:
        """What the page hides, if there is a record with an element."""
        tops = (top for region in self.regions for top in region.elements)
        return next((Visibility(top.getroottree().getroot()) for top in tops), None)

    @property
    def language(self) -> str | None:
        """The language that the page declares."""
        return self.page.language if self.page else None

    @cached_property
    def locale(self) -> PageLocale:
        """The locale that numbers are read by."""
        url = self.page.url if self.page else None
        language = written_language(" ".join([r.text for r in self.regions[:3]]), self.language)
        return page_locale(self.chosen_locale, language, url)

    def link(self, href: str) -> str | None:
        """Return an address as a row has it."""
        return self.page.link(href) if self.page else href


class CellReader(ABC):
    """Reads one rule's attribute. It weighs nothing: an element has a value or it has none."""

    def __init__(self, rule: Rule, context: Context) -> None:
        self.rule = rule
        self.context = context

    @abstractmethod
    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        """Return the value in a part of an element. None stands for the whole record."""

    def read_text(self, text: str) -> Cell | None:
        """Return the value in a text that is known to be the attribute's cell."""
        return Cell(text, None)

    def is_blank(self, region: Region, element: Element | None) -> bool:
        """Whether an element with no value shows that its record has none."""
        return False

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        """Return the value of a record in which the selectors find nothing."""
        return None

    def instead_of(self, doubtful: Cell, region: Region) -> Cell | None:
        """Return the value of a record in which the selectors find only a doubtful one."""
        return doubtful

    def values(self, cells: Sequence[Cell | None]) -> dict[str, Sequence[Value]]:
        """Return a column's values, under the rule's name, and those of any derived attribute."""
        return {self.rule.name: [cell and cell.value for cell in cells]}


class TextReader(CellReader):
    """Reads a `column`: a cell's text, or with `::link` or `::image` its address."""

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        if element is not None and parts[-1:] in ((LINK,), (IMAGE,)):
            address = link_of(element) if parts[-1] == LINK else picture_of(element)
            text = self.context.link(address) if address else None
        else:
            text = _LOOSE_SEPARATOR.sub("", text_at(region, element, parts))
        return Cell(text, element) if text and is_shown(element) else None


class TitleReader(CellReader):
    """Reads a `title`: a cell's text with no badge, label or second copy."""

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        nodes = nodes_at(region, element, parts) if parts or element is None else [element]
        if element is not None and nodes == [element]:
            text = _tidied(region, element)
        else:
            text = visible_text(*nodes)
            first = next((node for node in nodes if visible_text(node)), "")
            label = "" if isinstance(first, str) else visible_text(first)
            if parts and label.endswith(COLONS) and label != text:
                text = text.removeprefix(label).lstrip()
        text = cut(text, parts)
        return Cell(text, element) if text and is_shown(element) else None

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        """Return the first heading, else the longest link, else the first line."""
        links = [link for link in region.iter("a") if not is_side_link(link.get("href", ""))]
        links.sort(key=lambda link: -len(visible_text(link)))
        for element in (*region.iter(*HEADINGS), *links, *region.iter()):
            if any(each in excepted or is_hidden(each) for each in region.lineage(element)[:-1]):
                continue
            first = next(lines(region.content(element)), [])
            is_box = len(first) == 1 and not isinstance(first[0], str) and element not in links
            if element.tag in HEADINGS or not is_box:
                is_whole = element.tag in HEADINGS or visible_text(*first) == visible_text(element)
                cell = self.read(region, element, () if is_whole else (Part("line", 1),))
                if cell and _WORD.search(str(cell.value)):
                    return cell
        return self.read(region, None, (Part("line", 1),))


class _AddressReader(CellReader):
    def values(self, cells: Sequence[Cell | None]) -> dict[str, Sequence[Value]]:
        return {self.rule.name: [cell and self.context.link(str(cell.value)) for cell in cells]}


class LinkReader(_AddressReader):
    """Reads a `link`: where an element, or the first link in it, leads."""

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        if element is None:
            href = link_around(region)
        else:
            href = link_of(element) or next(filter(None, map(link_of, element.iter("a"))), "")
        return Cell(href, element) if href else None

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        """Return a heading's link, else the first that leads neither to a seller nor to a cart."""
        headed = (link for heading in region.iter(*HEADINGS) for link in heading.iter("a"))
        for element in (*headed, *region.iter("a"), *region.iter()):
            href = link_of(element)
            is_own = href and not is_side_link(href) and not is_action(href)
            if is_own and not any(each in excepted for each in region.lineage(element)):
                return Cell(href, element)
        return self.read(region, None, ())


class ImageReader(_AddressReader):
    """Reads an `image`: the picture that an element, or the first in it, shows."""

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        if element is not None and (source := picture_of(element)):
            return Cell(source, element)
        inner = region.iter if element is None else element.iterdescendants
        return next(
            (Cell(s, each) for each in inner(*PICTURE_TAGS) if (s := picture_of(each))), None
        )

    def is_blank(self, region: Region, element: Element | None) -> bool:
        return any(True for _ in (region if element is None else element).iter(*PICTURE_TAGS))

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        """Return the first picture that is no icon or logo."""
        for element in region.iter(*PICTURE_TAGS):
            source = picture_of(element)
            is_own = source and not is_tiny(element) and not is_decoration(element, source)
            if is_own and not any(each in excepted for each in region.lineage(element)):
                return Cell(source, element)
        return None


def _tidied(region: Region, element: Element) -> str:
    if not len(element):
        text = fold(element.text or "")
    else:
        text = visible_text(element)
        # Screen readers get a closing note, such as "opens in a new tab", or a copy of their own.
        for closing in (element[-1], *element[-1][-1:]):
            if is_hidden(closing):
                text = text.removesuffix(visible_text(closing)).rstrip() or text
        if is_hidden(element[0]) and (label := visible_text(element[0])).endswith(COLONS):
            text = text.removeprefix(label).lstrip() or text
        for badge in filter(_is_badge, [*element, *reversed(element)]):
            label = visible_text(badge)
            text = text.removeprefix(label).removesuffix(label).strip() or text
        half = text[: len(text) // 2]
        if text == f"{half} {half}" and len(half) > 8:
            text = half
    # Sites that cut a long title short often give the whole of it as a tooltip.
    if text.endswith(("...", "…")) and (stem := text.rstrip(".… ")):
        for holder in (*region.lineage(element), *element.iter("a")):
            if (whole := fold(holder.get("title", ""))).startswith(stem):
                return whole
    return text


def _is_badge(element: Element) -> bool:
    return not _BADGES.isdisjoint(name_words(element.get("class", "")))
