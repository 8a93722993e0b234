"""The text that a reader sees, and how the texts of neighbouring nodes join."""

import re
from collections.abc import Iterable

from uwm.page.parsing import Element

UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "select"})
# Elements that run on within a line, so that their edges need not be the edges of words.
INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "em", "font", "i"}
    | {"ins", "mark", "nobr", "q", "s", "small", "span", "strike", "strong", "sub", "sup"}
    | {"time", "tt", "u", "var", "wbr"}
)

_CURRENCY_SIGNS = frozenset("$£€¥₹")

# The parser lets no NUL into the tree, so one can stand for the edge of an inline element.
_EDGE = "\0"
_EDGE_BETWEEN_DIGITS = re.compile(r"\0(?<=\d\0)\0*(?=\d)")


def fold(text: str) -> str:
    """Turn each run of whitespace into one space, and trim the ends."""
    return " ".join(text.split())


def visible_text(*nodes: Element | str) -> str:
    """Return the folded text of a run of elements (without their tails) and bare strings.

    Mark-up inside a word does not split it. Blocks, neighbouring elements and numbers stay apart.
    """
    if len(nodes) == 1 and not isinstance(only := nodes[0], str) and not len(only):
        return "" if only.tag in UNSEEN else fold(only.text or "")
    parts: list[str] = []
    edge = " "
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
            edge = _EDGE
        elif node.tag not in UNSEEN:
            parts += (edge if node.tag in INLINE else " ", node.text or "")
            _gather(node, parts)
            parts.append(_EDGE if node.tag in INLINE else " ")
            edge = " "
    text = "".join(parts)
    if _EDGE in text:
        text = _EDGE_BETWEEN_DIGITS.sub(" ", text).replace(_EDGE, "")
    return fold(text)


def _gather(children: Iterable[Element], parts: list[str]) -> None:
    # This runs for every element of every record, so it adds no empty strings and builds no tuples.
    add, gap = parts.append, _EDGE
    for child in children:
        tag, text = child.tag, child.text
        is_inline = tag in INLINE
        add(gap if is_inline else " ")
        if is_inline or tag not in UNSEEN:
            if text:
                add(text)
            if len(child):
                _gather(child, parts)
            add(_EDGE if is_inline else " ")
        if tail := child.tail:
            add(tail)
            gap = _EDGE
        else:
            # Two elements with nothing between them are nearly always set apart by a style sheet.
            gap = _EDGE if tag == "wbr" or text in _CURRENCY_SIGNS else " "
