"""The tables that every store has. A change here needs a new file in `migrations/versions/`.

Where a key may be longer than PostgreSQL can index, such as an address, its digest stands in.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from uwm.kif.layout import UtcDateTime, column_type, storable
from uwm.ontology import Datatype

TEXT = column_type(Datatype.STRING)


class ForeignText(sa.TypeDecorator[str]):
    """Text that may quote a site or a sender, and so hold characters that a database refuses."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else str(storable(value))


_Type = TypeEngine[Any] | type[TypeEngine[Any]]


def _key(name: str, kind: _Type = TEXT) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: _Type) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


metadata = sa.MetaData()

# Its one row holds the counter of revisions, which only the one writer moves.
head = sa.Table(
    "uwm_head",
    metadata,
    _key("store_id"),
    _required("revision", sa.BigInteger),
    _required("oldest_revision", sa.BigInteger),
)

# Its one row says how far every subscription has been served. It is apart from the head, so that
# the agent need not wait for a long commit.
delivery = sa.Table("uwm_delivery", metadata, _required("through", sa.BigInteger))

revisions = sa.Table(
    "uwm_revisions",
    metadata,
    _key("revision", sa.BigInteger),
    _key("relation"),
    _required("time", UtcDateTime),
)

# Every attribute that a relation has ever had, since its column outlives its rule.
attributes = sa.Table(
    "uwm_attributes", metadata, _key("relation"), _key("name"), _required("datatype", TEXT)
)

# What changes with every crawl, and so must stay out of the relation `sources`.
visits = sa.Table(
    "uwm_visits",
    metadata,
    _key("source"),
    sa.Column("last_attempt", UtcDateTime),
    sa.Column("last_success", UtcDateTime),
    sa.Column("not_before", UtcDateTime),
    # When a crawl's records were last matched with the stored ones, and what that taught.
    sa.Column("last_compared", UtcDateTime),
    sa.Column("choices", sa.JSON),
)

crawls = sa.Table(
    "uwm_crawls",
    metadata,
    _required("source", TEXT),
    _required("started", UtcDateTime),
    _required("finished", UtcDateTime),
    _required("state", TEXT),
    sa.Column("reason", ForeignText),
    *(
        _required(name, sa.BigInteger)
        for name in ("pages", "records", "added", "changed", "removed")
    ),
    sa.Index("uwm_crawls_by_source", "source", "finished"),
)

wrappers = sa.Table(
    "uwm_wrappers",
    metadata,
    _key("source"),
    _key("version", sa.Integer),
    _required("text", ForeignText),
    _required("reason", ForeignText),
    _required("created", UtcDateTime),
)

last_pages = sa.Table(
    "uwm_last_pages",
    metadata,
    _key("source"),
    _required("url", ForeignText),
    _required("html", sa.LargeBinary),
)

cached_pages = sa.Table(
    "uwm_cached_pages",
    metadata,
    _key("source"),
    _key("address"),
    sa.Column("etag", ForeignText),
    sa.Column("last_modified", ForeignText),
    sa.Column("encoding", ForeignText),
    _required("body", sa.LargeBinary),
)

seen_addresses = sa.Table(
    "uwm_seen_addresses",
    metadata,
    _key("source"),
    _key("address"),
    sa.Column("stamp", ForeignText),
    sqlite_with_rowid=False,
)

# Only records that the last crawl lacked are here, so a crawl that changes nothing writes nothing.
absences = sa.Table(
    "uwm_absences",
    metadata,
    _key("source"),
    _key("record"),
    _required("last_seen", UtcDateTime),
    _required("misses", sa.Integer),
)

# The identities under which `uwm load` has met differing rows.
shared_identities = sa.Table("uwm_shared_identities", metadata, _key("relation"), _key("record"))

subscriptions = sa.Table(
    "uwm_subscriptions",
    metadata,
    _key("key"),
    _required("owner", ForeignText),
    _required("id", ForeignText),
    _required("query", ForeignText),
    sa.Column("revision", sa.BigInteger),
    _required("reply", sa.JSON),
)

cursors = sa.Table(
    "uwm_cursors",
    metadata,
    _key("relation"),
    _key("target"),
    _required("revision", sa.BigInteger),
    _required("notes", sa.JSON),
)
