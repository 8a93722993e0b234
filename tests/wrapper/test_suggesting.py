"""Which rule set a page is offered."""

import pytest

from tests.support.layouts import NOT_LISTINGS, each, flats
from uwm.ontology import load_rules, parse_rules
from uwm.page import parse_page
from uwm.wrapper.suggesting import suggest_rule_set


def page_of(facts, heading="Results"):
    card = '<li><h2><a href="/x/{f.number}">Number {f.number}</a></h2><p>' + facts + "</p></li>"
    return parse_page(f"<h1>{heading}</h1><ul class='results'>{each(card, flats(9))}</ul>")


@pytest.mark.parametrize(
    ("page", "name"),
    [
        (page_of("£{f.price} pw, 2 bedrooms"), "real-estate"),
        (page_of("£{f.price}0, 2019, {f.number} miles"), "cars"),
        (page_of("Salary: £{f.price}00 a year"), "jobs"),
        (page_of("{f.note}", heading="Nursing jobs in Leeds"), "jobs"),
        (page_of("£{f.price}.99"), "products"),
        (page_of("£{f.price}.99, 1 piece <button class='addToCart'>Buy</button>"), "products"),
        (page_of("{f.note}, by the editor"), None),
        (parse_page(NOT_LISTINGS["bare"]), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_shipped_set_that_fits(page, name):
    assert suggest_rule_set(page) == name


def test_a_users_own_rules_compete():
    wines = parse_rules('title title\nmoney price\nquantity volume = "cl"')
    candidates = {"products": load_rules("products"), "wines": wines}
    assert suggest_rule_set(page_of("£{f.price}.99, 75 cl"), candidates) == "wines"
