"""The part of a page that one record covers."""

from collections.abc import Iterator
from typing import Self

from uwm.page import Element, visible_text
from uwm.wrapper.fields.passage import Passage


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
        for top in self.elements:
            yield from top.iter(*tags)

    def lineage(self, element: Element | None) -> list[Element]:
        """Return `element` and its ancestors within the region, innermost first."""
        found = []
        while element is not None and element is not self.parent:
            found.append(element)
            element = element.getparent()
        return found

    def namesakes(self, element: Element) -> list[Element]:
        """Return `element` and its siblings within the region that have its tag."""
        parent = element.getparent()
        if parent is None or parent is self.parent:
            return [top for top in self.elements if top.tag == element.tag]
        return [sibling for sibling in parent if sibling.tag == element.tag]
