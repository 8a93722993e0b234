"""The parts of an item's page: its heading, and what is the site's or another item's."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from uwm.ontology.amounts import find_amounts
from uwm.ontology.locales import page_locale
from uwm.page import UNSEEN, Element, Page, Visibility, visible_text
from uwm.page.classes import markup_names, name_words
from uwm.wrapper.items.buttons import BUTTON_TAGS, is_action_button
from uwm.wrapper.items.markup import Markup, StatedItem, likeness
from uwm.wrapper.records.cues import url_pattern

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_HEADING_POINTS = {"h1": 2.2, "h2": 0.8, "h3": 0.4}
_TITLE_NAMES = frozenset({"title", "name", "headline", "heading"})
_ITEM_TITLE_NAMES = ("product title", "product name", "job title", "page title", "item title")
_FRAME_ROLES = frozenset({"navigation", "contentinfo", "banner", "dialog", "search", "menu"})
_FRAME_NAMES = re.compile(
    r"\b(?:nav|navbar|navigation|\w*menu|footer|breadcrumbs?|cookies?|consent|newsletter|modal"
    r"|popup|drawer|topbar|top bar|announcement|promo bar|(?:site|page) header"
    r"|(?:mini ?|header |shopping )(?:cart|basket)"
    r"|(?:cart|basket) (?:total|subtotal|summary|preview|count))\b"
)
_OTHERS_NAMES = re.compile(
    r"\b(?:related|similar|recommend\w*|suggest\w*|recently|up ?sells?|cross ?sell\w*|also"
    r"|bought together|bestsellers?|trending|reviews|comments)\b"
)
_OTHERS_HEADING = re.compile(
    r"similar|related|recommend|also (?:like|bought|viewed|be inter)|you m(?:ay|ight)|more from"
    r"|recently viewed|bought together|(?:other|more) (?:jobs|homes|properties|products|cars|items)"
    r"|ähnliche|kauften auch|auch gefallen|auch interess|zuletzt angesehen|similaires|aimerez aussi"
    r"|également|relacionad|también (?:te|puede)|semelhantes|simili\b|correlati|gerelateerd"
    r"|vergelijkba|liknande|lignende|podobn|polecane|benzer|похожи|также (?:покуп|смотр)|схожі"
    r"|рекоменд|مشابه|ذات صلة|関連|おすすめ|推荐|推薦|相关|相關|猜你|추천|serupa|tương tự"
)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|pdf)$", re.IGNORECASE)
_LONGEST_TITLE = 250
_SHORTEST_CARD, _LONGEST_CARD = 12, 700  # characters
_LONE_CARD = 150
_LONGEST_HEADING = 70


class ItemLayout:
    """A page, measured and divided on the assumption that it is about one item."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.markup = Markup(page)
        self.visibility = Visibility(page.root)
        self.locale = page_locale(None, page.language, page.url)
        self.body = next(page.root.iter("body"), page.root)

    @cached_property
    def spans(self) -> dict[Element, tuple[int, int]]:
        """Where each element's text lies in the page's."""
        return text_spans(self.body)

    def size(self, element: Element) -> int:
        """Return the number of characters of text in an element."""
        start, end = self.spans.get(element, (0, 0))
        return end - start

    @cached_property
    def heading(self) -> Element | None:
        """The element that shows the item's title."""
        scored = [(self._title_points(each), each) for each in self._title_candidates()]
        points, best = max(scored, key=lambda each: each[0], default=(0, None))
        return best if points > 0.5 else None

    @cached_property
    def title(self) -> str:
        """The heading's text or, with no heading, what the markup calls the page."""
        if self.heading is not None:
            return visible_text(self.heading)
        return next(iter(self._stated_names), "")

    @cached_property
    def stated(self) -> StatedItem | None:
        """What the markup says of the item."""
        return self.markup.item_named(self.title)

    @cached_property
    def frame(self) -> list[Element]:
        """The site's own parts: menus, the footer, the cart."""
        return list(self._outermost(self.body, self._is_frame))

    @cached_property
    def others(self) -> list[Element]:
        """The parts that their names or headings give to other items, or to readers' comments."""
        named = self._outermost(self.body, is_named_for_others)
        return [*named, *self._sections_about_others()]

    @cached_property
    def cards(self) -> list[Element]:
        """The siblings that each link to a page of their own, and have a picture or a price."""
        groups: dict[tuple[object, ...], dict[Element, set[str]]] = defaultdict(dict)
        in_frame = {link for part in self.frame for link in part.iter("a")}
        for link in self.body.iter("a"):
            if link in self.spans and link not in in_frame and (href := self.elsewhere(link)):
                for box in (link, *link.iterancestors()):
                    if self.size(box) > _LONGEST_CARD or box in self._around_heading:
                        break
                    looks = next(iter(box.get("class", "").split()), len(box))
                    group = groups[box.getparent(), box.tag, looks, url_pattern(href)[:2]]
                    group.setdefault(box, set()).add(href)
        linked = [box for group in groups.values() if self._are_cards(group) for box in group]
        return list(dict.fromkeys([*linked, *self._unlinked_cards()]))

    @cached_property
    def foreign(self) -> set[Element]:
        """The outermost elements of all that is not about the item, and some within those."""
        return {*self.frame, *self.others, *self.cards}

    def is_own(self, element: Element) -> bool:
        """Whether an element is about the item."""
        return element not in self.foreign and self.foreign.isdisjoint(element.iterancestors())

    def is_in_card(self, element: Element) -> bool:
        """Whether an element is in a link to another page, or in a lone card that leads to one."""
        for box in (element, *element.iterancestors()):
            if box.tag == "a" and self.elsewhere(box):
                return True
            if self.size(box) <= _LONE_CARD and box not in self._around_heading:
                links = [link for link in box.iter("a") if self.elsewhere(link)]
                pictured = {e.get("href") for e in links if next(e.iter("img"), None) is not None}
                if any(self.size(link) > 3 and link.get("href") in pictured for link in links):
                    return True
        return False

    def holds_heading(self, element: Element) -> bool:
        """Whether an element is the heading, or lies around it."""
        return element in self._around_heading

    def has_price(self, element: Element) -> bool:
        """Whether an element shows a sum of money, though its currency may be drawn as an icon."""
        amounts = find_amounts(visible_text(element), self.locale)
        if not amounts or any(each.sign for each in amounts):
            return bool(amounts)
        named = (each for each in element.iter() if "price" in each.get("class", "").lower())
        return any(visible_text(each)[:1].isdigit() for each in named)

    def action_buttons(self, passed_over: Container[Element]) -> Iterator[Element]:
        """Yield the buttons that buy the item or apply for it, outside some elements."""
        for element in self.body.iter(*BUTTON_TAGS):
            is_action = element in self.spans and is_action_button(element)
            if is_action and not any(e in passed_over for e in (element, *element.iterancestors())):
                yield element

    @cached_property
    def _stated_names(self) -> list[str]:
        names = [item.name for item in self.markup.items if item.name]
        # Several marked-up names are a list's, or a carousel's.
        return [*names[: len(set(names)) == 1], *self.markup.title_parts[:1]]

    def _title_candidates(self) -> Iterator[Element]:
        names = self._stated_names
        titles = " | ".join([*names, *self.markup.titles]).casefold()
        lengths = {len(name) - gaps for name in names for gaps in range(3)}
        for element, (start, end) in self.spans.items():
            if 1 < (size := end - start) <= _LONGEST_TITLE:
                text = (element.text or "").strip()
                is_alone = len(text) > 2 and size <= len(text) + 1
                if (
                    element.tag in _HEADING_POINTS
                    or (is_alone and text.casefold() in titles)
                    or (size < 2 * len(text) and text in names)
                    or (size in lengths and len(element) and visible_text(element) in names)
                    or (text and _names(element).endswith(_ITEM_TITLE_NAMES))
                    or (text and not titles and element.get("class") in _TITLE_NAMES)
                ):
                    yield element

    def _title_points(self, element: Element) -> float:
        text = visible_text(element)
        stated = [*self._stated_names, *self.markup.titles]
        within = max((likeness(text, name) for name in stated), default=0)
        covers = max((likeness(name, text) for name in self._stated_names), default=0)
        around = [element, *element.iterancestors()]
        names = set(name_words(" ".join(map(markup_names, around[:2]))))
        links = [*(each for each in around if each.tag == "a"), *element.iter("a")]
        linked = sum(self.size(link) for link in links if self.elsewhere(link))
        return (
            _HEADING_POINTS.get(str(element.tag), 0)
            + 1.5 * within * min(1, len(text) / 12, 0.3 + 2 * covers)
            + 2 * covers * min(1, 0.3 + within)
            + 0.7 * any(text.casefold() == name.casefold() for name in self._stated_names)
            + 0.7 * (not names.isdisjoint(_TITLE_NAMES))
            - 4 * (self.markup.is_site_name(text) or "logo" in names)
            - 2 * (linked > len(text) / 2)
            - 2 * any(_is_frame_part(each) for each in around if self._is_minor(each))
            - 1.5 * any(map(self.visibility.hides, around[:4]))
            - 0.8 * self.spans[element][0] / (self.size(self.body) or 1)
        )

    def _is_minor(self, element: Element) -> bool:
        """A name on what holds most of a page, such as `has-menu`, is about the page's looks."""
        return self.size(element) < 0.5 * self.size(self.body)

    @cached_property
    def _around_heading(self) -> set[Element]:
        inner = self.body if self.heading is None else self.heading
        return {inner, *inner.iterancestors()}

    def _outermost(self, parent: Element, test: Callable[[Element], bool]) -> Iterator[Element]:
        for child in parent:
            if (
                self.size(child) or child.tag in ("nav", "header", "footer")
            ) and child is not self.heading:
                is_apart = child not in self._around_heading and test(child)
                if is_apart and not self._is_price_box(child):
                    yield child
                elif len(child):
                    yield from self._outermost(child, test)

    def _is_price_box(self, element: Element) -> bool:
        """A price right under the heading is the item's, even in `price-and-reviews`."""
        if self.heading is None or self.size(element) > _LONE_CARD or element.tag != "div":
            return False
        if element.getparent() is self.body:
            return False
        is_next = 0 <= self.spans[element][0] - self.spans[self.heading][1] < _LONGEST_HEADING
        is_linked = any(map(self.elsewhere, element.iter("a")))
        return is_next and not is_linked and self.has_price(element)

    def _is_frame(self, element: Element) -> bool:
        if element.tag == "header" or element.get("id") == "header":
            is_in_content = next(element.iterancestors("main", "article", "section"), None)
            return is_in_content is None and self._is_before_heading(element)
        if element.tag in ("nav", "footer", "dialog"):
            return True
        if not _is_frame_part(element) or not self._is_minor(element):
            return False
        # The `footer` of a box beside the heading may hold its price, and a site's footer does not.
        is_near = not self._around_heading.isdisjoint(list(element.iterancestors())[:-4][:2])
        return not (is_near and "footer" in _names(element) and self.size(element) < 200)

    def _is_before_heading(self, element: Element) -> bool:
        return self.heading is None or self.spans[element][1] <= self.spans[self.heading][0]

    def _sections_about_others(self) -> Iterator[Element]:
        for heading in self.body.iter(*HEADINGS[1:]):
            is_shown = self.size(heading) and heading not in self._around_heading
            is_later = is_shown and (self.heading is None or not self._is_before_heading(heading))
            if is_later and heads_others(heading):
                yield from self._section(heading)

    def _section(self, heading: Element) -> Iterator[Element]:
        """Yield a heading and what it heads, if that has links or prices as other items do."""
        top = heading
        for outer in heading.iterancestors():
            is_bare = self.size(outer) <= self.size(heading) + _LONGEST_HEADING / 2
            if outer in self._around_heading or not is_bare:
                break
            top = outer
        section = [top]
        for sibling in top.itersiblings():
            if sibling.tag in HEADINGS and str(sibling.tag) <= str(heading.tag):
                break
            section.append(sibling)
            if self.size(sibling) > _LONGEST_HEADING and sibling.tag in ("ul", "section"):
                break
        links = (link for part in section for link in part.iter("a"))
        if any(map(self.elsewhere, links)) or any(map(self.has_price, section)):
            yield from (part for part in section if part not in self._around_heading)

    def elsewhere(self, link: Element) -> str | None:
        """Return a link's address if it is of another page, and not a variant or a picture."""
        href = link.get("href", "").strip()
        if not href or href[0] in "#?" or (address := self.page.link(href) or href) is None:
            return None
        try:
            there, here = urlsplit(address), urlsplit(self.page.url or "")
        except ValueError:
            return None
        is_same = there.path == here.path and (not here.query or there.query == here.query)
        is_page = there.scheme in ("", "http", "https") and not _PICTURE_FILE.search(there.path)
        return address if is_page and not is_same else None

    def _unlinked_cards(self) -> Iterator[Element]:
        """Yield rows of siblings with a picture and a price, whose links a script makes."""
        groups: dict[tuple[object, ...], dict[Element, None]] = defaultdict(dict)
        for picture in self.body.iter("img"):
            for box in picture.iterancestors():
                if self.size(box) > _LONGEST_CARD or box in self._around_heading:
                    break
                if self.size(box) > _SHORTEST_CARD:
                    groups[box.getparent(), box.tag, box.get("class")][box] = None
        for group in groups.values():
            if len(group) > 2 and sum(map(self.has_price, list(group)[:6])) > 2:
                yield from group

    def _are_cards(self, group: dict[Element, set[str]]) -> bool:
        if len(group) < 2 or len({frozenset(hrefs) for hrefs in group.values()}) < len(group) * 0.7:
            return False
        sample = list(group)[:4]
        pictured = [
            any(_is_linked(each, box) for each in box.iter("img", *HEADINGS)) for box in sample
        ]
        if all(pictured):
            return True
        return len(group) > 2 and all(
            self.size(box) > _SHORTEST_CARD and self.has_price(box) for box in sample
        )


