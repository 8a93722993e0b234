"""Types: which values may be compared, and how symbols, dates and `bottom` take part."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from uwm.kif import logic, plan
from uwm.kif.errors import MistakeError
from uwm.kif.layout import folded_name, storable
from uwm.ontology import Datatype, Value
from uwm.ontology.dates import in_utc

_TYPES = {str: Datatype.STRING, float: Datatype.NUMBER, bool: Datatype.BOOLEAN}
_EXAMPLES = {
    Datatype.STRING: '"SW6" or \'sw6',
    Datatype.NUMBER: "400",
    Datatype.BOOLEAN: "true",
    Datatype.DATE: '"2026-01-31"',
}


class Placed(NamedTuple):
    """A term, and where to point if it has the wrong type."""

    term: plan.Term
    offset: int


def value_type(datatype: Datatype) -> Datatype:
    """Return the type that a query sees: titles, links and the like are all strings."""
    return Datatype.STRING if datatype.is_text else datatype


def require(datatype: Datatype, operand: Placed, operator: str) -> plan.Term:
    """Return an operand of an operator that takes only one type."""
    term = operand.term
    if term.type not in (None, datatype):
        cause = f"{operator} takes a {datatype} such as {_EXAMPLES[datatype]}, not a {term.type}."
        raise MistakeError("type-mismatch", cause, operand.offset)
    return plan.Missing(datatype) if isinstance(term, plan.Missing) else term


class Comparisons:
    """Makes the conditions of one plan, and collects its constants in the form that each needs."""

    def __init__(self) -> None:
        self.constants: list[Value] = []

    def constant(self, constant: logic.Constant) -> plan.Term:
        """Return the slot of a constant."""
        if constant.value is None:
            return plan.Missing()
        datatype = _TYPES[type(constant.value)]
        # Cleaned as stored text is, so that what was loaded is found by the same characters.
        return self._slot(storable(constant.value), datatype, constant.is_symbol)

    def equality(self, subject: Placed, others: list[Placed]) -> plan.Condition:
        """Return the condition that a term equals one of the others."""
        cases: list[plan.Condition] = []
        lists: dict[bool, tuple[plan.Term, list[plan.Parameter]]] = {}
        for other in others:
            left, right = self._aligned(subject, other)
            if isinstance(left, plan.Parameter | plan.Missing):
                cases.append(_equal(right, left))
            elif isinstance(right, plan.Parameter):
                lists.setdefault(_is_symbol(other.term), (left, []))[1].append(right)
            else:
                cases.append(_equal(left, right))
        for left, constants in lists.values():
            alone = len(constants) == 1
            cases.append(
                _equal(left, constants[0]) if alone else plan.Among(left, tuple(constants))
            )
        return cases[0] if len(cases) == 1 else plan.Connective("or", tuple(cases))

    def test(self, operator: str, first: Placed, second: Placed) -> plan.Condition:
        """Return an ordering or `contains`, which a missing value never meets."""
        if operator == "contains":
            left = self._folded(require(Datatype.STRING, first, operator))
            right = self._folded(require(Datatype.STRING, second, operator))
        else:
            left, right = self._aligned(first, second)
            if Datatype.BOOLEAN in (left.type, right.type):
                cause = "Booleans have no order. Compare them with = or /=."
                raise MistakeError("type-mismatch", cause, first.offset)
        if isinstance(left, plan.Missing) or isinstance(right, plan.Missing):
            return plan.FALSE
        return plan.Compare(operator, left, right)

    def _aligned(self, first: Placed, second: Placed) -> tuple[plan.Term, plan.Term]:
        """Return two terms as values of one type, both casefolded if either is a symbol."""
        left, right = self._beside(first, second.term), self._beside(second, first.term)
        if left.type and right.type and left.type != right.type:
            wrong, kept = (first, right) if _is_constant_beside(left, right) else (second, left)
            assert kept.type
            cause = (
                f"A {wrong.term.type} cannot be compared with a {kept.type}. "
                f"Write a {kept.type} here, such as {_EXAMPLES[kept.type]}."
            )
            raise MistakeError("type-mismatch", cause, wrong.offset)
        if _is_symbol(left) or _is_symbol(right):
            return self._folded(left), self._folded(right)
        return left, right

    def _beside(self, operand: Placed, other: plan.Term) -> plan.Term:
        """Return a term, read as a date if it is a string constant that meets one."""
        term = operand.term
        if other.type is not Datatype.DATE or not isinstance(term, plan.Parameter):
            return term
        text = self.constants[term.slot]
        if not isinstance(text, str):
            return term
        try:
            return self._slot(in_utc(datetime.fromisoformat(text.upper())), Datatype.DATE)
        except (ValueError, OverflowError):
            cause = 'This is no date. Write ISO 8601: "2026-01-31" or "2026-01-31T09:30:00Z".'
            raise MistakeError("type-mismatch", cause, operand.offset) from None

    def _folded(self, term: plan.Term) -> plan.Term:
        match term:
            case plan.ScanColumn():
                return plan.ScanColumn(term.scan, folded_name(term.name), term.type)
            case plan.Parameter():
                return self._slot(str(self.constants[term.slot]).casefold(), term.type)
            case plan.Only(rows=rows, position=position):
                # The value stays in the head: "a" and "A" are two rows, and so no `the`.
                branches = tuple(
                    replace(branch, head=(*branch.head, self._folded(branch.head[position])))
                    for branch in rows.branches
                )
                wider = plan.Selection(branches, (*rows.types, term.type))
                return plan.Only(wider, len(rows.types), term.type)
        return term

    def _slot(self, value: Value, datatype: Datatype, is_symbol: bool = False) -> plan.Parameter:
        self.constants.append(value)
        return plan.Parameter(len(self.constants) - 1, datatype, is_symbol)


def _equal(left: plan.Term, right: plan.Term) -> plan.Condition:
    if isinstance(left, plan.Missing):
        left, right = right, left
    return plan.TRUE if isinstance(left, plan.Missing) else plan.Compare("=", left, right)


def _is_symbol(term: plan.Term) -> bool:
    return isinstance(term, plan.Parameter) and term.is_symbol


def _is_constant_beside(term: plan.Term, other: plan.Term) -> bool:
    return isinstance(term, plan.Parameter) and not isinstance(other, plan.Parameter)
