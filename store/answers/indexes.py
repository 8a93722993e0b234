"""Makes the indexes that queries and subscriptions need, up to a number for each relation.

An index's name is made of short digests of its relation and columns. So any process can tell from
the names alone what is already served, on either database.
"""

import logging
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from threading import Lock

import sqlalchemy as sa

from uwm.kif.dialects import DIALECTS
from uwm.kif.layout import BEGAN, folded_name
from uwm.kif.lookups import Lookup
from uwm.ontology import Datatype
from uwm.store.errors import StoreError
from uwm.store.records.values import digest
from uwm.store.store import Store

LARGE = 1000
"""A relation with fewer row versions is read whole in well under a millisecond."""
MAX_FOR_QUERIES = 10
MAX_INDEXES = 16
"""Each index slows every write. The last few are kept for subscriptions, which run for months."""

_MAX_WITH_SINGLE_COLUMNS = 24  # one of those serves every head that has its column
_MAX_COLUMNS = 6
_FEW_VALUES = 16
_SAMPLE, _SAMPLE_REVISIONS = 500, 100
_PREFIX = "uwm_auto_"

_log = logging.getLogger(__name__)

_Columns = tuple[str, ...]


class Indexes:
    """The automatic indexes of one store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks = {name: Lock() for name in store.relations}
        self._existing: dict[str, list[_Columns]] = {name: [] for name in store.relations}
        self._small_at: dict[str, int] = {}
        self._varieties: dict[tuple[str, str], tuple[int, int]] = {}
        self._datatypes = {
            name: {
                **relation.attributes,
                **{folded_name(name): type_ for name, type_ in relation.attributes.items()},
            }
            for name, relation in store.relations.items()
        }

    def provide_for_query(self, lookups: Iterable[Lookup], revision: int) -> None:
        """Index the large relations, unless that would mean waiting for a writer."""
        for lookup in lookups:
            is_wanted = self._is_wanted(lookup, MAX_FOR_QUERIES)
            if is_wanted and not self._is_small(lookup.relation, revision):
                self._provide(lookup, MAX_FOR_QUERIES, wait=False)

    def provide_for_changes(self, lookups: Iterable[Lookup], wait: bool) -> None:
        """Index relations of any size, since one commit may need thousands of lookups."""
        for lookup in lookups:
            if self._is_wanted(lookup, MAX_INDEXES):
                self._provide(lookup, MAX_INDEXES, wait)

    def provide_for_one_of(
        self, relation: str, columns: Sequence[str], revision: int, wait: bool
    ) -> str | None:
        """Return a column whose values few rows share, indexed. None if it cannot be indexed."""
        varieties = {column: self._variety(relation, column, revision) for column in columns}
        # Settling for half of the best saves making an index for each of several good columns.
        good = [column for column in columns if 2 * varieties[column] >= max(varieties.values())]
        is_long = {column: self.datatype(relation, column) is Datatype.TEXT for column in good}
        good.sort(key=lambda column: (is_long[column], -varieties[column]))
        lookups = [Lookup(relation, (column,)) for column in good]
        if not any(map(self.narrows, lookups)):
            if self.has_few_values(relation, good[0], revision) or self._is_small(
                relation, revision
            ):
                return good[0]
            self._provide(lookups[0], _MAX_WITH_SINGLE_COLUMNS, wait)
        return next((lookup.exact[0] for lookup in lookups if self.narrows(lookup)), None)

    def has_few_values(self, relation: str, column: str, revision: int) -> bool:
        """Return whether reading the table in order soon finds rows with any value of a column."""
        return self._variety(relation, column, revision) <= _FEW_VALUES

    def datatype(self, relation: str, column: str) -> Datatype:
        """Return the datatype of an attribute's column, or of its folded twin."""
        return self._datatypes[relation][column]

    def narrows(self, lookup: Lookup) -> bool:
        """Return whether some index at least begins with one of a lookup's columns."""
        exact = set(map(_tag, lookup.exact))
        return any(index[0] in exact for index in self._existing[lookup.relation])

    def _is_wanted(self, lookup: Lookup, most: int) -> bool:
        existing = self._existing[lookup.relation]
        columns = self._columns(lookup)
        return len(existing) < most and not any(
            _serves(index, columns, bool(lookup.ranged)) for index in existing
        )

    def _columns(self, lookup: Lookup) -> _Columns:
        """Return what to index. A record's whole text would double the size of the table."""
        datatypes = self._datatypes[lookup.relation]
        short = [name for name in lookup.exact if datatypes[name] is not Datatype.TEXT]
        exact = [name for name in short or lookup.exact if name != lookup.ranged]
        if lookup.ranged:
            return (*exact[: _MAX_COLUMNS - 1], lookup.ranged)
        return tuple(exact[:_MAX_COLUMNS])

    def _is_small(self, relation: str, revision: int) -> bool:
        if self._small_at.get(relation) != revision:
            rows = sa.select(sa.true()).select_from(self._store.table(relation))
            with self._store.read() as connection:
                if connection.scalar(rows.offset(LARGE - 1).limit(1)) is not None:
                    return False
            self._small_at[relation] = revision
        return True

    def _variety(self, relation: str, column: str, revision: int) -> int:
        """Return how many values a column has among the newest rows."""
        variety, stale_at = self._varieties.get((relation, column), (0, 0))
        if revision >= stale_at:
            table = self._store.table(relation)
            newest = sa.select(table.c[column]).order_by(table.c[BEGAN].desc()).limit(_SAMPLE)
            with self._store.read() as connection:
                values = connection.scalars(newest).all()
            variety = len(set(values))
            stale_at = revision + (_SAMPLE_REVISIONS if len(values) == _SAMPLE else 1)
            self._varieties[relation, column] = variety, stale_at
        return variety

    def _provide(self, lookup: Lookup, most: int, wait: bool) -> None:
        relation = lookup.relation
        try:
            with self._locks[relation], self._transaction(wait) as connection:
                self._existing[relation] = self._read_existing(connection, relation)
                if self._is_wanted(lookup, most):
                    columns = self._columns(lookup)
                    self._create(connection, relation, columns, wait)
                    connection.commit()
                    self._existing[relation].append(tuple(map(_tag, columns)))
                    _log.info("Indexed %s by %s.", relation, ", ".join(columns))
        except StoreError as error:
            # The answer is the same without it, and the next query will try again.
            _log.debug("%s is not indexed yet: %s", relation, error)

    def _transaction(self, wait: bool) -> AbstractContextManager[sa.Connection]:
        """In SQLite a transaction that has read fails at once if it cannot write."""
        return self._store.write() if wait else self._store.read()

    def _read_existing(self, connection: sa.Connection, relation: str) -> list[_Columns]:
        indexes = sa.inspect(connection).get_indexes(self._store.table(relation).name)
        names = (index["name"] or "" for index in indexes)
        return [
            tuple(name.removeprefix(_PREFIX).split("_")[1:])
            for name in names
            if name.startswith(_PREFIX)
        ]

    def _create(
        self, connection: sa.Connection, relation: str, columns: _Columns, wait: bool
    ) -> None:
        # A copy, so that the index does not become part of the store's own definition.
        table = self._store.table(relation).to_metadata(sa.MetaData())
        dialect, datatypes = DIALECTS[self._store.dialect], self._datatypes[relation]
        keys = (dialect.key(table.c[name], datatypes[name]) for name in columns)
        index = sa.Index(_PREFIX + "_".join(map(_tag, (relation, *columns))), *keys)
        table.append_constraint(index)
        if self._store.dialect == "sqlite":
            index.create(connection)
            return
        if not wait:
            connection.exec_driver_sql("SET LOCAL lock_timeout = '20ms'")
        index.create(connection)
        connection.exec_driver_sql(f"ANALYZE {table.name}")  # or the keys have no statistics


@cache
def _tag(name: str) -> str:
    return digest(name)[:6]


def _serves(index: _Columns, columns: _Columns, ends_in_range: bool) -> bool:
    """Return whether an index begins with these columns: in any order, but for a range's."""
    wanted = tuple(map(_tag, columns))
    start = index[: len(wanted)]
    return set(start) == set(wanted) and (not ends_in_range or start[-1] == wanted[-1])
