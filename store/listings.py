"""Turns one crawl of a listing site into one transaction."""

from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from uwm.config import Source
from uwm.store import schema
from uwm.store.health import log_crawl, update_health
from uwm.store.records.identity import Choices, Identity
from uwm.store.records.matching import match
from uwm.store.records.retirement import Absence, Patience
from uwm.store.records.values import content_of, storable_record
from uwm.store.reports import Commit, Listing, State
from uwm.store.revisions import PendingRevision
from uwm.store.sources import remember
from uwm.store.tables import batches


def write_listing(draft: PendingRevision, source: Source, listing: Listing) -> Commit:
    """Write the crawl's records, the source's state and all that the crawler wants kept."""
    outcome = listing.outcome
    # A crawl that could not see the list says nothing about what is on it.
    saw_the_list = listing.records or outcome.state in (State.OK, State.EMPTY)
    counts = _write_records(draft, source, listing) if saw_the_list else Commit(draft.revision)
    records = update_health(
        draft,
        source,
        counts.added - counts.removed,
        state=outcome.state.value,
        reason=outcome.reason,
        wrapper_version=remember(draft, source.name, listing),
    )
    log_crawl(draft, source, outcome, counts, records)
    return replace(counts, revision=draft.revision)


def _write_records(draft: PendingRevision, source: Source, listing: Listing) -> Commit:
    relation, started = draft.catalog.relation(source.relation), listing.outcome.started
    attributes = content_of(relation)
    stored = draft.of_source(relation, source.name)
    seen = [storable_record(record, attributes) for record in listing.records]
    last_compared, choices = _recall(draft, source)

    identity = Identity(attributes, source.key, source.ignore_params, choices=choices)
    identity = identity.adapted(stored.values(), seen)
    matching = match(source.name, stored, seen, identity)
    # A record that was not absent before was seen by the last crawl that came this far.
    fresh = Absence(last_seen=last_compared or started)
    retired = _note_absences(draft, source, listing, dict.fromkeys(matching.absent, fresh))

    draft.put(relation, source.name, matching.added | matching.changed)
    draft.end(relation, retired)
    _memorise(draft, source, started, identity.choices)
    return Commit(draft.revision, len(matching.added), len(matching.changed), len(retired))


def _recall(draft: PendingRevision, source: Source) -> tuple[datetime | None, Choices]:
    query = sa.select(schema.visits.c.last_compared, schema.visits.c.choices)
    compared, kept = draft.connection.execute(query.filter_by(source=source.name)).first() or (
        None,
        None,
    )
    return compared, Choices(**{name: frozenset(members) for name, members in (kept or {}).items()})


def _memorise(draft: PendingRevision, source: Source, compared: datetime, choices: Choices) -> None:
    kept = {name: sorted(members) for name, members in vars(choices).items()}
    visit = {"source": source.name, "last_compared": compared, "choices": kept}
    draft.upsert(schema.visits, [visit])


def _note_absences(
    draft: PendingRevision, source: Source, listing: Listing, absent: dict[str, Absence]
) -> set[str]:
    """Count this crawl against each absent record, and return those whose time is up."""
    table, connection = schema.absences, draft.connection
    mine = table.c.source == source.name
    known = {
        row.record: Absence(row.last_seen, row.misses)
        for row in connection.execute(table.select().where(mine))
    }
    absent = {record: known.get(record, fresh).after(listing) for record, fresh in absent.items()}
    patience = Patience(source.retire_after, source.expire)
    retired = {record for record, absence in absent.items() if patience.retires(absence, listing)}
    pending = absent.keys() - retired

    for batch in batches(known.keys() - pending):
        connection.execute(table.delete().where(mine, table.c.record.in_(batch)))
    updates = [
        {"source": source.name, "record": record, **absent[record]._asdict()}
        for record in pending
        if absent[record] != known.get(record)
    ]
    draft.upsert(table, updates)
    return retired
