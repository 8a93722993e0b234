"""The sentences that answer a question K, written and read.

    (= K (setof ...))         the whole result; (= K value) for one that is not a set
    (subset (setof ...) K)    these are in the result
    (disjoint (setof ...) K)  these are not
    (reason CODE "text")      why there is no answer

A reply may be megabytes long, so it is read by one regexp and a stack, with no tree of nodes.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from uwm.errors import UwmError
from uwm.kif.questions import Kind, Question, read_question
from uwm.kif.syntax import DELIMITERS, print_value, unescape
from uwm.ontology import Value

Row = tuple[Value, ...]

_TOKEN = re.compile(rf"""[()]|"(?:[^"\\]++|\\.)*+"?|(?:[^{DELIMITERS}]++|'|\\.)++""", re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]++(\.[0-9]++)?(e[+-]?[0-9]++)?")
_CONSTANTS = {"true": True, "false": False, "bottom": None}


class Reply(NamedTuple):
    """The rows that a sentence places inside and outside a result. Dates come as strings."""

    added: list[Row]
    removed: list[Row]


def print_element(question: Question, row: Row) -> str:
    """Return a row as it stands in a reply: `(listof 250 1 "SW7")`, or a bare value."""
    if question.kind in (Kind.TUPLES, Kind.TUPLE):
        return f"(listof {' '.join(map(print_value, row))})"
    return print_value(row[0])


def result_sentence(question: Question, rows: Sequence[Row]) -> str:
    """Return the true sentence that gives the whole answer to a question of any kind."""
    if question.kind.is_set:
        return set_sentence(question, [print_element(question, row) for row in rows])
    (row,) = rows
    if question.kind is Kind.TRUTH:
        return question.text if row[0] else f"(not {question.text})"
    undefined = all(value is None for value in row)
    return f"(= {question.text} {'bottom' if undefined else print_element(question, row)})"


def set_sentence(question: Question, elements: Iterable[str]) -> str:
    """Return the sentence that these printed elements are the whole result."""
    return f"(= {question.text} {_setof(elements)})"


def change_sentence(question: Question, added: Sequence[str], removed: Sequence[str]) -> str:
    """Return the sentence that some printed elements are in the result and others are not."""
    subset = f"(subset {_setof(added)} {question.text})"
    if not removed:
        return subset
    disjoint = f"(disjoint {_setof(removed)} {question.text})"
    return f"(and {subset} {disjoint})" if added else disjoint


def reason_sentence(code: str, text: str) -> str:
    """Return the sentence that says why a request got no answer."""
    return f"(reason {code} {print_value(text)})"


def read_reply(question: Question, body: str) -> Reply:
    """Return the rows in a reply to `question`. A whole result counts as added."""
    sentence = _read(body)
    if question.kind is Kind.TRUTH:
        # The question may begin with `not` too.
        return Reply([(_negations(sentence) == _negations(_read(question.text)),)], [])
    reply = Reply([], [])
    match sentence:
        case [_BareToken("="), _, value] if not question.kind.is_set:
            row = (None,) * len(question.columns) if value is None else _row(question, value)
            reply.added.append(row)
        case [_BareToken("and"), *parts]:
            for part in parts:
                _gather(question, part, reply)
        case _:
            _gather(question, sentence, reply)
    return reply


def question_in(body: str) -> Question:
    """Return the `kappa` that a reply is about, which is how the answer to a short query reads."""
    start, depth, previous = None, 0, 0
    for token in _TOKEN.finditer(body):
        if start is not None:
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0:
                return read_question(body[start : token.end()])
        elif token[0] == "kappa":
            start, depth = previous, 1
        previous = token.start()
    raise _unreadable("it does not repeat the query")


def read_reason(body: str) -> tuple[str, str]:
    """Return the code and the text of a `reason` sentence."""
    match _read(body):
        case [_BareToken("reason"), _BareToken(code), str(text)]:
            return code, text
    raise _unreadable("it is not (reason CODE text)")


class _BareToken:
    """A token that is no value. It must not pass for the string of the same letters."""

    __slots__ = __match_args__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


def _setof(elements: Iterable[str]) -> str:
    return f"({' '.join(('setof', *elements))})"


def _read(text: str) -> Any:
    """Return nested lists of values and words."""
    current: list[Any] = []
    enclosing = []
    known: dict[str, Any] = dict(_CONSTANTS)
    for token in _TOKEN.findall(text):
        if token == "(":
            enclosing.append(current)
            current = []
        elif token == ")":
            if not enclosing:
                raise _unreadable("a ) closes nothing")
            enclosing[-1].append(current)
            current = enclosing.pop()
        else:
            if token not in known:
                known[token] = _atom(token)
            current.append(known[token])
    if enclosing or len(current) != 1:
        raise _unreadable("it is not one whole sentence")
    return current[0]


def _atom(token: str) -> Value | _BareToken:
    if token[0] == '"':
        return unescape(token[1:-1])
    return float(token) if _NUMBER.fullmatch(token) else _BareToken(token)


def _gather(question: Question, sentence: Any, reply: Reply) -> None:
    match sentence:
        case [_BareToken("="), _, [_BareToken("setof"), *elements]]:
            rows = reply.added
        case [_BareToken("subset"), [_BareToken("setof"), *elements], _]:
            rows = reply.added
        case [_BareToken("disjoint"), [_BareToken("setof"), *elements], _]:
            rows = reply.removed
        case _:
            raise _unreadable("it is no =, subset or disjoint sentence about a set")
    rows.extend(_row(question, element) for element in elements)


def _row(question: Question, element: Any) -> Row:
    row = tuple(element[1:]) if isinstance(element, list) else (element,)
    if len(row) != len(question.columns) or not {list, _BareToken}.isdisjoint(map(type, row)):
        raise _unreadable(f"a row is not a value for each of {', '.join(question.columns)}")
    return row


def _negations(sentence: Any) -> int:
    depth = 0
    while True:
        match sentence:
            case [_BareToken(name), negated] if name.casefold() == "not":
                sentence, depth = negated, depth + 1
            case _:
                return depth


def _unreadable(cause: str) -> UwmError:
    return UwmError(f"The reply cannot be read: {cause}. Check that the agent is a UWM.")
