"""Runs the statements of one shape, for one query or for many at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from uwm.config.service import Limits
from uwm.formats.cells import json_line
from uwm.kif import QueryLimitError
from uwm.kif.dialects import DIALECTS
from uwm.kif.errors import refusing_depth
from uwm.kif.lookups import query_lookups, tuple_lookups
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape
from uwm.store.answers.indexes import Indexes
from uwm.store.answers.running import StatementRunner
from uwm.store.answers.statements import MAX_COLUMNS, ConstantsTable, Statements, parameter_names
from uwm.store.store import Store

# Bounds the memory that the changes of many queries take at one time.
_BATCH_ROWS = 250_000


@dataclass(frozen=True, slots=True)
class Delta:
    """The tuples that entered and left a result, sorted. It is false if there are none."""

    added: list[Row]
    removed: list[Row]

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)


class Prepared:
    """A shape with its SQL. A query is then just a row of constants."""

    def __init__(self, store: Store, limits: Limits, indexes: Indexes, shape: Shape) -> None:
        self.shape = shape
        self._store = store
        self.indexes = indexes
        self._max_rows = limits.answer_rows
        self._runner = StatementRunner(limits.answer_time.total_seconds())
        self._names = parameter_names(shape)
        self._query_lookups = query_lookups(shape)
        self._tuple_lookups = tuple_lookups(shape)
        tables = {name: store.table(name) for name in shape.relations}
        self._statements = partial(Statements, shape, DIALECTS[store.dialect], tables)
        self._for_one = self._statements()

    def rows(self, constants: Row, revision: int) -> list[Row]:
        """Return one query's result."""
        self.indexes.provide_for_query(self._query_lookups, revision)
        values = self._bind(constants) | {"revision": revision, "max_rows": self._max_rows + 1}
        with refusing_depth(), self._store.ask() as connection:
            rows = self._runner.fetch(connection, self._for_one.answer, values)
        if len(rows) > self._max_rows:
            raise _too_many_rows("answer", self._max_rows)
        return _in_order(rows)

    def sql(self, constants: Row, revision: int) -> str:
        """Return the statement that `rows` runs, then its parameters as comments."""
        values = self._bind(constants) | {"revision": revision, "max_rows": self._max_rows + 1}
        dialect = type(self._store.engine.dialect)(paramstyle="named")  # type: ignore[call-arg]
        with refusing_depth():
            compiled = self._for_one.answer.compile(dialect=dialect)
        bound = compiled.construct_params(values) or {}
        lines = [line.rstrip().removeprefix(" ") for line in f"{compiled};".splitlines()]
        return "\n".join([*lines, *(f"-- :{name} = {json_line(bound[name])}" for name in bound)])

    def index_for_changes(self, wait: bool) -> None:
        """Make the indexes by which a changed row's tuple is looked up."""
        if self.shape.is_incremental(set()):
            self.indexes.provide_for_changes(self._tuple_lookups, wait)

    def changes(
        self, queries: Sequence[Row], since: int, until: int, changed: Set[str]
    ) -> Iterator[tuple[Row, Delta | QueryLimitError]]:
        """Yield each of the queries whose result changes, with its change or its error.

        `changed` names the relations that changed between the two revisions.
        """
        self.index_for_changes(wait=True)
        self.indexes.provide_for_query(self._query_lookups, until)
        indexed = all(map(self.indexes.narrows, self._tuple_lookups))
        incremental = indexed and self.shape.is_incremental(changed)
        together = len(self._names) <= MAX_COLUMNS
        batches: list[Sequence[Row]] = [queries] if together else [[query] for query in queries]
        while batches:
            batch = batches.pop()
            try:
                found = self._run_batch(batch, {"since": since, "revision": until}, incremental)
            except QueryLimitError as error:
                if len(batch) == 1:
                    yield batch[0], error
                else:  # halving finds the queries that are past the limit
                    batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                continue
            for number, change in found.items():
                yield batch[number], within_limit(change, self._max_rows)

    @cached_property
    def _for_many(self) -> tuple[ConstantsTable, Statements]:
        constants = ConstantsTable(self.shape, self._store.dialect)
        return constants, self._statements(constants.table)

    def _bind(self, constants: Row) -> dict[str, Any]:
        return dict(zip(self._names, constants, strict=True))

    def _run_batch(
        self, batch: Sequence[Row], span: Mapping[str, int], incremental: bool
    ) -> dict[int, Delta]:
        with refusing_depth(), self._store.ask() as connection:
            if len(batch) == 1:
                statements, values, most = self._for_one, self._bind(batch[0]), self._max_rows
            else:
                constants, statements = self._for_many
                values, most = constants.fill(connection, batch), max(self._max_rows, _BATCH_ROWS)
            statement = statements.increment if incremental else statements.difference
            rows = self._runner.fetch(
                connection, statement, {**values, **span, "max_rows": most + 1}
            )
        if len(rows) > most:
            raise _too_many_rows("change", self._max_rows)
        return _by_number(rows)


def within_limit(change: Delta, max_rows: int) -> Delta | QueryLimitError:
    """Return a change with its rows sorted, or the error if they are too many."""
    if len(change.added) + len(change.removed) > max_rows:
        return _too_many_rows("change", max_rows)
    return Delta(_in_order(change.added), _in_order(change.removed))


def _too_many_rows(what: str, max_rows: int) -> QueryLimitError:
    return QueryLimitError(
        "too-many-rows",
        f"The {what} has more than {max_rows:,} rows. "
        "Narrow the query, or raise limits.answer_rows.",
    )


def _by_number(rows: Iterable[Sequence[Any]]) -> dict[int, Delta]:
    changes: dict[int, Delta] = {}
    for sign, number, *values in rows:
        if number not in changes:
            changes[number] = Delta([], [])
        change = changes[number]
        (change.added if sign > 0 else change.removed).append(tuple(values))
    return changes


def _in_order(rows: Iterable[Sequence[Any]]) -> list[Row]:
    """Sorted here and not in SQL, which could then not stop at the limit of rows."""
    ordered: list[Any] = list(map(tuple, rows))
    try:
        ordered.sort()
    except TypeError:  # None cannot be compared
        ordered.sort(key=lambda row: [(value is None, value) for value in row])
    return ordered