@lru_cache(maxsize=2)
def item_layout(page: Page) -> ItemLayout:
    """Return a page's layout. Telling its kind, learning and reading each need it."""
    return ItemLayout(page)


def text_spans(root: Element) -> dict[Element, tuple[int, int]]:
    """Return where each element's text starts and ends, counted in characters from the root's."""
    spans: dict[Element, tuple[int, int]] = {}

    def visit(element: Element, start: int) -> int:
        spans[element] = (start, start)
        end = start + _length(element.text)
        for child in element:
            if child.tag not in UNSEEN:
                end = visit(child, end)
            end += _length(child.tail)
        spans[element] = (start, end)
        return end

    visit(root, 0)
    return spans


def _length(text: str | None) -> int:
    return len(" ".join(text.split())) if text and not text.isspace() else 0


def _names(element: Element) -> str:
    return _spaced(markup_names(element))


@lru_cache(maxsize=4096)
def _spaced(names: str) -> str:
    return " ".join(name_words(names))


@lru_cache(maxsize=8192)
def _has(pattern: re.Pattern[str], names: str) -> bool:
    return pattern.search(names) is not None


def is_named_for_others(element: Element) -> bool:
    """Whether its names give an element to other items. `recommended-price` is the item's own."""
    names = _names(element)
    return _has(_OTHERS_NAMES, names) and "price" not in names


def heads_others(heading: Element) -> bool:
    """Whether a heading says that other items follow."""
    text = visible_text(heading)
    return len(text) <= _LONGEST_HEADING and _OTHERS_HEADING.search(text.casefold()) is not None


def _is_frame_part(element: Element) -> bool:
    return (
        element.tag in ("nav", "footer")
        or element.get("role") in _FRAME_ROLES
        or _has(_FRAME_NAMES, _names(element))
    )


def _is_linked(element: Element, box: Element) -> bool:
    if box.tag == "a" or next(element.iter("a"), None) is not None:
        return True
    return next(element.iterancestors("a"), None) is not None
