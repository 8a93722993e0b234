"""Answers queries from a store, within the limits."""

from dataclasses import dataclass
from functools import lru_cache, partial

from uwm.config.service import Limits
from uwm.kif import Query, QueryLimitError, check
from uwm.kif.replies import Row
from uwm.kif.shapes import Shape
from uwm.store.answers.indexes import Indexes
from uwm.store.answers.prepared import Delta, Prepared
from uwm.store.store import Store

# The SQL of a large query takes megabytes, so only the last few of those are kept.
_SHORT_TEXT, _CACHED_TEXTS = 2000, 1024
_SMALL_SHAPE, _CACHED_SMALL_SHAPES, _CACHED_LARGE_SHAPES = 300, 256, 4


@dataclass(frozen=True)
class Answer:
    """A query's result, sorted, with missing values last."""

    rows: list[Row]
    revision: int


class Answers:
    """Keep one for each store: it remembers texts, shapes and indexes. Threads may share it.

    A revision that is passed in must be no older than `store.oldest_revision()`.
    """

    def __init__(self, store: Store, limits: Limits) -> None:
        self.store = store
        self._check = partial(
            check,
            relations=store.relations,
            max_bytes=limits.query_size,
            max_depth=limits.query_depth,
        )
        self._check_short = lru_cache(_CACHED_TEXTS)(self._check)
        prepare = partial(Prepared, store, limits, Indexes(store))
        self._prepare_small = lru_cache(_CACHED_SMALL_SHAPES)(prepare)
        self._prepare_large = lru_cache(_CACHED_LARGE_SHAPES)(prepare)

    def check(self, text: str) -> Query:
        """Return `text` as a query, or raise `QueryError` or `QueryLimitError`."""
        return self._check_short(text) if len(text) <= _SHORT_TEXT else self._check(text)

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
        """Make the indexes that a query's changes need now, so that no commit waits for them."""
        self.prepare(query.shape).index_for_changes(wait=False)

    def prepare(self, shape: Shape) -> Prepared:
        """Return what runs the queries of a shape."""
        return (self._prepare_small if shape.size <= _SMALL_SHAPE else self._prepare_large)(shape)
