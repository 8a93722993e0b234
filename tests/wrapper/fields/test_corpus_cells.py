import pytest

from tests.support.tables import labelled_pages, score, scorer

# Just short of what docs/benchmarks.md reports, so that a spoiled page or two shows.
FLOORS = {
    "records": 0.97,
    "title": 0.90,
    "values": 0.97,
    "currency": 0.92,
    "named": 0.83,
    "found": 0.93,
    "taught": 0.96,
}
CEILINGS = {"misread": 0.008, "width": 18}


@pytest.mark.timeout(900)
def test_the_tables_of_real_pages_hold():
    figures = scorer().summary([score(listing) for listing in labelled_pages()])
    assert {name: figures[name] for name in FLOORS if figures[name] < FLOORS[name]} == {}
    assert {name: figures[name] for name in CEILINGS if figures[name] > CEILINGS[name]} == {}
