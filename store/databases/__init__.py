"""What differs between SQLite and PostgreSQL: connections, locks, bulk writes and waking up."""

from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from uwm.errors import InputError
from uwm.store.databases.base import Database, Lock
from uwm.store.databases.sqlite import SQLite

__all__ = ["Database", "Lock", "open_database"]

_FORMS = "Write it as sqlite:///uwm.db or postgresql://user:password@host/database."


def open_database(address: str) -> Database:
    """Return the database at `address`, without connecting to it yet."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        # The address is not quoted, since it may hold a password.
        raise InputError(f"The store's address cannot be read. {_FORMS}") from None
    backend = url.get_backend_name()
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return SQLite(url)
    if backend not in ("postgresql", "postgres"):
        raise InputError(f"A store is a SQLite file or a PostgreSQL database. {_FORMS}")
    try:
        from uwm.store.databases.postgres import Postgres
    except ImportError:
        raise InputError(
            'PostgreSQL needs the extra "postgres": run pip install ".[postgres]" in UWM\'s folder.'
        ) from None
    return Postgres(url)
