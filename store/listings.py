"""Turns one crawl of a listing site into one transaction."""

import zlib
from dataclasses import asdict, fields
from typing import Any

import sqlalchemy as sa

from uwm.config import Source
from uwm.store import schema
from uwm.store.health import end_crawl, visit_of
from uwm.store.lifecycle import refuse_if_removed
from uwm.store.records.identity import Habits, Identity
from uwm.store.records.matching import Matching, match
from uwm.store.records.retirement import Absence, CrawlCounts, Omissions, RetirementPolicy
from uwm.store.records.values import content_of, digest, storable_record
from uwm.store.reports import Commit, Listing, NewWrapper, State
from uwm.store.revisions import PendingRevision
from uwm.store.tables import batches

_MOST_WRAPPERS = 20


def write_listing(pending: PendingRevision, source: Source, listing: Listing) -> Commit:
    """Write the crawl's records, the source's state and all that the crawler wants kept."""
    refuse_if_removed(pending.connection, source)
    counts = Commit(pending.revision)
    # A crawl that could not see the list says nothing about what is on it.
    if listing.records or listing.outcome.state in (State.OK, State.EMPTY):
        counts = _write_records(pending, source, listing)
    version, repaired = _write_wrapper(pending, source.name, listing.wrapper)
    _write_pages(pending, source.name, listing, version)
    _write_cache(pending, source.name, listing)
    _write_notes(pending, source.name, listing)
    return end_crawl(
        pending,
        source,
        listing.outcome,
        counts,
        growth=counts.added - counts.removed,
        wrapper_version=version,
        repaired=repaired,
        complete=_is_complete(listing),
    )


def _is_complete(listing: Listing) -> bool:
    return listing.complete and not listing.partial and listing.outcome.state is State.OK


def _write_records(pending: PendingRevision, source: Source, listing: Listing) -> Commit:
    relation = pending.catalog.relation(source.relation)
    attributes = content_of(relation)
    stored = pending.of_source(relation, source.name)
    seen = [storable_record(record, attributes) for record in listing.records]
    visit = visit_of(pending.connection, source.name)
    kept = visit.get("choices") or {}
    habits = Habits(**{each.name: frozenset(kept.get(each.name, ())) for each in fields(Habits)})
    rows = pending.connection.execute(schema.absences.select().filter_by(source=source.name))
    absences = {row.record: Absence(row.since, row.misses) for row in rows}

    settings = source.key, source.ignore_params, relation.added
    identity = Identity(attributes, *settings, habits=habits, pages=max(1, listing.outcome.pages))
    matching = match(visit.get("id_seed") or source.name, stored, seen, identity, absences)
    omissions = Omissions(*kept.get("omissions", ()))
    misses = source.retire_after
    if _is_complete(listing):
        counts = _crawl_counts(len(seen), matching, absences)
        omissions = omissions.after(counts)
        misses = max(misses, omissions.misses_needed(counts))
    policy = RetirementPolicy(misses, source.expire, source.full_every or source.every)
    retired: set[str] = set()
    if listing.outcome.state in (State.OK, State.EMPTY) and not listing.partial:
        absent = {record: absences.get(record) for record in matching.absent}
        retired = _count_absences(pending, source.name, listing, visit, policy, absent)
    settled = absences.keys() - (matching.absent - retired)
    _delete(pending, schema.absences.c.record, source.name, settled)

    pending.put(relation, source.name, matching.added | matching.changed)
    pending.end(relation, retired)
    kept = {name: sorted(members) for name, members in vars(matching.habits).items()}
    kept["omissions"] = list(omissions)
    pending.upsert(schema.visits, [{"source": source.name, "choices": kept}])
    return Commit(pending.revision, len(matching.added), len(matching.changed), len(retired))


def _crawl_counts(records: int, matching: Matching, absences: dict[str, Absence]) -> CrawlCounts:
    absent = matching.absent
    returns = [each.misses for record, each in absences.items() if record not in absent]
    departures = len(absent - absences.keys())
    return CrawlCounts(records, matching.repeats, len(absent), departures, [*filter(None, returns)])


