"""Whether a page is about one item, though it may also have lists, or is a list itself."""

import re
from collections.abc import Container, Iterator, Sequence
from math import log1p
from typing import NamedTuple

from uwm.page import UNSEEN, Element, Page, visible_text
from uwm.page.classes import markup_names, name_words
from uwm.page.text import INLINE
from uwm.wrapper.fields.region import Region
from uwm.wrapper.items.buttons import is_action_button
from uwm.wrapper.items.layout import (
    HEADINGS,
    ItemLayout,
    heads_others,
    is_named_for_others,
    item_layout,
)
from uwm.wrapper.items.markup import likeness
from uwm.wrapper.items.prices import says_no_price
from uwm.wrapper.records.notices import says_nothing_found

_SORTING = re.compile(r"(?<![a-z])(?:sort(?!iment)|order_?-?by|ordenar|ordina|trier|сортир)", re.I)
_RESULT_COUNT = re.compile(
    r"\b\d[\d., ]*\+? (?:\w+ )?(?:r[eé]sult|risultat|treffer|ergebnis|wynik|результат|products"
    r"|properties|listings|jobs|homes|ads\b|annonces|anuncios|produ[ck]t[eo]s?\b|produits)",
    re.IGNORECASE,
)
_RESULTS_TITLE = re.compile(r"\b(?:search|results|suchergebnis\w*|résultats|resultados)\b", re.I)
_ITEM_PATH = re.compile(
    r"/(?:p|dp|ip|itm|ad|items?|produ[ck]t[eo]?s?|produits?|details?|view|job|event|property)/[^/]"
    r"|(?:product|item|detail)\w*\.(?:php|aspx?)|[?&](?:products?|item|job|p)_?id=",
    re.IGNORECASE,
)
_LIST_PATH = re.compile(
    r"^[^?]*(?:search|categor)|/collections/[^/]+/?$|[?&](?:q|query|page|sort)=", re.IGNORECASE
)
_ITEM_NAMES = re.compile(
    r"\b(?:pdp|vdp|details?|single|(?:product|item|job|posting|vehicle|event) "
    r"(?:title|name|info|view|page|header|main|summary)|(?:page|template) product)\b"
)
_LIST_NAMES = re.compile(r"\b(?:plp|srp|category|collection|search|results?|archive)\b")
_ITEM_TYPES = re.compile("product|item|book|event|job", re.IGNORECASE)
_PROSE = 100  # characters of one line
_MANY_STATED = 4  # items in the markup, which are then a list's
_VARIANTS = 6
_PHRASE = 60
_NEAR = range(-300, 1500)  # characters from the heading
_FAIR_LIST, _SURE_LIST, _STRONGEST = 2.0, 5.0, 8.0  # scores


class ItemSignals(NamedTuple):
    """What is measured of a page. docs/items.md says the same at more length."""

    stated: float
    """1 if the markup has one item of the heading's name, and it is no summary of offers."""
    priced: float
    """1 if a few prices that belong to no record stand near the heading."""
    action: float
    """1 if a few buttons that belong to no record buy or apply."""
    offered: float
    """With such a button, a half for it and for the price, if they come before the list."""
    prose: float
    """The log of the running text between the heading and the list."""
    facts: float
    """The log of the shorter lines there."""
    address: float
    """Up to 1 if the address is like an item's, and -1 for a search, a category or a home page."""
    named: float
    """1 if the names round the heading or Open Graph's type say "item", and -1 if "list"."""
    pictured: float
    """1 if a picture that belongs to no record is described as the heading is."""
    unlinked: float
    """1 if the records lead to no pages of their own, as variants and specifications do not."""
    introduced: float
    """1 if running text and then a heading come between the page's heading and the list."""
    alone: float
    """Up to 1 for running text on a page that shows no list."""
    strength: float
    """The list's score: half if it has a heading of its own, and 0 if that says "similar"."""
    listed: float
    """The share of the text that records and cards have."""
    searched: float
    """1 if the page sorts or counts results, has a next page, or is marked up as a list."""


# Fitted by benchmarks/item_weights.py.
WEIGHTS = ItemSignals(
    stated=4.7,
    priced=3.9,
    action=3.0,
    offered=2.4,
    prose=0.8,
    facts=0.9,
    address=2.2,
    named=2.5,
    pictured=0.6,
    unlinked=0.6,
    introduced=1.2,
    alone=0.7,
    strength=-0.4,
    listed=-1.3,
    searched=-2.7,
)
THRESHOLD = 5.4


def is_item(page: Page, regions: Sequence[Region], score: float) -> bool:
    """Whether a page is about one item. `regions` and `score` are its likeliest list's."""
    if page.data is not None:
        return False
    layout = item_layout(page)
    return (
        not _is_plain_list(layout, regions, score) and _points(measure(layout, regions, score)) > 0
    )


