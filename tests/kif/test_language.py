"""What queries mean, by example. Both databases must give the same rows in the same order."""

import pytest

from tests.support import paper


def ask(answers, kif):
    rows = answers.answer(answers.check(kif)).rows
    return [row[0] if len(row) == 1 else row for row in rows]


def test_the_papers_queries(five_rentals):
    cheap = [(250, 1, "SW7"), (340, 2, "sw6"), (390, 3, "SW6")]
    assert ask(five_rentals, paper.QUERY) == cheap
    assert ask(five_rentals, paper.SUBSCRIPTION) == [(None, 6, None)]


QUESTIONS = {
    "results are sets": ("(kappa (?p) (rentals ?p))", [250, 340, 390, None]),
    "words have no case": ("(KAPPA (?P) (Rentals :PRICE ?p :beds 1))", [250]),
    "comments": ("; cheap\r\n(kappa (?p) ; ) the price\n (rentals ?p 1))", [250]),
    "a byte order mark": ("\ufeff(kappa (?p) (rentals ?p 1))", [250]),
    "positions, then names": ("(kappa (?c) (rentals 340 :pcode ?c :garden true))", ["Straße"]),
    "what every row has": ("(setofall ?s (rentals :source ?s))", ["load"]),
    "a repeated variable": ("(setofall ?x (rentals :garden ?x :parking ?x))", [None]),
    "a join": (
        "(kappa (?c ?d) (and (rentals ?p :pcode ?c) (rentals ?p :pcode ?d) (< ?c ?d)))",
        [("Straße", "sw6")],
    ),
    "missing values join": (
        "(kappa (?b) (and (rentals ?p 6) (rentals :pcode bottom :price ?p :beds ?b)))",
        [6],
    ),
    "a calculated head": ("(setofall (listof ?b (/ ?p ?b)) (rentals ?p ?b 'sw7))", [(1, 250)]),
    "the one": ("(the ?p (rentals ?p 2))", [340]),
    "the of several": ("(the ?p (rentals ?p))", [None]),
    "the of none": ("(the ?p (rentals ?p 9))", [None]),
    "cardinality": ("(cardinality (setofall ?p (rentals ?p)))", [4]),
    "a count for each": (
        "(kappa (?b ?n) (and (rentals 340 ?b)"
        " (= ?n (cardinality (setofall ?l (rentals :beds ?b :link ?l))))))",
        [(2, 2)],
    ),
    "the least": (
        "(setofall ?b (and (rentals :beds ?b) (not (and (rentals :beds ?c) (< ?c ?b)))))",
        [1],
    ),
    "a symbol keeps the row's spelling": (
        "(setofall ?c (and (= ?c 'Sw6) (rentals :pcode ?c)))",
        ["SW6", "sw6"],
    ),
    "exists": ("(exists (?p) (rentals ?p 6))", [True]),
    "forall": ("(forall (?b) (=> (rentals ?p ?b) (> ?b 0)))", [True]),
    "forall meets bottom": ("(forall (?p) (=> (rentals ?p) (> ?p 0)))", [False]),
    "arithmetic": ("(- (* 2 3 4) (/ 1 4) (- 1))", [24.75]),
    "overflow": ("(* 1e308 10)", [None]),
    "the schema": (
        "(kappa (?n ?t) (attribute 'rentals 3 ?n ?t))",
        [("pcode", "string")],
    ),
    "an attribute with no position": ("(setofall ?p (attribute 'rentals ?p 'link))", [None]),
    "dates": (
        '(setofall ?l (and (articles ?l :published ?d) (>= ?d "2026-01-01")))',
        ["https://example.org/new"],
    ),
    "dates with a zone": (
        '(setofall ?l (articles ?l :published "2026-01-01T00:00:00+01:00"))',
        ["https://example.org/old"],
    ),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question(five_rentals, name):
    kif, rows = QUESTIONS[name]
    assert ask(five_rentals, kif) == rows


@pytest.mark.parametrize(
    ("condition", "beds"),
    [
        ("(= ?c 'sw6)", [2, 3]),
        ('(= ?c "SW6")', [3]),
        ("(= ?c 'STRASSE)", [2]),
        ("(= ?c (quote SW7))", [1]),
        ('(contains ?c "SS")', [2]),
        ('(contains ?c "%")', []),
        ('(> ?c "Z")', [2]),  # by code point, whatever the server's collation
        ('(member ?c (setof \'sw7 "SW6" bottom))', [1, 3, 6]),
        ("(member ?p (setofall ?q (rentals ?q :garden true)))", [2, 3]),
        ("(= ?p bottom)", [6]),
        ("(/= ?p 340)", [1, 3, 6]),
        ("(< ?p 300)", [1]),
        ("(not (< ?p 300))", [2, 3, 6]),
        ("(not (contains ?c 's))", [6]),
        ("(= (+ ?p 1) bottom)", [6]),
        ("(= (/ 1 (- ?b 2)) bottom)", [2]),
        ("(< 250 ?p 390)", [2]),
        ("(=< ?p 340)", [1, 2]),
        ("(<= ?p 340)", [1, 2]),
        ("(<= (> ?p 300) (< ?b 6))", [2, 3, 6]),
        ("(=> (> ?p 300) (> ?b 2))", [1, 3, 6]),
        ("(<=> (> ?p 300) (> ?b 2))", [1, 3]),
        ("?g", [2, 3]),
        ("(= ?g false)", [1, 2]),
        ("(and)", [1, 2, 3, 6]),
        ("(or)", []),
        ("(not (rentals ?p ?other :garden true))", [1, 6]),
        ('(= ?c "x\'); DROP TABLE uwm_rows_rentals; --")', []),
    ],
)
def test_a_condition(five_rentals, condition, beds):
    assert ask(five_rentals, f"(setofall ?b (and (rentals ?p ?b ?c ?g) {condition}))") == beds


def test_columns_are_named_after_the_variables(five_rentals):
    kif = "(setofall (listof ?Price (* ?Price 52) ?value) (rentals ?price ?value))"
    assert five_rentals.check(kif).columns == ("Price", "value2", "value")
