"""Readies a database for the settings. If it is ready already, no writer is waited for."""

import sqlalchemy as sa

from uwm.config import Settings
from uwm.store import migrations
from uwm.store.databases import Database
from uwm.store.evolution import evolve, fitted, outdated
from uwm.store.lifecycle import SourceEdits
from uwm.store.revisions import PendingRevision
from uwm.store.tables import Catalog


def make_ready(database: Database, settings: Settings) -> Catalog:
    """Migrate the fixed tables, evolve the relations, and list the sources, in one transaction."""
    with database.read() as connection:
        if migrations.is_current(connection, database.name):
            catalog = Catalog(database, fitted(connection, settings.relations))
            if not (
                outdated(connection, catalog.relations)
                or SourceEdits.find(catalog, connection, settings)
            ):
                return catalog
    database.prepare()
    # Everything is asked again, since another process may have been quicker.
    with database.write() as connection:
        make_fixed_tables(database, connection)
        catalog = Catalog(database, fitted(connection, settings.relations))
        evolve(connection, catalog.relations)
        pending = PendingRevision(catalog, connection)
        SourceEdits.find(catalog, connection, settings).apply(pending)
        pending.finish()
    return catalog


def make_fixed_tables(database: Database, connection: sa.Connection) -> None:
    """Give a new or older store this release's format."""
    if not migrations.is_current(connection, database.name):
        migrations.migrate(connection)
        database.install_functions(connection)
