"""Readies a database for the settings. If it is ready already, no writer is waited for."""

from collections.abc import Sequence

import sqlalchemy as sa

from uwm.config import Source
from uwm.store import migrations
from uwm.store.databases import Database
from uwm.store.evolution import evolve, outdated
from uwm.store.health import unlisted, update_health
from uwm.store.revisions import PendingRevision
from uwm.store.tables import Catalog


def make_ready(catalog: Catalog, sources: Sequence[Source]) -> None:
    """Migrate the fixed tables, evolve the relations, and list new sources, in one transaction."""
    database = catalog.database
    with database.read() as connection:
        if (
            migrations.is_current(connection, database.name)
            and not outdated(connection, catalog.relations.values())
            and not unlisted(catalog, connection, sources)
        ):
            return
    database.prepare()
    # Everything is asked again, since another process may have been quicker.
    with database.write() as connection:
        make_fixed_tables(database, connection)
        for relation in outdated(connection, catalog.relations.values()):
            evolve(connection, relation)
        pending = PendingRevision(catalog, connection)
        for source in unlisted(catalog, connection, sources):
            update_health(pending, source)
        pending.finish()


def make_fixed_tables(database: Database, connection: sa.Connection) -> None:
    """Give a new or older store this release's format."""
    if not migrations.is_current(connection, database.name):
        migrations.migrate(connection)
        database.install_functions(connection)
