"""What a page calls a cell: the head above it, the term before it, its tooltip or its icon."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from uwm.page import Element, fold, visible_text
from uwm.page.classes import markup_names, own_words
from uwm.page.hidden import is_for_screen_readers
from uwm.wrapper.fields.parts import COLONS
from uwm.wrapper.fields.region import Region

LONGEST_LABEL = 40

_ICONS = ("img", "svg", "i")
_TOOLTIPS = ("data-label", "title", "aria-label", "alt", "data-original-title", "data-tooltip")
_ICON_NAMES = ("href", "xlink:href", "src", "data-icon", "name")
_HEAD_ROWS = 3  # a table's head is among its first rows
_HOLDERS = 6
_NEAREST = 12  # elements of a holder in which an icon is looked for
_LONGEST_HEAD = 60
_FIGURE = re.compile(r"\d{2}")
_LAST_NAME = re.compile(r"([^/#.]+)(?:\.\w+){0,2}(?:\?.*)?$")


class Labels:
    """Finds labels for the cells of one list. It reads each table's head once."""

    def __init__(self, regions: Sequence[Region]) -> None:
        self._regions = regions
        self._heads: dict[Element | None, dict[int, str]] = {}
        self._offsets: dict[Element, int] = {}
        self._words: dict[Element, str] = {}
        self._markup: dict[Element, str] = {}

    def words(self, region: Region, element: Element, text: str) -> str:
        """Return the labels of an element whose text is `text`, the surest first, between bars."""
        if element not in self._words:
            holders = _holders(region, element, text)
            found = [_caption(holder) or self._head(region, holder) for holder in holders]
            # A tooltip often repeats the value, as in "3 bedrooms".
            found += [_tooltip(each).replace(text, "", 1).strip(" :") for each in _nearby(holders)]
            found += [visible_text(each) for each in element[:2] if _is_spoken_label(each)]
            self._words[element] = " | ".join(
                [each for each in found if 0 < len(each) <= LONGEST_LABEL]
            )
        return self._words[element]

    def markup(self, region: Region, element: Element, text: str) -> str:
        """Return the names that the markup gives an element, its wrappers and its icon."""
        if element not in self._markup:
            names = []
            for each in _nearby(_holders(region, element, text)):
                names.append(markup_names(each))
                if each.tag in ("use", *_ICONS):
                    addresses = filter(None, map(each.get, _ICON_NAMES))
                    names += [last[1] for a in addresses if (last := _LAST_NAME.search(a[-80:]))]
            self._markup[element] = own_words(" ".join(names))
        return self._markup[element]

    def _head(self, region: Region, cell: Element) -> str:
        """Return the head above a cell of a table, or of a list that is laid out as one."""
        row = cell.getparent()
        if row is None or not (cell.tag in ("td", "th") or region.elements == [row]):
            return ""
        table = next(row.iterancestors("table"), None) if row.tag == "tr" else row.getparent()
        if table not in self._heads:
            head = self._head_row(table, row)
            cells = {} if head is None else _offsets(head)
            self._heads[table] = {
                offset: visible_text(each) or next(filter(None, map(_tooltip, each.iter())), "")
                for each, offset in cells.items()
            }
        if self._heads[table] and cell not in self._offsets:
            self._offsets.update(_offsets(row))
        return self._heads[table].get(self._offsets.get(cell, -1), "")

    def _head_row(self, table: Element | None, row: Element) -> Element | None:
        if table is None:
            return None
        if row.tag == "tr":
            heads = [each for each in islice(table.iter("tr"), _HEAD_ROWS) if _is_head_row(each)]
            if heads:
                return max(reversed(heads), key=len)
        # A head that is not marked as one is the row before the first record.
        tops = (top for region in self._regions for top in region.elements)
        first = next((top for top in tops if top.getparent() is row.getparent()), None)
        before = None if first is None else first.getprevious()
        if first is None or before is None or not len(before) == len(first) > 1:
            return None
        texts = [visible_text(each) for each in before]
        is_head = not any(len(text) > _LONGEST_HEAD or _FIGURE.search(text) for text in texts)
        return before if is_head else None


def _is_head_row(row: Element) -> bool:
    if next(row.iterancestors("thead", "table")).tag == "thead":
        return True
    tags = [cell.tag for cell in row]
    return tags.count("th") > tags.count("td")


def _offsets(row: Element) -> dict[Element, int]:
    """Return the column at which each cell of a row starts."""
    offsets, reached = {}, 0
    for cell in row.iterchildren("td", "th") if row.tag == "tr" else row:
        offsets[cell] = reached
        span = cell.get("colspan", "")
        reached += int(span[:3]) if span.isdecimal() else 1
    return offsets


def _holders(region: Region, element: Element, text: str) -> list[Element]:
    """Return the element, and the ancestors that have no other text."""
    holders = [element]
    for outer in region.lineage(element, _HOLDERS)[1:]:
        if len(outer) > _HOLDERS or visible_text(outer) != text:
            break
        holders.append(outer)
    return holders


def _nearby(holders: list[Element]) -> Iterator[Element]:
    """Yield the holders, what else is in them, and the icon beside them."""
    yield from holders
    yield from (each for each in islice(holders[-1].iter(), _NEAREST) if each not in holders)
    if (icon := _icon(holders[-1])) is not None:
        yield from islice(icon.iter(), 3)


def _icon(cell: Element) -> Element | None:
    """In a row of icons and texts, return this text's: rows start with either."""
    parent = cell.getparent()
    leads = parent is not None and _icons_lead(parent)
    beside = cell.getprevious() if leads else cell.getnext()
    return beside if beside is not None and _is_icon(beside) else None


def _icons_lead(row: Element) -> bool:
    """Whether an icon comes before the row's first number."""
    for element in islice(row, _NEAREST):
        if _is_icon(element):
            return True
        if visible_text(element)[:1].isdigit():
            break
    return False


def _is_icon(element: Element) -> bool:
    if element.tag in ("span", "div") and len(element) <= 1 and not visible_text(element):
        return not len(element) or element[0].tag in _ICONS
    return element.tag in _ICONS and not visible_text(element)


def _is_spoken_label(element: Element) -> bool:
    """Whether it tells a screen reader what the value beside it is."""
    return is_for_screen_readers(element) and not any(map(str.isdigit, element.text or "0"))


def _tooltip(element: Element) -> str:
    if element.tag == "title":  # of an SVG icon
        return fold(element.text or "")
    return fold(next(filter(None, map(element.get, _TOOLTIPS)), ""))


def _caption(element: Element) -> str:
    """Return the term or the label before an element."""
    previous, parent = element.getprevious(), element.getparent()
    between = parent.text if previous is None and parent is not None else None
    if between := fold((between if previous is None else previous.tail) or ""):
        return between if between.endswith(COLONS) else ""
    if previous is None:
        return ""
    is_term = previous.tag in ("dt", "label") or (
        previous.tag == "th" and parent is not None and len(parent) == 2
    )
    if is_term or (previous.text or "").rstrip().endswith(COLONS):
        # `Price: <b>£5</b>` is a label with its own value.
        text = visible_text(previous)
        return text if is_term or text.endswith(COLONS) else ""
    return ""
