"""A query that is refused names the place, and says what to write instead."""

import pytest

from tests.support.rentals import rentals_settings
from uwm.kif import QueryError, check


@pytest.fixture(scope="module")
def relations(tmp_path_factory):
    return rentals_settings("sqlite:///uwm.db", tmp_path_factory.mktemp("rules")).relations


def where(condition):
    return f"(kappa (?price) (and (rentals ?price ?beds ?pcode) {condition}))"


# In each query, ^ stands before the place that must be named.
MISTAKES = [
    ("syntax", "^", "The query is empty"),
    ("syntax", "(kappa (?p) ^(rentals ?p", "Add 2 more )"),
    ("syntax", "(kappa (?p) (rentals ?p))^)", "closes nothing"),
    ("syntax", "(rentals 1) ^(rentals 2)", "Join sentences with (and ...)"),
    ("syntax", where('(= ?pcode ^"SW6)'), "never ends"),
    ("syntax", where("(= ?pcode 'sw6^')"), "Strings take double quotes"),
    ("syntax", where("(< ?price ^1e999)"), "at most"),
    ("syntax", where("^(=> ?price 400)"), "Did you mean >=?"),
    ("syntax", where("^(?price < 400)"), "must come first"),
    ("syntax", "(kappa (^price) (rentals ?price))", "A list of variables"),
    ("syntax", "(setofall ^(?p ?b) (rentals ?p ?b))", "Write (listof ?p ?b)"),
    ("syntax", "(the ^(?p) (rentals ?p))", "Write ?p"),
    ("unknown-name", "(kappa (?p) (^rental ?p))", "Did you mean rentals?"),
    ("unknown-name", "(kappa (?p) (^zoo ?p))", "Choose from: "),
    ("unknown-name", "(kappa (?p) (rentals ^:prize ?p))", "Did you mean price?"),
    ("unknown-name", where("(^!= ?price 400)"), "Did you mean /=?"),
    ("unknown-name", where("(= ?pcode ^sw6)"), "Write 'sw6 for text"),
    ("unknown-name", where("(= ?pcode ^“SW6”)"), "straight quotes"),
    ("unknown-name", where("(= ?pcode ^NULL)"), "bottom"),
    ("unknown-name", where("(< ?price ^£1,000)"), "Write a number plainly"),
    ("unknown-name", "(kappa (?b) (rentals ^_ ?b))", "Give each position a variable"),
    ("arguments", "(rentals ?a ?b ?c ?d ?e ^?f)", "price beds pcode garden parking"),
    ("arguments", "(rentals :beds 1 ^250)", "by position come before"),
    ("arguments", "(rentals 250 ^:price 250)", "already given"),
    ("arguments", "(rentals ^:price)", ":price ?price"),
    ("arguments", "(kappa (?p) (rentals ?p) ^(< ?p 400))", "Join sentences with (and ...)"),
    ("arguments", where("^(< ?price)"), "Write (< ?x ?y)"),
    ("type-mismatch", where('(< ?price ^"400")'), "Write a number here"),
    ("type-mismatch", where("(= ^6 ?pcode)"), "Write a string here"),
    ("type-mismatch", where("(contains ^?price 'a)"), "takes a string"),
    ("type-mismatch", where("(> (+ ^?pcode 1) 2)"), "takes a number"),
    ("type-mismatch", where("(member ?beds ^(listof 1 2))"), "(setof 1 2)"),
    ("type-mismatch", "(and (rentals :garden ?g) (< ^?g true))", "no order"),
    ("type-mismatch", '(and (articles :published ?d) (< ?d ^"31/01/2026"))', "ISO 8601"),
    ("type-mismatch", "(kappa (^?x) (or (rentals ?x) (articles ?x)))", "in another"),
    ("unbound-variable", where("(< ^?prize 400)"), "Did you mean ?price?"),
    ("unbound-variable", where("(= ^?pcod 'sw6)"), "Did you mean ?pcode?"),
    ("unbound-variable", "(kappa (?p ^?x) (rentals ?p))", "Put it in a relation"),
    ("unbound-variable", "(kappa (^?p) (not (rentals ?p)))", "not negated"),
    ("unbound-variable", "(kappa (^?p) (or (rentals ?p) (rentals 1)))", "every case of an or"),
    ("unbound-variable", "(forall (^?p) (=> (rentals ?p ?b) (> ?b 0)))", "the two sides share"),
]


@pytest.mark.parametrize(("code", "marked", "advice"), MISTAKES)
def test_a_mistake(relations, code, marked, advice):
    with pytest.raises(QueryError) as raised:
        check(marked.replace("^", ""), relations)
    assert (raised.value.code, raised.value.column) == (code, marked.index("^") + 1)
    assert advice in raised.value.cause


def test_the_message_shows_the_line_with_a_caret(relations):
    with pytest.raises(QueryError) as raised:
        check("(kappa (?p)\r\n  (rental ?p))", relations)
    assert str(raised.value).splitlines() == [
        "line 2, column 4: There is no relation or operator rental. Did you mean rentals?",
        "      (rental ?p))",
        "       ^",
    ]
