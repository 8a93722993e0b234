"""The regions of a page that an element is in, such as a caption or the comments."""

from collections import Counter
from itertools import islice

import regex

from uwm.news.blocks import Block, Layout, outwards
from uwm.news.text import names_of
from uwm.page import Element, is_hidden

_NAMES = {
    "caption": "<figure> <figcaption> caption credit credits copyright gallery slideshow",
    "margin": "<aside> <nav> <footer> <form> sidebar footer nav navigation menu widget breadcrumb "
    "breadcrumbs pagination complementary contentinfo",
    "promotion": "related promo newsletter share sharing social subscribe subscription signup "
    "teaser ad ads advert advertisement banner recommended recommendations readmore cta "
    "disclaimer tags trending popular mostread recirculation recirc sponsored donate donation",
    "byline": "<address> author byline bio meta date timestamp",
    "comment": "comment comments reply replies disqus kommentare comentarios commentaires",
    "dialog": "<dialog> dialog modal popup overlay cookie cookies consent gdpr tooltip",
    "inset": "<details> infobox factbox facts callout accordion expandable collapsible toc "
    "pullquote boilerplate notice poll quiz",
    "media": "video player audio podcast image photo picture media",
    "quote": "<blockquote>",
}
_REGION_OF = {name: region for region, names in _NAMES.items() for name in names.split()}
_LEAD_NAMES = frozenset(
    {"lead", "lede", "standfirst", "subtitle", "subtitles", "subhead", "subheading", "subheadline"}
    | {"intro", "introduction", "dek", "deck", "summary", "excerpt", "abstract", "description"}
    | {"teaser", "perex", "chapo", "ingress", "vorspann", "entradilla", "bajada", "sumario"}
)
PROFILE = regex.compile(
    r"/(?:authors?|autor(?:en|es|e)?|auteurs?|by|profiles?|journalists?|staff|people|team)/."
)
"""Matches the address of a page about an author."""
_NOT_A_STORY = regex.compile(rf"^(?:#|mailto:|tel:|javascript:|$)|[?&]\w+=https?|{PROFILE.pattern}")
_SMALL = frozenset({"caption", "promotion", "media"})
_RUNNING_TEXT = 1000  # characters
_LONGEST_TEASER = 8  # blocks


class Regions:
    """Tells regions by their tags and class names.

    The elements around `anchor` do not count, since a whole article may be in `has-sidebar`.
    """

    def __init__(self, layout: Layout, anchor: Element | None) -> None:
        self._layout = layout
        self._known: dict[Element | None, frozenset[str]] = {None: frozenset()}
        self._usual: frozenset[str] = frozenset()
        if anchor is not None:
            self._known.update(dict.fromkeys(anchor.iterancestors(), frozenset()))
            self._usual = names_of(anchor)

    def of(self, element: Element) -> frozenset[str]:
        unknown = []
        outer: Element | None = element
        while outer is not None and outer not in self._known:
            unknown.append(outer)
            outer = outer.getparent()
        around = self._known[outer]
        for box in reversed(unknown):
            own = {_REGION_OF[name] for name in (names_of(box) & _REGION_OF.keys()) - self._usual}
            if own & _SMALL and self._holds_running_text(box):
                own -= _SMALL
            if is_hidden(box) or box.get("aria-hidden") == "true":
                own.add("hidden")
            if box.tag == "blockquote":
                # A quoted post is part of the story, whatever the element that embeds it is called.
                around, own = around & {"comment"}, {"quote"}
            self._known[box] = around = around | own
        return around

    def _holds_running_text(self, box: Element) -> bool:
        """Say whether a box has too much prose for its name, as when its end tag is missing."""
        sizes: Counter[Element | None] = Counter()
        for block in self._layout.inside(box):
            if block.is_prose and block.element.tag == "p":
                sizes[block.element.getparent()] += min(block.length, _RUNNING_TEXT // 2)
        return max(sizes.values(), default=0) >= _RUNNING_TEXT


class Teasers:
    """Finds the small boxes that lead to other stories, each perhaps with an author and a date."""

    def __init__(self, layout: Layout, headline: Element | None) -> None:
        self._layout = layout
        self._known = dict.fromkeys(() if headline is None else headline.iterancestors(), False)

    def __contains__(self, element: Element) -> bool:
        for box in outwards(element, 5):
            if len(self._layout.spans.get(box, ())) > _LONGEST_TEASER:
                break
            if box not in self._known:
                self._known[box] = self._is_teaser(box)
            if self._known[box]:
                return True
        return False

    def _is_teaser(self, box: Element) -> bool:
        blocks = self._layout.inside(box)
        if not blocks or sum(block.is_prose for block in blocks) > 1:
            return False
        if len(blocks) > 1 and any(map(_is_linked_title, blocks[:3])):
            return self._leads_away(box)
        if box.tag == "p" or any(block.is_prose for block in blocks[:1]):
            return False
        alike = (
            other
            for other in (box.getprevious(), box.getnext())
            if other is not None and (other.tag, other.get("class")) == (box.tag, box.get("class"))
        )
        return any(map(self._leads_away, alike)) and self._leads_away(box)

    def _leads_away(self, box: Element) -> bool:
        """Say whether a box has a link of several words that is not to an author."""
        return any(
            len(text := "".join(link.itertext()).strip()) > 15
            and (text.count(" ") >= 2 or not text.isascii())
            and not (_NOT_A_STORY.search(link.get("href", "")) or "author" in names_of(link))
            and not names_of(box) & {"author", "byline"}
            and link.find(".//time") is None
            for link in islice(box.iter("a"), 4)
        )


def is_named_as_lead(block: Block) -> bool:
    parent = block.element.getparent()
    names = names_of(block.element)
    if parent is not None and len(parent) <= (5 if block.element.tag == "li" else 2):
        names |= names_of(parent)
    return bool(names & _LEAD_NAMES) and names.isdisjoint(("image", "video", "photo", "media"))


def _is_linked_title(block: Block) -> bool:
    return block.is_heading and block.linked > 0.8
