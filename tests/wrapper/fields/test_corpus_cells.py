import pytest

from tests.support.tables import labelled_pages, score, scorer

# Just short of what docs/benchmarks.md reports, so that a spoiled page or two shows.
FLOORS = {
    "records": 0.98,
    "title": 0.955,
    "values": 0.98,
    "currency": 0.975,
    "named": 0.91,
    "found": 0.945,
    "taught": 0.975,
}
CEILINGS = {"misread": 0.005, "width": 17}


@pytest.mark.timeout(900)
def test_the_tables_of_real_pages_hold():
    figures = scorer().summary([score(listing) for listing in labelled_pages()])
    assert {name: figures[name] for name in FLOORS if figures[name] < FLOORS[name]} == {}
    assert {name: figures[name] for name in CEILINGS if figures[name] > CEILINGS[name]} == {}
