"""A query as logic: names resolved, every variable quantified, and `not` pushed inwards."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from uwm.ontology import Relation


@dataclass(eq=False, slots=True)
class Var:
    """One variable. Two of the same name under different quantifiers are different objects."""

    written: str
    offset: int


@dataclass(eq=False, slots=True)
class _WithVariables:
    free: frozenset[Var] = field(default=frozenset(), init=False, repr=False)
    """The variables that it leaves to an enclosing quantifier."""
    binds: frozenset[Var] = field(default=frozenset(), init=False, repr=False)
    """Those of them for which it can supply values, as against only testing them."""


def _free_in(nodes: Iterable[_WithVariables]) -> frozenset[Var]:
    return frozenset().union(*(node.free for node in nodes))


def _bare_variables(terms: Iterable[Term]) -> frozenset[Var]:
    return frozenset(term.var for term in terms if isinstance(term, Reference))


@dataclass(eq=False, slots=True)
class Constant(_WithVariables):
    """A value that is written in the query."""

    value: float | str | bool | None
    offset: int
    is_symbol: bool = False


@dataclass(eq=False, slots=True)
class Reference(_WithVariables):
    """One occurrence of a variable."""

    var: Var
    offset: int

    def __post_init__(self) -> None:
        self.free = frozenset((self.var,))


@dataclass(eq=False, slots=True)
class Arithmetic(_WithVariables):
    """An operator applied from left to right."""

    operator: str
    operands: tuple[Term, ...]
    offset: int

    def __post_init__(self) -> None:
        self.free = _free_in(self.operands)


@dataclass(eq=False, slots=True)
class Comprehension(_WithVariables):
    """The set of the head's values wherever the body holds."""

    variables: frozenset[Var]
    head: tuple[Term, ...]
    body: Sentence

    def __post_init__(self) -> None:
        self.free = _free_in((*self.head, self.body)) - self.variables


@dataclass(eq=False, slots=True)
class Summary(_WithVariables):
    """The size of a set or, with a `position`, that value of its only row."""

    rows: Comprehension
    position: int | None
    offset: int

    def __post_init__(self) -> None:
        self.free = self.rows.free


Term = Constant | Reference | Arithmetic | Summary


@dataclass(eq=False, slots=True)
class Atom(_WithVariables):
    """Some row of a relation has these values."""

    relation: Relation
    arguments: dict[str, Term]

    def __post_init__(self) -> None:
        self.free = _free_in(self.arguments.values())
        self.binds = _bare_variables(self.arguments.values())


@dataclass(eq=False, slots=True)
class Equality(_WithVariables):
    """A term equals one of the others."""

    term: Term
    others: tuple[Term, ...]

    def __post_init__(self) -> None:
        self.free = _free_in((self.term, *self.others))
        sides = (self.term, *self.others) if len(self.others) == 1 else (self.term,)
        self.binds = _bare_variables(sides)


@dataclass(eq=False, slots=True)
class Test(_WithVariables):
    """`<`, `=<` or `contains`."""

    operator: str
    left: Term
    right: Term

    def __post_init__(self) -> None:
        self.free = self.left.free | self.right.free


@dataclass(eq=False, slots=True)
class And(_WithVariables):
    """All hold. With no operands, truth."""

    operands: tuple[Sentence, ...]

    def __post_init__(self) -> None:
        self.free = _free_in(self.operands)
        self.binds = frozenset().union(*(operand.binds for operand in self.operands))


@dataclass(eq=False, slots=True)
class Or(_WithVariables):
    """At least one holds. With no operands, falsehood."""

    operands: tuple[Sentence, ...]

    def __post_init__(self) -> None:
        self.free = _free_in(self.operands)
        self.binds = self.free.intersection(*(operand.binds for operand in self.operands))


@dataclass(eq=False, slots=True)
class Iff(_WithVariables):
    """Both hold or neither does. Spelling that out would double the query at each level."""

    left: Sentence
    right: Sentence

    def __post_init__(self) -> None:
        self.free = self.left.free | self.right.free


@dataclass(eq=False, slots=True)
class Exists(_WithVariables):
    """Some values of the variables make the body hold."""

    variables: frozenset[Var]
    body: Sentence

    def __post_init__(self) -> None:
        self.free = self.body.free - self.variables
        self.binds = self.body.binds - self.variables


@dataclass(eq=False, slots=True)
class Not(_WithVariables):
    """The negation of a sentence into which `negate` cannot push it."""

    operand: Atom | Equality | Test | Exists

    def __post_init__(self) -> None:
        self.free = self.operand.free


Sentence = Atom | Equality | Test | And | Or | Iff | Exists | Not


def negate(sentence: Sentence) -> Sentence:
    """Return the opposite of a sentence, with `not` as far inside as it goes."""
    match sentence:
        case Not():
            return sentence.operand
        case And():
            return Or(tuple(map(negate, sentence.operands)))
        case Or():
            return And(tuple(map(negate, sentence.operands)))
        case Iff():
            return Iff(negate(sentence.left), sentence.right)
    return Not(sentence)


def any_of(operands: Iterable[Sentence]) -> Sentence:
    """Return a disjunction, with the equalities of one variable joined so that an index serves."""
    merged: list[Sentence] = []
    lists: dict[Var, tuple[Term, list[Term]]] = {}
    for operand in operands:
        if isinstance(operand, Equality) and isinstance(operand.term, Reference):
            lists.setdefault(operand.term.var, (operand.term, []))[1].extend(operand.others)
        else:
            merged.append(operand)
    merged.extend(Equality(term, tuple(others)) for term, others in lists.values())
    return merged[0] if len(merged) == 1 else Or(tuple(merged))


def alternatives(sentence: Sentence) -> tuple[Sentence, ...] | None:
    """Return the cases in which a sentence holds, if it has several."""
    match sentence:
        case Or():
            return sentence.operands
        case Equality() if len(sentence.others) != 1:
            return tuple(Equality(sentence.term, (other,)) for other in sentence.others)
        case Iff(left=left, right=right):
            return And((left, right)), And((negate(left), negate(right)))
    return None


class UnboundError(Exception):
    """Nothing gives a variable its values, so the answer would be endless."""

    def __init__(self, var: Var) -> None:
        super().__init__(var.written)
        self.var = var
