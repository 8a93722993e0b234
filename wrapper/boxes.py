"""A page with its records and their attributes boxed, as in the paper's Figure 1.

The result is safe to open and to serve. A sanitiser leaves only inert markup with none of the
page's addresses, and a content security policy keeps the page's own styles from loading anything.
"""

import copy
import html
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import nh3
from lxml import etree

from uwm.ontology import Datatype
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import UNSEEN, Element, Page, fold
from uwm.wrapper.fields import ListedColumn, Region, attribute_cells
from uwm.wrapper.wrappers import Wrapper

FIRST_RECORD = "uwm-first"
"""The id of the first record, so that a frame can open there."""
POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

_Link = Callable[[ListedColumn, int], str]

_RECORD, _FIELD, _COLUMN = "data-uwm-record", "data-uwm-field", "data-uwm-column"
# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_TAGS = {*nh3.ALLOWED_TAGS, "address", "big", "button", "font", "label", "main", "section", "tfoot"}
_TAGS |= {"uwm-link"}
_ATTRIBUTES = {
    *(_RECORD, _FIELD, "class", "id", "style", "title", "lang", "dir", "hidden"),
    *("align", "valign", "width", "height", "colspan", "rowspan", "border", "bgcolor", "color"),
    *("size", "face", "cellpadding", "cellspacing"),
}
_DROPPED = ("title", "meta", "link", "base", "iframe", "textarea", "input", "source")
_SHOWN_TEXTS = etree.XPath(f".//text()[not({' or '.join(f'ancestor::{tag}' for tag in UNSEEN)})]")
_UNMARKED_TEXTS = etree.XPath(f"{_SHOWN_TEXTS.path}[not(ancestor::a)]")
_LOADS = re.compile(r"@import[^;]*;?|url\([^)]*\)?", re.IGNORECASE)
# Important rules in the first layer outrank everything in the page's own style sheets.
_STYLE = f"""@layer uwm {{
[{_RECORD}] {{ outline: 2px solid #d55e00 !important; outline-offset: -1px !important; }}
[{_RECORD}]:not(tr, td, span) {{ padding: 4px !important; margin-block: 6px !important; }}
uwm-link {{ color: #0645ad; }}
.uwm-key {{ color: #666; margin-right: 6px; }}
.uwm-data {{ font: 14px/22px sans-serif; }}
.uwm-data div div {{ margin-left: 16px; }}
uwm-link[{_RECORD}] {{ display: block; }}
a[{_COLUMN}] {{ all: unset !important; }}
a[{_COLUMN}][href] {{
  cursor: pointer !important; position: relative !important; z-index: 9 !important;
}}
a[{_COLUMN}][href]:is(:hover, :focus-visible) {{
  background: #ffe680 !important; color: #000 !important; outline: 2px solid #000 !important;
}}
#{FIRST_RECORD} {{ scroll-margin-top: 96px !important; }}
nav {{ max-height: 120px !important; overflow: hidden !important; }}
body, [{_RECORD}] {{ opacity: 1 !important; visibility: visible !important; }}
[{_FIELD}] {{ outline: 2px solid var(--uwm) !important; outline-offset: -1px !important; }}
[{_FIELD}]:not(tr)::before, #uwm-legend b {{
  content: attr({_FIELD}) !important; all: revert; display: inline-block !important;
  position: static !important; background: var(--uwm) !important; color: #fff !important;
  font: bold 11px/16px sans-serif !important; padding: 0 4px !important;
  margin-right: 4px !important;
}}
img {{ width: 64px !important; height: 40px !important; background: #ddd; display: inline-block; }}
#uwm-legend {{
  position: sticky; top: 0; z-index: 2147483647; padding: 8px 12px !important; background: #fff;
  color: #000; border-bottom: 2px solid #d55e00; font: 14px/20px sans-serif; text-align: left;
}}
#uwm-legend span {{ white-space: nowrap; }}
}}"""


