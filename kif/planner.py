"""Logic to plan: finds what gives each variable its values, and in which order.

Relations and equalities bind variables. Once all its variables are bound, a sentence is a plain
condition, however it is nested. Only an `or` that must itself bind splits the plan into branches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeVar

from uwm.kif import logic, plan
from uwm.kif.comparisons import Comparisons, Placed, require, value_type
from uwm.kif.errors import MistakeError, too_complex
from uwm.kif.logic import Sentence, UnboundError, Var
from uwm.kif.schema import ATTRIBUTE, attribute_facts
from uwm.ontology import Datatype, Relation

_MAX_BRANCHES = 400  # SQLite takes at most 500 in one UNION
_SMALL = 16

_Node = TypeVar("_Node")


class _Sized(NamedTuple):
    """A variable's term, and its size: each use of the variable writes the term out again."""

    term: plan.Term
    size: int


Bindings = Mapping[Var, _Sized]


@dataclass
class _OpenBranch:
    """A branch, and the sentences that are not planned yet."""

    pending: list[Sentence]
    bound: dict[Var, _Sized]
    scans: list[plan.Scan] = field(default_factory=list)
    conditions: list[tuple[plan.Condition, int]] = field(default_factory=list)

    def fork(self, case: Sentence) -> _OpenBranch:
        return _OpenBranch([case, *self.pending], {**self.bound}, [*self.scans], [*self.conditions])

    def finish(self, head: tuple[plan.Term, ...] = ()) -> plan.Branch:
        return plan.Branch(tuple(self.scans), _largest_first(self.conditions), head)


