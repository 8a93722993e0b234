"""Running a grammar over a page's tree.

A grammar reads a page as a stream of tags and texts, but most of the stream is skipped, so it is
never built: the search moves between places in the tree. Blank text and unseen elements (scripts
and the like) are not part of it.

The search tries alternatives in the order written and never visits a state twice at one place,
so the first parse is found in time linear in the page.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from uwm.page import UNSEEN, Element
from uwm.wrapper.fields import Region
from uwm.wrapper.grammar.automaton import AutomatonState, Machine, Opcode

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


@dataclass(slots=True)
class Occurrence:
    """One subtree of the parse: a nonterminal and the stretch of the page that it derives.

    Where a nonterminal repeats by ending in itself, each round is an occurrence of its own.
    """

    nonterminal: str
    start: Place
    end: Place

    def nodes(self) -> list[Element | str]:
        """Return its elements and bare texts, in order."""
        places = between(self.start, self.end)
        return [place[1] if place[0] == "start" else text_at(place) for place in places]


class _Trail(NamedTuple):
    """What a thread of the search has passed, latest first. Threads share their common past."""

    earlier: _Trail | None
    event: tuple[AutomatonState, Place] | _Trail | None


_NOTHING = _Trail(None, None)
_Thread = tuple[AutomatonState, Place, _Trail]


def match(machine: Machine, root: Element) -> list[Occurrence] | None:
    """Return the watched nonterminals' occurrences in page order, or None if there is no parse."""
    trail = _Search().run(machine.start, ("start", root), after(root))
    return None if trail is None else _occurrences(trail)


def matched_records(machine: Machine, root: Element) -> list[Region]:
    """Return what the watched nonterminal derives, wherever that is anything."""
    return [
        Region(parent_of(occurrence.start), tuple(nodes))
        for occurrence in match(machine, root) or ()
        if (nodes := occurrence.nodes())
    ]


@dataclass(slots=True)
class _Search:
    contents: dict[tuple[AutomatonState, Element], _Trail | None] = field(default_factory=dict)

    def run(self, start: AutomatonState, first: Place, end: Place) -> _Trail | None:
        """Match all that lies from `first` to `end`."""
        threads: list[_Thread] = [(start, first, _NOTHING)]
        seen: set[tuple[AutomatonState, Place]] = set()
        while threads:
            state, place, trail = threads.pop()
            opcode = state.opcode
            if opcode is Opcode.ELEMENT:
                if (content := self._element(state, place)) is not None:
                    trail = trail if content is _NOTHING else _Trail(trail, content)
                    threads.append((state.following[0], after(place[1]), trail))
            elif opcode is Opcode.ANY:
                _skip(state, place, trail, end, seen, threads)
            elif opcode is Opcode.ACCEPT:
                if place == end:
                    return trail
            elif (state, place) not in seen:
                seen.add((state, place))
                _advance(state, place, trail, end, threads)
        return None

    def _element(self, state: AutomatonState, place: Place) -> _Trail | None:
        kind, element = place
        if kind != "start" or state.element is None or not state.element.opens(element):
            return None
        if state.content is None:
            return _NOTHING
        key = state.content, element
        if key not in self.contents:
            self.contents[key] = self.run(state.content, inside(element), ("end", element))
        return self.contents[key]


def _advance(
    state: AutomatonState, place: Place, trail: _Trail, end: Place, threads: list[_Thread]
) -> None:
    opcode = state.opcode
    if opcode is Opcode.CHOOSE:
        threads += [(option, place, trail) for option in reversed(state.following)]
    elif opcode is Opcode.ENTER or opcode is Opcode.LEAVE:
        threads.append((state.following[0], place, _Trail(trail, (state, place))))
    elif place != end and place[0] != "end" and (opcode is Opcode.NODE or place[0] != "start"):
        threads.append((state.following[0], past(place), trail))


def _skip(
    state: AutomatonState,
    place: Place,
    trail: _Trail,
    end: Place,
    seen: set[tuple[AutomatonState, Place]],
    threads: list[_Thread],
) -> None:
    """Move `any` on to the next place where what follows it might match."""
    if state.stops == ():
        place = end
    while (state, place) not in seen:
        seen.add((state, place))
        if place == end:
            threads.append((state.following[0], place, trail))
            return
        stop = place if state.stops is None else _first_stop(state, place)
        if stop is None:
            place = past(place)
        elif stop != place:
            place = stop
        else:
            threads += [(state, onward(stop), trail), (state.following[0], stop, trail)]
            return


def _first_stop(state: AutomatonState, place: Place) -> Place | None:
    """Return the first stop at or within the element at `place`. lxml does the walking."""
    if place[0] != "start" or state.stops is None:
        return None
    top = place[1]
    for element in top.iter(*state.stop_tags):
        for stop in state.stops:
            if stop.opens(element) and is_seen(element, top):
                return "start", element
    return None


def is_seen(element: Element | None, top: Element) -> bool:
    """Whether an element within `top` lies in no unseen element below that."""
    while element is not None and element is not top:
        if element.tag in UNSEEN:
            return False
        element = element.getparent()
    return True


def _occurrences(trail: _Trail) -> list[Occurrence]:
    found: list[Occurrence] = []
    ends: list[Place] = []
    pending: list[_Trail | None] = [trail]
    while pending:  # A trail runs backwards, so each end is met before its start.
        if (link := pending.pop()) is None:
            continue
        pending.append(link.earlier)
        if isinstance(link.event, _Trail):
            pending.append(link.event)
        elif link.event is not None:
            state, place = link.event
            if state.opcode is Opcode.LEAVE:
                ends.append(place)
            else:
                found.append(Occurrence(state.nonterminal, place, ends.pop()))
    return found[::-1]
