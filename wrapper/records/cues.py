"""What a page's markup and links say about its parts: menus, carousels, hidden parts, records."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Flag, auto
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from uwm.page import Visibility, is_hidden
from uwm.page.classes import name_words
from uwm.wrapper.records.outline import Node, Outline

_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog"})
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog", "menu"})
_FRAME = re.compile(
    r"nav(bar|igation)?|\w*menus?|footer|header|banner|sidebar|aside|filters?|facets?|refinements?"
    r"|breadcrumbs?|pagination|pager|dropdown|modal|dialog|popup|cookies?|consent|faqs?|seo"
)
_CAROUSEL = re.compile(r"carousel|slider|swiper|slick|owl|popular|trending|bestsellers?|promo")
_SUGGESTIONS = re.compile(r"related|similar|recommend\w*|reco|suggest\w*|viewed|upsell")
_RECORD = re.compile(
    r"\w*(result|item|card|product|listing|offer)s?|(article|post|entry|hit|tile|teaser|record"
    r"|event|job|vacancy|property|vehicle|topic|thread|story)s?"
)
# The part of a name that says what an element has, not what it is: `list--with-sidebar`,
# `hasFilters`, `top-[var(--header)]`.
_MODIFIER = re.compile(
    r"(?:(?<![a-zA-Z])(?:has|with|without|no|not)(?![a-z])|(?<=[a-z])(?:Has|With|No)(?![a-z])|\[)\S*"
)
_NAMING = frozenset({"role", "id", "data-testid", "data-test", "data-cy", "data-qa", "itemtype"})
# React streams a page's content in hidden blocks with these ids, and a script then shows them.
_STREAMED = re.compile(r"S:[0-9a-f]+")

# A frame or carousel that seems to hold most of a page is a name on the page's own wrapper.
_MOST_OF_PAGE = 0.7

_ADDRESS = re.compile(r"\s*(?:\w+:)?(?://([^/?#]*))?/?([^?#]*)\??([^#]*)")
_FIXED_WORD = re.compile(r"\D{1,15}")
_DEEP = 5  # steps
_SEARCH_KEY = re.compile(r"[qsk]|.*(?:kw|query|keywords?|search|terms?|text)")
_KEY = re.compile(r"(?:^|&)([^=&]*)")


class Cue(Flag):
    """What a node's tag, names and style say that it is."""

    NONE = 0
    FRAME = auto()
    """By its tag or role, part of what surrounds the content on every page."""
    FRAME_NAME = auto()
    """Named like a menu, a filter or a footer. So is many an element that only lies beside one."""
    CAROUSEL = auto()
    SUGGESTIONS = auto()
    HIDDEN = auto()
    RECORD = auto()


CERTAIN = Cue.FRAME | Cue.SUGGESTIONS
"""The cues that sites seldom put round their results."""


class PageCues:
    """The cues of an outline's nodes, worked out when asked for."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._around: dict[Node | None, Cue] = {None: Cue.NONE}
        self._page_size = sum(map(outline.size, outline.roots)) / len(outline.roots)
        self._visibility = {root: Visibility(root.element) for root in outline.roots}
        self._has = cache(lambda root, tag: next(root.element.iter(tag), None) is not None)

    def around(self, node: Node | None) -> Cue:
        """Return the cues that a node has from itself and from its ancestors."""
        if node not in self._around and node is not None:
            outer = self.around(node.parent)
            cues = _surrounding(own_cues(node), is_hidden_node(node))
            self._around[node] = outer if not cues or self._is_main(node) else cues | outer
        return self._around[node]

    def is_in_view(self, node: Node) -> bool:
        """Whether a node has no cues, and no style sheet of its page hides it."""
        hides = self._visibility[self._outline.root_of(node)].hides
        return not self.around(node) and not any(
            hides(each.element) and not (self._is_main(each) or _is_streamed(each))
            for each in node.lineage()
        )

    def is_in_content(self, node: Node) -> bool:
        """Whether a node lies in its page's `main` element or, with none, after its heading."""
        root = self._outline.root_of(node)
        if self._has(root, "main"):
            return any(each.tag == "main" for each in node.lineage())
        return not self._has(root, "h1") or any(
            root.start <= title.start <= node.start for title in self._outline.titles
        )

    def _is_main(self, node: Node) -> bool:
        if node.tag in ("html", "body", "main"):
            return True
        if node.tag in ("nav", "footer"):
            return False
        return self._outline.size(node) > _MOST_OF_PAGE * self._page_size or (
            node.tag != "header" and next(node.element.iter("main", "h1"), None) is not None
        )


