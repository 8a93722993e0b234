import pytest

from tests.support.apis import SHAPES, URL
from tests.support.documents import summary
from uwm.ontology import load_rules
from uwm.wrapper import learn, parse_wrapper

# Just under what docs/benchmarks.md reports, so that one spoiled document shows.
FLOORS = {"records": 0.99, "title": 0.99, "link": 0.99, "values": 0.94}


def test_the_figures_on_real_documents_hold():
    figures = summary()
    assert {name: figures[name] for name in FLOORS if figures[name] < FLOORS[name]} == {}


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.name)
def test_each_kind_of_api_is_read_through_its_wrapper_file(shape):
    rules = load_rules(shape.rules) if shape.rules else load_rules()
    wrapper = parse_wrapper(str(learn([shape.document], rules, URL)), rules)
    rows = wrapper.extract(shape.document, URL)
    assert [{name: row[name] for name in shape.expected[0]} for row in rows] == shape.expected
