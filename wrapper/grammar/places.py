"""Places between the tags and texts of a page, found by walking its tree.

A grammar reads a page as a stream of tags and texts, but most of the stream is skipped, so it is
never built. Blank text and unseen elements (scripts and the like) are not part of it.
"""

from collections.abc import Iterator
from typing import Literal

from uwm.page import UNSEEN, Element

Place = tuple[Literal["start", "text", "tail", "end"], Element]
"""Just before an element's start tag, its text, the text after it, or its end tag."""


def inside(element: Element) -> Place:
    """Return the first place within `element`."""
    text = element.text
    if text and not text.isspace():
        return "text", element
    return _settle(next(iter(element), None), element)


def after(element: Element) -> Place:
    """Return the place that follows the end tag of `element`. After the root it is its tail."""
    tail = element.tail
    parent = element.getparent()
    if parent is None or (tail and not tail.isspace()):
        return "tail", element
    return _settle(element.getnext(), parent)


def past(place: Place) -> Place:
    """Return the place after the whole element, the text or the end tag that `place` is at."""
    kind, element = place
    if kind in ("start", "end"):
        return after(element)
    parent = parent_of(place)
    assert parent is not None, "nothing follows the root"
    following = _settle(next(iter(element), None) if kind == "text" else element.getnext(), parent)
    # Texts that only a script divides are one text.
    while following[0] == "tail":
        following = _settle(following[1].getnext(), parent)
    return following


def onward(place: Place) -> Place:
    """Return the very next place, which is inside the element if `place` is at a start tag."""
    return inside(place[1]) if place[0] == "start" else past(place)


def parent_of(place: Place) -> Element | None:
    """Return the element that `place` lies directly within."""
    kind, element = place
    return element if kind in ("text", "end") else element.getparent()


def text_at(place: Place) -> str:
    """Return the text that starts at `place`."""
    kind, element = place
    parts = [element.text if kind == "text" else element.tail]
    for sibling in element if kind == "text" else element.itersiblings():
        if sibling.tag not in UNSEEN:
            break
        parts.append(sibling.tail)
    return " ".join(filter(None, parts))


def between(start: Place, end: Place) -> Iterator[Place]:
    """Yield the place of each text, and of each largest element, that lies wholly in a stretch."""
    holder = parent_of(end)
    cut = (
        set() if holder is None or holder is parent_of(start) else {holder, *holder.iterancestors()}
    )
    while start != end:
        if start[0] == "start" and start[1] in cut:
            start = onward(start)
            continue
        if start[0] != "end":
            yield start
        start = past(start)


def _settle(element: Element | None, parent: Element) -> Place:
    while element is not None:
        if element.tag not in UNSEEN:
            return "start", element
        if element.tail and not element.tail.isspace():
            return "tail", element
        element = element.getnext()
    return "end", parent
