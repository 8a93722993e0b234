"""The part of a page that one record covers."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Self

from uwm.page import Element, visible_text
from uwm.page.parsing import MAX_DEPTH
from uwm.wrapper.fields.passage import Passage

# The unseen elements that may have ordinary ones inside.
_CONTAINERS = ("template", "noscript", "svg")


class Region:
    """A run of `parent`'s children: elements, without their tails, and bare text."""

    __slots__ = ("_passages", "_text", "elements", "nodes", "parent")

    def __init__(self, parent: Element | None, nodes: tuple[Element | str, ...]) -> None:
        self.parent = parent
        self.nodes = nodes
        self.elements = [node for node in nodes if not isinstance(node, str)]
        self._text: str | None = None
        self._passages: dict[Element | None, Passage] = {}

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

    def passage(self, element: Element | None = None) -> Passage:
        """Return the text of one of its elements, or else of all of it, as rules see it."""
        if element not in self._passages:
            nodes = self.nodes if element is None else (element,)
            self._passages[element] = Passage(nodes)
        return self._passages[element]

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

    def is_nth(self, element: Element, number: int) -> bool:
        """Whether `element` has this rank among its namesakes: from 1, or back from -1."""
        if element in self.elements:
            namesakes = self.namesakes(element)
            return number in (rank := namesakes.index(element) + 1, rank - len(namesakes) - 1)
        ahead = (s for s in element.itersiblings(preceding=number > 0) if s.tag == element.tag)
        return len(list(islice(ahead, abs(number)))) == abs(number) - 1

    def namesakes(self, element: Element) -> list[Element]:
        """Return `element` and its siblings within the region that have its tag."""
        parent = element.getparent()
        if parent is None or parent is self.parent:
            return [top for top in self.elements if top.tag == element.tag]
        return [sibling for sibling in parent if sibling.tag == element.tag]


def is_shown(element: Element | None) -> bool:
    """Whether an element lies outside all that has no visible text, such as a `template`."""
    return element is None or next(element.iterancestors(*_CONTAINERS), None) is None
