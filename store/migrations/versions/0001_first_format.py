"""The first format."""

from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# A migration repeats its types, so that it stays as it is when the schema moves on.
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIME = sa.DateTime(timezone=True)
TEXT = sa.Text()
WHOLE = sa.BigInteger()


def _create(
    name: str,
    key: dict[str, Any],
    required: dict[str, Any] | None = None,
    optional: dict[str, Any] | None = None,
    **options: Any,
) -> sa.Table:
    return op.create_table(
        name,
        *(sa.Column(*column, primary_key=True, autoincrement=False) for column in key.items()),
        *(sa.Column(*column, nullable=False) for column in (required or {}).items()),
        *(sa.Column(*column) for column in (optional or {}).items()),
        **options,
    )


def upgrade() -> None:
    head = _create("uwm_head", {"store_id": NAME}, {"revision": WHOLE, "oldest_revision": WHOLE})
    op.bulk_insert(head, [{"store_id": str(uuid4()), "revision": 0, "oldest_revision": 0}])
    op.bulk_insert(_create("uwm_delivery", {}, {"through": WHOLE}), [{"through": 0}])
    _create("uwm_revisions", {"revision": WHOLE, "relation": NAME}, {"time": TIME})
    _create("uwm_attributes", {"relation": NAME, "name": NAME}, {"datatype": NAME})
    _create("uwm_shared_identities", {"relation": NAME, "record": NAME})
    _create(
        "uwm_cursors", {"relation": NAME, "target": NAME}, {"revision": WHOLE, "notes": sa.JSON()}
    )
    _create(
        "uwm_subscriptions",
        {"key": NAME},
        {"owner": TEXT, "id": TEXT, "query": TEXT, "reply": sa.JSON()},
        {"revision": WHOLE},
    )
    _create_tables_of_sources()


def _create_tables_of_sources() -> None:
    source = {"source": NAME}
    times = dict.fromkeys(["last_attempt", "last_success", "last_compared", "not_before"], TIME)
    _create("uwm_visits", source, optional={**times, "choices": sa.JSON()})
    counts = dict.fromkeys(["pages", "records", "added", "changed", "removed"], WHOLE)
    crawl = {**source, "started": TIME, "finished": TIME, "state": NAME, **counts}
    _create("uwm_crawls", {}, crawl, {"reason": TEXT})
    op.create_index("uwm_crawls_by_source", "uwm_crawls", ["source", "finished"])
    _create(
        "uwm_wrappers",
        {**source, "version": sa.Integer()},
        {"text": TEXT, "reason": TEXT, "created": TIME},
    )
    _create("uwm_last_pages", source, {"url": TEXT, "html": sa.LargeBinary()})
    _create(
        "uwm_cached_pages",
        {**source, "address": NAME},
        {"body": sa.LargeBinary()},
        {"etag": TEXT, "last_modified": TEXT, "encoding": TEXT},
    )
    _create(
        "uwm_seen_addresses",
        {**source, "address": NAME},
        optional={"stamp": TEXT},
        sqlite_with_rowid=False,
    )
    _create("uwm_absences", {**source, "record": NAME}, {"last_seen": TIME, "misses": sa.Integer()})
