"""The stored side of subscriptions: what each owner asked, and how far it has been told."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from uwm.store import schema
from uwm.store.databases import Database
from uwm.store.records.values import digest

LOCAL_OWNER = "local"
"""Owns the subscriptions that read the store themselves. No JID is without an @."""

_GENERATED_ID = re.compile(r"uwm-[0-9a-f]{32}")


def is_temporary(id: str) -> bool:
    """Whether an id is one that a client made up, so that no later run will come back to it."""
    return _GENERATED_ID.fullmatch(id) is not None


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
    online_until: datetime | None = None
    """When the agent found it gone. A local one keeps this a few seconds ahead while it runs."""
    received: int | None = None
    """For one that is gone, the last revision that it is known to have."""

    @property
    def is_local(self) -> bool:
        return self.owner == LOCAL_OWNER


@dataclass(frozen=True)
class SubscriptionStatus:
    subscription: Subscription
    behind: int | None
    """How many revisions it is not known to have. None until its first result has gone."""
    offline_since: datetime | None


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

    def statuses(self) -> list[SubscriptionStatus]:
        """Return whether each subscriber is there, and how far behind it is."""
        subscriptions, through = self.all(), self.through()
        newest, now = self._database.value(sa.select(schema.head.c.revision)), datetime.now(UTC)
        statuses = []
        for each in subscriptions:
            gone = each.online_until if each.online_until and each.online_until <= now else None
            if each.revision is None or each.is_local:
                held = each.revision
            else:
                held = max(each.revision, through) if each.received is None else each.received
            statuses.append(SubscriptionStatus(each, None if held is None else newest - held, gone))
        return statuses

    def save(self, subscription: Subscription) -> None:
        """Store a subscription, in place of any with its owner and id."""
        row = {"key": digest(subscription.owner, subscription.id), **asdict(subscription)}
        with self._database.write_aside() as connection:
            self._database.upsert(connection, schema.subscriptions, [row])

    def remove(self, owner: str, *ids: str) -> bool:
        """Delete subscriptions, and return whether one was there."""
        deletion = schema.subscriptions.delete().filter_by(key=sa.bindparam("which"))
        with self._database.write_aside() as connection:
            deleted = [connection.execute(deletion, {"which": digest(owner, id)}) for id in ids]
            return any(result.rowcount for result in deleted)

    def remove_abandoned(self) -> None:
        """Delete the temporary subscriptions of local subscribers that were killed."""
        now = datetime.now(UTC)
        local = self.all(LOCAL_OWNER)
        gone = [each.id for each in local if each.online_until and each.online_until < now]
        if abandoned := list(filter(is_temporary, gone)):
            self.remove(LOCAL_OWNER, *abandoned)

    def advance(self, sent: Mapping[tuple[str, str], int], through: int | None = None) -> None:
        """Note the revision last sent to each (owner, id) that still exists, and the common mark.

        `through` says that every subscription has been told all up to that revision. It spares a
        write for each one that had nothing to be told.
        """
        with self._database.write_aside() as connection:
            _update(connection, {name: {"revision": revision} for name, revision in sent.items()})
            if through is not None:
                connection.execute(schema.delivery.update().values(through=through))

    def set_presence(self, received: Mapping[tuple[str, str], int | None]) -> None:
        """Mark each (owner, id) as gone, with the last revision it has, or with None as back."""
        now = datetime.now(UTC)
        changes = {
            name: {"received": revision, "online_until": None if revision is None else now}
            for name, revision in received.items()
        }
        with self._database.write_aside() as connection:
            _update(connection, changes)

    def through(self) -> int:
        """Return the common mark that `advance` last set, or 0."""
        with self._database.read() as connection:
            return int(connection.execute(schema.delivery.select()).scalar_one())


def _update(connection: sa.Connection, changes: Mapping[tuple[str, str], dict[str, Any]]) -> None:
    if changes:
        update = schema.subscriptions.update().filter_by(key=sa.bindparam("which"))
        connection.execute(update, [{"which": digest(*name), **changes[name]} for name in changes])
