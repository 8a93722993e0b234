"""Pages reduced, in one pass, to what learning compares: each subtree's shape, text and links."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from uwm.page import UNSEEN, Element, Page

_Item = TypeVar("_Item")

TEXT = "#text"
RUN = "#run"
HEADINGS = frozenset({"h2", "h3", "h4", "h5"})

# Classes beyond this many get no bit, so that a shape stays small on a page of unique names.
_SHAPE_BITS = 4096
_TEXT_BIT = 1
_DIGITS = re.compile(r"\d+")
_MARKS = frozenset({"h1", "br", "hr"})
_SKIPPED = UNSEEN | {"head"}


@dataclass(slots=True, eq=False)
class Node:
    """An element; or, by its tag, a bare TEXT or a RUN of siblings within `element`."""

    element: Element
    tag: str
    classes: str
    parent: Node | None
    children: list[Node]
    shape: int
    """The set of generalised tags in it, one bit each. Being a set, it has its repeats folded."""
    start: int
    end: int
    """Its slice of `Outline.texts`."""
    links_start: int
    links_end: int
    """Its slice of `Outline.links`."""

    @property
    def has_links(self) -> bool:
        """Whether it is or holds a link."""
        return self.links_end > self.links_start

    @property
    def text_count(self) -> int:
        """How many separate texts it has."""
        return self.end - self.start

    @property
    def items(self) -> list[Node]:
        """The siblings that it consists of: those of a RUN, or just itself."""
        return self.children if self.tag == RUN else [self]

    def lineage(self) -> Iterator[Node]:
        """Yield the node, then each of its ancestors."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def subtree(self) -> Iterator[Node]:
        """Yield the node, then all that it holds, in page order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def contents(self) -> list[Node]:
        """Return its children with the bare texts between them."""
        found = []
        at, link = self.start, self.links_start
        for child in self.children:
            if child.start > at:
                found.append(Node(self.element, TEXT, "", self, [], 0, at, child.start, link, link))
            found.append(child)
            at, link = child.end, child.links_end
        if self.end > at:
            found.append(Node(self.element, TEXT, "", self, [], 0, at, self.end, link, link))
        return found


@dataclass(slots=True)
class _Label:
    """What is known of the elements with one parent's tag, tag and class attribute."""

    bits: int
    count: int = 0


class Outline:
    """The nodes of one or more pages of a site, with all their texts and links in page order."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.urls = [page.url for page in pages if page.url]
        self.texts: list[str] = []
        self.links: list[str] = []
        self.nodes: list[Node] = []
        self.nesting = 0
        """The bits of a shape that stand for tags within tags, and not for classes."""
        self._symbols: dict[tuple[str, str], int] = {(TEXT, TEXT): 0}
        self._labels: dict[tuple[str, str, str], _Label] = {}
        self.roots = [self._read(page.root, "html", None, "") for page in pages]
        marks = [node for node in self.nodes if node.tag in _MARKS]
        self.titles = [node for node in marks if node.tag == "h1"]
        self.broken = {node.parent for node in marks if node.tag != "h1"}
        """The nodes that a line break or a rule divides."""
        self._offsets = [0, *accumulate(map(len, self.texts))]

    def size(self, node: Node) -> int:
        """Return how many characters of text a node has."""
        return self._offsets[node.end] - self._offsets[node.start]

    def texts_of(self, node: Node) -> list[str]:
        """Return a node's texts."""
        return self.texts[node.start : node.end]

    def links_of(self, node: Node) -> list[str]:
        """Return where a node's links lead, as the page writes it."""
        return self.links[node.links_start : node.links_end]

    def class_counts(self, tag: str) -> Counter[str]:
        """Return how many elements with a tag have each class attribute."""
        counts: Counter[str] = Counter()
        for (_, own, classes), label in self._labels.items():
            if own == tag:
                counts[classes] = counts.get(classes, 0) + label.count
        return counts

    def root_of(self, node: Node) -> Node:
        """Return the root of the page that a node with some text is on."""
        for root in self.roots:
            if node.start < root.end:
                break
        return root

    def has_digits(self, node: Node) -> bool:
        """Whether there is a digit in a node's text."""
        return any(map(_DIGITS.search, self.texts[node.start : node.end]))

    def holder(self, text: int) -> Node:
        """Return the innermost element around one of `texts`."""
        inner = self.roots
        while around := [node for node in inner if node.start <= text < node.end]:
            found, inner = around[0], around[0].children
        return found

    def is_heading(self, text: int) -> bool:
        """Whether one of `texts` is in a heading below the `h1`."""
        return any(node.tag in HEADINGS for node in self.holder(text).lineage())

    def _read(self, element: Element, tag: str, parent: Node | None, parent_tag: str) -> Node:
        # This runs for every element of every page, hence the plain style.
        texts, links = self.texts, self.links
        classes = element.get("class") or ""
        key = parent_tag, tag, classes
        label = self._labels.get(key) or self._new_label(key)
        label.count += 1
        shape = label.bits
        node = Node(element, tag, classes, parent, [], 0, len(texts), 0, len(links), 0)
        self.nodes.append(node)
        if tag == "a" and (href := element.get("href")):
            links.append(href)
        if (text := element.text) and (words := text.split()):
            texts.append(" ".join(words))
        if len(element):
            children = node.children
            for child in element:
                child_tag: str = child.tag  # type: ignore[assignment]
                if child_tag not in _SKIPPED:
                    children.append(read := self._read(child, child_tag, node, tag))
                    shape |= read.shape
                if (text := child.tail) and (words := text.split()):
                    texts.append(" ".join(words))
        node.shape = shape
        node.end = len(texts)
        node.links_end = len(links)
        return node

    def _new_label(self, key: tuple[str, str, str]) -> _Label:
        """Give a tag two symbols, so that likeness rests on nesting where classes are no guide."""
        parent_tag, tag, classes = key
        bits = self._bit((parent_tag, tag))
        self.nesting |= bits
        named = tag, "." + _DIGITS.sub("", classes).strip()
        if named in self._symbols or len(self._symbols) < _SHAPE_BITS:
            bits |= self._bit(named)
        label = self._labels[key] = _Label(bits)
        return label

    def _bit(self, symbol: tuple[str, str]) -> int:
        return 1 << self._symbols.setdefault(symbol, len(self._symbols)) % _SHAPE_BITS


def has_picture(node: Node) -> bool:
    """Whether a node is or holds a picture."""
    elements = (item.element for item in node.items if item.tag != TEXT)
    return any(next(each.iter("img", "picture", "amp-img"), None) is not None for each in elements)


def share(facts: Sequence[object]) -> float:
    """Return the share of `facts` that are true."""
    return sum(map(bool, facts)) / len(facts)


def middle(numbers: Sequence[int]) -> int:
    """Return the median, or the greater of the two in the middle."""
    return sorted(numbers)[len(numbers) // 2]


def spread(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    """Return at most `most` of the items, evenly spaced."""
    if len(items) <= most:
        return items
    return [items[at * len(items) // most] for at in range(most)]


def join(siblings: Sequence[Node]) -> Node:
    """Return the RUN of neighbouring nodes."""
    first, last = siblings[0], siblings[-1]
    assert first.parent is not None, "a root has no siblings"
    shape = _TEXT_BIT
    for node in siblings:
        shape |= node.shape
    return Node(
        first.parent.element,
        RUN,
        first.classes,
        first.parent,
        list(siblings),
        shape,
        first.start,
        last.end,
        first.links_start,
        last.links_end,
    )
