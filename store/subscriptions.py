"""The stored side of subscriptions: what each owner asked, and how far it has been told."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import sqlalchemy as sa

from uwm.store import schema
from uwm.store.databases import Database
from uwm.store.records.values import digest


@dataclass(frozen=True)
class Subscription:
    """A standing query. `owner` and `id` together name it."""

    owner: str
    id: str
    query: str
    revision: int | None = None
    """The revision last sent to its owner, or None until the first result has gone."""
    reply: Mapping[str, Any] = field(default_factory=dict)
    """JSON in which the agent keeps how to address the owner."""


class Subscriptions:
    """None of these calls makes a revision."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, owner: str | None = None) -> list[Subscription]:
        """Return every subscription, or one owner's."""
        table = schema.subscriptions
        query = sa.select(*(table.c[each.name] for each in fields(Subscription)))
        if owner is not None:
            query = query.filter_by(owner=owner)
        with self._database.read() as connection:
            return [Subscription(*row) for row in connection.execute(query.order_by("owner", "id"))]

    def save(self, subscription: Subscription) -> None:
        """Store a subscription, in place of any with its owner and id."""
        row = {"key": digest(subscription.owner, subscription.id), **asdict(subscription)}
        with self._database.write_aside() as connection:
            self._database.upsert(connection, schema.subscriptions, [row])

    def remove(self, owner: str, id: str) -> bool:
        """Delete a subscription, and return whether it was there."""
        deletion = schema.subscriptions.delete().filter_by(key=digest(owner, id))
        with self._database.write_aside() as connection:
            return connection.execute(deletion).rowcount > 0

    def advance(self, sent: Mapping[tuple[str, str], int], through: int | None = None) -> None:
        """Note the revision last sent to each (owner, id) that still exists, and the common mark.

        `through` says that every subscription has been told all up to that revision. It spares a
        write for each one that had nothing to be told.
        """
        table = schema.subscriptions
        update = table.update().filter_by(key=sa.bindparam("which"))
        rows = [{"which": digest(*name), "revision": revision} for name, revision in sent.items()]
        with self._database.write_aside() as connection:
            if rows:
                connection.execute(update, rows)
            if through is not None:
                connection.execute(schema.delivery.update().values(through=through))

    def through(self) -> int:
        """Return the common mark that `advance` last set, or 0."""
        with self._database.read() as connection:
            return int(connection.execute(schema.delivery.select()).scalar_one())
