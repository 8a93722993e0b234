"""What the store remembers of each source, apart from its records."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from uwm.config import Source
from uwm.ontology.relations import SOURCES
from uwm.store import schema
from uwm.store.errors import DISK_FULL
from uwm.store.health import LAST_SUCCESS_IS_WATCHED, is_last_success_watched
from uwm.store.records.values import digest
from uwm.store.reports import CachedPage, CrawlEntry, CrawlProgress, SavedPage, State
from uwm.store.tables import Catalog, batches, is_current

_SILENCE = timedelta(seconds=30)


@dataclass(frozen=True)
class SourceStatus:
    """A source's row in the relation `sources`, with the times of its crawls."""

    source: str
    relation: str
    url: str
    state: State = State.NEW
    reason: str | None = None
    records: int = 0
    wrapper_version: int | None = None
    last_attempt: datetime | None = None
    last_success: datetime | None = None
    not_before: datetime | None = None
    requested: datetime | None = None
    """When somebody asked for a crawl that has not begun yet."""


@dataclass(frozen=True)
class WrapperVersion:
    """One of the wrappers that a source has had. The first is version 1."""

    version: int
    text: str
    reason: str
    created: datetime


class Sources:
    """Reads it, and keeps requests and progress. None of these calls makes a revision."""

    def __init__(self, catalog: Catalog, sources: Sequence[Source]) -> None:
        self._catalog = catalog
        self._database = catalog.database
        self._sources = sources

    def status(self, removed: bool = False) -> list[SourceStatus]:
        """Return the status of each source in the settings, in their order.

        With `removed`, the sources that have been removed follow them.
        """
        table, visits = self._catalog.table(SOURCES.name), schema.visits
        times = visits.c["last_attempt", "last_success", "not_before", "requested"]
        health = table.c["source", "relation", "link", "state", "reason", "records"]
        query = (
            sa.select(*health, table.c.wrapper_version, *times)
            .outerjoin_from(table, visits, visits.c.source == table.c.source)
            .where(is_current(table))
            .order_by(table.c.source)
        )
        stored = {row.source: _status(*row) for row in self._rows(query)}
        found = [
            replace(
                stored.pop(source.name, SourceStatus(source.name, "", "")),
                relation=source.relation,
                url=source.url,
            )
            for source in self._sources
        ]
        # The failure itself may have found no room.
        marks = self._database.full_marks()
        found = [
            replace(status, state=State.FAILED, reason=DISK_FULL)
            if digest(status.source) in marks
            else status
            for status in found
        ]
        if removed:
            found += [status for status in stored.values() if status.state is State.REMOVED]
        return found

    def first_revisions(self) -> dict[str, int]:
        """Return the revision with which each source's first crawl ended, if it has."""
        visits = schema.visits.c
        query = sa.select(visits.source, visits.first_revision)
        return dict(self._rows(query.where(visits.first_revision.is_not(None))))

    def request_crawl(self, name: str) -> None:
        """Ask whichever process crawls the source to do so now."""
        with self._database.write_aside() as connection:
            request = {"source": name, "requested": datetime.now(UTC)}
            self._database.upsert(connection, schema.visits, [request])

    def clear_request(self, name: str) -> None:
        """Note that a crawl has begun, which meets any request so far."""
        visits = schema.visits
        asked = (visits.c.source == name) & visits.c.requested.is_not(None)
        if self._rows(sa.select(visits.c.source).where(asked)):
            with self._database.write_aside() as connection:
                connection.execute(visits.update().where(asked).values(requested=None))

    def set_progress(self, name: str, progress: CrawlProgress | None) -> None:
        """Say how far the source's running crawl has got, or with None that it has ended."""
        with self._database.write_aside() as connection:
            if progress is None:
                connection.execute(schema.progress.delete().filter_by(source=name))
            else:
                row = {"source": name, "updated": datetime.now(UTC), **asdict(progress)}
                self._database.upsert(connection, schema.progress, [row])

    def progress(self) -> dict[str, CrawlProgress]:
        """Return the running crawls by source. One that has long been silent was killed."""
        table, now = schema.progress, datetime.now(UTC)
        query = sa.select(table.c.source, *_columns(CrawlProgress, table))
        recent = query.where(table.c.updated.between(now - _SILENCE, now + _SILENCE))
        return {name: CrawlProgress(*rest) for name, *rest in self._rows(recent)}

    def publish_last_success(self) -> None:
        """Make each later change of `last_success` a revision, so that subscribers hear of it."""
        with self._database.read() as connection:
            if is_last_success_watched(connection):
                return
        # A crawl that has read the old value must commit before the subscriber's first answer.
        with self._database.write() as connection:
            self._database.upsert(connection, schema.state, [LAST_SUCCESS_IS_WATCHED])

    def wrapper(self, name: str) -> WrapperVersion | None:
        """Return the wrapper in use, if one has been learned."""
        return next(iter(self.wrappers(name, 1)), None)

    def wrappers(self, name: str, limit: int | None = None) -> list[WrapperVersion]:
        """Return the source's wrappers, the one in use first and then by their last use."""
        query = _select(WrapperVersion, schema.wrappers, name)
        rows = self._rows(query.order_by(schema.wrappers.c.recency.desc()).limit(limit))
        return [WrapperVersion(*row) for row in rows]

    def crawls(self, name: str, limit: int = 100) -> list[CrawlEntry]:
        """Return the last crawls, newest first."""
        log = schema.crawls
        query = _select(CrawlEntry, log, name).order_by(log.c.number.desc(), log.c.finished.desc())
        return [CrawlEntry(*row) for row in self._rows(query.limit(limit))]

    def notes(self, name: str) -> dict[str, Any]:
        """Return what the source's crawls have left in `Listing.notes`."""
        return dict(self._rows(sa.select(*schema.notes.c["key", "value"]).filter_by(source=name)))

    def last_page(self, name: str) -> SavedPage | None:
        """Return the page that a crawl last asked to have kept."""
        return self._page(schema.last_pages, name)

    def trouble_page(self, name: str) -> SavedPage | None:
        """Return the page that last caused trouble, which may be over by now."""
        return self._page(schema.trouble_pages, name)

    def cached_page(self, name: str, address: str) -> CachedPage | None:
        """Return the response that an earlier crawl got from this address."""
        query = _select(CachedPage, schema.cached_pages, name).filter_by(address=digest(address))
        return next((CachedPage(*row) for row in self._rows(query)), None)

    def seen(self, name: str, addresses: Iterable[str]) -> dict[str, str | None]:
        """Return those of the addresses that a news crawl has visited, each with its stamp."""
        table = schema.seen_addresses
        by_digest = {digest(address): address for address in addresses}
        query = sa.select(table.c.address, table.c.stamp).filter_by(source=name)
        return {
            by_digest[row.address]: row.stamp
            for batch in batches(by_digest)
            for row in self._rows(query.where(table.c.address.in_(batch)))
        }

    def _page(self, table: sa.Table, name: str) -> SavedPage | None:
        for url, html, *rest in self._rows(_select(SavedPage, table, name)):
            return SavedPage(url, zlib.decompress(html).decode(), *rest)
        return None

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        with self._database.read() as connection:
            return connection.execute(query).all()


def _columns(kind: Any, table: sa.Table) -> list[sa.Column[Any]]:
    """Return the columns that a dataclass's fields name."""
    return [table.c[field.name] for field in fields(kind)]


def _select(kind: Any, table: sa.Table, source: str) -> Any:
    return sa.select(*_columns(kind, table)).filter_by(source=source)


def _status(
    name: str,
    relation: str,
    url: str,
    state: str,
    reason: str | None,
    records: float,
    wrapper: float | None,
    *times: datetime | None,
) -> SourceStatus:
    version = None if wrapper is None else int(wrapper)
    return SourceStatus(name, relation, url, State(state), reason, int(records), version, *times)
