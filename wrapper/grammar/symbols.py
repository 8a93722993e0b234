"""What a grammar is made of. A start tag, its content and its end tag are one symbol."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from lxml.html import defs

from uwm.page import Element as HtmlElement

VOID_TAGS = frozenset(defs.empty_tags)
"""Elements that have no content, and so need no end tag in a grammar."""


class Terminal(StrEnum):
    """The terminals that are not tags."""

    TEXT = "text"
    """Free text between tags."""
    NODE = "node"
    """One text, or one whole element."""
    ANY = "any"
    """Anything, and as little as will do. What follows it may lie at any depth."""


class Attribute(NamedTuple):
    """A condition on a start tag, as in `_border`, `_valign(top)` or `_id(row*)`."""

    name: str
    value: str | None = None
    is_prefix: bool = False

    def holds(self, element: HtmlElement) -> bool:
        """Whether `element` meets it. A class is a set of words; other values ignore case."""
        actual = element.get(self.name)
        if actual is None or self.value is None:
            return actual is not None
        if self.name == "class":
            return self._is_among(actual)
        actual, wanted = actual.strip().lower(), self.value.lower()
        return actual.startswith(wanted) if self.is_prefix else actual == wanted

    def _is_among(self, classes: str) -> bool:
        wanted = (self.value or "").split()
        if wanted and wanted[0] not in classes:
            return False
        words = classes.split()
        if self.is_prefix and wanted:
            stem = wanted.pop()
            if not any(word.startswith(stem) for word in words):
                return False
        return all(word in words for word in wanted)


class Element(NamedTuple):
    """A generalised tag with what must lie between it and its end tag."""

    tag: str
    attributes: tuple[Attribute, ...] = ()
    content: Alternative = (Terminal.ANY,)

    def opens(self, element: HtmlElement) -> bool:
        """Whether the start tag of `element` matches, whatever its content."""
        if element.tag != self.tag:
            return False
        for attribute in self.attributes:  # noqa: SIM110 (a generator would double the time)
            if not attribute.holds(element):
                return False
        return True


@dataclass(frozen=True, slots=True)
class Nonterminal:
    """A use of a production's name."""

    name: str


Symbol = Terminal | Element | Nonterminal
Alternative = tuple[Symbol, ...]
Productions = Mapping[str, tuple[Alternative, ...]]
"""Each nonterminal's alternatives, the preferred one first. The first name is the start symbol."""


def symbols_in(alternative: Alternative) -> Iterator[Symbol]:
    """Yield every symbol of an alternative, those inside its elements included."""
    for symbol in alternative:
        yield symbol
        if isinstance(symbol, Element):
            yield from symbols_in(symbol.content)
