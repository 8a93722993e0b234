"""Many standing queries, kept by shape so that each shape costs at most one statement a commit."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

from uwm.kif import Query, QueryLimitError
from uwm.kif.filters import RowFilter, row_filters
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape
from uwm.store.answers.answers import FEW_SHAPES, POPULAR, Answers
from uwm.store.answers.changed_rows import ChangedRows, TooManyRowsError
from uwm.store.answers.prepared import Delta, Prepared, within_limit

Key = TypeVar("Key", bound=Hashable)

# Testing this many changed rows in Python takes about as long as building a shape's SQL.
_MOST_CHANGED_ROWS = 20_000


@dataclass(slots=True)
class _Watched(Generic[Key]):
    """A query, which is worked out once for all the keys that watch it."""

    query: Query
    keys: set[Key] = field(default_factory=set)
    filters: list[RowFilter] | None = None


@dataclass(slots=True)
class _ShapeGroup(Generic[Key]):
    by_constants: dict[Row, _Watched[Key]] = field(default_factory=dict)
    prepared: Prepared | None = None
    """Kept only by a shape that needs its SQL for every commit."""


_DeltaOrError = Delta | QueryLimitError


class Watchlist(Generic[Key]):
    """Queries under keys of the caller's choosing. Threads may share it."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._lock = Lock()
        self._queries: dict[Key, Query] = {}
        self._groups: dict[Shape, _ShapeGroup[Key]] = defaultdict(_ShapeGroup)

    def add(self, key: Key, query: Query) -> None:
        """Watch a query, in place of any that has the same key."""
        with self._lock:
            self._forget(key)
            group = self._groups[query.shape]
            group.by_constants.setdefault(query.constants, _Watched(query)).keys.add(key)
            self._queries[key] = query

    def remove(self, key: Key) -> None:
        """Stop watching the query with this key, if there is one."""
        with self._lock:
            self._forget(key)

    def changes(self, since: int, until: int) -> Iterator[tuple[Key, _DeltaOrError]]:
        """Yield the key of each query whose result changes between two revisions, and how.

        A query that is past a limit gets the error instead, and does not affect the others.
        Shapes that must be run whole come last.
        """
        for watched, outcome in self._outcomes(since, until) if self._queries else ():
            with self._lock:
                keys = list(watched.keys)
            yield from ((key, outcome) for key in keys)

    def _outcomes(self, since: int, until: int) -> Iterator[tuple[_Watched[Key], _DeltaOrError]]:
        changed = self._answers.store.changed_relations(since, until)
        with self._lock:
            affected = {
                shape: (group, dict(group.by_constants))
                for shape, group in self._groups.items()
                if not shape.relations.isdisjoint(changed)
            }
        rare = {
            shape: list(queries.values())
            for shape, (_, queries) in affected.items()
            if shape.is_filter and len(queries) < POPULAR
        }
        if len(rare) <= FEW_SHAPES:
            rare = {}
        for shape, changes in self._filter(rare, since, until):
            del affected[shape]
            yield from changes
        for shape in sorted(affected, key=lambda shape: not shape.is_incremental(changed)):
            group, queries = affected[shape]
            prepared = self._answers.prepare(shape, group.prepared)
            group.prepared = None if shape in rare else prepared
            for constants, outcome in prepared.changes(list(queries), since, until, changed):
                yield queries[constants], outcome

    def _filter(
        self, shapes: dict[Shape, list[_Watched[Key]]], since: int, until: int
    ) -> Sequence[tuple[Shape, list[tuple[_Watched[Key], _DeltaOrError]]]]:
        """Return the changes of the shapes that can be worked out without their own SQL."""
        if not shapes:
            return []
        columns: dict[str, set[str]] = defaultdict(set)
        for shape in shapes:
            for relation, names in shape.columns.items():
                columns[relation] |= names
        done = []
        with self._answers.store.ask() as connection, suppress(TooManyRowsError, QueryLimitError):
            rows = ChangedRows(self._answers, connection, since, until, _MOST_CHANGED_ROWS)
            rows.read(columns)
            for shape, queries in shapes.items():
                with suppress(TooManyRowsError):
                    done.append((shape, list(self._filter_queries(rows, queries))))
        return done

    def _filter_queries(
        self, rows: ChangedRows, queries: list[_Watched[Key]]
    ) -> Iterator[tuple[_Watched[Key], _DeltaOrError]]:
        for watched in queries:
            watched.filters = watched.filters or row_filters(watched.query)
            if change := rows.change(watched.filters):
                yield watched, within_limit(change, self._answers.limits.answer_rows)

    def _forget(self, key: Key) -> None:
        query = self._queries.pop(key, None)
        if query is None:
            return
        queries = self._groups[query.shape].by_constants
        queries[query.constants].keys.remove(key)
        if not queries[query.constants].keys:
            del queries[query.constants]
        if not queries:
            del self._groups[query.shape]
