"""Writes a news crawl, which comes in batches and never retires anything."""

from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from uwm.config import Source
from uwm.kif.layout import BEGAN
from uwm.ontology.relations import ARTICLES
from uwm.store import schema
from uwm.store.health import end_crawl, update_health, visit_of
from uwm.store.lifecycle import refuse_if_removed
from uwm.store.records.values import Record, content_of, digest, storable_record
from uwm.store.reports import Commit, Outcome
from uwm.store.revisions import PendingRevision


def write_articles(
    pending: PendingRevision,
    source: Source,
    articles: Iterable[Record],
    visited: Mapping[str, str | None],
) -> Commit:
    """Add or update articles by their link, and remember the addresses that were visited."""
    attributes = content_of(ARTICLES)
    cleaned = (storable_record(article, attributes) for article in articles)
    refuse_if_removed(pending.connection, source)
    seed = visit_of(pending.connection, source.name).get("id_seed") or source.name
    records = {digest(seed, record["link"]): record for record in cleaned}
    stored = pending.with_ids(ARTICLES, records)
    # An article's text is its content, so unlike a listing's it counts as a change.
    news = {
        record_id: record
        for record_id, record in records.items()
        if record != storable_record(stored.get(record_id, {}), attributes)
    }
    pending.put(ARTICLES, source.name, news)
    added = len(news.keys() - stored.keys())
    update_health(pending, source, added)
    addresses = [
        {"source": source.name, "address": digest(address), "stamp": stamp}
        for address, stamp in visited.items()
    ]
    pending.upsert(schema.seen_addresses, addresses)
    return Commit(pending.revision, added, len(news) - added)


def write_outcome(pending: PendingRevision, source: Source, outcome: Outcome) -> Commit:
    """End a crawl whose rows, if it had any, are committed. Return what those commits added."""
    refuse_if_removed(pending.connection, source)
    added, changed = _written_since(pending, source, outcome) if source.is_news else (0, 0)
    return end_crawl(pending, source, outcome, Commit(pending.revision, added, changed))


def _written_since(pending: PendingRevision, source: Source, outcome: Outcome) -> tuple[int, int]:
    table, log = pending.catalog.table(ARTICLES.name), schema.revisions
    # Both ends are needed, since an earlier crawl's clock may have been ahead.
    span = outcome.started, pending.time
    recent = sa.select(log.c.revision).where(log.c.time < outcome.started)
    before = pending.connection.scalar(recent.order_by(log.c.revision.desc()).limit(1)) or 0
    ours = sa.select(log.c.revision).where(log.c.revision > before, log.c.time.between(*span))
    count = sa.func.count()
    versions = sa.select(count.filter(table.c.first_seen.between(*span)), count).where(
        table.c[BEGAN] > before, table.c[BEGAN].in_(ours), table.c.source == source.name
    )
    added, written = pending.connection.execute(versions).one()
    return added, written - added
