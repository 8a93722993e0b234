"""The compiled SQL, and the changes worked out from it, against brute force.

Set UWM_TEST_SEEDS to try more seeds.
"""

import os
from random import Random

import pytest
import sqlalchemy as sa

from benchmarks.subscriptions import distinct_shapes, random_rental
from tests.support.naive_kif import write
from tests.support.random_kif import SCHEMA, World, settings_for_schema
from tests.support.rentals import open_answers
from uwm.store import open_store
from uwm.store.answers import Answers, Delta, Watchlist

SEEDS = int(os.environ.get("UWM_TEST_SEEDS", "4"))


@pytest.fixture
def answers(store_url, tmp_path):
    settings = settings_for_schema(store_url, tmp_path)
    with open_store(settings) as store:
        yield Answers(store, settings.limits)


def test_answers_are_those_of_brute_force_at_any_revision(answers):
    sizes = []
    for seed in range(SEEDS):
        world = World(Random(seed))
        tables = world.tables()
        for relation, rows in tables.items():
            revision = answers.store.load(relation, rows, replace=True).revision
        answers.store.load("flats", world.tables()["flats"], replace=True)
        for _ in range(40):
            query = world.query()
            expected = world.evaluator(query).answer(tables)
            rows = answers.answer(answers.check(write(query)), revision).rows
            assert set(rows) == expected, (seed, write(query))
            assert len(rows) == len(expected)
            sizes.append(len(rows))
    assert sum(size > 1 for size in sizes) > len(sizes) / 5, "the queries test too little"


def edit(world, rows, relation):
    """Insert, update or remove a few rows."""
    random = world.random
    for _ in range(random.randint(1, 3)):
        at, new = random.randrange(len(rows)), world.row(relation)
        attribute = random.choice(list(SCHEMA[relation]))
        match random.randrange(4):
            case 0:
                rows.append(new)
            case 1 if len(rows) > 2:
                del rows[at]
            case 2:
                rows.append({**rows[at], "link": new["link"]})
            case _:
                rows[at] = {**rows[at], attribute: new[attribute]}


def test_the_first_result_and_the_changes_add_up_to_a_fresh_answer(answers):
    store, changes_seen = answers.store, {True: 0, False: 0}
    for seed in range(SEEDS // 2):
        world = World(Random(1000 + seed))
        tables = world.tables(5)
        for relation, rows in tables.items():
            first = cursor = store.load(relation, rows, replace=True).revision
        shapes = [world.query(depth) for depth in [0] * 6 + [1] * 6 + [2] * 2]
        written = [world.with_other_constants(shape) for shape in shapes for _ in range(3)]
        queries = [answers.check(write(query)) for query in written]
        watchlist = Watchlist(answers)
        for key, query in enumerate(queries):
            watchlist.add(key, query)
        originals = [set(answers.answer(query).rows) for query in queries]
        held = [set(rows) for rows in originals]

        for _ in range(8):
            for relation in world.random.choices(list(SCHEMA), k=world.random.choice([1, 1, 3])):
                edit(world, tables[relation], relation)
                store.load(relation, tables[relation], replace=True)
            since, cursor = cursor, store.revision()
            for key, change in watchlist.changes(since, cursor):
                assert change
                assert held[key].isdisjoint(change.added), (seed, queries[key].text)
                assert held[key].issuperset(change.removed), (seed, queries[key].text)
                held[key] = held[key].difference(change.removed).union(change.added)
                changes_seen[queries[key].is_incremental] += 1
            for query, rows in zip(queries, held, strict=True):
                assert rows == set(answers.answer(query, cursor).rows), (seed, query.text)

        for key in range(0, len(queries), 3):
            assert held[key] == world.evaluator(written[key]).answer(tables)
            resumed = answers.change(queries[key], first, cursor)
            assert sorted(map(repr, resumed.added)) == sorted(map(repr, held[key] - originals[key]))
            assert set(resumed.removed) == originals[key] - held[key]
    assert min(changes_seen.values()) > 10 * SEEDS // 4, "the edits test too little"


def count_statements_of_changes(answers):
    """Return a list that gains an item whenever a shape's own SQL for a change is run."""
    run = []
    with answers.store.ask() as connection:
        sa.event.listen(
            connection.engine,
            "before_cursor_execute",
            lambda *event: run.append(1) if "UNION" in event[2] else None,
        )
    return run


def test_the_changes_of_many_shapes_are_those_of_brute_force_without_their_sql(answers):
    store, changes_seen, run = answers.store, 0, count_statements_of_changes(answers)
    for seed in range(SEEDS // 2):
        world = World(Random(2000 + seed))
        tables, watchlist, oracles = world.tables(5), Watchlist(answers), []
        for relation, rows in tables.items():
            cursor = store.load(relation, rows, replace=True).revision
        while len(oracles) < 40:
            written = world.query(world.random.choice([0, 1]))
            if (query := answers.check(write(written))).shape.is_filter:
                watchlist.add(len(oracles), query)
                oracles.append(world.evaluator(written))
        held = [oracle.answer(tables) for oracle in oracles]
        for _ in range(4):
            for relation in [*SCHEMA, world.random.choice(list(SCHEMA))]:
                edit(world, tables[relation], relation)
                store.load(relation, tables[relation], replace=True)
            since, cursor = cursor, store.revision()
            before, held = held, [oracle.answer(tables) for oracle in oracles]
            expected = {
                key: (now - then, then - now)
                for key, (then, now) in enumerate(zip(before, held, strict=True))
                if then != now
            }
            changes = watchlist.changes(since, cursor)
            assert {key: (set(c.added), set(c.removed)) for key, c in changes} == expected, seed
            changes_seen += len(expected)
    assert changes_seen > 10 * SEEDS, "the edits test too little"
    assert not run


def test_many_shapes_over_a_table_in_which_many_rows_share_a_value(store_url, tmp_path):
    random = Random(1)
    with open_answers(store_url, tmp_path) as answers:
        since = answers.store.load("rentals", [random_rental(random, n) for n in range(3000)])
        queries, watchlist = distinct_shapes(answers, random, 100), Watchlist(answers)
        for key, query in enumerate(queries):
            answers.watch(query)
            watchlist.add(key, query)
        until = answers.store.load("rentals", [random_rental(random, n) for n in range(2900, 3100)])
        changes = dict(watchlist.changes(since.revision, until.revision))
        assert 20 < len(changes) < 80
        for key, query in enumerate(queries):
            then, now = (set(answers.answer(query, at.revision).rows) for at in (since, until))
            expected = Delta(sorted(now - then), sorted(then - now))
            assert changes.get(key, Delta([], [])) == expected, query.text
