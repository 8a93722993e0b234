"""What a page's own mark-up says about its parts: menus, carousels, hidden parts and records."""

import re
from enum import Flag, auto
from functools import lru_cache

from uwm.wrapper.records.outline import Node, Outline

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog"})
_FRAME = re.compile(
    r"nav(bar|igation)?|\w*menus?|footer|header|banner|contentinfo|complementary|sidebar|aside"
    r"|filters?|facets?|refinements?|breadcrumbs?|pagination|pager|dropdown|modal|dialog|popup"
    r"|cookies?|consent|faqs?|seo"
)
_EXTRA = re.compile(
    r"carousel|slider|swiper|slick|owl|related|similar|recommend\w*|reco|suggest\w*|popular"
    r"|trending|viewed|bestsellers?|upsell|promo"
)
_RECORD = re.compile(
    r"\w*(result|item|card|product|listing|offer)s?|(article|post|entry|hit|tile|teaser|record"
    r"|event|job|vacancy|property|vehicle|topic|thread|story)s?"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDDEN_CLASSES = frozenset(
    {
        "hidden",
        "hide",
        "d-none",
        "display-none",
        "is-hidden",
        "ng-hide",
        "print-only",
        "printonly",
        "visible-print",
    }
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|table|inline)")
_NAMING = ("id", "role", "data-testid", "data-test", "data-cy", "data-qa", "itemtype")

# A frame or carousel that seems to hold most of a page is a name on the page's own wrapper.
_MOST_OF_PAGE = 0.7


class Marks(Flag):
    """What a node's tag, names and style say that it is."""

    NONE = 0
    FRAME = auto()
    """A menu, a filter, a footer: what surrounds the content on every page."""
    EXTRA = auto()
    """A carousel or a box of recommendations."""
    HIDDEN = auto()
    RECORD = auto()


class Furniture:
    """The marks of an outline's nodes, worked out when asked for."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._around: dict[Node | None, Marks] = {None: Marks.NONE}
        self._page_size = sum(map(outline.size, outline.roots)) / len(outline.roots)

    def around(self, node: Node | None) -> Marks:
        """Return the marks that a node has from itself and from its ancestors."""
        if node not in self._around and node is not None:
            marks = own_marks(node) & ~Marks.RECORD
            if marks and self._is_main(node):
                marks = Marks.NONE
            self._around[node] = marks | self.around(node.parent)
        return self._around[node]

    def _is_main(self, node: Node) -> bool:
        if node.tag in ("html", "body", "main"):
            return True
        if node.tag in ("nav", "footer"):
            return False
        return self._outline.size(node) > _MOST_OF_PAGE * self._page_size or (
            node.tag != "header" and next(node.element.iter("main", "h1"), None) is not None
        )


def names_of(node: Node) -> list[str]:
    """Return a node's classes, and the other names that say what it is."""
    if node.tag.startswith("#"):
        return []
    return [*node.classes.split(), *filter(None, map(node.element.get, _NAMING))]


def own_marks(node: Node) -> Marks:
    """Return what a node's own start tag says."""
    if node.tag.startswith("#"):
        return Marks.NONE
    element = node.element
    names = " ".join([node.tag, *names_of(node)])
    marks = marks_of_names(names)
    if node.tag in _FRAME_TAGS:
        marks |= Marks.FRAME
    if element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style") or ""):
        marks |= Marks.HIDDEN
    return marks


@lru_cache(maxsize=4096)
def marks_of_names(names: str) -> Marks:
    """Return what the words in some class names and ids say."""
    marks = Marks.NONE
    for word in _WORD.findall(names):
        marks |= _marks_of_word(word.lower())
    if not _HIDDEN_CLASSES.isdisjoint(names.split()) and not _SHOWN_WHEN_WIDE.search(names):
        marks |= Marks.HIDDEN
    return marks


@lru_cache(maxsize=4096)
def _marks_of_word(word: str) -> Marks:
    meanings = (_FRAME, Marks.FRAME), (_EXTRA, Marks.EXTRA), (_RECORD, Marks.RECORD)
    return next((marks for pattern, marks in meanings if pattern.fullmatch(word)), Marks.NONE)
