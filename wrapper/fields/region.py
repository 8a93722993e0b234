"""The part of a page that one record covers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count
from typing import Self

from uwm.page import Element, visible_text
from uwm.page.parsing import MAX_DEPTH

# The unseen elements that may have ordinary ones inside.
_CONTAINERS = ("template", "noscript", "svg")


class Region:
    """A run of `parent`'s children: elements, without their tails, and bare text."""

    __slots__ = ("_ranked", "_siblings", "_text", "elements", "nodes", "parent")

    def __init__(self, parent: Element | None, nodes: tuple[Element | str, ...]) -> None:
        self.parent = parent
        self.nodes = nodes
        self.elements = [node for node in nodes if not isinstance(node, str)]
        self._text: str | None = None
        self._siblings: dict[tuple[Element | None, object], dict[Element, int]] = {}
        self._ranked: dict[str, list[list[tuple[int, Element]]]] = {}

    @classmethod
    def of(cls, element: Element) -> Self:
        """Return the region of a record that is one element."""
        return cls(element.getparent(), (element,))

    @property
    def text(self) -> str:
        """All its visible text."""
        if self._text is None:
            self._text = visible_text(*self.nodes)
        return self._text

    def content(self, element: Element | None) -> list[Element | str]:
        """Return the children and bare texts of an element. None stands for the whole record."""
        if element is None:
            return list(self.nodes)
        nodes: list[Element | str] = [element.text] if element.text else []
        for child in element:
            nodes += (child, child.tail) if child.tail else (child,)
        return nodes

    def iter(self, *tags: str) -> Iterator[Element]:
        """Yield its elements at any depth in page order, all or those with one of `tags`."""
        if len(self.elements) == 1:
            return self.elements[0].iter(*tags)
        return chain.from_iterable(top.iter(*tags) for top in self.elements)

    def lineage(self, element: Element | None, most: int = MAX_DEPTH) -> list[Element]:
        """Return `element` and its ancestors within the region, innermost first."""
        found: list[Element] = []
        while element is not None and element is not self.parent and len(found) < most:
            found.append(element)
            element = element.getparent()
        return found

    def ranks(self, element: Element) -> tuple[int, int]:
        """Return an element's rank among the siblings with its tag: from 1, and back from -1."""
        parent, tag = key = element.getparent(), element.tag
        if key not in self._siblings:
            siblings = self.elements if parent is None or parent is self.parent else parent
            alike = [sibling for sibling in siblings if sibling.tag == tag]
            self._siblings[key] = dict(zip(alike, count(1)))
        ranks = self._siblings[key]
        return ranks[element], ranks[element] - len(ranks) - 1

    def ranked(self, tag: str, rank: int) -> list[Element]:
        """Return its elements with this tag and rank. A wide row is indexed once for all ranks."""
        if tag not in self._ranked:
            groups: dict[object, list[tuple[int, Element]]] = defaultdict(list)
            for placed in enumerate(self.iter(tag)):
                parent = placed[1].getparent()
                groups[(parent, placed[1].tag) if tag == "*" else parent].append(placed)
            self._ranked[tag] = list(groups.values())
        at, least = rank - (rank > 0), abs(rank)
        found = sorted([group[at] for group in self._ranked[tag] if len(group) >= least])
        return [element for _, element in found]


def is_shown(element: Element | None) -> bool:
    """Whether an element lies outside all that has no visible text, such as a `template`."""
    return element is None or next(element.iterancestors(*_CONTAINERS), None) is None
