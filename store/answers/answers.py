"""Answers queries from a store, within the limits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

from uwm.config.service import Limits
from uwm.kif import Query, QueryLimitError, check
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape, head_columns
from uwm.ontology import Relation
from uwm.ontology.relations import SOURCES
from uwm.store.answers.indexes import Indexes
from uwm.store.answers.prepared import Delta, Prepared
from uwm.store.store import Store

FEW_SHAPES = 8
"""With no more shapes than this, each gets its own SQL."""
POPULAR = 32
"""So does a shape with this many standing queries, which then share one statement."""

# The SQL of a large query takes megabytes, so only the last few of those are kept.
_SHORT_TEXT, _CACHED_TEXTS = 2000, 1024
_SMALL_SHAPE, _CACHED_SMALL_SHAPES, _CACHED_LARGE_SHAPES = 300, 256, 4


@dataclass(frozen=True)
class Answer:
    """A query's result, sorted, with missing values last."""

    rows: list[Row]
    revision: int


class _Caches:
    """What has been worked out under one set of relations and limits."""

    def __init__(self, store: Store, relations: Mapping[str, Relation], limits: Limits) -> None:
        self.relations, self.limits = relations, limits
        self.indexes = Indexes(store)
        self.check: Callable[[str], Query] = partial(
            check, relations=relations, max_bytes=limits.query_size, max_depth=limits.query_depth
        )
        self.check_short = lru_cache(_CACHED_TEXTS)(self.check)
        prepare = partial(Prepared, store, limits, self.indexes)
        self.prepare_small = lru_cache(_CACHED_SMALL_SHAPES)(prepare)
        self.prepare_large = lru_cache(_CACHED_LARGE_SHAPES)(prepare)


class Answers:
    """Keep one for each store: it remembers texts, shapes and indexes. Threads may share it.

    A revision that is passed in must be no older than `store.oldest_revision()`. It follows edits
    of the store's relations, and of its limits unless it is given others.
    """

    def __init__(self, store: Store, limits: Limits | None = None) -> None:
        self.store = store
        self._limits = limits
        self._caches = _Caches(store, store.relations, self.limits)
        self._watches: WeakKeyDictionary[Shape, int] = WeakKeyDictionary()

    @property
    def limits(self) -> Limits:
        return self._limits or self.store.settings.limits

    @property
    def indexes(self) -> Indexes:
        return self._current().indexes

    def check(self, text: str) -> Query:
        """Return `text` as a query, or raise `QueryError` or `QueryLimitError`."""
        caches = self._current()
        return caches.check_short(text) if len(text) <= _SHORT_TEXT else caches.check(text)

    def answer(self, query: Query, revision: int | None = None) -> Answer:
        """Return a query's result at a revision, by default the newest."""
        if revision is None:
            revision = self.store.revision()
        return Answer(self.prepare(query.shape).rows(query.constants, revision), revision)

    def sql(self, query: Query) -> str:
        """Return the statement that `answer` would run now, then its parameters as comments."""
        return self.prepare(query.shape).sql(query.constants, self.store.revision())

    def change(self, query: Query, since: int, until: int) -> Delta:
        """Return the net change of a query's result from one revision to a later one."""
        changed = self.store.changed_relations(since, until)
        if not query.relations.isdisjoint(changed):
            prepared = self.prepare(query.shape)
            for _, outcome in prepared.changes([query.constants], since, until, changed):
                if isinstance(outcome, QueryLimitError):
                    raise outcome
                return outcome
        return Delta([], [])

    def watch(self, query: Query) -> None:
        """Get ready for a query's changes, so that no commit has to wait for an index."""
        shape = query.shape
        if "last_success" in shape.columns.get(SOURCES.name, ()):
            self.store.sources.publish_last_success()
        count = self._watches[shape] = self._watches.get(shape, 0) + 1
        if not shape.is_filter or count >= POPULAR or len(self._watches) <= FEW_SHAPES:
            self.prepare(shape).index_for_changes(wait=False)
            return
        for branch in shape.selection.branches:
            relation, columns = branch.scans[0].relation, head_columns(branch)
            self.indexes.provide_for_one_of(relation, columns, self.store.revision(), wait=False)

    def prepare(self, shape: Shape, kept: Prepared | None = None) -> Prepared:
        """Return what runs the queries of a shape: `kept`, if the settings are still its own."""
        caches = self._current()
        if kept and kept.indexes is caches.indexes:
            return kept
        return (caches.prepare_small if shape.size <= _SMALL_SHAPE else caches.prepare_large)(shape)

    def _current(self) -> _Caches:
        caches, relations, limits = self._caches, self.store.relations, self.limits
        if caches.relations is not relations or (
            caches.limits is not limits and caches.limits != limits
        ):
            caches = self._caches = _Caches(self.store, relations, limits)
        return caches
