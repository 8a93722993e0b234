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
    sa.Column("requested", UtcDateTime),
    # What matching its records has shown about the site's habits.
    sa.Column("choices", sa.JSON),
    # When a crawl last looked for missing records, and for how many seconds crawls have done so.
    sa.Column("last_compared", UtcDateTime),
    sa.Column("watched", sa.Double),
    # The revision with which its first crawl ended.
    sa.Column("first_revision", sa.BigInteger),
    # The name of the settings file that declares it: see `lifecycle.py`.
    sa.Column("file", ForeignText),
    # What its records' ids are made from, if that is not its name.
    sa.Column("id_seed", TEXT),
)

progress = sa.Table(
    "uwm_progress",
    metadata,
    _key("source"),
    _required("started", UtcDateTime),
    *(_required(name, sa.BigInteger) for name in ("pages", "records", "details", "details_total")),
    _required("updated", UtcDateTime),
)

# What the crawler wants back in the source's next crawl.
notes = sa.Table("uwm_notes", metadata, _key("source"), _key("key"), _required("value", sa.JSON))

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
    # It counts each source's crawls, since a clock may be wrong. Those of format 1 all have 0.
    sa.Column("number", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("wrapper_version", sa.Integer),
    sa.Column("repaired", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("complete", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("uwm_crawls_by_source", "source", "number", "finished"),
)

wrappers = sa.Table(
    "uwm_wrappers",
    metadata,
    _key("source"),
    _key("version", sa.Integer),
    _required("text", ForeignText),
    _required("reason", ForeignText),
    _required("created", UtcDateTime),
    # The wrapper in use has its source's highest.
    sa.Column("recency", sa.BigInteger, nullable=False, server_default="0"),
)


def _saved_pages(name: str) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        _key("source"),
        _required("url", ForeignText),
        _required("html", sa.LargeBinary),
        sa.Column("records", sa.Integer),
        sa.Column("saved", UtcDateTime),
        sa.Column("wrapper_version", sa.Integer),
    )


last_pages = _saved_pages("uwm_last_pages")
trouble_pages = _saved_pages("uwm_trouble_pages")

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
    _required("misses", sa.Integer),
    # The source's `watched` when a crawl first lacked the record.
    sa.Column("since", sa.Double, nullable=False, server_default="0"),
)

OF_SOURCES = tuple(table for table in metadata.tables.values() if "source" in table.c)
"""The tables whose rows follow a source that is renamed."""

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
    # NULL while the subscriber answers.
    sa.Column("online_until", UtcDateTime),
    # The last revision that the subscriber is known to have.
    sa.Column("received", sa.BigInteger),
)

# Which attribute each position of a relation has stood for, from a revision on.
positions = sa.Table(
    "uwm_positions",
    metadata,
    _key("relation"),
    _key("revision", sa.BigInteger),
    _required("names", sa.JSON),
)

cursors = sa.Table(
    "uwm_cursors",
    metadata,
    _key("relation"),
    _key("target"),
    _required("revision", sa.BigInteger),
    _required("notes", sa.JSON),
)

alert_cursors = sa.Table(
    "uwm_alert_cursors",
    metadata,
    _key("alert"),
    _key("address"),
    _required("revision", sa.BigInteger),
    _required("notes", sa.JSON),
)

# The sources, relations and alerts that were added while UWM ran, and that no settings file has.
definitions = sa.Table(
    "uwm_definitions",
    metadata,
    _key("kind"),
    _key("name"),
    _required("keys", sa.JSON),
    _required("remote", sa.Boolean),
    _required("created", UtcDateTime),
)

# Marks that every process shares: that the disk is full, or that `last_success` is watched.
state = sa.Table("uwm_state", metadata, _key("key"), _required("value", sa.JSON))
