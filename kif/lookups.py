"""The ways in which a plan looks rows up, and so the indexes that would serve it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from uwm.kif import plan
from uwm.kif.shapes import Shape
from uwm.ontology import Datatype


class Lookup(NamedTuple):
    """A search of one relation by the exact values of some columns, then a range of another."""

    relation: str
    exact: tuple[str, ...]
    ranged: str | None = None


def query_lookups(shape: Shape) -> list[Lookup]:
    """Return the searches by which a query can avoid reading whole tables."""
    lookups = []
    for branch in shape.branches:
        for scan in branch.stored_scans:
            uses = _Uses(scan, branch)
            # A subquery always starts from the outer row. A join may start from either side.
            if uses.is_selective and not uses.is_correlated:
                lookups.append(Lookup(scan.relation, _unique(uses.fixed), uses.ranged))
            if uses.joined:
                exact = _unique([*uses.joined, *uses.fixed])
                lookups.append(Lookup(scan.relation, exact, uses.ranged))
    return list(dict.fromkeys(lookups))


def tuple_lookups(shape: Shape) -> list[Lookup]:
    """Return the searches that tell whether some row yields a given tuple of the result."""
    lookups = []
    for branch in shape.selection.branches:
        for scan in branch.stored_scans:
            uses = _Uses(scan, branch)
            fixed = _Uses(scan, searching_by_equality(branch)).fixed
            head = [
                term.name
                for term in branch.head
                if isinstance(term, plan.ScanColumn) and term.scan == scan.number
            ]
            # In this order the same index often serves the query too.
            head.sort(key=lambda name: name != uses.ranged)
            if head:
                lookups.append(Lookup(scan.relation, _unique([*fixed, *head])))
    return list(dict.fromkeys(lookups))


def searching_by_equality(branch: plan.Branch) -> plan.Branch:
    """Return a branch with the same meaning, in which only `=` can use an index.

    When a whole tuple is known, a range or a list is a far worse way to find its row.
    """
    conditions = (
        condition
        if isinstance(condition, plan.Compare) and condition.operator == "="
        else plan.Connective("filter", (condition,))
        for condition in branch.conditions
    )
    return replace(branch, conditions=tuple(conditions))


class _Uses:
    """What a branch requires of the columns of one of its scans."""

    def __init__(self, scan: plan.Scan, branch: plan.Branch) -> None:
        self.fixed: list[str] = []
        self.joined: list[str] = []
        self.ranged: str | None = None
        self.is_correlated = self.is_selective = False
        siblings = {other.number for other in branch.scans}
        for column, operator, other in _searches(scan, branch.conditions):
            scans = {node.scan for node in plan.walk(other) if isinstance(node, plan.ScanColumn)}
            if scan.number in scans or operator == "contains" or isinstance(other, plan.Missing):
                continue
            if operator == "=":
                (self.joined if scans else self.fixed).append(column.name)
                self.is_correlated |= bool(scans - siblings)
                # A boolean leaves about half of the rows, which are read faster in order.
                self.is_selective |= not scans and column.type is not Datatype.BOOLEAN
            elif not column.type.is_text:
                self.ranged = self.ranged or column.name
                self.is_selective = True
        self.fixed.sort()


def _searches(
    scan: plan.Scan, conditions: Iterable[plan.Condition]
) -> Iterator[tuple[plan.ScanColumn, str, plan.Term]]:
    """Yield each comparison with a column of `scan` that must hold, with that column first."""
    for condition in conditions:
        match condition:
            case plan.Among(term=plan.ScanColumn() as column) if column.scan == scan.number:
                yield column, "=", condition.constants[0]
            case plan.Compare(operator=operator, left=left, right=right):
                for one, other in ((left, right), (right, left)):
                    if isinstance(one, plan.ScanColumn) and one.scan == scan.number:
                        yield one, operator, other


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
