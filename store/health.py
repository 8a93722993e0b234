"""Writes the relation `sources`, and the log of crawls behind it."""

from collections.abc import Iterable
from dataclasses import asdict

import sqlalchemy as sa

from uwm.config import Source
from uwm.ontology import Value
from uwm.ontology.relations import SOURCES
from uwm.store import schema
from uwm.store.records.values import Record, content_of, digest, storable_record
from uwm.store.reports import Commit, Outcome, State
from uwm.store.revisions import PendingRevision
from uwm.store.tables import Catalog, is_current


def unlisted(
    catalog: Catalog, connection: sa.Connection, sources: Iterable[Source]
) -> list[Source]:
    """Return the sources whose row is missing, or has another address or relation."""
    table = catalog.table(SOURCES.name)
    rows = sa.select(table.c.source, table.c.relation, table.c.link).where(is_current(table))
    listed = set(map(tuple, connection.execute(rows)))
    return [each for each in sources if (each.name, each.relation, each.url) not in listed]


def update_health(
    pending: PendingRevision, source: Source, growth: int = 0, **changes: Value
) -> int:
    """Give the source's row a new version if it differs, and return the source's records.

    `growth` is the number of records that this revision has added, less those that it has removed.
    """
    record_id = digest(source.name)
    old = pending.with_ids(SOURCES, [record_id]).get(record_id, {})
    if old.get("relation") == source.relation and isinstance(old["records"], float):
        records = int(old["records"]) + growth
    else:
        records = _count(pending, source)
    new: Record = {"state": State.NEW.value, **old, **changes, "records": records}
    new = {**new, "relation": source.relation, "link": source.url}
    attributes = content_of(SOURCES)
    if storable_record(new, attributes) != storable_record(old, attributes):
        pending.put(SOURCES, source.name, {record_id: new})
    return records


def log_crawl(
    pending: PendingRevision, source: Source, outcome: Outcome, counts: Commit, records: int
) -> None:
    """Remember when the source was crawled, and what came of it."""
    entry = {**asdict(outcome), **asdict(counts), "records": records}
    entry |= {"source": source.name, "state": outcome.state.value, "finished": pending.time}
    pending.connection.execute(
        schema.crawls.insert(), {column.name: entry[column.name] for column in schema.crawls.c}
    )
    visit = {"source": source.name, "last_attempt": outcome.started}
    visit["not_before"] = entry["not_before"]
    if outcome.state is State.OK:
        visit["last_success"] = pending.time
    pending.upsert(schema.visits, [visit])


def _count(pending: PendingRevision, source: Source) -> int:
    table = pending.catalog.table(source.relation)
    rows = sa.select(sa.func.count()).where(is_current(table), table.c.source == source.name)
    return pending.connection.execute(rows).scalar_one()