def item_points(layout: ItemLayout, regions: Sequence[Region], score: float) -> float:
    """Return how far what a page shows is above the threshold for an item.

    Its address is left aside, since an error or a category may be served at an item's.
    """
    signals = measure(layout, regions, score)
    return _points(signals and signals._replace(address=0))


def _points(signals: ItemSignals | None) -> float:
    pairs = zip(signals, WEIGHTS, strict=True) if signals else ()
    return sum(signal * weight for signal, weight in pairs) - THRESHOLD


def measure(layout: ItemLayout, regions: Sequence[Region], score: float) -> ItemSignals | None:
    """Return a page's signals, or None if it cannot be about one item."""
    spans, heading = layout.spans, layout.heading
    tops = _records(layout, regions, score)
    if len(regions) > 2 and score > _SURE_LIST and any(map(layout.holds_heading, tops)):
        return None
    tops = [top for top in tops if not layout.holds_heading(top)]
    aside = {*layout.frame, *layout.others}
    shown = [top for top in tops if aside.isdisjoint((top, *top.iterancestors()))]
    unlinked = bool(shown) and not any(_leads_away(top, layout) for top in shown[:_VARIANTS])
    is_few = unlinked and len(shown) < _VARIANTS
    if is_few and next(layout.action_buttons(layout.foreign), None) is not None:
        tops = shown = []  # They are its variants, or its prices by quantity.
    records = {*layout.cards, *tops}
    passed_over = aside | records
    start, end = spans[heading] if heading is not None else (0, 0)
    starts = (spans[top][0] for top in shown if spans[top][0] >= end)
    first = min(starts, default=spans[layout.body][1])

    lines = sorted(_lines(layout.body, layout, passed_over), key=lambda line: spans[line[0]])
    lead = [size for block, size in lines if end <= spans[block][1] and spans[block][0] < first]
    near = [block for block, size in _near(lines, start, layout) if size < 2 * _PHRASE]
    texts = [visible_text(block) for block in near if layout.size(block) < 3 * _PHRASE]
    stated = _is_stated(layout)
    if not stated and any(map(says_nothing_found, texts)):
        return None
    # A sum in a sentence before the heading is the site's, as in `Free delivery over £50`.
    prices = [
        block
        for block in near
        if (spans[block][0] >= start or layout.size(block) < _PHRASE / 3)
        and (layout.has_price(block) or says_no_price(visible_text(block)))
    ]
    buttons = list(layout.action_buttons(passed_over))
    priced, action = 0 < len(prices) < 12, 0 < len(buttons) < 5
    firsts = [each[0] for each in (prices, buttons) if each and spans[each[0]][0] <= first]
    last = next((block for block, _ in reversed(lines) if spans[block][1] <= first), heading)
    is_introduced = last is not None and last is not heading and last.tag in HEADINGS
    strength = min(max(score, 0), _STRONGEST) * len(shown) / (len(tops) or 1)
    listed = sum(
        layout.size(e) for e in records - aside if passed_over.isdisjoint(e.iterancestors())
    )
    prose = min(log1p(sum(size for size in lead if size > _PROSE) / 100), 3)
    return ItemSignals(
        stated=float(stated),
        priced=float(priced),
        action=float(action),
        offered=len(firsts) / 2 if action else 0,
        prose=prose,
        facts=min(log1p(sum(size <= _PROSE for size in lead) / 2), 2.5),
        address=_address_signal(layout.page.url),
        named=_naming_signal(layout),
        pictured=float(_is_pictured(layout, passed_over)),
        unlinked=float(unlinked),
        introduced=float(is_introduced and max(lead, default=0) > _PROSE),
        alone=0 if shown else min(prose, 1),
        strength=strength / 2 if is_introduced and len(lead) > 2 else strength,
        listed=listed / (listed + sum(size for _, size in lines) + 1),
        searched=float(_is_searched(layout, first, [layout.title, *texts[:8]])),
    )


def _is_plain_list(layout: ItemLayout, regions: Sequence[Region], score: float) -> bool:
    """Whether nothing of an item comes before a good list. This spares most pages the measuring."""
    if len(regions) < 3 or score < _SURE_LIST or not regions[0].elements:
        return False
    first = regions[0].elements[0]
    if any(map(is_named_for_others, (first, *first.iterancestors()))):
        return False
    if _ITEM_PATH.search(layout.page.url or ""):
        return False
    has_heading = False
    for element in layout.body.iter():
        tag = element.tag
        if element is first:
            break
        has_heading = has_heading or tag == "h1"
        if tag in ("button", "input") and is_action_button(element):
            return False
        if tag in HEADINGS and heads_others(element):
            return False
        text = element.text
        if has_heading and text and tag not in UNSEEN and len(text.strip()) > _PROSE:
            return False
    markup = layout.markup
    names = {item.name for item in markup.items if not item.is_aggregate}
    return not (0 < len(names) < _MANY_STATED or any("price" in name for name in markup.meta))


