"""How far each export has got. Pruning spares the rows that an export's next run needs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from uwm.store import schema
from uwm.store.databases import Database
from uwm.store.records.values import digest


@dataclass(frozen=True)
class Cursor:
    """The revision that a target holds, and JSON that the export wants back next time."""

    revision: int
    notes: Mapping[str, Any] = field(default_factory=dict)


class Cursors:
    """A target is stored only as a digest, since its address may hold a password."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, relation: str, target: str) -> Cursor | None:
        """Return the target's cursor, if `relation` has been exported to it."""
        query = sa.select(schema.cursors.c.revision, schema.cursors.c.notes)
        with self._database.read() as connection:
            row = connection.execute(
                query.filter_by(relation=relation, target=digest(target))
            ).first()
        return Cursor(*row) if row else None

    def set(self, relation: str, target: str, cursor: Cursor) -> None:
        """Replace the target's cursor."""
        row = {"relation": relation, "target": digest(target), **asdict(cursor)}
        with self._database.write_aside() as connection:
            self._database.upsert(connection, schema.cursors, [row])
