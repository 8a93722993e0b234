"""The text that a selector's parts take from an element: a line, an attribute, a stretch."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from uwm.page import Element, fold, visible_text
from uwm.page.text import INLINE
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import Part, nth

Nodes = Sequence[Element | str]

COLONS = (":", "：")


def text_at(region: Region, element: Element | None, parts: Sequence[Part]) -> str:
    """Return the text of an element, or of a part of it. None stands for the whole record."""
    if not parts and element is not None and not len(element):
        return fold(element.text or "")
    return cut(visible_text(*nodes_at(region, element, parts)), parts)


def nodes_at(region: Region, element: Element | None, parts: Sequence[Part]) -> Nodes:
    """Return what is left of an element by the parts that follow its markup."""
    for kind, number, text in parts:
        if kind == "text":
            own = [node for node in region.content(element) if is_bare_text(node)]
            return nth(own, number) if number else [" ".join(map(str, own))]
        if kind == "line":
            return next(iter(nth(lines(region.content(element)), number)), [])
        if element is None:
            continue
        if kind == "tail":
            return [element.tail or ""]
        if kind in ("alt", "attr"):
            return [element.get(text or "alt", "")]
    return region.nodes if element is None else [element]


def cut(text: str, parts: Sequence[Part]) -> str:
    """Return what is left of a text by the parts that look only at its characters."""
    for kind, number, mark in parts:
        if kind == "split":
            text = "".join(nth(text.split(mark), number)).strip()
        elif kind == "after":
            text = text.split(mark, 1)[-1].strip()
        elif kind == "before":
            text = text.rsplit(mark, 1)[0].strip()
    return text


def lines(nodes: Nodes) -> Iterator[Nodes]:
    """Split at line breaks and around blocks, and yield the lines that have text."""
    for inline, run in groupby(nodes, _runs_on):
        for line in [list(run)] if inline else [[block] for block in run]:
            if any(map(is_bare_text, line)) or visible_text(*line):
                yield line


def is_bare_text(node: Element | str) -> bool:
    """Whether a node is a text with no element of its own, and more than spaces."""
    return isinstance(node, str) and not node.isspace() and bool(node)


def _runs_on(node: Element | str) -> bool:
    return isinstance(node, str) or node.tag in INLINE or node.tag == "img"
