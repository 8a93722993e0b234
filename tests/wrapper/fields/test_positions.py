import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.records import column, listing, position, read_column
from uwm.errors import PlacedError
from uwm.ontology import load_rules, parse_rules
from uwm.page import parse_page
from uwm.wrapper.fields import Region, choose, read
from uwm.wrapper.grammar.notation import parse_position

CARD = """
<p class="a b" data-kind="first one"><i>£1</i><b><i>£2</i></b></p>
<p class="a" itemprop="price">£3 or £4 <i>£5</i><br>£6</p>
<u>none</u>"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("i", 1),
        ("b i", 2),
        ("p.a.b > b > i", 2),
        ("> li > p:2 > i", 5),
        ("> p", None),
        ("p:-1 i", 5),
        ('[data-kind="first one"] b', 2),
        ("p[data-kind] *:1", 1),
        ("[itemprop=price]::match(2)", 4),
        ("[itemprop=price]::match(-1)", 6),
        ("p:2::line(2)", 6),
        ("p.b::text, p:2 i", 5),
        ("record::match(3)", 3),
        ("p:2 + u, p:1 + p i", 5),
        ("p:has(b) i::nth(2)", 2),
        ('p:contains("or") i', 5),
        ("[data-kind*=one] b", 2),
        ('p:2::split("or", 2)', 4),
        ('p:2::after("or")::before("£5")', 4),
        ("p:2 br::tail", 6),
        ("h1, b", 2),
        ("h1", None),
        ("u, anywhere", None),
        ("h1, anywhere except p.b, p:3", 3),
        ("nowhere", None),
    ],
)
def test_a_position_is_what_runs(line, expected):
    assert column([CARD], r"string n = £{\d}", at=line) == [expected and str(expected)]
    assert str(parse_position(line)) == line


def test_spacing_and_letter_case_of_tags_are_free():
    assert parse_position(" P>B  i ,anywhere ") == parse_position("p > b i, anywhere")


def test_ranks_count_within_a_record_that_spans_siblings():
    page = parse_page("<p>£1</p><p>£2</p><p>£3</p><p>£4</p>")
    body = page.root.find("body")
    records = [Region(body, tuple(body[:2])), Region(body, tuple(body[2:]))]
    assert read_column(page, records, r"number n = £{\d}", at="p:2") == [2, 4]


@pytest.mark.parametrize(
    ("line", "place", "cause"),
    [
        ("", 1, "expected a selector"),
        ("p >", 4, "expected a selector"),
        ("td:0", 3, "counting starts at 1"),
        ("p::last", 2, "::match"),
        ("p::line", 2, r"::line\(number\)"),
        (r'p:contains("\q")', 12, "in quotes"),
        ("span.", 5, "expected the end of the line"),
        ("a[href", 7, "expected the end of the line"),
        ("//h2", 1, "such as h2"),
        ("anywhere except", 16, "expected a selector"),
        ("anywhere, h2", 9, "expected the end of the line"),
    ],
)
def test_a_mistake_is_placed(line, place, cause):
    with pytest.raises(PlacedError, match=cause) as refusal:
        parse_position(line)
    assert refusal.value.column == place


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ('<b class="css-1x9k2z mt-2 price">£{}</b>', "b.price, anywhere"),
        ('<span class="_3kR9x" data-testid="cost">£{}</span>', "span[data-testid=cost], anywhere"),
        ('<p class="cost"><span class="sc-bdVaJa">£{}</span></p>', "p.cost span, anywhere"),
        ('<i class="x9k">£{}</i><i class="q7z">£2</i>', "i.x9k, anywhere except i.q7z"),
    ],
)
def test_made_up_class_names_are_a_last_resort(template, expected):
    assert position([template.format(price) for price in (30, 45, 60)]) == expected


WORDS = st.sampled_from(["£12", "£", "99", " ", "Oak stool", "3", ",", "m", "2", "…", "家具"])
TAGS = st.sampled_from(
    ["div", "a", "b", "s", "sup", "h2", "br", "img", "svg", "o:p", "record", "td"]
)
ATTRIBUTES = st.sampled_from(
    [
        *("", 'class="price"', 'class="a:b w-[3px] 1st ²"', 'href="/x"', 'href="//["', "hidden"),
        *('src="a.jpg"', 'srcset=","', 'data-test:x="a"', """data-qa='a"b'""", 'title="3 beds"'),
    ]
)
MARKUP = st.recursive(
    WORDS,
    lambda inner: st.builds(
        "<{0} {1}>{2}</{0}>".format, TAGS, ATTRIBUTES, st.lists(inner, max_size=4).map("".join)
    ),
)
RULES = load_rules("cars") + parse_rules('number cost = £{[0-9.,]*}\nnumber beds = {\\d+} "bed"')


@given(st.lists(st.lists(MARKUP, max_size=4).map("".join), max_size=4))
@settings(max_examples=150, derandomize=True, deadline=None)
def test_whatever_is_learned_can_be_written_read_back_and_run(cards):
    page, records = listing(cards)
    rules, learned, _ = choose(records, RULES, page, all_columns=True)
    assert {name: parse_position(str(p)) for name, p in learned.items()} == learned
    assert len(read(records, rules, learned, page)) == len(records)
