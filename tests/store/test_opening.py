import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.support.postgres import PgBouncer
from tests.support.processes import free_port
from tests.support.stores import RULES, column, counts, flat, listing, settings_for
from uwm.errors import InputError
from uwm.store import StoreError, StoreUnavailableError, migrations, open_store, schema
from uwm.store.databases import open_database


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


def test_an_old_sqlite_is_refused_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    with pytest.raises(StoreError, match=r"needs 3\.35 or later"):
        open_store(settings_for("sqlite:///uwm.db", tmp_path))
    assert not (tmp_path / "uwm.db").exists()


@pytest.mark.parametrize("name", ["a?b", "a?b=c", "p%20q", "100%", "x#y @z"])
@pytest.mark.parametrize(
    ("address", "file"), [("uwm.db", "uwm.db"), ("my%20store.db?timeout=9", "my store.db")]
)
def test_the_store_is_made_in_its_folder_whatever_that_is_called(tmp_path, name, address, file):
    (folder := tmp_path / name).mkdir()
    open_store(settings_for(f"sqlite:///{address}", folder)).close()

    assert list(tmp_path.iterdir()) == [folder]
    assert (folder / file).is_file()


def test_a_store_that_the_first_release_misplaced_is_still_found(tmp_path, caplog):
    (folder := tmp_path / "a?b").mkdir()
    with open_store(settings_for("sqlite:///a", tmp_path)) as misplaced:
        assert not caplog.text
    with open_store(settings_for("sqlite:///uwm.db", folder)) as store:
        assert store.id == misplaced.id
    assert f"move it to {folder / 'uwm.db'}" in caplog.text


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://uwm:open%40sesame@127.0.0.1:{dead},127.0.0.1:{port}/{name}",
        "postgres://uwm@127.0.0.1:{port},127.0.0.1:{dead}/{name}?target_session_attrs=any",
        "postgresql://uwm@/{name}?host=127.0.0.1,127.0.0.1&port={dead},{port}",
        "postgresql://uwm:100%,sesame@127.0.0.1:{port}/{name}",
    ],
)
def test_postgres_addresses_with_several_hosts(postgres, tmp_path, form):
    url = form.format(dead=free_port(), port=postgres.port, name="postgres")

    with closing(open_database(url)) as database:
        assert database.value(sa.select(sa.func.inet_server_port())) == postgres.port
        assert "sesame" not in database.name


def test_a_pooler_is_refused_unless_it_keeps_sessions(postgres, tmp_path):
    with PgBouncer(postgres, postgres.new_database()) as pooler:
        for database in "transaction", "transaction", "single":
            with pytest.raises(StoreError, match=r"transaction mode.*pool_mode = session"):
                open_store(settings_for(pooler.url(database), tmp_path))
        settings = settings_for(pooler.url("session"), tmp_path)
        with open_store(settings) as one, open_store(settings) as other:
            assert [one.serve_lock().acquire(), other.serve_lock().acquire()] == [True, False]
