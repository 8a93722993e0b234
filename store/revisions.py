"""The next revision, while its one writer is putting it together."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from uwm.kif.layout import BEGAN, ENDED, cells
from uwm.ontology import Relation
from uwm.store import schema
from uwm.store.records.values import Record
from uwm.store.tables import RECORD, Catalog, batches, is_current


class PendingRevision:
    """A transaction that becomes a revision if it writes any row version."""

    def __init__(self, catalog: Catalog, connection: sa.Connection) -> None:
        """`connection` must be the only writer already."""
        self.catalog = catalog
        self.connection = connection
        self.time = datetime.now(UTC)
        self.number: int = connection.execute(sa.select(schema.head.c.revision)).scalar_one() + 1
        self._touched: set[str] = set()

    @property
    def revision(self) -> int:
        """The store's revision if the transaction ended now."""
        return self.number if self._touched else self.number - 1

    def of_source(self, relation: Relation, source: str) -> dict[str, Record]:
        """Return a source's current records by id."""
        table = self.catalog.table(relation.name)
        return self._records(relation, is_current(table) & (table.c.source == source))

    def with_ids(self, relation: Relation, ids: Iterable[str]) -> dict[str, Record]:
        """Return those of the records that are current, by id."""
        table = self.catalog.table(relation.name)
        found: dict[str, Record] = {}
        for batch in batches(ids):
            found |= self._records(relation, is_current(table) & table.c[RECORD].in_(batch))
        return found

    def put(self, relation: Relation, source: str, records: Mapping[str, Record]) -> None:
        """Write a new version of each record, by id, in place of any current one."""
        if not records:
            return
        table = self.catalog.table(relation.name)
        first_seen = self._first_seen(table, records)
        self.end(relation, first_seen)
        names = table.columns.keys()

        def version(record_id: str, record: Record) -> list[Any]:
            row: dict[str, Any] = cells(relation, {**record, "source": source})
            row |= {RECORD: record_id, BEGAN: self.number, ENDED: None}
            row["first_seen"] = first_seen.get(record_id, self.time)
            return [row[name] for name in names]

        versions = (version(*item) for item in records.items())
        self.catalog.database.insert_many(self.connection, table, versions)
        self.touch(relation)

    def end(self, relation: Relation, ids: Collection[str]) -> None:
        """End the current version of each of these records."""
        table = self.catalog.table(relation.name)
        for batch in batches(ids):
            self.end_where(relation, table.c[RECORD].in_(batch))

    def end_where(self, relation: Relation, condition: sa.ColumnElement[bool]) -> int:
        """End the current versions that meet `condition`, and return their number."""
        table = self.catalog.table(relation.name)
        ending = table.update().where(is_current(table), condition).values({ENDED: self.number})
        if count := self.connection.execute(ending).rowcount:
            self.touch(relation)
        return count

    def upsert(self, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
        """Write to one of the fixed tables in the same transaction. This alone is no revision."""
        self.catalog.database.upsert(self.connection, table, rows)

    def touch(self, relation: Relation) -> None:
        """Note that a relation changes in this revision."""
        self._touched.add(relation.name)

    def finish(self) -> None:
        """Move the counter and wake those who wait, unless no relation has changed."""
        if not self._touched:
            return
        self.connection.execute(schema.head.update().values(revision=self.number))
        self.connection.execute(
            schema.revisions.insert().values(revision=self.number, time=self.time),
            [{"relation": name} for name in self._touched],
        )
        self.catalog.database.announce(self.connection)

    def _records(self, relation: Relation, where: sa.ColumnElement[bool]) -> dict[str, Record]:
        table = self.catalog.table(relation.name)
        names = tuple(relation.attributes)
        rows = self.connection.execute(sa.select(table.c[RECORD], *table.c[names]).where(where))
        return {row[0]: dict(zip(names, row[1:], strict=True)) for row in rows}

    def _first_seen(self, table: sa.Table, ids: Iterable[str]) -> dict[str, datetime]:
        """Ended versions count too, so that a record that comes back is not taken for new."""
        earliest = sa.select(table.c[RECORD], sa.func.min(table.c.first_seen)).group_by(RECORD)
        return {
            record_id: time
            for batch in batches(ids)
            for record_id, time in self.connection.execute(
                earliest.where(table.c[RECORD].in_(batch))
            )
        }


@contextmanager
def new_revision(catalog: Catalog) -> Iterator[PendingRevision]:
    """Wait to be the only writer, lend the next revision, and commit it unless an error comes."""
    with catalog.database.write() as connection:
        pending = PendingRevision(catalog, connection)
        yield pending
        pending.finish()
