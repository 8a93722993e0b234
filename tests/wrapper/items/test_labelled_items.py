from tests.support.items import labelled_items
from tests.support.tables import scorer

FLOORS = {"unaided": 0.97, "title": 0.97, "values": 0.96, "description": 0.96}


def test_the_labelled_pages():
    summary = scorer().summary([item.figures() for item in labelled_items()])
    assert {name: summary[name] for name in FLOORS if summary[name] < FLOORS[name]} == {}
