"""The changes of many subscriptions after a small commit, beside running each query again.

python -m benchmarks.subscriptions [--rows 1000000] [--subscriptions 10000] [--postgres]
python -m benchmarks.subscriptions --shapes 3000 [--rows 100000] [--postgres] [--serve]

The subscriptions have 4 shapes, or with `--shapes` each has its own. Running each again has
the same indexes. It is timed on a sample, which also checks the changes.
With `--serve`, the subscriptions are made over XMPP, and the figures are those of `uwm serve`.
"""

import argparse
import asyncio
import os
import re
import resource
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random

from tests.support.postgres import Postgres
from tests.support.rentals import open_answers, rental
from tests.support.service import Service
from uwm.store.answers import Answers, Watchlist

COMMITS = 9
NEW_ROWS, UPDATED_ROWS = 30, 20
DISTRICTS = 300


def district(random):
    return f"SW{random.randrange(DISTRICTS)}"


def random_rental(random, number):
    price, beds = random.randrange(100, 5000), random.randint(1, 6)
    features = {"garden": random.random() < 0.3, "parking": random.random() < 0.5}
    return rental(number, price, beds, district(random), **features)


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


def random_condition(random, depth=0):
    if depth < 2 and random.random() < 0.3:
        parts = " ".join(random_condition(random, depth + 1) for _ in range(2))
        return random.choice(["(or {})", "(and {})", "(not (or {}))"]).format(parts)
    sign = random.choice(["<", "=<", ">", ">="])
    return random.choice(
        [
            f"({sign} ?price {random.randrange(150, 5000)})",
            f"({random.choice([sign, '=', '/='])} ?beds {random.randint(1, 6)})",
            f"({sign} (/ ?price ?beds) {random.randrange(100, 1500)})",
            f"(= ?pcode '{district(random)})",
            f'(contains ?pcode "{random.randrange(100)}")',
            random.choice(["?garden", "(not ?garden)", "?parking"]),
        ]
    )


def distinct_shapes(answers, random, count):
    """Return queries with any head and any conditions, no two of the same shape."""
    variables = ["?price", "?beds", "?pcode", "?garden", "?parking", "?link"]
    queries = {}
    while len(queries) < count:
        head = " ".join(random.sample(variables, random.randint(1, 4)))
        conditions = " ".join(random_condition(random) for _ in range(random.randint(1, 4)))
        atom = "(rentals ?price ?beds ?pcode ?garden ?parking :link ?link)"
        query = answers.check(f"(kappa ({head}) (and {atom} {conditions}))")
        queries[query.shape] = query
    return list(queries.values())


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


def small_commit(store, random, rows, number):
    first = rows + number * NEW_ROWS
    numbers = [*range(first, first + NEW_ROWS), *random.sample(range(rows), UPDATED_ROWS)]
    return store.load("rentals", [random_rental(random, n) for n in numbers]).revision


def process_usage(pid):
    """Return a process's seconds of CPU and its peak megabytes, on Linux."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1024


async def measure_serve(service, rows, shapes):
    """Time each commit until the XMPP server has every inform. That server is in `serve` too."""
    store, random = service.store, Random(1)
    store.load("rentals", (random_rental(random, number) for number in range(rows)))
    pid = service.start().pid
    print(f"{store.dialect}, {rows:,} rows, {shapes:,} subscriptions to uwm serve")
    print(f"  memory before: {process_usage(pid)[1]:.0f} MB")
    async with service.outsider() as asker:
        for query in distinct_shapes(Answers(store), Random(2), shapes):
            # From a bookmark, so that the time does not go on sending 3,000 whole results.
            await asker.ask(query.text, "subscribe", x_since=store.revision())
            await asker.hear()
        times, cpu_times = [], []
        for commit in range(COMMITS):
            await asyncio.sleep(2)
            until = small_commit(store, random, rows, commit)
            start, cpu_start = time.perf_counter(), process_usage(pid)[0]
            while store.subscriptions.through() < until:
                await asyncio.sleep(0.02)
            times.append(time.perf_counter() - start)
            cpu_times.append(process_usage(pid)[0] - cpu_start)
    print_times(times, cpu_times)
    print(f"  peak memory: {process_usage(pid)[1]:.0f} MB")


def print_times(times, cpu_times):
    print(f"  all changes of the first commit: {times[0]:.2f} s ({cpu_times[0]:.2f} s of CPU)")
    later, cpu = (statistics.median(each[1:]) * 1000 for each in (times, cpu_times))
    print(f"  of a later one: {later:.0f} ms ({cpu:.0f} ms of CPU)")


def measure(answers, rows, subscriptions, shapes, sample):
    """Print the figures for one size of table, and return the median time of the changes."""
    store, random, asker = answers.store, Random(1), Random(2)
    store.load("rentals", (random_rental(random, number) for number in range(rows)))
    start = time.perf_counter()
    if shapes:
        subscriptions, queries = shapes, distinct_shapes(answers, asker, shapes)
    else:
        queries = [answers.check(random_subscription(asker)) for _ in range(subscriptions)]
    watchlist = Watchlist(answers)
    for key, query in enumerate(queries):
        answers.watch(query)
        watchlist.add(key, query)
    setup = time.perf_counter() - start

    times, cpu_times = [], []
    for commit in range(COMMITS):
        until = small_commit(store, random, rows, commit)
        start, cpu_start = time.perf_counter(), time.process_time()
        changes = dict(watchlist.changes(until - 1, until))
        cpu_times.append(time.process_time() - cpu_start)
        times.append(time.perf_counter() - start)
    together = statistics.median(times)
    sampled = dict(enumerate(queries[:sample]))
    again = subscriptions * run_again(answers, sampled, changes, until - 1, until)

    print(f"{store.dialect}, {rows:,} rows, {subscriptions:,} subscriptions")
    print(f"  checking them and making indexes, once: {setup:.1f} s")
    print_times(times, cpu_times)
    print(f"  subscribers that hear of one: {len(changes):,}")
    print(f"  running each again: {again:.1f} s, {again / together:.0f} times as long")
    return together


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, help="1,000,000, or with --shapes 100,000")
    parser.add_argument("--shapes", type=int, help="this many subscriptions, of different shapes")
    parser.add_argument("--subscriptions", type=int, default=10_000)
    parser.add_argument("--sample", type=int, default=300, help="how many queries to run again")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--serve", action="store_true", help="with --shapes")
    options = parser.parse_args()
    most = options.rows or (100_000 if options.shapes else 1_000_000)
    sizes = options.subscriptions, options.shapes, options.sample
    times = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Postgres()) if options.postgres else None
        if options.serve:
            store = {"url": server.new_database()} if server else {}
            with Service(folder, store=store) as service:
                asyncio.run(measure_serve(service, most, options.shapes))
            return
        for rows in (most // 10, most):
            url = server.new_database() if server else f"sqlite:///{rows}.db"
            with open_answers(url, folder) as answers:
                times.append(measure(answers, rows, *sizes))
    print(f"ten times the rows: {times[1] / times[0]:.2f} times the time")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
