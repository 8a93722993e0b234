"""Many standing queries, kept by shape so that each shape costs one statement a commit."""

from collections.abc import Hashable, Iterator
from threading import Lock
from typing import Generic, TypeVar

from uwm.kif import Query, QueryLimitError
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape
from uwm.store.answers.answers import Answers, Change

Key = TypeVar("Key", bound=Hashable)


class Watchlist(Generic[Key]):
    """Queries under keys of the caller's choosing. Threads may share it."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._lock = Lock()
        self._queries: dict[Key, Query] = {}
        self._keys: dict[Shape, dict[Row, set[Key]]] = {}

    def __len__(self) -> int:
        return len(self._queries)

    def add(self, key: Key, query: Query) -> None:
        """Watch a query, in place of any that has the same key."""
        with self._lock:
            self._forget(key)
            self._queries[key] = query
            self._keys.setdefault(query.shape, {}).setdefault(query.constants, set()).add(key)

    def remove(self, key: Key) -> None:
        """Stop watching the query with this key, if there is one."""
        with self._lock:
            self._forget(key)

    def changes(self, since: int, until: int) -> Iterator[tuple[Key, Change | QueryLimitError]]:
        """Yield the key of each query whose result changes between two revisions, and how.

        A query that is past a limit gets the error instead, and does not affect the others.
        Shapes that must be run whole come last.
        """
        if not self._queries:
            return
        changed = self._answers.store.changed_relations(since, until)
        with self._lock:
            groups = [
                (shape, list(keys))
                for shape, keys in self._keys.items()
                if not shape.relations.isdisjoint(changed)
            ]
        groups.sort(key=lambda group: not group[0].is_incremental(changed))
        for shape, batch in groups:
            for constants, outcome in self._answers.changes(shape, batch, since, until, changed):
                with self._lock:
                    keys = list(self._keys.get(shape, {}).get(constants, ()))
                yield from ((key, outcome) for key in keys)

    def _forget(self, key: Key) -> None:
        query = self._queries.pop(key, None)
        if query is None:
            return
        by_constants = self._keys[query.shape]
        by_constants[query.constants].remove(key)
        if not by_constants[query.constants]:
            del by_constants[query.constants]
        if not by_constants:
            del self._keys[query.shape]