def _near(
    lines: Sequence[tuple[Element, int]], start: int, layout: ItemLayout
) -> Iterator[tuple[Element, int]]:
    """Yield the lines around a place, however long the cards and menus between them are."""
    at = -sum(size for block, size in lines if layout.spans[block][0] < start)
    for block, size in lines:
        if at in _NEAR:
            yield block, size
        at += size


def _records(layout: ItemLayout, regions: Sequence[Region], score: float) -> list[Element]:
    """Return the elements of a list's records, unless they seem to be the sections of one item."""
    tops = [top for region in regions for top in region.elements if top in layout.spans]
    sample = regions[:9]
    if len(regions) > 1 and score >= _FAIR_LIST:
        return tops
    if len(regions) > 2 and all(any(map(layout.has_price, each.elements)) for each in sample):
        return tops
    return tops if 2 * sum(_is_card(each, layout) for each in sample) > len(sample) else []


def _address_signal(url: str | None) -> float:
    path = "/" + (url or "").partition("//")[2].partition("/")[2]
    has_number = re.search(r"\d{5}|[0-9a-f]{8}-[0-9a-f]{4}", path.partition("?")[0])
    if _ITEM_PATH.search(path):
        return 1.0 if has_number else 0.7
    return 0.7 if has_number else -float(bool(url and (path == "/" or _LIST_PATH.search(path))))


def _naming_signal(layout: ItemLayout) -> float:
    heading = layout.body if layout.heading is None else layout.heading
    around = (heading, *heading.iterancestors())
    names = " | ".join(" ".join(name_words(markup_names(each))) for each in around)
    is_item = _ITEM_NAMES.search(names) or _ITEM_TYPES.search(layout.markup.meta.get("og:type", ""))
    return float(bool(is_item)) - bool(_LIST_NAMES.search(names))


def _is_pictured(layout: ItemLayout, passed_over: set[Element]) -> bool:
    start = layout.title[:_PHRASE].casefold()
    return len(start) > 5 and any(
        start in picture.get("alt", "").casefold()
        and passed_over.isdisjoint(picture.iterancestors())
        for picture in layout.body.iter("img")
    )


def _leads_away(record: Element, layout: ItemLayout) -> bool:
    return any(map(layout.elsewhere, (*record.iter("a"), *record.iterancestors("a"))))


def _is_stated(layout: ItemLayout) -> bool:
    item = layout.stated
    if item is None or (item.name and likeness(layout.title, item.name) < 0.5):
        return False
    return not item.is_aggregate and len({each.name for each in layout.markup.items}) < _MANY_STATED


def _is_card(region: Region, layout: ItemLayout) -> bool:
    """Whether a record is short, and starts with a link to a page of its own."""
    start = min(layout.spans.get(top, (0, 0))[0] for top in region.elements or [layout.body])
    return (
        any(
            layout.elsewhere(link)
            and layout.size(link) > 3
            and (
                layout.spans[link][0] - start < _PHRASE / 2
                or next(link.iterancestors(*HEADINGS), None) is not None
            )
            for link in region.iter("a")
        )
        and len(region.text) < 10 * _PHRASE
    )


def _is_searched(layout: ItemLayout, first: int, texts: Sequence[str]) -> bool:
    """Whether a page has what only a list has. `first` is where its first record starts."""
    if layout.markup.states_list and not layout.stated:
        return True
    if len(layout.title) < _PHRASE and _RESULTS_TITLE.search(layout.title):
        return True
    if any(len(text) < _PHRASE and _RESULT_COUNT.search(text) for text in texts):
        return True
    if any("next" in link.get("rel", "") for link in layout.page.root.iter("link")):
        return True
    for control in layout.body.iter("select"):
        parent = control.getparent()
        is_sorting = _SORTING.search(f"{control.get('name')} {markup_names(control)}")
        if is_sorting and parent in layout.spans and layout.spans[parent][0] <= first:
            return set(layout.others).isdisjoint(control.iterancestors())
    return False


def _lines(
    block: Element, layout: ItemLayout, passed_over: Container[Element]
) -> Iterator[tuple[Element, int]]:
    """Yield each block that has text of its own, with the length of what is not a link's."""
    size = layout.size(block)
    for child in block:
        if layout.size(child):
            is_left_out = child in passed_over or child.tag in ("a", "label", "button")
            is_block = any(each.tag not in INLINE and each.tag != "br" for each in (child, *child))
            if is_left_out or is_block:
                size -= layout.size(child)
            if is_block and not is_left_out:
                yield from _lines(child, layout, passed_over)
    if size > 0:
        yield block, size
