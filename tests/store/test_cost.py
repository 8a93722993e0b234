"""A commit's cost, counted in the database's own steps or rows, since a clock would be noisy."""

import sqlalchemy as sa

from tests.support.stores import flat, listing, settings_for
from uwm.store import Outcome, State, open_store

TABLE_ROWS = 20_000


def fill(store):
    for relation in "flats", "articles":
        store.load(relation, map(flat, range(1000, 1000 + TABLE_ROWS)))


def small_commits(store, settings, first):
    """Add, change and remove a few records in each of the ways that there are."""
    since, outcome = store.revision(), Outcome(State.OK)
    for step in range(3):
        records = [flat(first + step + number, step + 1) for number in range(5)]
        store.commit_listing(settings.source("north"), listing(records))
        store.commit_articles(settings.source("paper"), records)
        store.load("flats", [*records, flat(first, 99)])
    store.finish_crawl(settings.source("paper"), outcome)
    assert list(store.history.changes("flats", since, store.revision()))


def test_sqlite_takes_as_many_steps_on_a_large_table_as_on_a_small_one(tmp_path):
    settings, steps = settings_for("sqlite:///uwm.db", tmp_path), []

    def count(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 100)

    with open_store(settings) as store:
        sa.event.listen(store.engine, "checkout", count)
        small_commits(store, settings, 0)
        on_small = len(steps)
        fill(store)
        steps.clear()
        small_commits(store, settings, 100)

    assert len(steps) < 2 * on_small


def test_postgres_reads_only_a_sliver_of_a_large_table(postgres, tmp_path):
    settings, read = settings_for(postgres.new_database(), tmp_path), {}
    so_far = """
        SELECT pg_backend_pid(), sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
        WHERE relname ~ '^uwm_(rows|index)_'
    """

    def count(connection):
        backend, rows = connection.connection.dbapi_connection.execute(so_far).fetchone()
        read[backend] = max(rows, read.get(backend, 0))

    with open_store(settings) as store:
        small_commits(store, settings, 0)
        fill(store)
        store.engine.dispose()
        sa.event.listen(store.engine, "commit", count)
        small_commits(store, settings, 100)

    assert 0 < max(read.values()) < TABLE_ROWS / 10
