import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.support.processes import free_port
from tests.support.stores import RULES, column, counts, flat, listing, settings_for
from uwm.errors import InputError
from uwm.store import StoreError, StoreUnavailableError, migrations, open_store, schema


def select(store, statement):
    with store.read() as connection:
        return connection.exec_driver_sql(statement).all()


def test_the_view_shows_current_rows_to_plain_sql(store, crawl):
    crawl([flat(1, 10)])
    crawl([flat(1, 20)])

    [row] = select(store, "SELECT * FROM flats")
    assert row._fields == tuple(store.relations["flats"].attributes)
    assert (row.price, row.source) == (20, "north")


def test_rules_come_and_go_and_no_data_does(store, crawl, store_url, tmp_path):
    crawl([flat(1, garden=True)])
    edited = RULES.replace("boolean garden", "string order = {[0-9]+}")
    settings = settings_for(store_url, tmp_path, edited)
    with open_store(settings) as later:
        assert select(later, 'SELECT title, "order" FROM flats') == [("Flat 1", None)]
        found = listing([flat(1), flat(2, order="A")])
        assert counts(later.commit_listing(settings.source("north"), found)) == (1, 0, 0)

    with open_store(settings_for(store_url, tmp_path)) as restored:
        assert select(restored, "SELECT title FROM flats WHERE garden") == [("Flat 1",)]
        assert column(restored, "title") == ["Flat 1", "Flat 2"]


def test_a_changed_datatype_is_refused_with_the_fix(store, store_url, tmp_path):
    settings = settings_for(store_url, tmp_path, RULES.replace("number price", "string price"))

    with pytest.raises(InputError, match=r"flats\.price as a number.*`string price_2`"):
        open_store(settings)


def test_opening_a_ready_store_waits_for_no_writer(store, settings):
    with store.write(), open_store(settings) as again:
        assert (again.id, again.revision()) == (store.id, store.revision())


def test_many_may_create_one_store_at_once(settings):
    def identify(_):
        with open_store(settings) as store:
            return store.id, store.revision()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(identify, range(4)))) == 1


def test_the_migrations_add_up_to_the_schema(store):
    def is_fixed(name, kind, _):
        return kind != "table" or not name.startswith("uwm_rows_")

    options = {"version_table": migrations.VERSION_TABLE, "include_name": is_fixed}
    with store.read() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, schema.metadata) == []
    scripts = ScriptDirectory(Path(migrations.__file__).parent)
    assert scripts.get_current_head() == migrations.FORMAT


def test_a_store_from_a_newer_release_is_refused(store, settings):
    with store.write() as connection:
        connection.execute(sa.text("UPDATE uwm_format SET version_num = '0999'"))

    with pytest.raises(StoreError, match=r"newer release.*format 0999.*Upgrade UWM"):
        open_store(settings)


def test_somebody_else_s_table_is_left_alone(tmp_path):
    theirs = sqlite3.connect(tmp_path / "theirs.db")
    theirs.execute("CREATE TABLE flats (rent)")

    with pytest.raises(InputError, match="named flats, which is not UWM's"):
        open_store(settings_for("sqlite:///theirs.db", tmp_path))
    assert theirs.execute("SELECT name FROM sqlite_master").fetchall() == [("flats",)]
    theirs.close()


@pytest.mark.parametrize(
    ("path", "message"), [("absent/uwm.db", "folder exists"), ("flats.rules", "not a database")]
)
def test_a_wrong_file_is_explained(tmp_path, path, message):
    with pytest.raises(StoreError, match=message):
        open_store(settings_for(f"sqlite:///{path}", tmp_path))


def test_an_absent_server_is_explained_without_the_password(tmp_path):
    url = f"postgresql://uwm:opensesame@127.0.0.1:{free_port()}/uwm"

    with pytest.raises(StoreUnavailableError, match="PostgreSQL is running") as raised:
        open_store(settings_for(url, tmp_path))
    assert "opensesame" not in str(raised.value)
