"""The SQL statements of a shape: its answer at one revision, and its change between two.

The rows of a change are (sign, number, *tuple). The sign is 1 for a tuple that entered and -1 for
one that left. The number says whose it is, among queries that are worked out together.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from uwm.kif import plan
from uwm.kif.compiler import Compiler, Select, Statement, union
from uwm.kif.dialects import Dialect, Sql
from uwm.kif.layout import BEGAN, ENDED, column_type
from uwm.kif.lookups import searching_by_equality
from uwm.kif.shapes import Shape
from uwm.ontology import Datatype, Value

MAX_COLUMNS = 500
"""Well below what either database allows a table. Queries with more constants run one by one."""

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


def changed_versions(table: sa.Table, edge: str, dialect: Dialect) -> Sql:
    """Return the condition that a version began, or ended, after `since`, and did not do both."""
    began, ended = (dialect.unindexed(table.c[column]) for column in (BEGAN, ENDED))
    outlasts = ended.is_(None) | (ended > REVISION) if edge == BEGAN else began <= SINCE
    return (table.c[edge] > SINCE) & (table.c[edge] <= REVISION) & outlasts


class ConstantsTable:
    """The constants of many queries of one shape: a `number`, and a column for each parameter.

    PostgreSQL is sent arrays. SQLite has none, and its JSON would round some doubles, so there it
    is a temporary table.
    """

    def __init__(self, shape: Shape, dialect: str) -> None:
        names = parameter_names(shape)
        datatypes = (parameter.type for parameter in shape.parameters)
        self._datatypes = dict(zip(names, datatypes, strict=True))
        types: dict[str, Any] = {"number": sa.Integer()}
        types |= {name: column_type(datatype) for name, datatype in self._datatypes.items()}
        self.table: sa.FromClause
        if dialect == "sqlite":
            columns = (sa.Column(name, type_) for name, type_ in types.items())
            self.table = sa.Table("uwm_constants", sa.MetaData(), *columns, prefixes=["TEMPORARY"])
        else:
            arrays = [sa.bindparam(name, type_=_array_of(type_)) for name, type_ in types.items()]
            unnested = sa.func.unnest(*arrays).table_valued(*map(sa.column, types, types.values()))
            self.table = unnested.render_derived("uwm_constants")

    def fill(self, connection: sa.Connection, rows: Sequence[Sequence[Value]]) -> dict[str, Any]:
        """Make the table hold `rows` for this transaction. Return what the statement must bind."""
        columns: dict[str, Sequence[Any]] = {"number": range(len(rows))}
        columns |= zip(self._datatypes, zip(*rows, strict=True), strict=True)
        if not isinstance(self.table, sa.Table):
            return {name: list(values) for name, values in columns.items()}
        dialect = connection.dialect
        write_date = column_type(Datatype.DATE).dialect_impl(dialect).bind_processor(dialect)
        for name, datatype in self._datatypes.items():
            if datatype is Datatype.DATE and write_date:
                columns[name] = list(map(write_date, columns[name]))
        self.table.create(connection)
        insert = f"INSERT INTO {self.table.name} VALUES ({', '.join('?' * len(columns))})"
        connection.exec_driver_sql(insert, list(zip(*columns.values(), strict=True)))
        return {}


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
        changed = {}
        for name in self._shape.relations:
            table = self._tables[name]
            rows = sa.select(*self._columns_read(name))
            rows = rows.where(changed_versions(table, edge, self._dialect))
            # Or else the database may start from the constants, and so run every query again.
            changed[name] = rows.cte(f"uwm{edge}_{name}").prefix_with("MATERIALIZED")
        return changed

    def _columns_read(self, relation: str) -> list[Sql]:
        names = {BEGAN, *self._shape.columns.get(relation, ())}
        return [column for column in self._tables[relation].c if column.name in names]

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


def _array_of(type_: Any) -> ARRAY[Any]:
    return ARRAY(sa.Text() if isinstance(type_, sa.Text) else type_, dimensions=1)


def _yielding(branch: plan.Branch, row: list[plan.ScanColumn]) -> plan.Branch:
    """Return a branch narrowed to one tuple, such that the database searches by that tuple."""
    same = [plan.Compare("=", *pair) for pair in zip(branch.head, row, strict=True)]
    return plan.Branch(branch.scans, (*searching_by_equality(branch).conditions, *same))
