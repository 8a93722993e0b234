"""An item as one record: a copy of its page with only its own parts, and its description."""

import re
from collections.abc import Container, Iterator
from copy import deepcopy
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from lxml import etree

from uwm.ontology.amounts import find_amounts
from uwm.page import Element, Page, visible_text
from uwm.page.classes import markup_names
from uwm.page.hidden import is_struck
from uwm.page.text import INLINE
from uwm.wrapper.fields.addresses import is_decoration
from uwm.wrapper.fields.region import Region
from uwm.wrapper.items.embedded import embedded_price, form_price
from uwm.wrapper.items.layout import HEADINGS, ItemLayout, item_layout, text_spans

STATED = "schema"
"""The tag of the elements that hold what the markup says. Each has its property as its class."""
EMBEDDED_PRICE = "embedded_price"
"""The class of the one that holds the price in scripts or a form, if the markup has none."""

_DESCRIPTION = re.compile(r"descri|beschreib|omschrijving|overview|summary|features", re.I)
_SIDE = re.compile(r"sidebar|\baside\b|contact|share|social|shipping|delivery|payment|legal", re.I)
_TEXT_TAGS = frozenset({"p", "li", "dt", "dd", "td", "th", *HEADINGS})
_CONTROLS = frozenset({"button", "label", "legend", "textarea", "iframe", "video", STATED})
_SENTENCE = 60  # characters
_SUMMARY = 600  # characters from the heading, within which badges and buttons are the item's
_BADGE = 80  # A hidden text that is longer is in a closed tab, or behind "Read more".


class Line(NamedTuple):
    """The text that one block has of its own."""

    text: str
    block: Element
    is_linked: bool
    """Whether it is mostly a link."""


