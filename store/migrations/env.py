"""Alembic runs this file, with the connection that `migrate` hands it."""

from alembic import context

from uwm.store.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
