"""What an expression asks for, as far as can be told without knowing the relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count

from uwm.kif.errors import mistakes_in
from uwm.kif.forms import COMPREHENSIONS, TERM_OPERATORS, read_binder
from uwm.kif.parser import MAX_DEPTH, parse
from uwm.kif.short import is_short
from uwm.kif.syntax import Expression, Form, Variable, operator_of


class Kind(Enum):
    """The shape of an answer. One that is not a set always has exactly one row."""

    TUPLES = auto()
    """A set of lists: `kappa`, or `setofall` with `listof`."""
    VALUES = auto()
    """A set of bare values: `setofall`."""
    TUPLE = auto()
    """One list: `the` with `listof`."""
    VALUE = auto()
    """One value: `the`, `cardinality` or arithmetic."""
    TRUTH = auto()
    """Whether a sentence holds."""

    @property
    def is_set(self) -> bool:
        """Whether the answer has any number of rows."""
        return self in (Kind.TUPLES, Kind.VALUES)


@dataclass(frozen=True, eq=False, slots=True)
class Question:
    """An expression that somebody asks about: all that is needed to write or read the reply."""

    text: str
    """The expression on one line, without comments."""
    kind: Kind
    columns: tuple[str, ...]
    """A name for each value of a row: the variable without `?`, where there is one."""


def read_question(text: str, max_depth: int = MAX_DEPTH) -> Question:
    """Return what `text` asks. Its length is for the answering side to limit.

    A short query's columns are those of its relation, so here it has none: the KIF in its reply
    names them.
    """
    if is_short(text):
        return Question(text.strip(), Kind.TUPLES, ())
    expression = parse(text, max_bytes=4 * len(text), max_depth=max_depth)
    with mistakes_in(text):
        return question_of(expression)


def question_of(expression: Expression) -> Question:
    """Return what a parsed expression asks."""
    text, operator = str(expression), operator_of(expression)
    if isinstance(expression, Form) and operator in COMPREHENSIONS:
        binder = read_binder(expression)
        one, many = (Kind.TUPLE, Kind.TUPLES) if binder.listed else (Kind.VALUE, Kind.VALUES)
        return Question(text, one if operator == "the" else many, _column_names(binder.head))
    if operator in TERM_OPERATORS:
        return Question(
            text, Kind.VALUE, ("cardinality" if operator == "cardinality" else "value",)
        )
    return Question(text, Kind.TRUTH, ("holds",))


def _column_names(head: Sequence[Expression]) -> tuple[str, ...]:
    reserved = {term.written for term in head if isinstance(term, Variable)}
    spare = (f"value{number}" if number > 1 else "value" for number in count(1))
    names: dict[str, None] = {}
    for term in head:
        if isinstance(term, Variable) and term.written not in names:
            names[term.written] = None
        else:
            names[next(name for name in spare if name not in reserved)] = None
    return tuple(names)
