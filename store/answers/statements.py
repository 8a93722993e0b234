"""The SQL statements of a shape: its answer at one revision, and its change between two.

The rows of a change are (sign, number, *tuple). The sign is 1 for a tuple that entered and -1 for
one that left. The number says whose it is, among queries that are worked out together.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import sqlalchemy as sa

from uwm.kif import plan
from uwm.kif.compiler import Compiler, Select, Statement, union
from uwm.kif.dialects import Dialect, Sql
from uwm.kif.layout import BEGAN, ENDED, column_type
from uwm.kif.lookups import searching_by_equality
from uwm.kif.shapes import Shape

REVISION = sa.bindparam("revision", type_=sa.BigInteger)
SINCE = sa.bindparam("since", type_=sa.BigInteger)
MAX_ROWS = sa.bindparam("max_rows", type_=sa.BigInteger)

_CANDIDATES = 0  # their number as a scan: those of a plan count from 1
_ZERO: Sql = sa.literal_column("0", sa.Integer)
_ENTERED: Sql = sa.literal_column("1", sa.Integer)
_LEFT: Sql = sa.literal_column("-1", sa.Integer)


def parameter_names(shape: Shape) -> list[str]:
    """Return the names under which a query's constants are bound, in their order."""
    return [f"p{at}" for at in range(len(shape.parameters))]


class Statements:
    """The statements of one shape, each built when it is first needed."""

    def __init__(
        self,
        shape: Shape,
        dialect: Dialect,
        tables: Mapping[str, sa.Table],
        constants: sa.FromClause | None = None,
    ) -> None:
        """`constants` has a numbered row for each of many queries. Else they are bound, for one."""
        self._shape = shape
        self._dialect = dialect
        self._tables = tables
        self._constants = constants
        self._leading = [] if constants is None else [constants]

    @cached_property
    def answer(self) -> Statement:
        """The result at `revision`."""
        compiler = self._compiler(REVISION, self._constants)
        # Left to itself, SQLAlchemy gives SQLite an offset as one more parameter.
        return compiler.selection(self._shape.selection).limit(MAX_ROWS).offset(_ZERO)

    @cached_property
    def difference(self) -> Statement:
        """The change from `since` to `revision`, by comparing the two whole results."""
        both = sa.union_all(self._result(REVISION, _ENTERED), self._result(SINCE, _LEFT)).subquery()
        sign, *row = both.c
        only_once = sa.func.min(sign) == sa.func.max(sign)
        return sa.select(sa.func.min(sign), *row).group_by(*row).having(only_once).limit(MAX_ROWS)

    @cached_property
    def increment(self) -> Statement:
        """The same change, from the rows that changed. Only for a shape that is incremental."""
        entered = self._gained(_ENTERED, REVISION, SINCE, self._changed_rows(BEGAN))
        left = self._gained(_LEFT, SINCE, REVISION, self._changed_rows(ENDED))
        return sa.union_all(entered, left).limit(MAX_ROWS)

    def _compiler(self, revision: Sql, constants: sa.FromClause | None) -> Compiler:
        parameters = {
            parameter.slot: sa.bindparam(name, type_=column_type(parameter.type))
            if constants is None
            else constants.c[name]
            for name, parameter in zip(
                parameter_names(self._shape), self._shape.parameters, strict=True
            )
        }
        return Compiler(self._dialect, self._tables, parameters, revision)

    def _number(self) -> Sql:
        if self._constants is None:
            return _ZERO.label("number")
        return self._constants.c.number

    def _result(self, revision: Sql, sign: Sql) -> Select:
        compiler = self._compiler(revision, self._constants)
        branches = (
            compiler.branch(branch, self._leading).add_columns(self._number())
            for branch in self._shape.selection.branches
        )
        *row, number = sa.union_all(*branches).subquery().c
        return sa.select(sign.label("sign"), number, *row)

    def _changed_rows(self, edge: str) -> dict[str, sa.CTE]:
        """Return each relation's versions that began, or ended, in the span, and not both."""
        changed = {}
        for name in self._shape.relations:
            table = self._tables[name]
            began, ended = (self._dialect.unindexed(table.c[column]) for column in (BEGAN, ENDED))
            outlasts = ended.is_(None) | (ended > REVISION) if edge == BEGAN else began <= SINCE
            within = (table.c[edge] > SINCE) & (table.c[edge] <= REVISION)
            rows = sa.select(*self._columns_read(table)).where(within, outlasts)
            # Or else the database may start from the constants, and so run every query again.
            changed[name] = rows.cte(f"uwm{edge}_{name}").prefix_with("MATERIALIZED")
        return changed

    def _columns_read(self, table: sa.Table) -> list[Sql]:
        nodes = plan.walk(self._shape.selection)
        names = {BEGAN} | {node.name for node in nodes if isinstance(node, plan.ScanColumn)}
        return [column for column in table.c if column.name in names]

    def _gained(self, sign: Sql, now: Sql, then: Sql, changed: Mapping[str, sa.CTE]) -> Select:
        """Return the tuples that a changed row yields `now`, and no row yielded `then`."""
        selection = self._shape.selection
        compiler = self._compiler(now, self._constants)
        carried = [self._number()] if self._constants is None else list(self._constants.c)
        candidates = union(
            [
                compiler.branch(
                    branch, self._leading, {scan.number: changed[scan.relation]}
                ).add_columns(*carried)
                for branch in selection.branches
                for scan in branch.stored_scans
            ]
        ).subquery()
        row = [
            plan.ScanColumn(_CANDIDATES, f"v{at}", type_)
            for at, type_ in enumerate(selection.types)
        ]
        checker = self._compiler(then, None if self._constants is None else candidates)
        checker = replace(checker, rows={_CANDIDATES: candidates})
        yielded = [
            self._dialect.probe(checker.branch(_yielding(branch, row))).exists()
            for branch in selection.branches
        ]
        values = (candidates.c[column.name] for column in row)
        return sa.select(sign, candidates.c.number, *values).where(*(~each for each in yielded))


def _yielding(branch: plan.Branch, row: list[plan.ScanColumn]) -> plan.Branch:
    """Return a branch narrowed to one tuple, such that the database searches by that tuple."""
    same = [plan.Compare("=", *pair) for pair in zip(branch.head, row, strict=True)]
    return plan.Branch(branch.scans, (*searching_by_equality(branch).conditions, *same))
