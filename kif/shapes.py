"""Shapes: what queries that differ only in their constants have in common."""

from collections import defaultdict
from collections.abc import Set
from threading import Lock
from weakref import WeakValueDictionary

from uwm.kif import plan

# The statement of a change has a SELECT for each scan, and SQLite takes at most 500.
_MAX_INCREMENTAL_SCANS = 100


class Shape:
    """A plan, and what follows from it. Equal plans have the same `Shape` object."""

    def __init__(self, selection: plan.Selection) -> None:
        self.selection = selection
        nodes = list(plan.walk(selection))
        self.size = len(nodes)
        self.branches = [node for node in nodes if isinstance(node, plan.Branch)]
        """Every branch, subqueries included."""
        parameters = {node for node in nodes if isinstance(node, plan.Parameter)}
        self.parameters = sorted(parameters, key=lambda parameter: parameter.slot)

        outer = [scan for branch in selection.branches for scan in branch.stored_scans]
        scans = {scan for branch in self.branches for scan in branch.stored_scans}
        self.relations = frozenset(scan.relation for scan in scans)
        self._in_subqueries = {scan.relation for scan in scans.difference(outer)}
        # A calculated value cannot be looked up in an index.
        self._has_searchable_head = 0 < len(outer) <= _MAX_INCREMENTAL_SCANS and all(
            isinstance(term, plan.ScanColumn | plan.Parameter | plan.Missing)
            for branch in selection.branches
            for term in branch.head
        )
        self.is_filter = (
            self._has_searchable_head
            and sum(len(branch.scans) for branch in self.branches) == len(outer)
            and all(len(each.scans) == 1 and head_columns(each) for each in selection.branches)
            and not any(isinstance(node, plan.Count | plan.Only | plan.Truth) for node in nodes)
        )
        """Whether each tuple is some columns of one row, which alone decides if it is there."""

        relations = {scan.number: scan.relation for scan in scans}
        columns = defaultdict(set)
        for node in nodes:
            if isinstance(node, plan.ScanColumn) and node.scan in relations:
                columns[relations[node.scan]].add(node.name)
        self.columns = {relation: frozenset(names) for relation, names in columns.items()}
        """The SQL columns that it reads, by relation."""

    def is_incremental(self, changed: Set[str]) -> bool:
        """Whether, when these relations change, only their changed rows can change the result.

        That is so unless a subquery, such as a negation, reads one of them.
        """
        return self._has_searchable_head and self._in_subqueries.isdisjoint(changed)


def head_columns(branch: plan.Branch) -> tuple[str, ...]:
    """Return the names of the columns in the head of a branch with one scan, sorted."""
    return tuple(sorted({term.name for term in branch.head if isinstance(term, plan.ScanColumn)}))


_SHAPES: WeakValueDictionary[plan.Selection, Shape] = WeakValueDictionary()
_LOCK = Lock()


def shape_of(selection: plan.Selection) -> Shape:
    """Return the one shape of a plan, so that grouping by shape compares no trees."""
    with _LOCK:
        shape = _SHAPES.get(selection)
        if shape is None:
            shape = _SHAPES[selection] = Shape(selection)
        return shape