class Planner:
    """Plans one query. `budget` bounds the size of the plan, and with it the work."""

    def __init__(self, relations: Mapping[str, Relation], budget: int) -> None:
        self.comparisons = Comparisons()
        self._relations = relations
        self._budget = budget
        self._numbers = count(1)

    def selection(self, rows: logic.Comprehension, bound: Bindings) -> plan.Selection:
        """Return the plan of a set."""
        solved = self._solve(_OpenBranch([rows.body], dict(bound)))
        heads = [[self._placed(term, branch.bound) for term in rows.head] for branch in solved]
        types = tuple(_common_type(head[at] for head in heads) for at in range(len(rows.head)))
        branches = tuple(
            branch.finish(tuple(map(require, types, head, ["The head"] * len(types))))
            for branch, head in zip(solved, heads, strict=True)
        )
        nothing = plan.Branch((), (plan.FALSE,), tuple(map(plan.Missing, types)))
        return plan.Selection(branches or (nothing,), types)

    def term(self, term: logic.Term, bound: Bindings) -> plan.Term:
        """Return the plan of a term whose variables are all bound."""
        if isinstance(term, logic.Reference):
            if term.var not in bound:
                raise UnboundError(term.var)
            self._spend(bound[term.var].size)
            return bound[term.var].term
        self._spend(1)
        if isinstance(term, logic.Constant):
            return self.comparisons.constant(term)
        if isinstance(term, logic.Arithmetic):
            return self._calculation(term, bound)
        rows = self.selection(term.rows, bound)
        if term.position is None:
            return plan.Count(rows)
        return plan.Only(rows, term.position, rows.types[term.position])

    def condition(self, sentence: Sentence, bound: Bindings) -> plan.Condition:
        """Return the plan of a sentence whose free variables are all bound."""
        self._spend(1)
        match sentence:
            case logic.Equality():
                return self._equality(sentence, bound)
            case logic.Test(operator=operator, left=left, right=right):
                operands = self._placed(left, bound), self._placed(right, bound)
                return self.comparisons.test(operator, *operands)
            case logic.Not():
                return plan.Connective("not", (self.condition(sentence.operand, bound),))
            case logic.And():
                return self._connective("and", sentence.operands, bound)
            case logic.Or():
                return self._connective("or", sentence.operands, bound)
            case logic.Iff():
                return self._connective("<=>", (sentence.left, sentence.right), bound)
        branch = _OpenBranch([], dict(bound))
        self._open(sentence, branch)
        return plan.Connective("or", tuple(solved.finish() for solved in self._solve(branch)))

    def _placed(self, term: logic.Term, bound: Bindings) -> Placed:
        return Placed(self.term(term, bound), term.offset)

    def _equality(self, equality: logic.Equality, bound: Bindings) -> plan.Condition:
        subject, size = self._measure(lambda: self._placed(equality.term, bound))
        others = [self._placed(other, bound) for other in equality.others]
        repeats = sum(not isinstance(other.term, plan.Parameter) for other in others)
        if isinstance(subject.term, plan.Parameter) or len(others) > 1:
            self._spend(size * (repeats + 1))
        return self.comparisons.equality(subject, others)

    def _calculation(self, term: logic.Arithmetic, bound: Bindings) -> plan.Term:
        operator = term.operator
        result, *rest = (
            require(Datatype.NUMBER, self._placed(operand, bound), operator)
            for operand in term.operands
        )
        for operand in rest:
            # These commute exactly, and SQL that nests to the left needs no parentheses.
            swap = operator in "+*" and not isinstance(result, plan.Calculation)
            result = plan.Calculation(operator, *((operand, result) if swap else (result, operand)))
        return result

    def _connective(
        self, operator: str, operands: Iterable[Sentence], bound: Bindings
    ) -> plan.Condition:
        sized = []
        for operand in operands:
            before = self._budget
            sized.append((self.condition(operand, bound), before - self._budget))
        return plan.Connective(operator, _largest_first(sized))

    def _solve(self, start: _OpenBranch) -> list[_OpenBranch]:
        """Return the branches that result once every pending sentence has been planned."""
        solved: list[_OpenBranch] = []
        unsolved = [start]
        while unsolved:
            branch = unsolved.pop()
            self._take_conditions(branch)
            if branch.pending:
                unsolved.extend(reversed(self._advance(branch)))
            else:
                solved.append(branch)
            if len(solved) + len(unsolved) > _MAX_BRANCHES:
                raise too_complex(f"its variables get their values in over {_MAX_BRANCHES} ways")
        return solved

    def _take_conditions(self, branch: _OpenBranch) -> None:
        waiting: list[Sentence] = []
        unread = branch.pending[::-1]
        self._spend(len(unread) // 8)
        while unread:
            sentence = unread.pop()
            if isinstance(sentence, logic.And):
                unread.extend(reversed(sentence.operands))
            elif sentence.free <= branch.bound.keys():
                before = self._budget
                condition = self.condition(sentence, branch.bound)
                branch.conditions.append((condition, before - self._budget))
            else:
                waiting.append(sentence)
        branch.pending = waiting

    def _advance(self, branch: _OpenBranch) -> list[_OpenBranch]:
        """Plan the most promising of the sentences that have unbound variables."""
        sentence = min(branch.pending, key=lambda pending: _rank(pending, branch.bound))
        branch.pending.remove(sentence)
        if isinstance(sentence, logic.Atom | logic.Exists):
            self._open(sentence, branch)
        elif assignment := _assignment(sentence, branch.bound):
            var, value = assignment
            branch.bound[var] = _Sized(*self._measure(lambda: self.term(value, branch.bound)))
        elif (cases := logic.alternatives(sentence)) is not None:
            shared = sum(size for _, size in branch.conditions) + len(branch.scans)
            self._spend(len(cases) * (shared + 1))
            return [branch.fork(case) for case in cases]
        else:
            raise UnboundError(_first_unbound([sentence, *branch.pending], branch.bound))
        return [branch]

    def _open(self, sentence: logic.Atom | logic.Exists, branch: _OpenBranch) -> None:
        if isinstance(sentence, logic.Exists):
            branch.pending.insert(0, sentence.body)
            return
        relation = sentence.relation
        facts = attribute_facts(self._relations) if relation is ATTRIBUTE else None
        scan = plan.Scan(next(self._numbers), relation.name, facts)
        branch.scans.append(scan)
        self._spend(_SMALL)
        for name, argument in sentence.arguments.items():
            column = _Sized(
                plan.ScanColumn(scan.number, name, value_type(relation.attributes[name])), 1
            )
            if isinstance(argument, logic.Reference) and argument.var not in branch.bound:
                branch.bound[argument.var] = column
            else:
                cell = logic.Reference(Var(name, argument.offset), argument.offset)
                branch.bound[cell.var] = column
                branch.pending.append(logic.Equality(cell, (argument,)))

    def _measure(self, make: Callable[[], _Node]) -> tuple[_Node, int]:
        before = self._budget
        return make(), before - self._budget

    def _spend(self, size: int) -> None:
        self._budget -= size
        if self._budget < 0:
            raise too_complex("written out in full it is many times its own length")


def _rank(sentence: Sentence, bound: Bindings) -> int:
    """Return how soon to plan a sentence. Symbols come late: a row's own spelling is better."""
    binds = not sentence.binds <= bound.keys()
    if binds and isinstance(sentence, logic.Atom | logic.Exists):
        return 0
    if assignment := _assignment(sentence, bound):
        _, value = assignment
        return 4 if isinstance(value, logic.Constant) and value.is_symbol else 1
    if isinstance(sentence, logic.Or):
        return 2 if binds else 5
    if isinstance(sentence, logic.Equality) and len(sentence.others) != 1:
        return 3 if binds else 5
    return 5 if isinstance(sentence, logic.Iff | logic.Exists | logic.Atom) else 6


def _assignment(sentence: Sentence, bound: Bindings) -> tuple[Var, logic.Term] | None:
    """Return the variable that an equality can bind now, and its value."""
    if isinstance(sentence, logic.Equality) and len(sentence.others) == 1:
        sides = sentence.term, sentence.others[0]
        for target, value in (sides, sides[::-1]):
            if isinstance(target, logic.Reference) and value.free <= bound.keys():
                return target.var, value
    return None


def _first_unbound(stuck: list[Sentence], bound: Bindings) -> Var:
    """Return the variable to report as unbound: in `(= ?y (+ ?x 1))` that is ?x."""
    unbound = {var for sentence in stuck for var in sentence.free if var not in bound}
    hopeless = unbound.difference(*(sentence.binds for sentence in stuck))
    return min(hopeless or unbound, key=lambda var: var.offset)


def _common_type(column: Iterable[Placed]) -> Datatype:
    typed = [(value.term.type, value.offset) for value in column if value.term.type]
    for datatype, offset in typed:
        if datatype != typed[0][0]:
            cause = f"This is a {typed[0][0]} in one case and a {datatype} in another. Ask apart."
            raise MistakeError("type-mismatch", cause, offset)
    return typed[0][0] if typed else Datatype.STRING


def _largest_first(sized: list[tuple[plan.Condition, int]]) -> tuple[plan.Condition, ...]:
    """SQLite's parser has a stack of 100. A deeply nested operand needs less of it if first."""
    ordered = sorted(sized, key=lambda pair: -max(pair[1], _SMALL))
    return tuple(condition for condition, _ in ordered)
