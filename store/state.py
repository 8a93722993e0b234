"""Single values that every process of a store shares, such as the dashboard's admin token."""

from typing import Any

import sqlalchemy as sa

from uwm.store import schema
from uwm.store.databases import Database

LAST_SUCCESS_IS_WATCHED = "last_success is watched"


class StoredState:
    """JSON values by key. None of these calls makes a revision."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> Any:
        """Return the key's value, or None."""
        with self._database.read() as connection:
            return value_of(connection, key)

    def set(self, key: str, value: Any) -> None:
        """Replace the key's value, or with None delete it."""
        with self._database.write_aside() as connection:
            if value is None:
                connection.execute(schema.state.delete().filter_by(key=key))
            else:
                self._database.upsert(connection, schema.state, [{"key": key, "value": value}])

    def setdefault(self, key: str, default: Any) -> Any:
        """Return the key's value, after storing `default` if there was none."""
        if (value := self.get(key)) is not None:
            return value
        with self._database.write() as connection:
            if (value := value_of(connection, key)) is not None:
                return value
            connection.execute(schema.state.insert(), {"key": key, "value": default})
        return default


def value_of(connection: sa.Connection, key: str) -> Any:
    """Return a key's value as the connection's transaction sees it, or None."""
    return connection.scalar(sa.select(schema.state.c.value).filter_by(key=key))
