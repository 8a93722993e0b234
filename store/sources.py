"""What the store remembers of each source, apart from its records."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from uwm.config import Source
from uwm.ontology.relations import SOURCES
from uwm.store import schema
from uwm.store.records.values import digest
from uwm.store.reports import CachedPage, Listing, SavedPage, State
from uwm.store.revisions import PendingRevision
from uwm.store.tables import Catalog, batches, is_current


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


@dataclass(frozen=True)
class WrapperVersion:
    """One of the wrappers that a source has had. The first is version 1."""

    version: int
    text: str
    reason: str
    created: datetime


@dataclass(frozen=True)
class CrawlEntry:
    """One finished crawl. `records` is how many the source had afterwards."""

    started: datetime
    finished: datetime
    state: str
    reason: str | None
    pages: int
    records: int
    added: int
    changed: int
    removed: int


class Sources:
    """Reads it back. Each method takes a source's name."""

    def __init__(self, catalog: Catalog, sources: Sequence[Source]) -> None:
        self._catalog = catalog
        self._database = catalog.database
        self._sources = sources

    def status(self) -> list[SourceStatus]:
        """Return the status of each source in the settings, in their order."""
        table, visits = self._catalog.table(SOURCES.name), schema.visits
        query = (
            sa.select(table, visits.c.last_attempt, visits.c.last_success, visits.c.not_before)
            .outerjoin(visits, visits.c.source == table.c.source)
            .where(is_current(table))
        )
        rows = {row.source: row for row in self._rows(query)}
        return [_status(source, rows.get(source.name)) for source in self._sources]

    def wrapper(self, name: str) -> WrapperVersion | None:
        """Return the wrapper in use, if one has been learned."""
        with self._database.read() as connection:
            return _newest_wrapper(connection, name)

    def wrappers(self, name: str) -> list[WrapperVersion]:
        """Return every wrapper that the source has had, newest first."""
        return [WrapperVersion(*row) for row in self._rows(_wrappers(name))]

    def crawls(self, name: str, limit: int = 100) -> list[CrawlEntry]:
        """Return the last crawls, newest first."""
        query = _select(CrawlEntry, schema.crawls, name).order_by(schema.crawls.c.finished.desc())
        return [CrawlEntry(*row) for row in self._rows(query.limit(limit))]

    def last_page(self, name: str) -> SavedPage | None:
        """Return the page that a crawl last asked to have kept."""
        for url, html in self._rows(_select(SavedPage, schema.last_pages, name)):
            return SavedPage(url, zlib.decompress(html).decode())
        return None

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

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        with self._database.read() as connection:
            return connection.execute(query).all()


def remember(pending: PendingRevision, source: str, listing: Listing) -> int | None:
    """Keep a crawl's wrapper and pages. Return the version of the wrapper now in use."""
    connection = pending.connection
    _cache(pending, source, listing)
    if page := listing.page:
        html = zlib.compress(page.html.encode(errors="replace"), level=1)
        row = {"source": source, "url": page.url, "html": html}
        pending.upsert(schema.last_pages, [row])
    old, new = _newest_wrapper(connection, source), listing.wrapper
    version = old.version if old else None
    if new and not (old and old.text == new.text):
        version = (version or 0) + 1
        wrapper = {"source": source, "version": version, "created": pending.time, **asdict(new)}
        connection.execute(schema.wrappers.insert(), wrapper)
    return version


def _cache(pending: PendingRevision, source: str, listing: Listing) -> None:
    table, connection = schema.cached_pages, pending.connection
    pages = {digest(address): page for address, page in listing.cache.items()}
    rows = [{"source": source, "address": key, **vars(page)} for key, page in pages.items() if page]
    pending.upsert(table, rows)
    # Not only when complete: a list that is always cut short may have new addresses each time.
    if listing.outcome.state is State.OK:
        cached = connection.scalars(sa.select(table.c.address).filter_by(source=source))
        for batch in batches(set(cached) - pages.keys()):
            connection.execute(
                table.delete().filter_by(source=source).where(table.c.address.in_(batch))
            )


def _select(kind: Any, table: sa.Table, source: str) -> Any:
    """Select the columns named by a dataclass's fields, from one source's rows."""
    return sa.select(*(table.c[field.name] for field in fields(kind))).filter_by(source=source)


def _wrappers(source: str) -> Any:
    query = _select(WrapperVersion, schema.wrappers, source)
    return query.order_by(schema.wrappers.c.version.desc())


def _newest_wrapper(connection: sa.Connection, source: str) -> WrapperVersion | None:
    row = connection.execute(_wrappers(source).limit(1)).first()
    return WrapperVersion(*row) if row else None


def _status(source: Source, row: Any) -> SourceStatus:
    if row is None:
        return SourceStatus(source.name, source.relation, source.url)
    return SourceStatus(
        source.name,
        source.relation,
        source.url,
        State(row.state),
        row.reason,
        int(row.records),
        row.wrapper_version and int(row.wrapper_version),
        row.last_attempt,
        row.last_success,
        row.not_before,
    )