def box_page(
    page: Page,
    wrapper: Wrapper | None,
    *,
    columns: Sequence[ListedColumn] = (),
    link: _Link | None = None,
    timeout: float = MATCH_SECONDS,
) -> str:
    """Return a document that shows `page` with boxes round the records and their attributes.

    Each cell of `columns` is marked with its column's name. With `link` it also becomes a link, to
    the address that `link` gives for its column and the index of its record.
    """
    regions = wrapper.regions(page) if wrapper else []
    # The records of a JSON list are in a tree of their own.
    tops = (top.getroottree().getroot() for region in regions for top in region.elements)
    original = next(tops, None)
    original = page.root if original is None else original
    root = copy.deepcopy(original)
    twins = dict(zip(original.iter(), root.iter(), strict=True))
    _disarm(root)
    is_data = wrapper.is_json if wrapper else not page.holds_html
    if wrapper is None or is_data:
        taken = [each for each in wrapper.columns(page) if each.attribute] if wrapper else []
        for index, region in enumerate(regions):
            _box_values(_box_record(region, twins, index + 1)[0], index, taken, columns, link)
        if is_data:
            _show_keys(root)
        found = {each.name: sum(map(bool, each.values)) for each in taken}
        return _document(root, _legend(len(regions), found) if wrapper else "", list(found))
    cells = attribute_cells(regions, wrapper.rules, wrapper.positions, page, timeout)
    is_whole = {
        r.name: r.datatype.is_structural or r.datatype is Datatype.COLUMN for r in wrapper.rules
    }
    for index, region in enumerate(regions):
        boxes = _box_record(region, twins, index + 1)
        for name, of_records in cells.items():
            if cell := of_records[index]:
                holders = boxes if cell.element is None else [twins[cell.element]]
                words = None if is_whole[name] else _enclose(holders, cell.shown)
                box = holders[0] if words is None else words
                _label(box, name)
        # A text belongs to the narrowest column that has it.
        for column in sorted(columns, key=lambda c: (c.kind == "link", len(c.values[index] or ""))):
            if column.values[index]:
                element = column.elements[index]
                holders = boxes if element is None else [twins.get(element, boxes[0])]
                _mark_cell(holders, column, index, link and link(column, index))
    counts = {name: sum(map(bool, found)) for name, found in cells.items()}
    return _document(root, _legend(len(regions), counts), list(cells))


def _box_values(
    record: Element,
    index: int,
    taken: Sequence[ListedColumn],
    columns: Sequence[ListedColumn],
    link: _Link | None,
) -> None:
    """Box and mark the values of a JSON record, each found by its text or else by its key."""
    leaves = [(fold(leaf.text), leaf) for leaf in record.iter() if leaf.text and not len(leaf)]

    def holder(column: ListedColumn) -> Element | None:
        value, key = column.values[index] or "", str(column.position)
        # An address is given absolute, and a number without its sign or its unit.
        same = [leaf for text, leaf in leaves if text == value]
        named = [leaf for _, leaf in leaves if key.endswith(leaf.get("title") or "\n")]
        return next(iter([leaf for leaf in same if leaf in named] or same or named), None)

    for column in taken:
        if column.values[index] and (leaf := holder(column)) is not None:
            _label(leaf, column.name)
    for column in columns:
        if column.values[index] and (leaf := holder(column)) is not None:
            for text in _UNMARKED_TEXTS(leaf):
                _surround(text, _mark(column, link and link(column, index)), 0, len(text))


def _show_keys(root: Element) -> None:
    """Put each key of a JSON tree before its value."""
    for element in root.xpath("//div[@title = @class] | //ul[@title = @class]"):
        element.insert(0, key := etree.Element("small", {"class": "uwm-key"}))
        key.text, key.tail, element.text = element.get("title"), element.text, None
    root[0].set("class", "uwm-data")


def _label(box: Element, name: str) -> None:
    box.set(_FIELD, f"{box.get(_FIELD, '')} {name}".strip())


def _disarm(root: Element) -> None:
    """Take away the page's links, and whatever of its own could pass for our marks."""
    etree.strip_attributes(root, _RECORD, _FIELD, _COLUMN, "href", "target")
    for element in root.iter():
        if element.tag == "a":
            element.tag = "uwm-link"
        if element.get("id", "").startswith("uwm-"):
            del element.attrib["id"]


def _mark_cell(
    holders: list[Element], column: ListedColumn, index: int, address: str | None
) -> None:
    """Put the texts or the picture of a cell in links. They cannot nest, so each text gets one."""
    value = column.values[index] or ""
    if column.kind == "image" and holders[0].getparent() is not None:
        box = _mark(column, address)
        box.tail, holders[0].tail = holders[0].tail, None
        holders[0].addprevious(box)
        if holders[0].tag == "img":
            box.append(holders[0])
        else:
            box.text = "▣"
    elif column.kind == "link" and column.attribute is None:
        holders[0].append(box := _mark(column, address))
        box.text = "↗"
    elif column.kind == "text":
        for text in [text for holder in holders for text in _UNMARKED_TEXTS(holder)]:
            if (words := fold(text)) and (words in value or value in words):
                _surround(text, _mark(column, address), 0, len(text))


