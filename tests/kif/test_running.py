"""One statement for each query, the indexes that it gets, and the limits that stop it."""

import itertools
import json
import re

import pytest
import sqlalchemy as sa

from tests.support import paper
from tests.support.rentals import open_answers, rental
from uwm.kif import QueryLimitError
from uwm.store.answers import Watchlist
from uwm.store.answers.indexes import LARGE, MAX_FOR_QUERIES

PRICES = "(kappa (?p) (and (rentals ?p ?b) {}))"


def fill(answers, count):
    rows = (rental(n, float(n), float(n % 7), f"SW{n % 500}") for n in range(count))
    return answers.store.load("rentals", rows).revision


def run_printed(answers, query, prefix=""):
    """Run what `uwm query --sql` prints, as another SQL tool would."""
    statement, *comments = answers.sql(query).split("\n-- :")
    values = {name: json.loads(value) for name, value in (c.split(" = ") for c in comments)}
    with answers.store.read() as connection:
        if answers.store.dialect == "postgresql":
            statement = re.sub(r"(?<!:):(\w+)", r"%(\1)s", statement)
        return connection.exec_driver_sql(prefix + statement, values).all()


def automatic_indexes(answers):
    indexes = sa.inspect(answers.store.engine).get_indexes(answers.store.table("rentals").name)
    return [index["name"] for index in indexes if index["name"].startswith("uwm_auto_")]


def refusal(answers, kif):
    with pytest.raises(QueryLimitError) as raised:
        answers.answer(answers.check(kif))
    return raised.value.code, re.findall(r"limits\.\w+", str(raised.value))


def test_the_printed_statement_gives_the_answer_and_holds_no_constant(five_rentals):
    query = five_rentals.check(paper.QUERY)
    assert sorted(run_printed(five_rentals, query)) == five_rentals.answer(query).rows
    statement = five_rentals.sql(query).partition("\n--")[0]
    assert statement.count(";") == 1
    assert not re.search("400|sw6", statement, re.IGNORECASE)


def test_a_relation_is_indexed_once_it_is_large_and_the_index_is_used(store_url, tmp_path):
    with open_answers(store_url, tmp_path) as answers:
        query = answers.check(paper.QUERY)
        fill(answers, 10)
        answers.answer(query)
        assert automatic_indexes(answers) == []
        fill(answers, 3 * LARGE)
        assert answers.answer(query).rows == [(6, 6, "SW6"), (7, 0, "SW7")]
        (index,) = automatic_indexes(answers)
        explain = "EXPLAIN QUERY PLAN " if answers.store.dialect == "sqlite" else "EXPLAIN "
        assert index in str(run_printed(answers, query, explain))
    with open_answers(store_url, tmp_path) as answers:  # another process finds it
        answers.answer(answers.check("(kappa (?p) (rentals ?p :pcode 'sw9))"))
        assert automatic_indexes(answers) == [index]


def test_queries_cannot_add_indexes_without_end(tmp_path):
    with open_answers("sqlite:///uwm.db", tmp_path) as answers:
        fill(answers, LARGE)
        fixed = [":beds 1", ":pcode 'a", ':pcode "a"', ":link 'a", ':link "a"', ":source 'a"]
        for first, second in itertools.combinations(fixed, 2):
            kif = f"(and (rentals ?p {first}) (rentals ?p {second}) (< ?p 9))"
            answers.answer(answers.check(kif))
        assert len(automatic_indexes(answers)) == MAX_FOR_QUERIES


def test_a_query_is_answered_while_a_writer_keeps_its_index_waiting(store_url, tmp_path):
    with open_answers(store_url, tmp_path) as answers:
        fill(answers, LARGE)
        query, table = answers.check(paper.QUERY), answers.store.table("rentals")
        with answers.store.write() as connection:
            connection.execute(table.delete().where(sa.false()))
            assert len(answers.answer(query).rows) == 2
        assert automatic_indexes(answers) == []
        answers.answer(query)
        assert len(automatic_indexes(answers)) == 1


def test_subscriptions_of_one_shape_cost_one_statement(store_url, tmp_path):
    with open_answers(store_url, tmp_path) as answers:
        since, watchlist = fill(answers, 10), Watchlist(answers)
        for most in range(200):
            query = answers.check(PRICES.format(f"(< ?p {most})"))
            answers.watch(query)
            watchlist.add(most, query)
        assert len(automatic_indexes(answers)) == 1
        until = answers.store.load("rentals", [rental("new", 149.0)]).revision
        run = []
        with answers.store.ask() as connection:
            sa.event.listen(connection.engine, "before_cursor_execute", lambda *a: run.append(a[2]))
        changes = dict(watchlist.changes(since, until))
        assert {key: change.added for key, change in changes.items()} == {
            most: [(149,)] for most in range(150, 200)
        }
        assert sum("UNION" in sql for sql in run) == 1


def test_the_first_query_after_a_database_restart_is_answered(postgres, tmp_path):
    with open_answers(postgres.new_database(), tmp_path) as answers:
        fill(answers, 3)
        query = answers.check(PRICES.format("(< ?p 2)"))
        assert answers.answer(query).rows == [(0,), (1,)]
        postgres.stop()
        postgres.start()
        assert answers.answer(query).rows == [(0,), (1,)]


def test_each_limit_names_its_setting(store_url, tmp_path):
    limits = {"query_size": "1kB", "query_depth": 9, "answer_rows": 299, "answer_time": "200ms"}
    with open_answers(store_url, tmp_path, **limits) as answers:
        fill(answers, 300)
        slow = "(and (rentals ?a) (rentals ?b) (rentals ?c) (rentals ?d) (< (+ ?a ?b ?c ?d) 0))"
        for kif, code, setting in [
            (f'(rentals :pcode "{"é" * 500}")', "query-too-large", "query_size"),
            ("(not " * 10 + "true" + ")" * 10, "query-too-large", "query_depth"),
            (PRICES.format(""), "too-many-rows", "answer_rows"),
            (slow, "timeout", "answer_time"),
        ]:
            assert refusal(answers, kif) == (code, [f"limits.{setting}"])
    with open_answers(store_url, tmp_path, answer_rows=299) as answers:
        assert len(answers.answer(answers.check(PRICES.format("(> ?p 0)"))).rows) == 299


def nested(template, levels):
    kif = "(= ?p 250)"
    for _ in range(levels):
        kif = template.format(kif)
    return kif


@pytest.mark.parametrize(
    "condition",
    [
        nested("(not {})", 96),
        nested("(and (> ?b 0) (or (< ?b 0) {}))", 48),
        nested("(<=> (> ?b 0) {})", 96),
        f"(member ?p (setof 250 {' '.join(map(str, range(1000, 7000)))}))",
        f"(or (= ?b 1) {'(and (< ?b 0) (< ?p 0)) ' * 1100})",
    ],
    ids=["not", "and-or", "<=>", "member", "or"],
)
def test_queries_near_the_default_limits_are_answered(five_rentals, condition):
    assert five_rentals.answer(five_rentals.check(PRICES.format(condition))).rows == [(250,)]


def test_a_short_query_that_would_unfold_into_a_huge_one_is_refused(five_rentals):
    doubling = " ".join(f"(= ?x{n + 1} (+ ?x{n} ?x{n}))" for n in range(59))
    cases = " ".join(f"(or (rentals ?x{n}) (rentals :beds ?x{n}))" for n in range(60))
    variables = " ".join(f"?x{n}" for n in range(60))
    for body in [f"(rentals ?x0) {doubling}", cases]:
        assert refusal(five_rentals, f"(kappa ({variables}) (and {body}))")[0] == "query-too-large"
