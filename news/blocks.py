"""A page as the lines of text that a reader sees, in order."""

from dataclasses import dataclass
from itertools import islice

from lxml import etree

from uwm.news.text import length
from uwm.page import UNSEEN, Element, fold
from uwm.page.hidden import is_for_screen_readers
from uwm.page.text import INLINE

_UNSEEN = (
    UNSEEN
    | {"head", "title", "textarea", "button", "iframe", "object", "video", "audio"}
    | {"rt", "rp"}  # The pronunciation that is printed above Japanese and Chinese characters.
)
_INLINE = INLINE | {"img", "picture", "source", "meta", "label", "ruby", "acronym"}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SHORTEST_PROSE = 80
_SHORTEST_FALLBACK = 600
_SET_APART = ("span", "time", "a")
_STYLES = {"a": "linked", "b": "bold", "strong": "bold", "i": "italic", "em": "italic"}


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """Text between two line breaks. `linked`, `bold` and `italic` are shares of it, from 0 to 1."""

    index: int
    text: str
    element: Element
    """The innermost element around the text that is not inline."""
    linked: float
    bold: float
    italic: float
    length: int
    """In Latin letters, so that one threshold serves all scripts."""

    @property
    def is_prose(self) -> bool:
        return self.linked < 0.5 and self.length >= _SHORTEST_PROSE

    @property
    def is_heading(self) -> bool:
        return self.element.tag in HEADINGS


@dataclass(frozen=True)
class Layout:
    """A page's blocks, and the indexes of those that each element touches."""

    blocks: list[Block]
    spans: dict[Element, range]

    def inside(self, element: Element) -> list[Block]:
        span = self.spans.get(element, range(0))
        return self.blocks[span.start : span.stop]

    def text(self, element: Element) -> str:
        return " ".join(block.text for block in self.inside(element))


def lay_out(root: Element) -> Layout:
    """Cut the visible text under `root` into blocks, in one pass."""
    writer = _Writer(root)
    walk = etree.iterwalk(root, events=("start", "end"))
    skipped = None
    for event, element in walk:
        if event == "end":
            if element is not skipped:
                writer.leave(element)
            writer.write(element.tail)
        elif _is_unseen(element):
            skipped = element
            walk.skip_subtree()
        else:
            writer.enter(element)
            writer.write(element.text)
    return Layout(writer.blocks, writer.spans)


def common_ancestor(first: Element, last: Element) -> Element:
    """Return the smallest element that is around both."""
    around = set(first.iterancestors())
    return next((element for element in last.iterancestors() if element in around), first)


def outwards(element: Element, steps: int) -> tuple[Element, ...]:
    """Return an element and its nearest ancestors, `steps` of them at most."""
    return element, *islice(element.iterancestors(), steps)


def _is_unseen(element: Element) -> bool:
    if element.tag == "span":
        # Clipping is how a style hides a text such as "opens new tab" from all but screen readers.
        return is_for_screen_readers(element) or "clip:rect(" in element.get("style", "")
    if element.tag == "noscript":
        # A short one asks for JavaScript. A long one is the story that a script would have shown.
        return len(element.xpath("normalize-space()")) < _SHORTEST_FALLBACK
    return element.tag in _UNSEEN


def _starts_anew(before: str, after: str) -> bool:
    """Say whether two texts touch only because a style sheet sets them apart.

    An example is `Ann Lee<time>May 3`.
    """
    return before.islower() and (after.isupper() or after.isdigit())


class _Writer:
    def __init__(self, root: Element) -> None:
        self.blocks: list[Block] = []
        self.spans: dict[Element, range] = {}
        self._holders = [root]
        self._starts: list[int] = []
        self._pieces: list[str] = []
        self._depth = dict.fromkeys(_STYLES.values(), 0)
        self._styled = self._depth.copy()
        self._size = 0
        self._at_edge = False

    def enter(self, element: Element) -> None:
        tag = str(element.tag)
        if tag not in _INLINE:
            self._end_line()
            self._holders.append(element)
        elif tag in _STYLES:
            self._depth[_STYLES[tag]] += 1
        self._starts.append(len(self.blocks))
        self._at_edge = tag in _SET_APART

    def leave(self, element: Element) -> None:
        tag = str(element.tag)
        if tag not in _INLINE:
            self._end_line()
            self._holders.pop()
        elif tag in _STYLES:
            self._depth[_STYLES[tag]] -= 1
        self.spans[element] = range(self._starts.pop(), len(self.blocks) + bool(self._size))
        self._at_edge = tag in _SET_APART

    def write(self, text: str | None) -> None:
        if not text:
            return
        if self._at_edge and self._pieces and _starts_anew(self._pieces[-1][-1], text[0]):
            self._pieces.append(" ")
        self._at_edge = False
        self._pieces.append(text)
        if size := len(text.strip()):
            self._size += size
            for style, depth in self._depth.items():
                if depth:
                    self._styled[style] += size

    def _end_line(self) -> None:
        if self._size:
            text = fold("".join(self._pieces).replace("\xad", ""))
            shares = {style: size / self._size for style, size in self._styled.items()}
            holder = self._holders[-1]
            self.blocks.append(Block(len(self.blocks), text, holder, length=length(text), **shares))
            self._styled = dict.fromkeys(self._styled, 0)
            self._size = 0
        self._pieces.clear()
