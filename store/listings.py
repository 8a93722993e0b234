"""Turns one crawl of a listing site into one transaction."""

from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from uwm.config import Source
from uwm.store import schema
from uwm.store.health import log_crawl, update_health
from uwm.store.records.identity import Choices, Identity
from uwm.store.records.matching import match
from uwm.store.records.retirement import Absence, RetirementPolicy
from uwm.store.records.values import content_of, storable_record
from uwm.store.reports import Commit, Listing, State
from uwm.store.revisions import PendingRevision
from uwm.store.sources import remember
from uwm.store.tables import batches


def write_listing(pending: PendingRevision, source: Source, listing: Listing) -> Commit:
    """Write the crawl's records, the source's state and all that the crawler wants kept."""
    outcome = listing.outcome
    # A crawl that could not see the list says nothing about what is on it.
    saw_the_list = listing.records or outcome.state in (State.OK, State.EMPTY)
    counts = _write_records(pending, source, listing) if saw_the_list else Commit(pending.revision)
    records = update_health(
        pending,
        source,
        counts.added - counts.removed,
        state=outcome.state.value,
        reason=outcome.reason,
        wrapper_version=remember(pending, source.name, listing),
    )
    log_crawl(pending, source, outcome, counts, records)
    return replace(counts, revision=pending.revision)


def _write_records(pending: PendingRevision, source: Source, listing: Listing) -> Commit:
    relation, started = pending.catalog.relation(source.relation), listing.outcome.started
    attributes = content_of(relation)
    stored = pending.of_source(relation, source.name)
    seen = [storable_record(record, attributes) for record in listing.records]
    last_compared, choices = _last_comparison(pending, source)

    identity = Identity(attributes, source.key, source.ignore_params, choices=choices)
    identity = identity.adapted(stored.values(), seen)
    matching = match(source.name, stored, seen, identity)
    # A record that was not absent before was seen by the last crawl that came this far.
    fresh = Absence(last_seen=last_compared or started)
    retired = _note_absences(pending, source, listing, dict.fromkeys(matching.absent, fresh))

    pending.put(relation, source.name, matching.added | matching.changed)
    pending.end(relation, retired)
    _save_comparison(pending, source, started, identity.choices)
    return Commit(pending.revision, len(matching.added), len(matching.changed), len(retired))


def _last_comparison(pending: PendingRevision, source: Source) -> tuple[datetime | None, Choices]:
    query = sa.select(schema.visits.c.last_compared, schema.visits.c.choices)
    compared, kept = pending.connection.execute(query.filter_by(source=source.name)).first() or (
        None,
        None,
    )
    return compared, Choices(**{name: frozenset(members) for name, members in (kept or {}).items()})


def _save_comparison(
    pending: PendingRevision, source: Source, compared: datetime, choices: Choices
) -> None:
    kept = {name: sorted(members) for name, members in vars(choices).items()}
    visit = {"source": source.name, "last_compared": compared, "choices": kept}
    pending.upsert(schema.visits, [visit])


def _note_absences(
    pending: PendingRevision, source: Source, listing: Listing, absent: dict[str, Absence]
) -> set[str]:
    """Count this crawl against each absent record, and return those whose time is up."""
    table, connection = schema.absences, pending.connection
    mine = table.c.source == source.name
    known = {
        row.record: Absence(row.last_seen, row.misses)
        for row in connection.execute(table.select().where(mine))
    }
    absent = {record: known.get(record, fresh).after(listing) for record, fresh in absent.items()}
    policy = RetirementPolicy(source.retire_after, source.expire)
    retired = {record for record, absence in absent.items() if policy.retires(absence, listing)}
    waiting = absent.keys() - retired

    for batch in batches(known.keys() - waiting):
        connection.execute(table.delete().where(mine, table.c.record.in_(batch)))
    updates = [
        {"source": source.name, "record": record, **absent[record]._asdict()}
        for record in waiting
        if absent[record] != known.get(record)
    ]
    pending.upsert(table, updates)
    return retired
