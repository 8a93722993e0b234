"""Brings the fixed tables of an older store up to date, through Alembic."""

from pathlib import Path

import sqlalchemy as sa

from uwm.store.errors import StoreError

FORMAT = "0002"
"""The id of the newest migration. It is written out so that opening a store needs no Alembic."""

VERSION_TABLE = "uwm_format"


def is_current(connection: sa.Connection, store_name: str) -> bool:
    """Return whether the store has this release's format. Refuse it if it has a later one."""
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return False
    found: str = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar_one()
    if found > FORMAT:
        raise StoreError(
            f"{store_name} was written by a newer release of UWM: it has format {found}, and this "
            f"release knows formats up to {FORMAT}. It was left untouched. Upgrade UWM to open it."
        )
    return found == FORMAT


def migrate(connection: sa.Connection) -> None:
    """Run the migrations that the store lacks, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")
