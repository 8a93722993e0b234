"""Grammars that never need to go back, compiled to plain walks of the tree.

Most learned grammars consist of two loops, which accept whatever an element holds:

    Items -> any Record Items | any                      each Record, at any depth
    Items -> Group Items | Record Items | node Items | ε  each child that is one of them

Since these cannot fail, no choice is ever undone, and the matcher's search can be left out. The
records are the same.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, takewhile
from operator import is_not
from typing import NamedTuple

from uwm.page import UNSEEN
from uwm.page import Element as HtmlElement
from uwm.wrapper.fields import Region
from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.matcher import inside, is_seen, matched_records, past
from uwm.wrapper.grammar.symbols import (
    Alternative,
    Attribute,
    Element,
    Nonterminal,
    Productions,
    Terminal,
)

_ANY, _NODE = Terminal.ANY, Terminal.NODE
_MOST_LOOPS = 32  # They are compiled by recursion.

_Test = Callable[[HtmlElement], bool]
_Hint = tuple[str, str]
"""An attribute that an element must have, if there is one, and a string that its value holds."""


class _Option(NamedTuple):
    """One kind of element that a loop takes."""

    tag: str
    hint: _Hint
    test: _Test
    is_record: bool
    loop: str | None
    """The loop that reads its content, if one does."""


class _Loop(NamedTuple):
    options: list[_Option]
    is_deep: bool


class _NeedsSearchError(Exception):
    """The grammar has more than such loops."""


def record_finder(productions: Productions, record: str) -> Callable[[HtmlElement], list[Region]]:
    """Return the function that gives a page's records, by a search only if it must be."""
    try:
        return _Scanner(productions, record).records
    except _NeedsSearchError:
        return partial(matched_records, Machine(productions, [record]))


class _Scanner:
    def __init__(self, productions: Productions, record: str) -> None:
        self._productions = productions
        self._record = record
        self._loops: dict[str, _Loop] = {}
        self._start = next(iter(productions))
        self._add_loop(self._start)
        if not self._loops[self._start].is_deep:
            raise _NeedsSearchError

    def records(self, root: HtmlElement) -> list[Region]:
        found: list[HtmlElement] = []
        loop = self._loops[self._start]
        if option := _option_for(root, loop.options):
            self._take(root, option, found)
        else:
            self._run(loop, root, found)
        return list(map(Region.of, found))

    def _run(self, loop: _Loop, holder: HtmlElement, found: list[HtmlElement]) -> None:
        if loop.is_deep:
            for element, option in _outermost(holder, loop.options):
                self._take(element, option, found)
            return
        for child in holder:
            if taken := _option_for(child, loop.options):
                self._take(child, taken, found)

    def _take(self, element: HtmlElement, option: _Option, found: list[HtmlElement]) -> None:
        if option.is_record:
            found.append(element)
        if option.loop:
            self._run(self._loops[option.loop], element, found)

    def _add_loop(self, name: str) -> None:
        if name in self._loops:
            return
        again, body = Nonterminal(name), self._productions[name]
        is_deep = body[-1] == (_ANY,) and len(body) == 2 and body[0][::2] == (_ANY, again)
        if is_deep and len(body[0]) == 3:
            heads = [body[0][1]]
        elif body[-2:] == ((_NODE, again), ()) and all(each[1:] == (again,) for each in body[:-2]):
            heads = [each[0] for each in body[:-2]]
        else:
            raise _NeedsSearchError
        if name == self._record or len(self._loops) > _MOST_LOOPS:
            raise _NeedsSearchError
        loop = self._loops[name] = _Loop([], is_deep)
        for head in heads:
            choices = self._productions[head.name] if isinstance(head, Nonterminal) else [(head,)]
            is_record = head == Nonterminal(self._record)
            loop.options.extend([self._option(each, is_record) for each in choices])

    def _option(self, alternative: Alternative, is_record: bool) -> _Option:
        match alternative:
            case [Element(content=[Nonterminal(name)]) as element]:
                self._add_loop(name)
                return _Option(element.tag, _hint(element), _start_test(element), is_record, name)
            case [Element() as element]:
                return _Option(element.tag, _hint(element), _test(element), is_record, None)
        raise _NeedsSearchError


def _option_for(element: HtmlElement, options: list[_Option]) -> _Option | None:
    tag = element.tag
    for option in options:
        if option.tag == tag and option.test(element):
            return option
    return None


def _outermost(
    holder: HtmlElement, options: list[_Option]
) -> Iterator[tuple[HtmlElement, _Option]]:
    """Yield the elements within `holder` that an option takes, but none that lies in another."""
    tags = {option.tag for option in options}
    name, hint = _shared_hint(options)
    pending = list(holder)[::-1]
    while pending:
        top = pending.pop()
        if option := _option_for(top, options):
            yield top, option
            continue
        for element in top.iterdescendants(*tags):
            # This runs for most elements of a page, and rules nearly all out without a call.
            if name and ((value := element.get(name)) is None or hint not in value):
                continue
            if (option := _option_for(element, options)) and is_seen(element, holder):
                yield element, option
                # The walk goes on after this element, and then after each that is around it.
                passed = takewhile(partial(is_not, top), chain([element], element.iterancestors()))
                pending += [later for each in passed for later in each.itersiblings()][::-1]
                break


def _shared_hint(options: list[_Option]) -> _Hint:
    hints = {option.hint for option in options}
    return hints.pop() if len(hints) == 1 else ("", "")


def _hint(symbol: Element) -> _Hint:
    if not symbol.attributes:
        return "", ""
    name, value, _ = symbol.attributes[0]
    return name, next(iter((value or "").split()), "") if name == "class" else ""


def _test(symbol: Element) -> _Test:
    """Return the test for an element that has the symbol's tag, and whose content is no loop."""
    opens = _start_test(symbol)
    match symbol.content:
        case [Terminal.ANY]:
            return opens
        case [Terminal.NODE, Terminal.NODE, Terminal.ANY]:
            return lambda element: opens(element) and _has_two_nodes(element)
        case [Terminal.ANY, Element(tag) as landmark, Terminal.ANY]:
            is_landmark = _test(landmark)

            def holds_landmark(element: HtmlElement) -> bool:
                for inner in element.iterdescendants(tag):
                    if is_landmark(inner) and is_seen(inner, element):
                        return True
                return False

            return lambda element: opens(element) and holds_landmark(element)
    raise _NeedsSearchError


def _start_test(symbol: Element) -> _Test:
    if symbol.tag in UNSEEN:
        raise _NeedsSearchError
    if not symbol.attributes:
        return lambda _: True
    name, hint = _hint(symbol)
    if symbol.attributes == (Attribute(name),):
        return lambda element: element.get(name) is not None
    if symbol.attributes == (Attribute("class", hint),) and hint:
        return lambda element: hint in element.get("class", "").split()
    return symbol.opens


def _has_two_nodes(element: HtmlElement) -> bool:
    first = inside(element)
    return first[0] != "end" and past(first)[0] != "end"
