"""Writes the relation `sources`, and the log of crawls behind it."""

from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from uwm.config import Source
from uwm.ontology import Value
from uwm.ontology.relations import SOURCES
from uwm.store import schema
from uwm.store.records.values import Record, content_of, digest, storable_record
from uwm.store.reports import Commit, CrawlEntry, Outcome, State
from uwm.store.revisions import PendingRevision
from uwm.store.tables import RECORD, is_current

LAST_SUCCESS_IS_WATCHED = {"key": "last_success is watched", "value": True}


def is_last_success_watched(connection: sa.Connection) -> bool:
    """Whether anybody has ever subscribed to `last_success`."""
    mark = schema.state.select().filter_by(key=LAST_SUCCESS_IS_WATCHED["key"])
    return connection.execute(mark).first() is not None


def health_of(pending: PendingRevision, name: str) -> Record:
    """Return a source's row in `sources`, which is empty if it has none."""
    return pending.with_ids(SOURCES, [digest(name)]).get(digest(name), {})


def visit_of(connection: sa.Connection, name: str) -> dict[str, Any]:
    """Return a source's row in the table of visits, which is empty if it has none."""
    row = connection.execute(schema.visits.select().filter_by(source=name)).first()
    return row._asdict() if row else {}


def update_health(
    pending: PendingRevision, source: Source, growth: int = 0, **changes: Value
) -> int:
    """Bring the source's row up to date, and return the number of its records.

    `growth` is the number of records that this revision has added, less those that it has removed.
    """
    old = health_of(pending, source.name)
    if old.get("relation") == source.relation and isinstance(old["records"], float):
        records = int(old["records"]) + growth
    else:
        records = _count(pending, source)
    new: Record = {"state": State.NEW.value, **old, **changes, "records": records}
    new = {**new, "relation": source.relation, "link": source.url}
    write_health(pending, source.name, old, new)
    return records


def write_health(pending: PendingRevision, name: str, old: Record, new: Record) -> None:
    """Give a source's row a new version if it differs.

    `last_success` moves with every crawl. Until somebody subscribes to it, it is overwritten in
    place, so that a crawl that finds no change makes no revision.
    """
    attributes = content_of(SOURCES)
    old, new = storable_record(old, attributes), storable_record(new, attributes)
    differing = {key for key in attributes if old[key] != new[key]}
    if differing == {"last_success"} and not is_last_success_watched(pending.connection):
        table = pending.catalog.table(SOURCES.name)
        row = table.update().where(is_current(table), table.c[RECORD] == digest(name))
        pending.connection.execute(row.values(last_success=new["last_success"]))
    elif differing:
        pending.put(SOURCES, name, {digest(name): new})


def end_crawl(
    pending: PendingRevision,
    source: Source,
    outcome: Outcome,
    counts: Commit,
    growth: int = 0,
    **about: Any,
) -> Commit:
    """Write how a crawl ended in `sources` and in the log. `about` has more of its `CrawlEntry`."""
    success = {"last_success": pending.time} if outcome.state is State.OK else {}
    health: dict[str, Any] = {"state": outcome.state.value, "reason": outcome.reason, **success}
    if "wrapper_version" in about:
        health["wrapper_version"] = about["wrapper_version"]
    entry = CrawlEntry(
        outcome.started,
        pending.time,
        outcome.state.value,
        outcome.reason,
        outcome.pages,
        update_health(pending, source, growth, **health),
        counts.added,
        counts.changed,
        counts.removed,
        **about,
    )
    _log(pending.connection, source.name, entry)
    visit = {"last_attempt": outcome.started, "not_before": outcome.not_before, **success}
    saw_the_site = counts.added or outcome.state in (State.OK, State.EMPTY)
    if saw_the_site and visit_of(pending.connection, source.name).get("first_revision") is None:
        pending.upsert(schema.visits, [{"source": source.name, "first_revision": pending.revision}])
    pending.upsert(schema.visits, [{"source": source.name, **visit}])
    return replace(counts, revision=pending.revision, crawl=entry)


def _log(connection: sa.Connection, name: str, entry: CrawlEntry) -> None:
    last = sa.select(sa.func.max(schema.crawls.c.number)).where(schema.crawls.c.source == name)
    number = (connection.scalar(last) or 0) + 1
    connection.execute(schema.crawls.insert(), {"source": name, "number": number, **asdict(entry)})


def _count(pending: PendingRevision, source: Source) -> int:
    table = pending.catalog.table(source.relation)
    rows = sa.select(sa.func.count()).where(is_current(table), table.c.source == source.name)
    return pending.connection.execute(rows).scalar_one()
