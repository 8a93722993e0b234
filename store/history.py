"""Reads whole rows: as of a revision, between two, or through one record's life."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from uwm.config.source import LOAD_SOURCE
from uwm.errors import InputError, suggest
from uwm.kif.layout import BEGAN, ENDED
from uwm.store import schema
from uwm.store.records.values import Record
from uwm.store.tables import RECORD, Catalog, is_current, is_visible

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Version:
    """What a record held from revision `began` until just before `ended`."""

    began: int
    ended: int | None
    time: datetime | None
    values: Record


@dataclass(frozen=True)
class RecordChange:
    """A record's row at two revisions. It is None where the record was not in the relation."""

    record: str
    old: dict[str, Any] | None
    new: dict[str, Any] | None
    first_crawl: bool = False
    """Whether it came with its source's first crawl, and so is no news."""


class History:
    """Rows are dicts of a relation's attributes, with the record's id as `_record`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def rows(
        self,
        relation: str,
        revision: int | None = None,
        order_by: str | None = None,
        descending: bool = False,
        limit: int | None = None,
        offset: int = 0,
        source: str | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Stream the rows as of `revision` (default: now), of one source or all.

        When they are ordered, missing values come last.
        """
        table = self._catalog.table(relation)
        when = is_current(table) if revision is None else is_visible(table, revision)
        query = self._select(relation).where(when).limit(limit).offset(offset or None)
        if source is not None:
            query = query.where(table.c.source == source)
        if order_by is not None:
            attributes = self._catalog.relation(relation).attributes
            if order_by not in attributes:
                raise InputError(f"{relation} has no {order_by}. {suggest(order_by, attributes)}")
            column = table.c[order_by]
            order = column.desc() if descending else column.asc()
            query = query.order_by(order.nulls_last(), table.c[RECORD])
        elif limit is not None:
            # Without a total order, one page of rows could repeat another's.
            query = query.order_by(table.c[RECORD])
        return self._stream(query)

    def count(self, relation: str) -> int:
        """Return the number of current rows."""
        table = self._catalog.table(relation)
        query = sa.select(sa.func.count()).select_from(table).where(is_current(table))
        with self._catalog.database.read() as connection:
            return connection.execute(query).scalar_one()

    def changes(
        self, relation: str, since: int, until: int
    ) -> Iterator[tuple[str, dict[str, Any] | None]]:
        """Stream each record that changed after `since` as (id, its row as of `until`).

        The row is None if the record is gone by then, even if it came only after `since`.
        """
        table = self._catalog.table(relation)
        gone = sa.select(table.c[RECORD]).where(_is_gone(table, since, until))
        for row in self._stream(gone.distinct()):
            yield row[RECORD], None
        began = (table.c[BEGAN] > since) & is_visible(table, until)
        for row in self._stream(self._select(relation).where(began)):
            yield row[RECORD], row

    def record_changes(self, relation: str, since: int, until: int) -> Iterator[RecordChange]:
        """Stream the net change of each record from revision `since` to `until`.

        A record that came with a first crawl in that span and changed later is given as changed.
        """
        table, visits = self._catalog.table(relation), schema.visits
        names = (*self._catalog.relation(relation).attributes, RECORD)
        old = table.alias()
        # NULL while the first crawl has not ended. Loaded rows have no first crawl.
        first = sa.case((table.c.source == LOAD_SOURCE, 0), else_=visits.c.first_revision)
        is_first = first.is_(None) | (table.c[BEGAN] <= first)
        start = sa.case((~is_first & (first > since), first), else_=since)
        began = (
            sa.select(is_first, *table.c[names], *old.c[names])
            .outerjoin_from(table, visits, visits.c.source == table.c.source)
            .outerjoin(old, (old.c[RECORD] == table.c[RECORD]) & is_visible(old, start))
            .where(table.c[BEGAN].between(since + 1, until), is_visible(table, until))
        )
        for first_crawl, *cells in self._tuples(began):
            new = dict(zip(names, cells[: len(names)], strict=True))
            before = dict(zip(names, cells[len(names) :], strict=True))
            if before[RECORD] is None:
                yield RecordChange(new[RECORD], None, new, bool(first_crawl))
            elif before != new:
                yield RecordChange(new[RECORD], before, new)
        gone = self._select(relation).where(table.c[BEGAN] <= since, _is_gone(table, since, until))
        for row in self._stream(gone):
            yield RecordChange(row[RECORD], row, None)

    def versions(self, relation: str, record_id: str) -> list[Version]:
        """Return the versions of one record that pruning has left, oldest first."""
        table, log = self._catalog.table(relation), schema.revisions
        entry = (log.c.revision == table.c[BEGAN]) & (log.c.relation == relation)
        query = (
            self._select(relation)
            .add_columns(table.c[BEGAN], table.c[ENDED], log.c.time.label("_time"))
            .outerjoin_from(table, log, entry)
            .where(table.c[RECORD] == record_id)
            .order_by(table.c[BEGAN])
        )
        return [
            Version(row.pop(BEGAN), row.pop(ENDED), row.pop("_time"), row)
            for row in self._stream(query)
        ]

    def time_of(self, revision: int) -> datetime | None:
        """Return when a revision was committed, or None if there is no trace of it."""
        query = sa.select(schema.revisions.c.time).filter_by(revision=revision).limit(1)
        with self._catalog.database.read() as connection:
            time: datetime | None = connection.scalar(query)
        return time

    def _select(self, relation: str) -> Any:
        attributes = self._catalog.relation(relation).attributes
        return sa.select(*self._catalog.table(relation).c[(*attributes, RECORD)])

    def _stream(self, query: sa.Select[Any]) -> Iterator[dict[str, Any]]:
        names = tuple(query.selected_columns.keys())
        return (dict(zip(names, row, strict=True)) for row in self._tuples(query))

    def _tuples(self, query: sa.Executable) -> Iterator[Sequence[Any]]:
        with (
            self._catalog.database.read() as connection,
            connection.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as rows,
        ):
            yield from rows


def _is_gone(table: sa.Table, since: int, until: int) -> sa.ColumnElement[bool]:
    """The version ended in that span, and its record has none at the end of it."""
    later = table.alias()
    lives_on = sa.exists().where(later.c[RECORD] == table.c[RECORD], is_visible(later, until))
    return table.c[ENDED].between(since + 1, until) & ~lives_on