@cache
def _surrounding(own: Cue, is_hidden: bool) -> Cue | None:
    """Return those of a node's cues that hold for all within it. Flags are slow to combine."""
    return (own & ~Cue.RECORD | (Cue.HIDDEN if is_hidden else Cue.NONE)) or None


def is_hidden_node(node: Node) -> bool:
    """Whether a node's own start tag hides it."""
    return not node.tag.startswith("#") and is_hidden(node.element) and not _is_streamed(node)


def _is_streamed(node: Node) -> bool:
    return _STREAMED.fullmatch(node.element.get("id", "")) is not None


def names_of(node: Node) -> list[str]:
    """Return a node's classes, and the other names that say what it is."""
    if node.tag.startswith("#"):
        return []
    named = [value for name, value in node.element.items() if name in _NAMING and value]
    return node.classes.split() + named


def own_cues(node: Node) -> Cue:
    """Return what a node's own tag and names say."""
    if node.tag.startswith("#"):
        return Cue.NONE
    cues = cues_of_names(" ".join([node.tag, *names_of(node)]))
    if node.tag in _FRAME_TAGS or node.element.get("role") in _FRAME_ROLES:
        cues |= Cue.FRAME
    return cues


@lru_cache(maxsize=4096)
def cues_of_names(names: str) -> Cue:
    """Return what the words in some class names and ids say."""
    cues = Cue.NONE
    for found in filter(None, map(_cue_of_word, name_words(_MODIFIER.sub("", names)))):
        cues |= found
    return cues


@lru_cache(maxsize=4096)
def _cue_of_word(word: str) -> Cue | None:
    meanings = {
        Cue.FRAME_NAME: _FRAME,
        Cue.CAROUSEL: _CAROUSEL,
        Cue.SUGGESTIONS: _SUGGESTIONS,
        Cue.RECORD: _RECORD,
    }
    return next((cue for cue, pattern in meanings.items() if pattern.fullmatch(word)), None)


class UrlPattern(NamedTuple):
    """An address without what names one record: /item/41?ref=a and /item/97?ref=b have one form."""

    host: str
    depth: int
    section: str
    keys: tuple[str, ...]

    def in_any_section(self) -> "UrlPattern":
        """Return the form with its first step left open, for sites that put a town there."""
        return UrlPattern(self.host, self.depth, "*", self.keys)


@lru_cache(maxsize=4096)
def url_pattern(href: str) -> UrlPattern:
    """Return the form of an address."""
    parts = _ADDRESS.match(href)
    assert parts is not None, "every part of the pattern is optional"
    host, path, query = parts.groups()
    steps = path.rstrip("/").split("/")
    names_record = not _FIXED_WORD.fullmatch(steps[-1])
    keys = () if names_record or not query else tuple(_KEY.findall(query)[:2])
    # In a path as long as /games/2026/mar/04/title, the depth says enough.
    is_section = (1 < len(steps) < _DEEP or keys) and _FIXED_WORD.fullmatch(steps[0])
    return UrlPattern(host or "", len(steps), steps[0] if is_section else "", keys)


def search_words(urls: Sequence[str]) -> set[str]:
    """Return the words that were searched for, as far as the pages' addresses tell."""
    pairs = (pair for url in urls for pair in parse_qsl(url.partition("?")[2]))
    terms = " ".join(value for key, value in pairs if _SEARCH_KEY.fullmatch(key.lower()))
    return set(re.findall(r"\w{3,}", terms.lower())[:10])


def own_links(outline: Outline, nodes: Sequence[Node]) -> list[list[str]]:
    """Return, for each node, the links that none of the others on its page has."""
    links = [(outline.root_of(node), dict.fromkeys(outline.links_of(node))) for node in nodes]
    counts = Counter([(root, link) for root, each in links for link in each])
    return [[link for link in each if counts[root, link] == 1] for root, each in links]
