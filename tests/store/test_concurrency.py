"""Several processes on one store, and what happens when they or the database die."""

import resource
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import psycopg
import pytest
import sqlalchemy as sa

from tests.support.needs import ROOT
from tests.support.processes import Process, wait_for
from tests.support.stores import column, flat, listing, settings_for
from uwm.store import DiskFullError, Outcome, State, StoreError, StoreUnavailableError, open_store

PRELUDE = """
import sys, time
from pathlib import Path
from tests.support.stores import *
from uwm.store import *
settings = settings_for(sys.argv[1], Path(sys.argv[2]))
store = open_store(settings)
"""


@pytest.fixture
def elsewhere(store_url, tmp_path_factory):
    """Start Python code in another process, with this store open as `store`."""

    def start(code):
        folder = tmp_path_factory.mktemp("elsewhere")
        return Process([sys.executable, "-c", PRELUDE + dedent(code), store_url, folder], cwd=ROOT)

    return start


def test_a_follower_misses_no_row_of_concurrent_writers(store, elsewhere):
    code = """
        for number in range({0}, {0} + 40):
            store.commit_articles(settings.source("paper"), [flat(number)])
    """
    cursor, held = store.revision(), []
    with elsewhere(code.format(0)), elsewhere(code.format(100)), elsewhere(code.format(200)):
        while len(held) < 120:
            newest = store.wait(cursor, timeout=60)
            assert newest > cursor
            held += [row["title"] for _, row in store.history.changes("articles", cursor, newest)]
            cursor = newest

    assert sorted(held) == column(store, "title", "articles")
    assert store.sources.status()[2].records == 120


def test_a_wait_ends_with_its_time_or_with_the_store(store):
    now = store.revision()
    assert store.wait(now, timeout=0.01) == store.wait(now - 1, timeout=600) == now

    threading.Timer(0.05, store.close).start()
    assert store.wait(now, timeout=600) == now


def test_postgres_wakes_a_wait_by_notification(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr("uwm.store.store._CHECK_SECONDS", 600)
    with open_store(settings_for(postgres.new_database(), tmp_path)) as store:
        threading.Timer(0.3, store.load, ["flats", [flat(1)]]).start()
        now = store.revision()
        assert store.wait(now, timeout=600) == now + 1


def test_a_store_opens_while_another_process_replaces_its_views(postgres, tmp_path):
    settings = settings_for(url := postgres.new_database(), tmp_path)
    open_store(settings).close()
    with ThreadPoolExecutor() as pool, psycopg.connect(url) as other:
        other.execute("ALTER TABLE uwm_rows_flats ADD COLUMN floor text")
        other.execute("DROP VIEW flats, flats_history")
        with pool.submit(open_store, settings).result(timeout=30) as store:
            assert "flats" in store.relations


def test_a_lock_has_one_holder_even_within_a_process(store):
    first, second = store.crawl_lock("north"), store.crawl_lock("north")

    assert [first.acquire(), first.acquire(), second.acquire()] == [True, True, False]
    second.release()
    assert [first.is_held(), second.is_held()] == [True, False]
    assert store.crawl_lock("south").acquire()
    with ThreadPoolExecutor() as pool:
        pool.submit(first.release).result()
    assert [first.is_held(), second.acquire()] == [False, True]


def test_a_killed_process_leaves_neither_locks_nor_half_a_commit(store, crawl, elsewhere):
    code = """
        lock = store.serve_lock()
        assert lock.acquire()

        class Stalling:
            url = ""
            @property
            def html(self):  # Read after the rows are written.
                print("stalled", flush=True)
                time.sleep(600)

        store.commit_listing(settings.source("north"), listing([flat(1)], page=Stalling()))
    """
    lock = store.serve_lock()
    with elsewhere(code) as other:
        other.wait_for_line("stalled")
        assert not lock.acquire()
        other.kill()

    wait_for(lock.acquire, "the lock")
    crawl([flat(2)])
    assert column(store, "title") == ["Flat 2"]


def test_everything_recovers_from_a_crash_of_postgres(postgres, tmp_path):
    with (
        open_store(settings_for(postgres.new_database(), tmp_path)) as store,
        ThreadPoolExecutor() as pool,
    ):
        lock = store.serve_lock()
        assert lock.acquire()
        before = store.load("flats", [flat(1)]).revision
        waiting = pool.submit(store.wait, before, 120)
        postgres.kill()
        try:
            assert not lock.is_held()
            with pytest.raises(StoreUnavailableError):
                store.load("flats", [flat(2)])
        finally:
            postgres.start()

        assert store.load("flats", [flat(3)]).revision == waiting.result() == before + 1
        assert column(store, "title") == ["Flat 1", "Flat 3"]
        assert [lock.is_held(), lock.acquire()] == [False, True]


def test_a_full_disk_says_so_and_leaves_the_store_whole(tmp_path):
    settings = settings_for("sqlite:///uwm.db", tmp_path)
    north, many = settings.source("north"), [flat(number, text="x" * 999) for number in range(999)]

    def fill(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # It stops at the file's present size.

    with open_store(settings) as store:
        before = store.commit_listing(north, listing([flat(5000)])).revision
        sa.event.listen(store.engine, "checkout", fill)
        with pytest.raises(StoreError, match="disk is full"):
            store.commit_listing(north, listing(many))
        with pytest.raises(StoreError, match="disk is full"):
            store.load("flats", many)

    with open_store(settings) as store:
        assert (store.revision(), column(store, "title")) == (before, ["Flat 5000"])
        assert store.commit_listing(north, listing(many)).added == 999


def test_a_full_disk_shows_in_every_process_until_that_source_is_stored(store, settings, crawl):
    def refuse(connection, _cursor, statement, *_):
        if statement.startswith("INSERT INTO uwm_crawls"):
            raise psycopg.errors.DiskFull if store.dialect == "postgresql" else full

    full = sqlite3.OperationalError("database or disk is full")
    full.sqlite_errorcode = sqlite3.SQLITE_FULL
    crawl([flat(1)])
    sa.event.listen(store.engine, "before_cursor_execute", refuse)
    with pytest.raises(DiskFullError):
        crawl([flat(2)])
    sa.event.remove(store.engine, "before_cursor_execute", refuse)
    crawl([flat(3)], source="south")

    with open_store(settings) as other:
        north, south, _ = other.sources.status()
        assert (north.state, south.state) == ("failed", "ok")
        assert "disk is full" in north.reason == other.trouble()
        store.finish_crawl(settings.source("north"), Outcome(State.FAILED, "full"))
        assert other.trouble()
        crawl([flat(2)])
        assert (other.trouble(), other.sources.status()[0].state) == (None, "ok")


def test_a_full_disk_gives_up_the_reserve_and_refuses_crawls_until_it_is_back(tmp_path):
    settings = settings_for("sqlite:///uwm.db", tmp_path)
    north, reserve = settings.source("north"), tmp_path / "uwm.db-locks" / "reserve"
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_store(settings) as store:
        store.commit_listing(north, listing([flat(1)]))
        assert reserve.stat().st_size == 256_000
        with store.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
        try:
            for records in [flat(n, text="x" * 999) for n in range(999)], [flat(2)]:
                with pytest.raises(DiskFullError):
                    store.commit_listing(north, listing(records))
                assert not reserve.exists()
            store.finish_crawl(north, Outcome(State.FAILED, "full"))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

        assert column(store, "state", "sources")[0] == "failed"
        assert store.commit_listing(north, listing([flat(2)])).added == 1
        assert (store.trouble(), reserve.exists()) == (None, True)
