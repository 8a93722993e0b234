"""A grammar as finite automata, one for the content of each element that it names.

Recursion is allowed inside an element, where the tree bounds it, and at the end of an
alternative, where it is a loop. What an element may hold is then a regular language, and that
is why a grammar runs in linear time.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum, auto

from uwm.wrapper.grammar.symbols import Alternative, Element, Nonterminal, Productions, Terminal

_MAX_STATES = 50_000
_MAX_CALLS = 100


class GrammarError(ValueError):
    """A production that cannot be run. The caller knows where it stands in the file."""

    def __init__(self, cause: str, nonterminal: str) -> None:
        super().__init__(cause)
        self.nonterminal = nonterminal


class Opcode(Enum):
    """What a state does."""

    ELEMENT = auto()
    TEXT = auto()
    NODE = auto()
    ANY = auto()
    CHOOSE = auto()
    ENTER = auto()
    LEAVE = auto()
    ACCEPT = auto()


@dataclass(slots=True, eq=False)
class AutomatonState:
    """One state. `following` holds the next one, or for CHOOSE each option, the best first."""

    opcode: Opcode
    following: list[AutomatonState] = field(default_factory=list)
    nonterminal: str = ""
    element: Element | None = None
    content: AutomatonState | None = None
    """For ELEMENT, the automaton of its content; None if anything will do."""
    stops: tuple[Element, ...] | None = None
    """For ANY, the only elements worth stopping at; None if it must try every place."""
    stop_tags: frozenset[str] = frozenset()


_OPCODES = {Terminal.TEXT: Opcode.TEXT, Terminal.NODE: Opcode.NODE, Terminal.ANY: Opcode.ANY}


@dataclass(frozen=True)
class _Calls:
    """The nonterminals being expanded, outermost first."""

    loops: dict[str, AutomatonState] = field(default_factory=dict)
    """Those with nothing left to match after this point, and the state that starts each."""
    waiting: tuple[str, ...] = ()


class Machine:
    """A compiled grammar that reports where the `watched` nonterminals begin and end."""

    def __init__(self, productions: Productions, watched: Collection[str] = ()) -> None:
        self._productions = productions
        self._watched = watched
        self._states: list[AutomatonState] = []
        self._accept = self._state(Opcode.ACCEPT)
        self.start = self._expand(next(iter(productions)), self._accept, _Calls())
        contents: dict[Alternative, AutomatonState | None] = {(Terminal.ANY,): None}
        for state in self._states:  # The list grows as contents are compiled.
            if state.element is not None:
                content = state.element.content
                if content not in contents:
                    contents[content] = self._sequence(content, self._accept, _Calls())
                state.content = contents[content]
        for state in self._states:
            if state.opcode is Opcode.ANY:
                state.stops = _first_elements(state.following[0])
                state.stop_tags = frozenset(stop.tag for stop in state.stops or ())

    def _state(
        self, opcode: Opcode, *following: AutomatonState, nonterminal: str = ""
    ) -> AutomatonState:
        state = AutomatonState(opcode, list(following), nonterminal)
        self._states.append(state)
        return state

    def _expand(self, name: str, then: AutomatonState, calls: _Calls) -> AutomatonState:
        if name in calls.loops:
            return self._loop_back(name, calls)
        if name in calls.waiting:
            cause = (
                f"{name} leads back to itself with more still to match. Repeat at the end, as in "
                f"{name} -> tr any /tr {name} | ε"
            )
            raise GrammarError(cause, name)
        if len(self._states) > _MAX_STATES or len(calls.loops) + len(calls.waiting) > _MAX_CALLS:
            raise GrammarError(f"the grammar is too large to run once {name} is spelled out", name)
        start = choice = self._state(Opcode.CHOOSE)
        if name in self._watched:
            start = self._state(Opcode.ENTER, choice, nonterminal=name)
            then = self._state(Opcode.LEAVE, then)
        inner = _Calls({**calls.loops, name: start}, calls.waiting)
        choice.following = [self._sequence(each, then, inner) for each in self._productions[name]]
        return start

    def _loop_back(self, name: str, calls: _Calls) -> AutomatonState:
        """End `name` and all that it called, then start it anew: each round is an occurrence."""
        names = list(calls.loops)
        state = calls.loops[name]
        for ended in names[names.index(name) :]:
            if ended in self._watched:
                state = self._state(Opcode.LEAVE, state)
        return state

    def _sequence(
        self, symbols: Alternative, then: AutomatonState, calls: _Calls
    ) -> AutomatonState:
        state = then
        for symbol in reversed(symbols):
            if isinstance(symbol, Nonterminal):
                state = self._expand(symbol.name, state, calls)
            elif isinstance(symbol, Element):
                state = self._state(Opcode.ELEMENT, state)
                state.element = symbol
            else:
                state = self._state(_OPCODES[symbol], state)
            calls = _Calls(waiting=(*calls.waiting, *calls.loops))
        return state


def _first_elements(start: AutomatonState) -> tuple[Element, ...] | None:
    """Return the elements that can be matched first from `start`, or None if a text can."""
    found: dict[Element, None] = {}
    seen = {start}
    pending = [start]
    while pending:
        state = pending.pop()
        if state.opcode in (Opcode.TEXT, Opcode.NODE, Opcode.ANY):
            return None
        if state.element is not None:
            found[state.element] = None
        else:
            pending += [each for each in state.following if each not in seen]
            seen.update(state.following)
    return tuple(found)
