"""What differs between SQLite and PostgreSQL: connections, locks, bulk writes and waking up."""

import re

from uwm.errors import InputError
from uwm.store.databases.base import FORMS, Database, Lock
from uwm.store.databases.sqlite import SQLite

__all__ = ["Database", "Lock", "open_database"]

_SCHEME = re.compile(r"(sqlite|postgresql|postgres)(?:\+\w+)?://")


def open_database(address: str) -> Database:
    """Return the database at `address`, without connecting to it yet."""
    scheme = _SCHEME.match(address)
    rest = address[scheme.end() :] if scheme else ""
    # The address is never quoted in a message, since it may hold a password.
    if scheme is None or (
        scheme[1] == "sqlite" and (rest[:1] != "/" or rest in ("/", "/:memory:"))
    ):
        raise InputError(f"A store is a SQLite file or a PostgreSQL database. {FORMS}")
    if scheme[1] == "sqlite":
        return SQLite(rest[1:])
    try:
        from uwm.store.databases.postgres import Postgres
    except ImportError:
        raise InputError(
            'PostgreSQL needs the extra "postgres": run pip install ".[postgres]" in UWM\'s folder.'
        ) from None
    return Postgres(f"postgresql://{rest}")
