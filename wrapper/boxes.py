"""A page with its records and their attributes boxed, as in the paper's Figure 1.

The result is safe to open and to serve. A sanitiser leaves only inert markup with no address in it,
and a content security policy keeps the page's own styles from loading anything.
"""

import copy
import html
import re
from collections.abc import Mapping, Sequence
from itertools import cycle

import nh3
from lxml import etree

from uwm.ontology import Datatype, Rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import UNSEEN, Element, Page
from uwm.wrapper.fields import Position, Region
from uwm.wrapper.fields.finder import Field
from uwm.wrapper.fields.reading import find_fields

POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

_RECORD, _FIELD = "data-uwm-record", "data-uwm-field"
# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_TAGS = {*nh3.ALLOWED_TAGS, "address", "big", "button", "font", "label", "main", "section", "tfoot"}
_ATTRIBUTES = {
    *(_RECORD, _FIELD, "class", "id", "style", "title", "alt", "lang", "dir", "hidden"),
    *("align", "valign", "width", "height", "colspan", "rowspan", "border", "bgcolor", "color"),
    *("size", "face", "cellpadding", "cellspacing"),
}
_DROPPED = ("title", "meta", "link", "base", "iframe", "textarea", "input", "source")
_SHOWN_TEXTS = etree.XPath(f".//text()[not({' or '.join(f'ancestor::{tag}' for tag in UNSEEN)})]")
_LOADS = re.compile(r"@import[^;]*;?|url\([^)]*\)?", re.IGNORECASE)
# Important rules in the first layer outrank everything in the page's own style sheets.
_STYLE = f"""@layer uwm {{
[{_RECORD}] {{ outline: 2px solid #d55e00 !important; outline-offset: -1px !important; }}
[{_RECORD}]:not(tr, td, span) {{ padding: 4px !important; margin-block: 6px !important; }}
a[{_RECORD}] {{ display: block; }}
body, [{_RECORD}] {{ opacity: 1 !important; visibility: visible !important; }}
[{_FIELD}] {{ outline: 2px solid var(--uwm) !important; outline-offset: -1px !important; }}
[{_FIELD}]:not(tr)::before, #uwm-legend b {{
  content: attr({_FIELD}) !important; all: revert; display: inline-block !important;
  position: static !important; background: var(--uwm) !important; color: #fff !important;
  font: bold 11px/16px sans-serif !important; padding: 0 4px !important; margin-right: 4px;
}}
img {{ max-width: 160px !important; max-height: 90px !important; overflow: hidden; }}
#uwm-legend {{
  position: sticky; top: 0; z-index: 2147483647; padding: 8px 12px; background: #fff; color: #000;
  border-bottom: 2px solid #d55e00; font: 14px/20px sans-serif; text-align: left;
}}
}}"""


def box_page(
    page: Page,
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    timeout: float = MATCH_SECONDS,
) -> str:
    """Return a document that shows `page` with boxes round the records and their attributes."""
    root = copy.deepcopy(page.root)
    twins = dict(zip(page.root.iter(), root.iter(), strict=True))
    etree.strip_attributes(root, _RECORD, _FIELD)
    columns = find_fields(regions, rules, positions, timeout)
    for rule in rules:
        if rule.datatype is Datatype.BOOLEAN:
            matches = (rule.find(region.text, timeout=timeout) for region in regions)
            columns[rule.name] = [
                Field(found[0].text, None) if found else None for found in matches
            ]
    for index, region in enumerate(regions):
        tops = _box_record(region, twins, index + 1)
        for rule in rules:
            if rule.name in columns and (field := columns[rule.name][index]):
                holders = tops if field.element is None else [twins[field.element]]
                words = None if rule.datatype.is_structural else _enclose(holders, field.value)
                box = holders[0] if words is None else words
                box.set(_FIELD, f"{box.get(_FIELD, '')} {rule.name}".strip())
    counts = {name: sum(map(bool, column)) for name, column in columns.items()}
    return _document(root, _legend(len(regions), counts), list(columns))


def _enclose(holders: list[Element], value: str) -> Element | None:
    """Give the words that have `value` an element of their own, if they are in one text node."""
    words = re.compile(rf"(?<![\d.,])[$£€]?{re.escape(value)}(?!\d)")
    for text in (text for holder in holders for text in _SHOWN_TEXTS(holder)):
        if found := words.search(text):
            box, node = etree.Element("span"), text.getparent()
            box.text, box.tail = found[0], text[found.end() :]
            if text.is_tail:
                node.tail = None
                node.addnext(box)
                node.tail = text[: found.start()]
            else:
                node.text = text[: found.start()]
                node.insert(0, box)
            return box
    return None


def _box_record(region: Region, twins: Mapping[Element, Element], number: int) -> list[Element]:
    """Mark the record in the copied tree, and return its elements there."""
    tops = [twins[element] for element in region.elements]
    if len(tops) < len(region.nodes) and region.parent is not None:
        tops = [_wrap(region, twins[region.parent], tops)]
    for top in tops:
        top.set(_RECORD, str(number))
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
        f'<b style="--uwm: {colour}">{html.escape(name)}</b>in {count}'
        for (name, count), colour in zip(counts.items(), cycle(_COLOURS))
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
        attributes={"*": _ATTRIBUTES},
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
