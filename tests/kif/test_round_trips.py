"""What is printed reads back as what it was: expressions, and the replies that hold rows."""

from contextlib import suppress
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.naive_kif import write
from tests.support.random_kif import World
from uwm.kif import QueryError, parse, read_question
from uwm.kif.replies import change_sentence, print_element, read_reply, result_sentence
from uwm.kif.syntax import Form, Keyword, Literal, Symbol, Variable, Word

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

AWKWARD = "\"'\\();?: \n\t\xa0é🏠aA1.-e"
texts = st.text(AWKWARD, max_size=8)
numbers = st.floats(allow_nan=False, allow_infinity=False)
names = st.sampled_from(["a", "Price", "first_seen", "=<", "-", "é", "x1", "1x", "a:b"])
expressions = st.recursive(
    st.builds(Literal, texts | numbers)
    | st.builds(Symbol, texts.filter(bool))
    | st.one_of(st.builds(kind, names) for kind in (Word, Variable, Keyword)),
    lambda inner: st.lists(inner, max_size=4).map(tuple).map(Form),
    max_leaves=12,
)
values = st.none() | st.booleans() | numbers | texts | st.sampled_from(["true", "bottom", "setof"])
rows = st.lists(st.tuples(values, values), max_size=3)


@seeded
@given(expressions)
def test_any_expression(expression):
    assert parse(str(expression)) == expression


def test_random_queries():
    world = World(Random(0))
    for _ in range(100):
        expression = parse(write(world.query()))
        assert parse(str(expression)) == expression


@seeded
@given(st.text(AWKWARD, max_size=20))
def test_any_text_is_refused_with_a_place_or_else_prints_back(text):
    expression = None
    with suppress(QueryError):
        expression = parse(f"({text})")
    assert expression is None or parse(str(expression)) == expression


@seeded
@given(rows, rows)
def test_replies(added, removed):
    question = read_question('(kappa (?a ?b) (r ?a ?b ")" \'\\())')
    result = result_sentence(question, added)
    printed = ([print_element(question, row) for row in side] for side in (added, removed))
    change = change_sentence(question, *printed)
    assert read_reply(question, result) == (added, [])
    assert read_reply(question, change) == (added, removed)
    assert [str(parse(sentence)) for sentence in (result, change)] == [result, change]


def test_numbers_are_printed_as_people_write_them():
    assert str(parse("(250.0 +1 .50 -0.0 1e3 1e22 0.1)")) == "(250 1 0.5 0 1000 1e+22 0.1)"
