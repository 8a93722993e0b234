"""How far each address of each alert has been told, and what still waits to be sent to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from uwm.store import schema
from uwm.store.databases import Database


@dataclass(frozen=True)
class AlertCursor:
    """`address` is a digest, since the address itself is a secret."""

    alert: str
    address: str
    revision: int
    notes: Mapping[str, Any] = field(default_factory=dict)


class AlertCursors:
    """None of these calls makes a revision."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[AlertCursor]:
        """Return every cursor."""
        query = sa.select(*schema.alert_cursors.c["alert", "address", "revision", "notes"])
        with self._database.read() as connection:
            return [AlertCursor(*row) for row in connection.execute(query)]

    def save(self, cursor: AlertCursor) -> None:
        """Store a cursor, in place of any with its alert and address."""
        with self._database.write_aside() as connection:
            self._database.upsert(connection, schema.alert_cursors, [vars(cursor)])

    def remove(self, alert: str, address: str) -> None:
        """Forget a cursor, with whatever waited to be sent."""
        with self._database.write_aside() as connection:
            deletion = schema.alert_cursors.delete().filter_by(alert=alert, address=address)
            connection.execute(deletion)
