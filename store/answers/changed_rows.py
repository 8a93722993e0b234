"""The changes of many queries that only filter rows, from one reading of the rows that changed.

Building a shape's SQL takes some 20 ms, and running it 1 ms, which is too much for thousands of
shapes. Here the database is asked only what is the same for all of them: which rows changed, and
which unchanged rows have the same value as one of those. The conditions are tested in Python.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import sqlalchemy as sa

from uwm.kif.dialects import DIALECTS
from uwm.kif.filters import Cells, RowFilter
from uwm.kif.layout import BEGAN, ENDED
from uwm.kif.replies import Row
from uwm.ontology import Value
from uwm.store.answers.answers import Answers
from uwm.store.answers.prepared import Delta
from uwm.store.answers.running import StatementRunner
from uwm.store.answers.statements import MAX_ROWS, REVISION, SINCE, changed_versions

# A tuple that is still in a result is usually yielded by one of the first few rows that have its
# value, so more of them are read only when needed.
_READ_SIZES = (128, 1024, 4096, 32_768)


class TooManyRowsError(Exception):
    """So many rows would have to be read that the query's own SQL is the quicker way."""


class ChangedRows:
    """The row versions that began and ended between two revisions."""

    def __init__(
        self, answers: Answers, connection: sa.Connection, since: int, until: int, most: int
    ) -> None:
        """`most` is how many versions may be read for each relation."""
        self._answers = answers
        self._connection = connection
        self._span = {"since": since, "revision": until}
        self._most = most
        self._dialect = DIALECTS[answers.store.dialect]
        self._runner = StatementRunner(answers.limits.answer_time.total_seconds())
        self._columns: dict[str, list[str]] = {}
        self._began: dict[str, list[Cells]] = {}
        self._ended: dict[str, list[Cells]] = {}
        self._searched: dict[tuple[str, tuple[str, ...]], str | None] = {}
        self._statements: dict[tuple[str, str], sa.Select[Any]] = {}
        self._rows: dict[tuple[str, str, Value, int], list[Cells]] = {}
        self._by_key: dict[tuple[str, tuple[str, ...], Row, int], tuple[list[Cells], bool]] = {}

    def read(self, columns: Mapping[str, Set[str]]) -> None:
        """Read these columns of each relation's changed rows. Raise if there are too many."""
        for relation, names in columns.items():
            self._columns[relation] = sorted(names)
            table = self._answers.store.table(relation)
            for edge, found in (BEGAN, self._began), (ENDED, self._ended):
                changed = changed_versions(table, edge, self._dialect)
                rows = self._fetch(relation, self._select(relation).where(changed), self._most + 1)
                if len(rows) > self._most:
                    raise TooManyRowsError
                found[relation] = rows

    def change(self, branches: Sequence[RowFilter]) -> Delta:
        """Return the change of one query's result, unsorted."""
        now, before = _yielded(branches, self._began), _yielded(branches, self._ended)
        added, removed = list(now - before), list(before - now)
        for branch in branches:
            added, removed = self._unyielded(branch, added), self._unyielded(branch, removed)
        return Delta(added, removed)

    def _unyielded(self, branch: RowFilter, tuples: Iterable[Row]) -> list[Row]:
        """Return the tuples that no unchanged row yields. The others were in both results."""
        return [values for values in tuples if not self._is_yielded(branch, values)]

    def _is_yielded(self, branch: RowFilter, values: Row) -> bool:
        key = branch.key(values)
        for size in _READ_SIZES:
            name = branch.relation, branch.key_columns, key, size
            rows, is_complete = self._by_key.get(name) or self._read_by_key(*name)
            if rows and _yields(branch, rows, values):
                return True
            if is_complete:
                return False
            if (candidates := self._all_that_may_match(branch)) is not None:
                return _yields(branch, candidates, values)
        raise TooManyRowsError

    def _read_by_key(
        self, relation: str, columns: tuple[str, ...], key: Row, size: int
    ) -> tuple[list[Cells], bool]:
        """Return unchanged rows that have `key` in `columns`, and whether there are no others."""
        if (column := self._column_to_search(relation, columns)) is None:
            raise TooManyRowsError
        rows = self._unchanged_rows(relation, column, key[columns.index(column)], size)
        is_complete = len(rows) < size
        for name, value in zip(columns, key, strict=True):
            if name != column:
                rows = [row for row in rows if row[name] == value]
        found = self._by_key[relation, columns, key, size] = rows, is_complete
        return found

    def _all_that_may_match(self, branch: RowFilter) -> list[Cells] | None:
        """Return the unchanged rows with a value that the conditions require, if they are few."""
        relation, size = branch.relation, _READ_SIZES[1]
        if branch.required and (column := self._column_to_search(relation, tuple(branch.required))):
            rows = self._unchanged_rows(relation, column, branch.required[column], size)
            return rows if len(rows) < size else None
        return None

    def _column_to_search(self, relation: str, columns: tuple[str, ...]) -> str | None:
        if (relation, columns) not in self._searched:
            indexes, revision = self._answers.indexes, self._span["revision"]
            column = indexes.provide_for_one_of(relation, columns, revision, wait=True)
            self._searched[relation, columns] = column
        return self._searched[relation, columns]

    def _unchanged_rows(self, relation: str, column: str, value: Value, size: int) -> list[Cells]:
        if (name := (relation, column, value, size)) not in self._rows:
            self._rows[name] = self._fetch(
                relation, self._unchanged(relation, column), size, value=value
            )
        return self._rows[name]

    def _unchanged(self, relation: str, column: str) -> sa.Select[Any]:
        """Return the statement for the rows of both revisions that have `value` in a column."""
        if (relation, column) not in self._statements:
            table, dialect = self._answers.store.table(relation), self._dialect
            began, ended = dialect.unindexed(table.c[BEGAN]), dialect.unindexed(table.c[ENDED])
            indexes, cells = self._answers.indexes, table.c[column]
            value = sa.bindparam("value", type_=cells.type)
            if indexes.has_few_values(relation, column, self._span["revision"]):
                # An index would give the rows sorted by its next column, so the first are alike.
                same = dialect.unindexed(cells).is_not_distinct_from(value)
            else:
                same = dialect.same_key(cells, value, indexes.datatype(relation, column))
            self._statements[relation, column] = self._select(relation).where(
                same,
                began <= SINCE,
                ended.is_(None) | (ended > REVISION),
            )
        return self._statements[relation, column]

    def _select(self, relation: str) -> sa.Select[Any]:
        table = self._answers.store.table(relation)
        return sa.select(*(table.c[name] for name in self._columns[relation])).limit(MAX_ROWS)

    def _fetch(
        self, relation: str, statement: sa.Select[Any], most: int, **values: Value
    ) -> list[Cells]:
        bound = {**self._span, **values, "max_rows": most}
        rows, names = (
            self._runner.fetch(self._connection, statement, bound),
            self._columns[relation],
        )
        return [dict(zip(names, row, strict=True)) for row in rows]


def _yields(branch: RowFilter, rows: Iterable[Cells], values: Row) -> bool:
    return values in map(branch.head, filter(branch.matches, rows))


def _yielded(branches: Iterable[RowFilter], rows: Mapping[str, list[Cells]]) -> set[Row]:
    tuples: set[Row] = set()
    for branch in branches:
        tuples.update(map(branch.head, filter(branch.matches, rows[branch.relation])))
    return tuples
