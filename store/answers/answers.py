"""Answers queries from a store, within the limits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import sqlalchemy as sa

from uwm.config.service import Limits
from uwm.kif import Query, QueryLimitError, check
from uwm.kif.dialects import DIALECTS
from uwm.kif.lookups import query_lookups, tuple_lookups
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape
from uwm.ontology.formats.cells import json_line
from uwm.store.answers.constants import MAX_COLUMNS, Constants
from uwm.store.answers.indexes import Indexes
from uwm.store.answers.running import fetch
from uwm.store.answers.statements import Statements, parameter_names
from uwm.store.store import Store

_CACHED_TEXTS = 1024
_CACHED_SHAPES = 256
# Bounds the memory that the changes of many queries take at one time.
_BATCH_ROWS = 250_000


@dataclass(frozen=True)
class Answer:
    """A query's result, sorted, with missing values last."""

    rows: list[Row]
    revision: int


@dataclass(frozen=True, slots=True)
class Change:
    """The tuples that entered and left a result. It is false if there are none."""

    added: list[Row]
    removed: list[Row]

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)


class _Compiled:
    """All that is kept for a shape."""

    def __init__(self, store: Store, shape: Shape) -> None:
        self._shape = shape
        self._dialect = store.dialect
        tables = {name: store.table(name) for name in shape.relations}
        self._statements = partial(Statements, shape, DIALECTS[store.dialect], tables)
        self.for_one = self._statements()
        self.names = parameter_names(shape)
        self.query_lookups = query_lookups(shape)
        self.tuple_lookups = tuple_lookups(shape)

    @cached_property
    def constants(self) -> Constants:
        return Constants(self._shape, self._dialect)

    @cached_property
    def for_many(self) -> Statements:
        return self._statements(self.constants.table)

    def bind(self, constants: Row) -> dict[str, Any]:
        return dict(zip(self.names, constants, strict=True))


