"""Forgets history that is older than the settings keep."""

from datetime import datetime

import sqlalchemy as sa

from uwm.kif.layout import BEGAN, ENDED, table_name
from uwm.store import schema
from uwm.store.databases import Database
from uwm.store.evolution import stored_relations

# Each step is a transaction of its own, so that crawls can commit in between.
_REVISIONS_AT_ONCE = 1000


def prune(database: Database, before: datetime) -> int:
    """Delete the row versions that ended before that time, and return their number."""
    log, head = schema.revisions, schema.head
    old = sa.select(log.c.revision).where(log.c.time < before).order_by(log.c.revision.desc())
    with database.read() as connection:
        horizon = connection.scalar(old.limit(1)) or 0
        reached = connection.execute(sa.select(head.c.oldest_revision)).scalar_one()
        relations = list(stored_relations(connection))
    deleted = 0
    for step in [*range(reached + _REVISIONS_AT_ONCE, horizon, _REVISIONS_AT_ONCE), horizon]:
        with database.write() as connection:
            behind = head.update().where(head.c.oldest_revision < step)
            connection.execute(behind.values(oldest_revision=step))
            deleted += sum(_prune_relation(connection, name, step) for name in relations)
    with database.write() as connection:
        connection.execute(schema.crawls.delete().where(schema.crawls.c.finished < before))
    return deleted


def _prune_relation(connection: sa.Connection, relation: str, horizon: int) -> int:
    table = sa.table(table_name(relation), sa.column(BEGAN), sa.column(ENDED))
    began, ended, log, cursors = table.c[BEGAN], table.c[ENDED], schema.revisions, schema.cursors
    # An export holds these versions, and would never hear that their records have gone.
    exported = sa.exists().where(
        cursors.c.relation == relation, began <= cursors.c.revision, cursors.c.revision < ended
    )
    alerts = schema.alert_cursors.c.revision
    untold = sa.exists().where(began <= alerts, alerts < ended)
    old = table.delete().where(ended <= horizon, ~exported, ~untold)
    deleted = connection.execute(old).rowcount
    # A version that stays needs its revision's entry, which says when it began.
    needed = sa.exists().where(began == log.c.revision)
    connection.execute(
        log.delete().where(log.c.relation == relation, log.c.revision < horizon, ~needed)
    )
    return deleted
