"""Turns one crawl of a listing site into one transaction."""

from dataclasses import replace

import sqlalchemy as sa

from uwm.config import Source
from uwm.store import schema
from uwm.store.health import log_crawl, update_health
from uwm.store.records.identity import Choices, Identity
from uwm.store.records.matching import Matching, match
from uwm.store.records.retirement import Absence, Patience
from uwm.store.records.values import content_of, storable_record
from uwm.store.reports import Commit, Listing, State
from uwm.store.revisions import Draft
from uwm.store.sources import read_note, remember, write_notes
from uwm.store.tables import batches

_CHOICES = "identity"


def write_listing(draft: Draft, source: Source, listing: Listing) -> Commit:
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


def _write_records(draft: Draft, source: Source, listing: Listing) -> Commit:
    relation = draft.catalog.relation(source.relation)
    matching = _match(draft, source, listing)
    retired = _note_absences(draft, source, listing, matching.absent)
    draft.put(relation, source.name, matching.added | matching.changed)
    draft.end(relation, retired)
    return Commit(draft.revision, len(matching.added), len(matching.changed), len(retired))


def _match(draft: Draft, source: Source, listing: Listing) -> Matching:
    relation = draft.catalog.relation(source.relation)
    attributes = content_of(relation)
    stored = draft.of_source(relation, source.name)
    seen = [storable_record(record, attributes) for record in listing.records]
    note = read_note(draft.connection, source.name, _CHOICES) or {}
    choices = Choices(**{name: frozenset(members) for name, members in note.items()})
    identity = Identity(attributes, source.key, source.ignore_params, choices=choices)
    identity = identity.adapted(stored.values(), seen)
    if identity.choices != choices:
        note = {name: sorted(members) for name, members in vars(identity.choices).items()}
        write_notes(draft.catalog.database, draft.connection, source.name, {_CHOICES: note})
    return match(source.name, stored, seen, identity)


def _note_absences(draft: Draft, source: Source, listing: Listing, absent: set[str]) -> set[str]:
    """Count this crawl against each absent record, and return those whose time is up."""
    table, visits = schema.absences, schema.visits
    connection, database = draft.connection, draft.catalog.database
    mine = table.c.source == source.name
    known = {
        row.record: Absence(row.last_seen, row.misses)
        for row in connection.execute(table.select().where(mine))
    }
    # A record that was not absent before was seen by the last crawl that came this far.
    last = connection.scalar(sa.select(visits.c.last_compared).filter_by(source=source.name))
    fresh = Absence(last or listing.outcome.started)
    absences = {record: known.get(record, fresh).after(listing) for record in absent}
    patience = Patience(source.retire_after, source.expire)
    retired = {record for record in absent if patience.retires(absences[record], listing)}

    for batch in batches(known.keys() - (absent - retired)):
        connection.execute(table.delete().where(mine, table.c.record.in_(batch)))
    updates = [
        {"source": source.name, "record": record, **absences[record]._asdict()}
        for record in absent - retired
        if absences[record] != known.get(record)
    ]
    database.upsert(connection, table, updates)
    visit = {"source": source.name, "last_compared": listing.outcome.started}
    database.upsert(connection, visits, [visit])
    return retired