class Answers:
    """Keep one for each store: it remembers texts, shapes and indexes. Threads may share it.

    A revision that is passed in must be no older than `store.oldest_revision()`.
    """

    def __init__(self, store: Store, limits: Limits) -> None:
        self.store = store
        self._limits = limits
        self._seconds = limits.answer_time.total_seconds()
        self._indexes = Indexes(store)
        self._compiled = lru_cache(_CACHED_SHAPES)(partial(_Compiled, store))
        self._check = lru_cache(_CACHED_TEXTS)(
            lambda text: check(text, store.relations, limits.query_size, limits.query_depth)
        )

    def check(self, text: str) -> Query:
        """Return `text` as a query, or raise `QueryError` or `QueryLimitError`."""
        return self._check(text)

    def answer(self, query: Query, revision: int | None = None) -> Answer:
        """Return a query's result at a revision, by default the newest."""
        if revision is None:
            revision = self.store.revision()
        compiled = self._compiled(query.shape)
        self._indexes.provide_for_query(compiled.query_lookups, revision)
        with self.store.read() as connection:
            values = self._answer_values(query, revision)
            rows = fetch(connection, compiled.for_one.answer, values, self._seconds)
        if len(rows) > self._limits.answer_rows:
            raise self._too_many_rows("answer")
        return Answer(_in_order(rows), revision)

    def sql(self, query: Query) -> str:
        """Return the statement that `answer` would run now, then its parameters as comments."""
        statement = self._compiled(query.shape).for_one.answer
        dialect = type(self.store.engine.dialect)(paramstyle="named")  # type: ignore[call-arg]
        compiled = statement.compile(dialect=dialect)
        values = compiled.construct_params(self._answer_values(query, self.store.revision())) or {}
        lines = [line.rstrip() for line in f"{compiled};".splitlines()]
        return "\n".join([*lines, *(f"-- :{key} = {json_line(values[key])}" for key in values)])

    def change(self, query: Query, since: int, until: int) -> Change:
        """Return the net change of a query's result from one revision to a later one."""
        changed = self.store.changed_relations(since, until)
        for _, outcome in self.changes(query.shape, [query.constants], since, until, changed):
            if isinstance(outcome, QueryLimitError):
                raise outcome
            return outcome
        return Change([], [])

    def watch(self, query: Query) -> None:
        """Make the indexes that a query's changes need now, so that no commit waits for them."""
        if query.shape.is_incremental(set()):
            self._indexes.provide_for_changes(self._compiled(query.shape).tuple_lookups, wait=False)

    def changes(
        self, shape: Shape, constants: Sequence[Row], since: int, until: int, changed: Set[str]
    ) -> Iterator[tuple[Row, Change | QueryLimitError]]:
        """Yield the constants of each query of one shape that changes, with its change or error.

        `changed` names the relations that changed between the two revisions.
        """
        if shape.relations.isdisjoint(changed):
            return
        compiled = self._compiled(shape)
        incremental = self._prepare(shape, compiled, changed, until)
        span = {"since": since, "revision": until}
        together = len(compiled.names) <= MAX_COLUMNS
        batches: list[Sequence[Row]] = [constants] if together else [[one] for one in constants]
        while batches:
            batch = batches.pop()
            try:
                found = self._changes_of_batch(compiled, incremental, batch, span)
            except QueryLimitError as error:
                if len(batch) == 1:
                    yield batch[0], error
                else:
                    # Halving finds those to blame, and lets the others through.
                    batches += batch[: len(batch) // 2], batch[len(batch) // 2 :]
            else:
                yield from (
                    (batch[number], self._limited(change)) for number, change in found.items()
                )

    def _prepare(self, shape: Shape, compiled: _Compiled, changed: Set[str], until: int) -> bool:
        """Make the indexes for a change. Return whether it can come from the changed rows."""
        incremental = shape.is_incremental(changed)
        if incremental:
            self._indexes.provide_for_changes(compiled.tuple_lookups, wait=True)
            incremental = all(map(self._indexes.narrows, compiled.tuple_lookups))
        self._indexes.provide_for_query(compiled.query_lookups, until)
        return incremental

    def _changes_of_batch(
        self, compiled: _Compiled, incremental: bool, batch: Sequence[Row], span: Mapping[str, int]
    ) -> dict[int, Change]:
        most = self._limits.answer_rows
        with self.store.read() as connection:
            if len(batch) == 1:
                statements, values = compiled.for_one, compiled.bind(batch[0])
            else:
                statements, values = compiled.for_many, compiled.constants.fill(connection, batch)
                most = max(most, _BATCH_ROWS)
            statement = statements.increment if incremental else statements.difference
            values |= {**span, "max_rows": most + 1}
            rows = fetch(connection, statement, values, self._seconds)
        if len(rows) > most:
            raise self._too_many_rows("change")
        return _by_number(rows)

    def _limited(self, change: Change) -> Change | QueryLimitError:
        if len(change.added) + len(change.removed) > self._limits.answer_rows:
            return self._too_many_rows("change")
        return Change(_in_order(change.added), _in_order(change.removed))

    def _answer_values(self, query: Query, revision: int) -> dict[str, Any]:
        values = self._compiled(query.shape).bind(query.constants)
        return values | {"revision": revision, "max_rows": self._limits.answer_rows + 1}

    def _too_many_rows(self, what: str) -> QueryLimitError:
        return QueryLimitError(
            "too-many-rows",
            f"The {what} has more than {self._limits.answer_rows:,} rows. "
            "Narrow the query, or raise limits.answer_rows.",
        )


def _by_number(rows: Iterable[sa.Row[*tuple[Any, ...]]]) -> dict[int, Change]:
    changes: dict[int, Change] = {}
    for row in rows:
        change = changes.get(row[1])
        if change is None:
            change = changes[row[1]] = Change([], [])
        (change.added if row[0] > 0 else change.removed).append(row[2:])
    return changes


def _in_order(rows: Iterable[Sequence[Any]]) -> list[Row]:
    ordered: list[Any] = list(map(tuple, rows))
    try:
        ordered.sort()
    except TypeError:  # a missing value has met another
        ordered.sort(key=lambda row: [(value is None, value) for value in row])
    return ordered
