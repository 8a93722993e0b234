"""The cost of writing: a large load beside bare inserts, and a small commit as the table grows.

python -m benchmarks.store [--rows 1000000] [--postgres]
"""

import argparse
import resource
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from tests.support.postgres import Postgres
from tests.support.stores import flat, listing, settings_for
from uwm.store import open_store

COMMIT_ROWS = 50


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def insert_bare(store, rows):
    """The least that a loader could do: batches of inserts into a table with a unique link."""
    table = sa.Table(
        "bare",
        sa.MetaData(),
        sa.Column("link", sa.Text, primary_key=True),
        sa.Column("title", sa.Text),
        sa.Column("price", sa.Double),
    )
    with store.write() as connection:
        table.create(connection)
        for first in range(0, rows, 10_000):
            batch = [flat(number) for number in range(first, min(rows, first + 10_000))]
            connection.execute(table.insert(), batch)


def small_commit(store, source):
    """Return the median time of a crawl in which every record's price has changed."""
    crawls = [listing([flat(n, price) for n in range(COMMIT_ROWS)]) for price in range(1, 22)]
    return statistics.median(seconds(store.commit_listing, source, each) for each in crawls)


def measure(settings, rows):
    with open_store(settings) as store:
        on_empty = small_commit(store, settings.source("north"))
        load = seconds(store.load, "flats", map(flat, range(rows)))
        again = seconds(store.load, "flats", map(flat, range(rows)), True)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        on_full = small_commit(store, settings.source("north"))
        bare = seconds(insert_bare, store, rows)
    print(f"{store.dialect}, {rows:,} rows")
    print(f"  load: {load:.1f} s, {load / bare:.1f} times bare inserts ({bare:.1f} s)")
    print(f"  the same rows again, with replace: {again:.1f} s; peak memory {peak:.0f} MB")
    print(
        f"  a crawl that changes {COMMIT_ROWS} records: {on_full * 1000:.1f} ms, "
        f"{on_full / on_empty:.2f} times that on an empty table ({on_empty * 1000:.1f} ms)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="start a server and use it")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(Postgres()).url() if options.postgres else "sqlite:///uwm.db"
        measure(settings_for(url, folder), options.rows)


if __name__ == "__main__":
    main()
