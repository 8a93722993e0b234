"""Plan to Python functions, for a query that only filters rows and picks some of their columns.

It means the same as the SQL of `compiler.py`, and the tests hold both against one oracle.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from uwm.kif import plan
from uwm.kif.queries import Query
from uwm.kif.replies import Row
from uwm.kif.shapes import head_columns
from uwm.ontology import Value

Cells = Mapping[str, Any]
"""A stored row, by the names of its SQL columns."""

_Test = Callable[[Cells], bool]
_Getter = Callable[[Cells], Any]

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "=<": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
}
_MIRRORED = {"<": ">", "=<": ">="}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(frozen=True, slots=True)
class RowFilter:
    """One branch of a query, with its constants."""

    relation: str
    matches: _Test
    head: Callable[[Cells], Row]
    """Gives the tuple that a matching row yields."""
    key_columns: tuple[str, ...]
    """The columns in the head, sorted, so that many queries have the same."""
    key: Callable[[Row], Row]
    """Gives their values in a tuple."""
    required: Mapping[str, Value]
    """The constants that some columns must equal."""


def row_filters(query: Query) -> list[RowFilter]:
    """Return the branches of a query whose shape `is_filter`."""
    slots = (parameter.slot for parameter in query.shape.parameters)
    builder = _FilterBuilder(dict(zip(slots, query.constants, strict=True)))
    return list(map(builder.branch, query.shape.selection.branches))


def _tuple_getter(keys: Sequence[Any]) -> Callable[[Any], Row]:
    """Like `itemgetter`, but it gives a tuple for one key too."""
    if len(keys) > 1:
        return operator.itemgetter(*keys)
    (key,) = keys
    return lambda items: (items[key],)


class _FilterBuilder:
    def __init__(self, constants: Mapping[int, Value]) -> None:
        self._constants = constants

    def branch(self, branch: plan.Branch) -> RowFilter:
        names = [term.name if isinstance(term, plan.ScanColumn) else "" for term in branch.head]
        columns = head_columns(branch)
        return RowFilter(
            branch.scans[0].relation,
            self._connect("and", branch.conditions),
            _tuple_getter(names) if all(names) else self._tuple(branch.head),
            columns,
            _tuple_getter(list(map(names.index, columns))),
            dict(self._required(branch.conditions)),
        )

    def _required(self, conditions: Sequence[plan.Condition]) -> Iterator[tuple[str, Value]]:
        for condition in conditions:
            match condition:
                case plan.Compare("=", plan.ScanColumn(name=name), plan.Parameter(slot=slot)):
                    yield name, self._constants[slot]

    def _tuple(self, terms: Sequence[plan.Term]) -> Callable[[Cells], Row]:
        getters = list(map(self._term, terms))
        return lambda row: tuple(get(row) for get in getters)

    def _term(self, term: plan.Term) -> _Getter:
        match term:
            case plan.ScanColumn():
                return operator.itemgetter(term.name)
            case plan.Calculation(operator=sign):
                left, right = self._term(term.left), self._term(term.right)
                return lambda row: _calculate(sign, left(row), right(row))
        value = self._constants[term.slot] if isinstance(term, plan.Parameter) else None
        return lambda _: value

    def _condition(self, condition: plan.Condition) -> _Test:
        match condition:
            case plan.Compare():
                return self._comparison(condition)
            case plan.Among():
                get = self._term(condition.term)
                values = {self._constants[each.slot] for each in condition.constants}
                return lambda row: get(row) in values
            case plan.Branch():
                return self._connect("and", condition.conditions)
            case plan.Connective(operator="not", operands=[operand]):
                test = self._condition(operand)
                return lambda row: not test(row)
        return self._connect(condition.operator, condition.operands)

    def _connect(self, connective: str, operands: Sequence[plan.Condition]) -> _Test:
        """Nested pairs run several times as fast as `all` or `any` over a generator."""
        if not operands:
            return lambda _: connective != "or"
        if len(operands) == 1:
            return self._condition(operands[0])
        half = len(operands) // 2
        one, other = (
            self._connect(connective, part) for part in (operands[:half], operands[half:])
        )
        if connective == "and":
            return lambda row: one(row) and other(row)
        if connective == "or":
            return lambda row: one(row) or other(row)
        return lambda row: one(row) == other(row)

    def _comparison(self, compare: plan.Compare) -> _Test:
        """A missing value equals another, and meets no other comparison."""
        match compare.left, compare.right:
            case plan.ScanColumn(name=name), plan.Parameter(slot=slot):
                return _test_column(name, compare.operator, self._constants[slot])
            case plan.Parameter(slot=slot), plan.ScanColumn(name=name) if (
                compare.operator in _MIRRORED
            ):
                return _test_column(name, _MIRRORED[compare.operator], self._constants[slot])
        left, right = self._term(compare.left), self._term(compare.right)
        if compare.operator == "=":
            return lambda row: left(row) == right(row)
        holds = _COMPARISONS[compare.operator]
        return lambda row: (
            (one := left(row)) is not None
            and (other := right(row)) is not None
            and holds(one, other)
        )


def _test_column(name: str, sign: str, constant: Value) -> _Test:
    """The usual comparison, with fewer calls than the general one."""
    if sign == "=":
        return lambda row: row[name] == constant
    holds = _COMPARISONS[sign]
    return lambda row: (value := row[name]) is not None and holds(value, constant)


def _calculate(sign: str, left: float | None, right: float | None) -> float | None:
    if left is None or right is None or (sign == "/" and not right):
        return None
    result: float = _ARITHMETIC[sign](left, right)
    return result if math.isfinite(result) else None
