"""The text of an element, or of a part of it, tidied to serve as a title."""

from collections.abc import Iterator
from itertools import groupby, islice

from uwm.page import Element, fold, visible_text
from uwm.page.text import INLINE
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.position import Part, nth
from uwm.wrapper.fields.region import Region

_FIRST_LINES = 3
_BADGE_NAMES = hints.words("badge flag sticker ribbon pill new")


def text_at(region: Region, element: Element | None, part: Part | None) -> str:
    """Return the text of an element, or of a part of it. None stands for the whole record."""
    if part is None or part.kind == "match":
        return region.text if element is None else _tidied(region, element)
    if part.kind == "alt":
        return "" if element is None else fold(element.get("alt", ""))
    nodes = _content(region, element)
    if part.kind == "text":
        return fold(" ".join(node for node in nodes if isinstance(node, str)))
    return "".join(_labelled(line)[1] for line in nth(list(_lines(nodes)), part.number))


def bare_parts(region: Region, element: Element | None) -> Iterator[tuple[Part, str, str]]:
    """Yield the texts that have no element of their own, in one that has other content too.

    Each comes as its part, the label that opens it if there is one, and the text itself.
    """
    nodes = _content(region, element)
    if not any(map(_is_bare_text, nodes)):
        return
    lines = list(islice(_lines(nodes), _FIRST_LINES))
    if len(lines) > 1:
        for number, line in enumerate(lines, 1):
            if any(map(_is_bare_text, line)):
                yield Part("line", number), *_labelled(line)
    elif _has_affix(nodes):
        yield Part("text"), "", text_at(region, element, Part("text"))


def _tidied(region: Region, element: Element) -> str:
    text = visible_text(element)
    if len(element):
        # Screen readers get a closing note, such as "opens in a new tab", or a copy of their own.
        for closing in (element[-1], *element[-1][-1:]):
            if hints.is_hidden(closing):
                text = text.removesuffix(visible_text(closing)).rstrip() or text
        for badge in filter(_is_badge, [*element, *reversed(element)]):
            label = visible_text(badge)
            text = text.removeprefix(label).removesuffix(label).strip() or text
        half = text[: len(text) // 2]
        if text == f"{half} {half}" and len(half) > 8:
            text = half
    # Sites that cut a long title short often give the whole of it as a tooltip.
    if text.endswith(("...", "…")) and (stem := text.rstrip(".… ")):
        for holder in (*region.lineage(element), *element.iter("a")):
            if (whole := fold(holder.get("title", ""))).startswith(stem):
                return whole
    return text


def _is_badge(element: Element) -> bool:
    return not _BADGE_NAMES.isdisjoint(hints.words(element.get("class", "")))


def _content(region: Region, element: Element | None) -> list[Element | str]:
    if element is None:
        return list(region.nodes)
    nodes: list[Element | str] = [element.text] if element.text else []
    for child in element:
        nodes += (child, child.tail) if child.tail else (child,)
    return nodes


def _lines(nodes: list[Element | str]) -> Iterator[list[Element | str]]:
    """Split at line breaks and around blocks, and yield the lines that have text."""
    for inline, run in groupby(nodes, _runs_on):
        for line in [list(run)] if inline else [[block] for block in run]:
            if visible_text(*line):
                yield line


def _labelled(line: list[Element | str]) -> tuple[str, str]:
    """Split `<b>Post:</b> Nurse` into its label and its text. Most lines have no label."""
    text = visible_text(*line)
    first = next(node for node in line if visible_text(node))
    label = "" if isinstance(first, str) else visible_text(first)
    if label.endswith(":") and label != text:
        return label, text.removeprefix(label).lstrip()
    return "", text


def _runs_on(node: Element | str) -> bool:
    return isinstance(node, str) or node.tag in INLINE or node.tag == "img"


def _is_bare_text(node: Element | str) -> bool:
    return isinstance(node, str) and bool(node.strip())


def _has_affix(nodes: list[Element | str]) -> bool:
    """Whether one bare text has a label or a badge beside it, rather than highlights in it."""
    others = {node.tag for node in nodes if not isinstance(node, str) and visible_text(node)}
    return sum(map(_is_bare_text, nodes)) == 1 and bool(others) and others <= {"span", "small", "a"}
