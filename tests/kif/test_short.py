"""Short queries give the rows that they read as, and their mistakes are shown in place."""

import pytest

from uwm.kif import QueryError, QueryLimitError, check
from uwm.ontology import Relation, parse_rules

ROWS = {
    "rentals": [1, 2, 3, 4, 5],
    "RENTALS Where Price<340": [1],
    "rentals where price <= 340 and beds >= 2": [3, 4],
    "rentals where beds = 1 or beds = 2 and garden": [1, 4],
    "rentals where (beds = 1 or beds = 2) and not garden = true": [1, 3],
    "rentals where not price >= 340": [1, 5],
    "rentals where price != 340": [1, 2, 5],
    "rentals where beds in (1, 3)": [1, 2],
    "rentals where beds not in (1,3) and price is not missing": [3, 4],
    "rentals where price is missing": [5],
    'rentals where pcode = "SW6"': [2],
    "rentals where pcode = sw6": [2, 3],
    "rentals where pcode = “SW6” or pcode = 'SW7'": [1, 2],
    'rentals where pcode contains "STRASS"': [4],
    "rentals where link contains 3": [3],
    'rentals where not pcode contains "sw"': [4, 5],
    "rentals where price > beds and garden = yes": [2, 4],
    "rentals where first_seen < 2000-01-01": [],
}


@pytest.mark.parametrize("text", ROWS)
def test_rows(five_rentals, text):
    query = five_rentals.check(text)
    rows = five_rentals.answer(query).rows
    assert sorted(int(row[query.columns.index("link")][-1]) for row in rows) == ROWS[text]
    assert five_rentals.answer(five_rentals.check(query.text)).rows == rows


def relation(name, rules):
    return {name: Relation.from_rules(name, parse_rules(rules))}


WORDS = ["where", "and", "or", "not", "in", "is", "missing", "contains"]


@pytest.mark.parametrize(
    ("condition", "kif"),
    [
        ("where = 1", "(= ?where 1)"),
        ("not = 1", "(= ?not 1)"),
        ("not not = 1", "(not (= ?not 1))"),
        ("not and = 1 or or > 2", "(or (not (= ?and 1)) (> ?or 2))"),
        ("not in (1)", "(member ?not (setof 1))"),
        ("not in in (1)", "(not (member ?in (setof 1)))"),
        ("not is is missing", "(not (= ?is bottom))"),
        ("missing is missing and contains < and", "(= ?missing bottom) (< ?contains ?and)"),
    ],
)
def test_no_name_is_reserved(condition, kif):
    relations = relation("where", "\n".join(f"number {word} = {{[0-9]+}}" for word in WORDS))
    assert check(f"where where {condition}", relations).text.endswith(f") {kif}))")


FLATS = relation("flats", "number price = {[0-9]+}\nstring town = {[A-Z]+}\nboolean garden")


# In each query, ^ stands before the place that must be named.
@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("^flat where price < 1", "Did you mean flats?"),
        ("flats ^price < 1", "Write flats where"),
        ("flats where^", "An attribute belongs here"),
        ("flats where ^prize < 1", "Did you mean price?"),
        ("flats where price ^400", "needs a test"),
        ("flats where price < ^£400", "Write a number plainly"),
        ("flats where price < ^1e999", "Write a number plainly"),
        ("flats where price < 1^,200", "not 1,200"),
        ('flats where price < ^"low"', "cannot be compared with a number"),
        ("flats where town = New ^York", "put text in quotes"),
        ('flats where town = ^"York', "no closing quote"),
        ("flats where (garden^", "A ) is missing"),
        ("flats where garden^)", "closes nothing"),
        ("flats where garden = ^maybe", "true or false"),
        ("flats where price is ^null", "is missing"),
        ("flats where price in (1 ^2)", "commas"),
        ("flats where first_seen > ^yesterday", "ISO 8601"),
    ],
)
def test_mistakes(text, hint):
    with pytest.raises(QueryError) as caught:
        check(text.replace("^", ""), FLATS)
    assert hint in caught.value.cause
    assert caught.value.offset == text.index("^")


@pytest.mark.parametrize("condition", ["(" * 5000, "not " * 5000, "garden or " * 5000])
def test_limits_hold(condition):
    with pytest.raises(QueryLimitError, match=r"limits\.query_"):
        check(f"flats where {condition} garden", FLATS)
