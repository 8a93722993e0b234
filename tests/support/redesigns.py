"""Mechanical changes to a listing page, each made in place on a Specimen."""

import hashlib
import random
import re
from functools import partial

from lxml import etree

_CSS_NAME = re.compile(r"(?<=[.#])[a-zA-Z_][\w-]*")
_TABLE_PARTS = {"table", "thead", "tbody", "tfoot", "tr", "td", "th"}


def as_saved(specimen):
    """Leave the page alone."""


def drop_scripts(specimen):
    """Remove the scripts, whose data would go on listing records that a change takes away."""
    etree.strip_elements(specimen.page.root, "script", with_tail=False)


def rename_classes(specimen):
    """Replace every class name and id by a hash, in style sheets too, as a build tool does."""

    def hashed(word):
        return f"x{hashlib.sha1(word.encode()).hexdigest()[:6]}"

    for element in specimen.page.root.iter():
        for name in ("class", "id"):
            if words := element.get(name, "").split():
                element.set(name, " ".join(map(hashed, words)))
        if element.tag == "style" and element.text:
            element.text = _CSS_NAME.sub(lambda name: hashed(name[0]), element.text)


def add_wrappers(specimen):
    """Put a new element around the list, around each record, and around what each record holds."""
    for parent in dict.fromkeys(record[0].getparent() for record in specimen.records):
        if parent.tag not in {*_TABLE_PARTS, "body"}:
            _wrap([parent], "section", "region")
    for record in specimen.records:
        head = record[0]
        if head.tag in _TABLE_PARTS:
            for cell in list(head.iter("td")):
                _wrap_content(cell, "div", "pad")
        elif len(record) == 1:
            _wrap_content(head, "div", "pad")
            if head.tag != "li":
                _wrap(record, "div", "slot")
        elif head.tag != "dt":
            _wrap(record, "div", "slot")


def cards_to_table(specimen):
    """Make each card a row and its parts cells; or, if records are rows, the reverse."""
    for parent in dict.fromkeys(record[0].getparent() for record in specimen.records):
        own = [record for record in specimen.records if record[0].getparent() is parent]
        if parent.tag in _TABLE_PARTS and own[0][0].tag == "tr":
            _table_to_cards(parent)
            continue
        table = etree.Element("table")
        own[0][0].addprevious(table)
        for record in own:
            record[:] = [_row(table, record)]
        if parent.tag in ("ul", "ol", "dl"):
            parent.tag = "div"


def shuffle_records(specimen):
    """Put the records in another order."""
    drop_scripts(specimen)
    slots = []
    for record in specimen.records:
        slots.append(etree.Element("slot"))
        record[0].addprevious(slots[-1])
    order = random.Random(1).sample(specimen.records, len(slots))
    for slot, record in zip(slots, order, strict=True):
        for node in record:
            slot.addprevious(node)
        slot.getparent().remove(slot)


def keep_records(specimen, count):
    """Drop all but `count` records, chosen at random, and the sponsored rows among them."""
    drop_scripts(specimen)
    kept = random.Random(count).sample(specimen.records, min(count, len(specimen.records)))
    parents = {record[0].getparent() for record in specimen.records}
    among = [row for row in specimen.optional if row[0].getparent() in parents]
    for record in [*specimen.records, *among]:
        if record not in kept:
            for node in record:
                if node.getparent() is not None:
                    node.getparent().remove(node)
    specimen.records = [record for record in specimen.records if record in kept]
    specimen.optional = [row for row in specimen.optional if row not in among]


def say_nothing_found(specimen):
    """Drop every record, and put a notice where the first one stood."""
    if specimen.records:
        first = specimen.records[0][0]
        notice = etree.Element(first.tag if first.tag in ("li", "tr") else "p")
        holder = etree.SubElement(notice, "td") if notice.tag == "tr" else notice
        holder.text = "Sorry, no results match your search."
        first.addprevious(notice)
    keep_records(specimen, 0)


def name_misleadingly(specimen):
    """Name the element round the list after what lies beside it, as many sites do."""
    if specimen.records:
        holder = specimen.records[0][0].getparent()
        holder.set("class", f"{holder.get('class', '')} filter-target")


def add_idle_notice(specimen):
    """Put before the list a notice that a style sheet, which we do not see, would hide."""
    if specimen.records:
        first = specimen.records[0][0]
        notice = etree.Element("p", {"class": "if-empty"})
        notice.text = "There are no results matching your search."
        next(first.iterancestors("table", "ul", "ol", "dl"), first).addprevious(notice)


def all_at_once(specimen):
    """Turn cards into a table, add wrappers and rename classes."""
    for redesign in (cards_to_table, add_wrappers, rename_classes):
        redesign(specimen)


REDESIGNS = {
    "renamed classes": rename_classes,
    "added wrappers": add_wrappers,
    "cards to table": cards_to_table,
    "all three": all_at_once,
}
"""Changes to the mark-up that leave the records as they were."""

TRAPS = {"misleading name": name_misleadingly, "idle notice": add_idle_notice}
"""Changes that a reader does not see, and that speak against the true list."""

OTHER_RESULTS = {
    "shuffled": shuffle_records,
    "five left": partial(keep_records, count=5),
    "two left": partial(keep_records, count=2),
    "one left": partial(keep_records, count=1),
    "none left": partial(keep_records, count=0),
    "none, with a notice": say_nothing_found,
}
"""Changes that make the page into another of the same site."""


def _wrap(nodes, tag, name):
    wrapper = etree.Element(tag, {"class": name})
    nodes[0].addprevious(wrapper)
    wrapper.extend(nodes)


def _wrap_content(element, tag, name):
    wrapper = etree.Element(tag, {"class": name})
    wrapper.text, element.text = element.text, None
    wrapper.extend(element)
    element.append(wrapper)


def _row(table, record):
    row = etree.SubElement(table, "tr")
    card = record[0]
    if len(record) > 1 or card.tag in ("a", "p", "table") or (card.text or "").strip():
        etree.SubElement(row, "td").extend(record)
        return row
    for part in list(card):
        etree.SubElement(row, "td").append(part)
    card.getparent().remove(card)
    return row


def _table_to_cards(parent):
    table = next(parent.iterancestors("table"), parent) if parent.tag != "table" else parent
    for element in [table, *table.xpath("./tr | ./*/tr | ./tr/* | ./*/tr/* | ./thead | ./tbody")]:
        element.set("class", f"{element.tag}-box")
        element.tag = "div"