class ItemRecord:
    """The item of one page. Its elements are copies: the page itself is not changed."""

    def __init__(self, layout: ItemLayout) -> None:
        self.layout = layout
        root = deepcopy(layout.page.root)
        copies = dict(zip(layout.page.root.iter(), root.iter(), strict=True))
        self._originals = {copy: original for original, copy in copies.items()}
        self.body = copies[layout.body]
        self.heading = None if layout.heading is None else copies[layout.heading]
        self.buttons = [copies[each] for each in layout.action_buttons(layout.foreign)]
        self._hidden = {copies[each] for each in layout.spans if _is_hidden_badge(each, layout)}
        for element in layout.foreign:
            # The empty element stays, so that its siblings keep their ranks.
            del copies[element][:]
            copies[element].text = None
        self.spans = text_spans(self.body)
        self.heading_span = (0, 0) if self.heading is None else self.spans[self.heading]
        self.button_places = [self.spans[each][0] for each in self.buttons if each in self.spans]
        self.stated = dict(self._add_stated())
        """The elements that hold the markup's facts, by their names."""
        self.region = Region.of(self.body)

    def distance(self, element: Element | None) -> float:
        """Return how far an element is from the heading, in characters. Before it is farther."""
        if element is None or element not in self.spans:
            return self.spans[self.body][1]
        start, end = self.spans[element]
        first, last = self.heading_span
        return max(start - last, 2 * (first - end), 0)

    def separation(self, element: Element) -> float:
        """Return the share of the page's text in the smallest box with an element and the heading.

        A box with the button that buys does as well. The site's cart shares only the whole page.
        """
        anchors = [each for each in (self.heading, *self.buttons[:2]) if each is not None]
        boxes = {box for anchor in anchors for box in (anchor, *anchor.iterancestors())}
        shared = next((box for box in (element, *element.iterancestors()) if box in boxes), None)
        if shared is None or any(shared is anchor.getparent() for anchor in anchors):
            return 0
        return self.layout.size(self._originals[shared]) / (self.layout.size(self.layout.body) or 1)

    def is_in_card(self, element: Element) -> bool:
        """Whether an element stands with a link to another page, and so is about that."""
        return self.layout.is_in_card(self._originals[element])

    def size(self, element: Element) -> int:
        """Return the number of characters of the item's text in an element."""
        return len(range(*self.spans.get(element, (0, 0))))

    def element_of(self, element: Element | None) -> Element:
        """Return the element of a column's cell. That of the whole record is None in a column."""
        return self.body if element is None else element

    @cached_property
    def lines(self) -> list[Line]:
        """All its text but for controls and hidden badges, in page order."""
        return list(self._lines(self.body))

    def description(self, template: Container[str] = ()) -> str:
        """Return its title, running text and lists of features, less the `template` lines."""
        own = [line for line in self._described if line.text not in template]
        texts = [self.layout.title, *(line.text for line in own)]
        stated = self.layout.stated
        marked_up = stated.facts.get("description", "") if stated else ""
        # A page that a script fills in has its description only in the markup.
        if marked_up and sum(len(line.text) for line in own) < len(marked_up) / 2:
            texts.append(marked_up)
        return " ".join(filter(None, dict.fromkeys(texts)))

    def shown(self, template: Container[str] = ()) -> str:
        """Return the text in which a `boolean` rule looks: the description, badges and buttons."""
        near = [line for line in self.lines if self._is_in_summary(line.block)]
        buttons = [each for each in self.body.iter("button") if self._is_in_summary(each)]
        badges = [line for line in near if len(line.text) < _SENTENCE]
        texts = [line.text for line in badges if line.text not in template]
        texts += [visible_text(each) for each in buttons if self._is_main_button(each)]
        stated = self.layout.stated
        if stated and stated.is_sold_out and not any(map(self._is_usable, self.buttons)):
            texts.append("out of stock")
        return " | ".join([self.description(template), *texts])

    def _is_in_summary(self, element: Element) -> bool:
        around = (element, *element.iterancestors())
        is_near = self.distance(element) < _SUMMARY and self._box in around
        return is_near and self._hidden.isdisjoint(around)

    def _is_main_button(self, button: Element) -> bool:
        """One of a row of buttons picks a size or a colour, and says only that that is sold out."""
        parent = button.getparent()
        is_listed = parent is not None and (parent.tag == "li" or len(parent.findall("button")) > 2)
        return not is_listed and self._hidden.isdisjoint(button.iter())

    def _is_usable(self, button: Element) -> bool:
        return button.get("disabled") is None and button not in self._hidden

    @cached_property
    def _described(self) -> list[Line]:
        """The lines that describe the item."""
        kept = [line for line in self._unlinked if self._describes(line)]
        # A heading is left with nothing under it where other items' cards were.
        return [
            line
            for line, following in zip_longest(kept, kept[1:])
            if line.block.tag not in HEADINGS or (following and following.block.tag not in HEADINGS)
        ]

    def _describes(self, line: Line) -> bool:
        if self._box not in (line.block, *line.block.iterancestors()):
            return False
        if len(line.text) >= _SENTENCE or self._is_named_description(line.block):
            return True
        is_later = self.heading is None or self.spans[line.block][0] >= self.spans[self.heading][0]
        is_price = any(each.sign for each in find_amounts(line.text, self.layout.locale))
        return line.block.tag in _TEXT_TAGS and is_later and not is_price

    @cached_property
    def _unlinked(self) -> list[Line]:
        return [line for line in self.lines if not line.is_linked and not self._is_aside(line)]

    @cached_property
    def _box(self) -> Element:
        """The smallest element with the heading, most prose and any named description."""
        lines = self._unlinked
        prose = [line for line in lines if len(line.text) >= _SENTENCE] or lines
        named = next((line for line in lines if self._is_named_description(line.block)), None)
        total = sum(len(line.text) for line in prose)
        for box in () if self.heading is None else self.heading.iterancestors():
            inside = range(*self.spans.get(box, (0, 0)))
            size = sum(len(line.text) for line in prose if self.spans[line.block][0] in inside)
            has_named = named is None or self.spans[named.block][0] in inside
            if has_named and size > (0.5 if box.tag in ("main", "article") else 0.8) * total:
                return box
        return self.body

    def _is_named_description(self, block: Element) -> bool:
        around = [block, *block.iterancestors()][:4]
        return any(
            _DESCRIPTION.search(markup_names(each)) for each in around if each is not self.body
        )

    def _is_aside(self, line: Line) -> bool:
        for each in (line.block, *line.block.iterancestors()):
            start, end = self.spans.get(each, (0, 0))
            if end - start > self.spans[self.body][1] / 2 or each is self.body:
                return False
            if self.heading is not None and start <= self.spans[self.heading][0] < end:
                return False
            if each.tag == "aside" or _SIDE.search(markup_names(each)):
                return True
        return False

    def _lines(self, block: Element) -> Iterator[Line]:
        run: list[Element | str] = [block.text or ""]
        for child in block:
            is_shown = child in self.spans and child not in self._hidden and not is_struck(child)
            if is_shown and child.tag not in _CONTROLS:
                if all(each.tag in INLINE or each.tag in ("br", "img") for each in child.iter()):
                    run.append(child)
                else:
                    yield from self._line(run, block)
                    run = []
                    yield from self._lines(child)
            run.append(child.tail or "")
        yield from self._line(run, block)

    def _line(self, run: list[Element | str], block: Element) -> Iterator[Line]:
        if text := visible_text(*run):
            links = [link for node in run if not isinstance(node, str) for link in node.iter("a")]
            linked = sum(len(visible_text(link)) for link in links)
            in_link = block.tag == "a" or next(block.iterancestors("a"), None) is not None
            yield Line(text, block, in_link or linked > 0.8 * len(text))

    def _add_stated(self) -> Iterator[tuple[str, Element]]:
        layout, stated = self.layout, self.layout.stated
        facts = dict(stated.facts) if stated else {}
        facts.pop("description", None)
        facts["title"] = layout.title if self.heading is None else ""
        facts["link"] = layout.page.url or ""
        facts["price"] = stated.prices[0] if stated and stated.prices else ""
        if not facts["price"]:
            facts[EMBEDDED_PRICE] = embedded_price(layout.page, layout.title) or form_price(
                self.buttons, layout.locale
            )
        shared = layout.markup.meta.get("og:image", "")
        facts["shared_image"] = (
            "" if is_decoration(self.body.makeelement("img"), shared) else shared
        )
        for name, text in facts.items():
            if text:
                element = etree.SubElement(self.body, STATED, {"class": name})
                if name == "link":
                    etree.SubElement(element, "a", href=text)
                elif name.endswith("image"):
                    etree.SubElement(element, "img", src=text)
                else:
                    element.text = text
                yield name, element
        if code := re.search(r"\b[A-Z]{3}\b", facts["price"] or facts[EMBEDDED_PRICE]):
            etree.SubElement(self.body, "meta", itemprop="priceCurrency", content=code[0])


@lru_cache(maxsize=2)
def item_record(page: Page) -> ItemRecord:
    """Return a page's item."""
    return ItemRecord(item_layout(page))


def _is_hidden_badge(element: Element, layout: ItemLayout) -> bool:
    return 0 < layout.size(element) < _BADGE and layout.visibility.hides(element)
