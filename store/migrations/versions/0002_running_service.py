"""The second format: definitions, alerts, notes, progress, and more about each crawl."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# A migration repeats its types, so that it stays as it is when the schema moves on.
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIME = sa.DateTime(timezone=True)
WHOLE = sa.BigInteger()
JSON = sa.JSON()
ABOUT_PAGE = {"records": sa.Integer(), "saved": TIME, "wrapper_version": sa.Integer()}


def _create(name: str, key: dict[str, Any], **required: Any) -> sa.Table:
    return op.create_table(
        name,
        *(sa.Column(*column, primary_key=True, autoincrement=False) for column in key.items()),
        *(sa.Column(*column, nullable=False) for column in required.items()),
    )


def _add(table: str, default: Any = None, **columns: Any) -> None:
    for column in columns.items():
        op.add_column(table, sa.Column(*column, nullable=default is None, server_default=default))


def upgrade() -> None:
    _create("uwm_state", {"key": NAME}, value=JSON)
    definition = {"kind": NAME, "name": NAME}
    _create("uwm_definitions", definition, keys=JSON, remote=sa.Boolean(), created=TIME)
    _create("uwm_alert_cursors", {"alert": NAME, "address": NAME}, revision=WHOLE, notes=JSON)
    _add("uwm_subscriptions", online_until=TIME, received=WHOLE)
    _save_positions(_create("uwm_positions", {"relation": NAME, "revision": WHOLE}, names=JSON))
    _extend_sources()
    _extend_crawls()
    if sa.inspect(op.get_bind()).has_table("uwm_rows_sources"):
        _describe_sources()


def _save_positions(positions: sa.Table) -> None:
    """Only the order of a view's columns shows what stored subscriptions meant by a position."""
    connection = op.get_bind()
    inspector = sa.inspect(connection)
    for name in connection.scalars(sa.text("SELECT DISTINCT relation FROM uwm_attributes")).all():
        if inspector.has_table(name):
            names = [column["name"] for column in inspector.get_columns(name)]
            op.bulk_insert(positions, [{"relation": name, "revision": -1, "names": names}])


def _extend_sources() -> None:
    source = {"source": NAME}
    _add("uwm_visits", requested=TIME, watched=sa.Double(), first_revision=WHOLE)
    _add("uwm_visits", file=sa.Text(), id_seed=NAME)
    counts = dict.fromkeys(["pages", "records", "details", "details_total"], WHOLE)
    _create("uwm_progress", source, started=TIME, **counts, updated=TIME)
    _create("uwm_notes", {**source, "key": NAME}, value=JSON)
    _create("uwm_trouble_pages", source, url=sa.Text(), html=sa.LargeBinary())
    _add("uwm_trouble_pages", **ABOUT_PAGE)
    _add("uwm_last_pages", **ABOUT_PAGE)
    _add("uwm_wrappers", "0", recency=WHOLE)
    op.execute("UPDATE uwm_wrappers SET recency = version")
    # Whether anybody looked since `last_seen` is not known, so the time to expiry starts again.
    _add("uwm_absences", "0", since=sa.Double())
    op.drop_column("uwm_absences", "last_seen")


def _extend_crawls() -> None:
    _add("uwm_crawls", "0", number=WHOLE)
    _add("uwm_crawls", wrapper_version=sa.Integer())
    _add("uwm_crawls", sa.false(), repaired=sa.Boolean(), complete=sa.Boolean())
    op.execute("UPDATE uwm_crawls SET complete = true WHERE state = 'ok' AND reason IS NULL")
    op.drop_index("uwm_crawls_by_source", "uwm_crawls")
    op.create_index("uwm_crawls_by_source", "uwm_crawls", ["source", "number", "finished"])


def _describe_sources() -> None:
    _add("uwm_rows_sources", last_success=TIME)
    op.execute("""
        UPDATE uwm_rows_sources SET last_success = visit.last_success FROM uwm_visits AS visit
        WHERE visit.source = uwm_rows_sources.source AND _ended IS NULL
    """)
    op.execute("""
        INSERT INTO uwm_visits (source) SELECT source FROM uwm_rows_sources
        WHERE _ended IS NULL AND source NOT IN (SELECT source FROM uwm_visits)
    """)
    op.execute("""
        UPDATE uwm_visits SET first_revision = 0
        WHERE last_success IS NOT NULL OR last_compared IS NOT NULL
    """)
    # Those that no file declared are `warc`, and those that `--news` named after their address.
    sources = op.get_bind().execute(
        sa.text("SELECT source, relation, link FROM uwm_rows_sources WHERE _ended IS NULL")
    )
    for name, relation, link in sources.all():
        made_up = ("warc", link.partition("://")[2].rstrip("/")[:200])
        if relation != "articles" or name not in made_up:
            declared = sa.text("UPDATE uwm_visits SET file = '*' WHERE source = :name")
            op.execute(declared.bindparams(name=name))
