"""Making Procrastinate's tables, and bringing those of an older version up to date.

Procrastinate ships its migrations as SQL files, but keeps no record of which have been applied. So
they are replayed in a scratch schema until that looks like the real one, and the rest are applied.
"""

import logging
import re
from pathlib import Path

import psycopg
from procrastinate.schema import SchemaManager

from uwm.errors import UwmError

log = logging.getLogger(__name__)

_SCRATCH = "uwm_queue_scratch"
_CREATED = re.compile(
    r"CREATE (?:OR REPLACE )?(?:FUNCTION|TABLE|(?:UNIQUE )?INDEX) (procrastinate_\w+)"
)
_OBJECTS = """
    WITH own AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    SELECT proname::text, pronargs::text FROM pg_proc WHERE pronamespace IN (TABLE own)
    UNION SELECT relname, '' FROM pg_class WHERE relnamespace IN (TABLE own) AND relkind = 'i'
    UNION SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = current_schema()
"""


def prepare_tables(url: str) -> None:
    """Make sure that the database has the tables of the installed Procrastinate."""
    with psycopg.connect(url, autocommit=True, connect_timeout=10) as connection:
        # Workers start together, and only the first may change the tables.
        connection.execute("SELECT pg_advisory_lock(hashtext('uwm queue'))")
        found, schema = _objects(connection), SchemaManager.get_schema()
        if not found:
            connection.execute(schema)
        # Procrastinate gives a function a new name whenever it changes what the function needs.
        elif not {name for name, _ in found}.issuperset(_CREATED.findall(schema)):
            _migrate(connection, found)


def _migrate(connection: psycopg.Connection, found: set[tuple[str, str]]) -> None:
    folder = Path(SchemaManager.get_migrations_path())
    migrations = sorted(folder.glob("*.sql"))
    advice = (
        f"Apply the files in {folder} by hand, or drop the procrastinate_ tables and functions."
    )
    try:
        applied = _count_applied(connection, migrations, found)
        if applied is None:
            raise UwmError(f"The queue's tables are of no known version of Procrastinate. {advice}")
        # Each is a transaction of its own, since one may use an enum's value that another added.
        for migration in migrations[applied:]:
            connection.execute(migration.read_bytes())
    except (psycopg.ProgrammingError, psycopg.InternalError) as error:
        cause = str(error).partition("\n")[0]
        raise UwmError(f"The queue's tables could not be migrated: {cause}. {advice}") from None
    log.info("Applied %d of Procrastinate's migrations.", len(migrations) - applied)


def _count_applied(
    connection: psycopg.Connection, migrations: list[Path], found: set[tuple[str, str]]
) -> int | None:
    applied = None
    connection.execute(f"DROP SCHEMA IF EXISTS {_SCRATCH} CASCADE; CREATE SCHEMA {_SCRATCH}")
    try:
        connection.execute(f"SET search_path TO {_SCRATCH}")
        for count, migration in enumerate(migrations, 1):
            connection.execute(migration.read_bytes())
            if _objects(connection) == found:
                applied = count
    finally:
        connection.execute(f"RESET search_path; DROP SCHEMA {_SCRATCH} CASCADE")
    return applied


def _objects(connection: psycopg.Connection) -> set[tuple[str, str]]:
    """Return Procrastinate's functions with their arities, its indexes, and its columns."""
    rows = connection.execute(_OBJECTS)
    return {(name, detail) for name, detail in rows if name.startswith("procrastinate_")}
