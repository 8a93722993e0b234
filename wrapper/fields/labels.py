"""Numbers whose unit does not follow them, but is in a tooltip, a label or a column's head."""

import re
from collections.abc import Iterator
from itertools import islice

from uwm.ontology.rules import Found
from uwm.page import Element, fold, visible_text
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.passage import Search
from uwm.wrapper.fields.region import Region

_LONE_NUMBER = re.compile(r"(?:(?P<label>[^\W\d][^\d:]{1,24}?):? ?)?(?P<number>\d[\d., ]{0,12})")
_LONGEST_LABEL = 40
_SHORTEST_UNIT = 3  # letters; shorter class names, such as `bd` and `mi`, are about looks
_ICONS = ("img", "svg", "i")
_HEAD_ROWS = 3  # a table's head is among its first rows


def labelled_match(search: Search, region: Region, element: Element, text: str) -> Found | None:
    """Return the number that an element's `text` is, if the rule matches it with its label."""
    lone = _LONE_NUMBER.fullmatch(text)
    if lone is None or (lone["label"] and not len(element)):
        return None
    number, start = lone["number"], lone.start("number")
    for label in [lone["label"]] if lone["label"] else _labels(region, element, text):
        if 0 < len(label) <= _LONGEST_LABEL:
            unit = label.replace(number, "").strip(" :")
            phrases = f"{number} {unit} | {unit}: {number}"
            if any(found.text == number for found in search(phrases)):
                return Found(start, len(text), number, start)
    return None


def drawn_match(search: Search, region: Region, element: Element, text: str) -> Found | None:
    """Return the number that an element's `text` is, if the rule matches it with a class name.

    A style sheet draws the unit of `<i class="icon-bed"></i> 3`.
    """
    lone = _LONE_NUMBER.fullmatch(text)
    if lone is None or lone["label"]:
        return None
    named = (inner for holder in _holders(region, element, text) for inner in holder.iter())
    words = frozenset[str]().union(*map(hints.names, islice(named, 8)))
    units = " | ".join(f"{text} {word}" for word in sorted(words) if len(word) >= _SHORTEST_UNIT)
    return Found(0, len(text), text, 0) if any(f.text == text for f in search(units)) else None


def _holders(region: Region, element: Element, text: str) -> Iterator[Element]:
    """Yield the element, and the ancestors that have no other text."""
    for holder in region.lineage(element, 3):
        if holder is not element and (len(holder) > 3 or visible_text(holder) != text):
            return
        yield holder


def _labels(region: Region, element: Element, text: str) -> Iterator[str]:
    for holder in _holders(region, element, text):
        yield from map(_description, islice(holder.iter(), 6))
        if (icon := _icon(holder)) is not None:
            yield from map(_description, islice(icon.iter(), 3))
        yield caption(holder)
        if holder.get("itemprop") == "price":
            yield from holder.xpath("../*[@itemprop='priceCurrency']/@content")


def _icon(number: Element) -> Element | None:
    """In a row of icons and numbers, return this number's: rows start with either."""
    parent = number.getparent()
    leads = parent is not None and _icons_lead(parent)
    beside = number.getprevious() if leads else number.getnext()
    return beside if beside is not None and _is_icon(beside) else None


def _icons_lead(row: Element) -> bool:
    """Whether an icon comes before the row's first number."""
    for element in row:
        if _is_icon(element):
            return True
        if visible_text(element)[:1].isdigit():
            break
    return False


def _is_icon(element: Element) -> bool:
    if element.tag == "span" and len(element) == 1:
        return element[0].tag in _ICONS and not visible_text(element)
    return element.tag in _ICONS


def _description(element: Element) -> str:
    if element.tag == "title":  # of an SVG icon
        return fold(element.text or "")
    return fold(element.get("title") or element.get("aria-label") or element.get("alt") or "")


def caption(element: Element) -> str:
    """Return the term or label before an element, or the head of a cell's column."""
    previous = element.getprevious()
    if previous is not None and previous.tag in ("dt", "th"):
        return visible_text(previous)
    if previous is not None and (previous.text or "").rstrip().endswith(":"):
        return visible_text(previous)
    return column_head(element) if element.tag == "td" else ""


def column_head(cell: Element) -> str:
    """Return the text of the head above a table's cell, if there is one."""
    table = next(cell.iterancestors("table"), None)
    if table is None:
        return ""
    column = sum(map(_width, cell.itersiblings(preceding=True)))
    for head_row in islice(table.iter("tr"), _HEAD_ROWS):
        reached = 0
        is_head = next(head_row.iterancestors("thead", "table")).tag == "thead"
        for head in head_row.iterchildren("th", "td"):
            if reached == column and (is_head or head.tag == "th"):
                return visible_text(head)
            reached += _width(head)
    return ""


def _width(cell: Element) -> int:
    span = cell.get("colspan", "")
    return int(span[:3]) if span.isdecimal() else 1