def _count_absences(
    pending: PendingRevision,
    source: str,
    listing: Listing,
    visit: dict[str, Any],
    policy: RetirementPolicy,
    absent: dict[str, Absence | None],
) -> set[str]:
    """Count this crawl against each absent record, and return those whose time is up."""
    started, is_complete = listing.outcome.started, _is_complete(listing)
    pause = started - (visit.get("last_compared") or started)
    watched = (visit.get("watched") or 0) + policy.watched(pause)
    retired, updates = set(), []
    for record, known in absent.items():
        since, misses = known or Absence(watched)
        absence = Absence(since, misses + is_complete)
        if policy.retires(absence, watched, is_complete):
            retired.add(record)
        elif absence != known:
            updates.append({"source": source, "record": record, **absence._asdict()})
    pending.upsert(schema.absences, updates)
    clock = {"source": source, "last_compared": started, "watched": watched}
    pending.upsert(schema.visits, [clock])
    return retired


def _write_wrapper(
    pending: PendingRevision, source: str, new: NewWrapper | None
) -> tuple[int | None, bool]:
    """Return the version that is now in use, and whether it has taken another's place."""
    table, connection = schema.wrappers, pending.connection
    query = sa.select(*table.c["version", "recency", "text"]).filter_by(source=source)
    query = query.order_by(table.c.recency.desc()).limit(None if new else 1)
    kept = connection.execute(query).all()
    if new is None or (kept and kept[0].text == new.text):
        return (kept[0].version if kept else None), False
    recency = kept[0].recency + 1 if kept else 1
    newest = max((row.version for row in kept), default=0)
    if version := next((row.version for row in kept if row.text == new.text), None):
        in_use = table.update().filter_by(source=source, version=version)
        connection.execute(in_use.values(recency=recency))
    else:
        version = newest = newest + 1
        row = {"source": source, "version": version, "created": pending.time, "recency": recency}
        connection.execute(table.insert(), row | asdict(new))
    # The highest version stays, so that no number is given twice.
    others = [row.version for row in kept if row.version != version]
    _delete(pending, table.c.version, source, set(others[_MOST_WRAPPERS - 1 :]) - {newest})
    return version, bool(kept)


def _write_pages(
    pending: PendingRevision, source: str, listing: Listing, version: int | None
) -> None:
    pages = {schema.last_pages: listing.page, schema.trouble_pages: listing.trouble_page}
    for table, page in pages.items():
        if page:
            html = zlib.compress(page.html.encode(errors="replace"), level=1)
            row = {"source": source, "url": page.url, "html": html, "records": page.records}
            pending.upsert(table, [row | {"saved": pending.time, "wrapper_version": version}])


def _write_cache(pending: PendingRevision, source: str, listing: Listing) -> None:
    table = schema.cached_pages
    pages = {digest(address): page for address, page in listing.cache.items()}
    rows = [{"source": source, "address": key, **vars(page)} for key, page in pages.items() if page]
    pending.upsert(table, rows)
    # Not only when complete: a list that is always cut short may have new addresses each time.
    if listing.outcome.state is State.OK and not listing.partial:
        cached = pending.connection.scalars(sa.select(table.c.address).filter_by(source=source))
        _delete(pending, table.c.address, source, set(cached) - pages.keys())


def _write_notes(pending: PendingRevision, source: str, listing: Listing) -> None:
    kept = {key: value for key, value in listing.notes.items() if value is not None}
    pending.upsert(
        schema.notes, [{"source": source, "key": k, "value": v} for k, v in kept.items()]
    )
    _delete(pending, schema.notes.c.key, source, listing.notes.keys() - kept.keys())


def _delete(pending: PendingRevision, key: sa.Column[Any], source: str, values: set[Any]) -> None:
    for batch in batches(values):
        rows = key.table.delete().filter_by(source=source).where(key.in_(batch))
        pending.connection.execute(rows)
