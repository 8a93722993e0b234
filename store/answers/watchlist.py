"""Many standing queries, kept by shape so that each shape costs one statement a commit."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

from uwm.kif import Query, QueryLimitError
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape
from uwm.store.answers.answers import Answers
from uwm.store.answers.prepared import Delta, Prepared

Key = TypeVar("Key", bound=Hashable)


@dataclass
class _Group(Generic[Key]):
    """The queries of one shape. Those with the same constants too are worked out once."""

    prepared: Prepared
    keys: dict[Row, set[Key]] = field(default_factory=dict)


class Watchlist(Generic[Key]):
    """Queries under keys of the caller's choosing. Threads may share it."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._lock = Lock()
        self._queries: dict[Key, Query] = {}
        self._groups: dict[Shape, _Group[Key]] = {}

    def add(self, key: Key, query: Query) -> None:
        """Watch a query, in place of any that has the same key."""
        with self._lock:
            self._forget(key)
            if query.shape not in self._groups:
                self._groups[query.shape] = _Group(self._answers.prepare(query.shape))
            self._groups[query.shape].keys.setdefault(query.constants, set()).add(key)
            self._queries[key] = query

    def remove(self, key: Key) -> None:
        """Stop watching the query with this key, if there is one."""
        with self._lock:
            self._forget(key)

    def changes(self, since: int, until: int) -> Iterator[tuple[Key, Delta | QueryLimitError]]:
        """Yield the key of each query whose result changes between two revisions, and how.

        A query that is past a limit gets the error instead, and does not affect the others.
        Shapes that must be run whole come last.
        """
        if not self._queries:
            return
        changed = self._answers.store.changed_relations(since, until)
        with self._lock:
            affected = [
                (group, list(group.keys))
                for shape, group in self._groups.items()
                if not shape.relations.isdisjoint(changed)
            ]
        affected.sort(key=lambda pair: not pair[0].prepared.shape.is_incremental(changed))
        for group, queries in affected:
            for constants, outcome in group.prepared.changes(queries, since, until, changed):
                with self._lock:
                    keys = list(group.keys.get(constants, ()))
                yield from ((key, outcome) for key in keys)

    def _forget(self, key: Key) -> None:
        query = self._queries.pop(key, None)
        if query is None:
            return
        keys = self._groups[query.shape].keys
        keys[query.constants].remove(key)
        if not keys[query.constants]:
            del keys[query.constants]
        if not keys:
            del self._groups[query.shape]
