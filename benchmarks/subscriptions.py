"""The changes of many subscriptions after a small commit, beside running each query again.

python -m benchmarks.subscriptions [--rows 1000000] [--subscriptions 10000] [--postgres]

Running each again has the same indexes. It is timed on a sample, which also checks the changes.
"""

import argparse
import resource
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random

from tests.support.postgres import Postgres
from tests.support.rentals import open_answers, rental
from uwm.store.answers import Watchlist

COMMITS = 9
NEW_ROWS, UPDATED_ROWS = 30, 20
DISTRICTS = 300


def district(random):
    return f"SW{random.randrange(DISTRICTS)}"


def random_rental(random, number):
    return rental(number, random.randrange(100, 5000), random.randint(1, 6), district(random))


def random_subscription(random):
    price, beds = random.randrange(150, 5000), random.randint(1, 6)
    rows = "(kappa (?price ?beds ?pcode) (and (rentals ?price ?beds ?pcode ?garden ?parking) {}))"
    links = "(kappa (?link ?price) (and (rentals ?price ?beds ?pcode :link ?link) {}))"
    either = f"(or (= ?pcode '{district(random)}) (= ?pcode '{district(random)}))"
    return random.choice(
        [
            rows.format(f"(= ?pcode '{district(random)}) (< ?price {price})"),
            rows.format(f"(< ?price {price}) {either}"),
            links.format(f"(= ?beds {beds}) (< {price} ?price {price + random.randint(20, 200)})"),
            links.format(f'(= ?pcode "{district(random)}") (>= ?beds {beds}) (< ?price {price})'),
        ]
    )


def run_again(answers, queries, changes, since, until):
    """Return the mean time of one query, having checked its change against two whole answers."""
    spent = 0
    for key, query in queries.items():
        start = time.perf_counter()
        new = answers.answer(query, until).rows
        spent += time.perf_counter() - start
        old = answers.answer(query, since).rows
        found = (changes[key].added, changes[key].removed) if key in changes else ([], [])
        assert found == (sorted(set(new) - set(old)), sorted(set(old) - set(new))), query.text
    return spent / len(queries)


def measure(answers, rows, subscriptions, sample):
    """Print the figures for one size of table, and return the median time of the changes."""
    store, random, asker = answers.store, Random(1), Random(2)
    store.load("rentals", (random_rental(random, number) for number in range(rows)))
    start = time.perf_counter()
    queries = [answers.check(random_subscription(asker)) for _ in range(subscriptions)]
    watchlist = Watchlist(answers)
    for key, query in enumerate(queries):
        answers.watch(query)
        watchlist.add(key, query)
    setup = time.perf_counter() - start

    times = []
    for commit in range(COMMITS):
        first = rows + commit * NEW_ROWS
        numbers = [*range(first, first + NEW_ROWS), *random.sample(range(rows), UPDATED_ROWS)]
        until = store.load("rentals", [random_rental(random, n) for n in numbers]).revision
        start = time.perf_counter()
        changes = dict(watchlist.changes(until - 1, until))
        times.append(time.perf_counter() - start)
    together = statistics.median(times)
    sampled = dict(enumerate(queries[:sample]))
    again = subscriptions * run_again(answers, sampled, changes, until - 1, until)

    print(f"{store.dialect}, {rows:,} rows, {subscriptions:,} subscriptions")
    print(f"  checking them and making indexes, once: {setup:.1f} s")
    print(
        f"  all changes of a commit: {together * 1000:.0f} ms ({len(changes):,} subscribers hear)"
    )
    print(f"  running each again: {again:.1f} s, {again / together:.0f} times as long")
    return together


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--subscriptions", type=int, default=10_000)
    parser.add_argument("--sample", type=int, default=300, help="how many queries to run again")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    times = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Postgres()) if options.postgres else None
        for rows in (options.rows // 10, options.rows):
            url = server.new_database() if server else f"sqlite:///{rows}.db"
            with open_answers(url, folder) as answers:
                times.append(measure(answers, rows, options.subscriptions, options.sample))
    print(f"ten times the rows: {times[1] / times[0]:.2f} times the time")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