def _mark(column: ListedColumn, address: str | None) -> Element:
    leads = {"href": address, "target": "_top", "title": column.name} if address else {}
    return etree.Element("a", {_COLUMN: column.name, **leads})


def _enclose(holders: list[Element], value: str) -> Element | None:
    """Give the words that have `value` an element of their own, if they are in one text node."""
    words = re.compile(rf"(?<![\d.,])[$£€]?{re.escape(value)}(?!\d)")
    for text in (text for holder in holders for text in _SHOWN_TEXTS(holder)):
        if found := words.search(text):
            return _surround(text, etree.Element("span"), *found.span())
    return None


def _surround(text: Any, box: Element, start: int, end: int) -> Element:
    """Put part of a text node, as XPath gave it, into `box`."""
    node = text.getparent()
    box.text, box.tail = text[start:end], text[end:]
    if text.is_tail:
        node.tail = None
        node.addnext(box)
        node.tail = text[:start]
    else:
        node.text = text[:start]
        node.insert(0, box)
    return box


def _box_record(region: Region, twins: Mapping[Element, Element], number: int) -> list[Element]:
    """Mark the record in the copied tree, and return its elements there."""
    tops = [twins[element] for element in region.elements]
    if len(tops) < len(region.nodes) and region.parent is not None:
        tops = [_wrap(region, twins[region.parent], tops)]
    for top in tops:
        top.set(_RECORD, str(number))
    if number == 1:
        tops[0].set("id", FIRST_RECORD)
    return tops


def _wrap(region: Region, parent: Element, tops: list[Element]) -> Element:
    """Give a record that has bare text an element of its own."""
    box = etree.Element("div")
    lead = region.nodes[0] if isinstance(region.nodes[0], str) else None
    if tops:
        previous = tops[0].getprevious()
    else:
        same = (child for child in parent if child.tail == lead)
        previous = None if parent.text == lead else next(same, None)
    if previous is None:
        parent.insert(0, box)
        if lead:
            box.text, parent.text = parent.text, None
    else:
        tail, previous.tail = previous.tail, None
        previous.addnext(box)
        box.text, previous.tail = (tail, None) if lead else (None, tail)
    box.extend(tops)
    if not isinstance(region.nodes[-1], str):
        box.tail, tops[-1].tail = tops[-1].tail, None
    return box


def _legend(records: int, counts: Mapping[str, int]) -> str:
    keys = [
        f'<span><b style="--uwm: {colour}">{html.escape(name)}</b>in {count}</span>'
        for (name, count), colour in zip(counts.items(), cycle(_COLOURS))
        if count
    ]
    total = "1 record" if records == 1 else f"{records} records"
    return f'<div id="uwm-legend">{" &emsp; ".join([total, *keys])}</div>'


def _document(root: Element, legend: str, names: list[str]) -> str:
    colours = "".join(
        f'[{_FIELD}~="{name}"] {{ --uwm: {colour}; }}\n'
        for name, colour in zip(names, cycle(_COLOURS))
    )
    sheets = "\n".join(sheet.text or "" for sheet in root.iter("style"))
    title = html.escape(root.findtext("head/title") or "Records")
    etree.strip_elements(root, *UNSEEN, *_DROPPED, with_tail=False)
    for element in root.iter():
        # The sanitiser would drop an unknown element, and its box with it.
        if element.tag not in _TAGS:
            element.tag = "div"
    body = nh3.clean(
        etree.tostring(root, method="html", encoding="unicode"),
        tags=_TAGS,
        attributes={"*": _ATTRIBUTES, "a": {_COLUMN, "href", "target"}},
        attribute_filter=lambda _, name, value: _inert(value) if name == "style" else value,
        link_rel=None,
    )
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n<title>{title}</title>\n'
        f"<style>{_STYLE}\n{_inert(colours)}</style>\n<style>{_inert(sheets)}</style>\n"
        f"</head><body>{legend}\n{body}</body></html>\n"
    )


def _inert(css: str) -> str:
    """Return styles that cannot end their element, nor make the policy refuse a load."""
    return _LOADS.sub("none", css).replace("<", r"\3c ")
