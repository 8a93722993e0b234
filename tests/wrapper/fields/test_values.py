from datetime import UTC, datetime

import pytest

from tests.support.cards.traps import PRICES, RIVALS, SALES, priced
from tests.support.records import PRICE, column, listing, position, read_column, regions
from uwm.errors import LimitError
from uwm.ontology import parse_rules
from uwm.page import parse_page
from uwm.wrapper.fields import choose, read


@pytest.mark.parametrize("template", RIVALS.values(), ids=RIVALS)
def test_todays_price_beats_its_rivals(template):
    assert column(priced(template)) == PRICES


@pytest.mark.parametrize("templates", SALES.values(), ids=SALES)
class TestSales:
    @pytest.mark.parametrize("reduced", [{3}, {0, 2, 4}, {0, 1, 2, 3, 5}])
    def test_some_records_are_reduced(self, templates, reduced):
        assert column(priced(*templates, reduced)) == PRICES

    def test_a_position_learned_without_sales_reads_them(self, templates):
        assert column(priced(*templates, {1, 4}), at=position(priced(templates[0]))) == PRICES

    def test_a_position_learned_from_sales_reads_regular_prices(self, templates):
        assert column(priced(*templates, {1, 4}), at=position(priced(templates[1]))) == PRICES


def test_a_rare_layout_is_learned_from_a_long_list():
    many = [f'<i class="x">£{100 + n}</i>' for n in range(200)]
    many[137] = '<i class="x">£300</i> <i class="y">£237</i>'
    assert column(many) == [100 + n for n in range(200)]


LACKING = {
    "words instead": '<p class="a1">On request</p><p class="b2">£{small}</p>',
    "empty": '<p class="a1"></p><p class="b2">£{small}</p>',
    "absent": '<p class="b2">£{small}</p>',
    "struck out": '<p class="a1"><s>£{old}</s></p><p class="b2">£{small}</p>',
}


@pytest.mark.parametrize("lacking", LACKING.values(), ids=LACKING)
def test_a_record_without_a_price_does_not_take_the_postage(lacking):
    usual = '<p class="a1">£{now}</p><p class="b2">£{small}</p>'
    page, expected = priced(usual, lacking, {2}), [*PRICES[:2], None, *PRICES[3:]]
    assert column(page) == expected
    assert column(page, at=position(priced(usual))) == expected
    assert column(page[2:3], at=position(priced(usual))) == [None]


def test_an_empty_cell_leaves_its_neighbours_aligned():
    rows = [("£900", "£1,100"), ("", "£800"), ("£750", ""), ("£620", "£500"), ("£580", "£450")]
    body = "".join(f"<tr><td>Flat<td>{rent}<td>{deposit}" for rent, deposit in rows)
    page = parse_page(f"<table><tr><th>Home<th>Price<th>Deposit{body}</table>")
    records = regions(page, "//tr[td]")
    assert read_column(page, records, PRICE) == [900, None, 750, 620, 580]
    deposit = PRICE.replace("price", "deposit")
    assert read_column(page, records, deposit) == [1100, 800, None, 500, 450]


def test_facts_in_a_list_may_shift():
    facts = ["<i>2 beds</i><i>64 m²</i>", "<i>30 m²</i>", "<i>New</i><i>3 beds</i><i>80 m²</i>"]
    assert column(facts, "number area = {\\d+} m²") == [64, 30, 80]
    assert column(facts, "number beds = {\\d+} bed") == [2, None, 3]


def test_a_fact_may_shift_into_a_sibling_that_wraps_it():
    later, first = "<li>Garden</li><li><b>£{}</b></li>", "<li>£{}</li><li><b>Garage</b></li>"
    facts = [f"<ul>{(first if n % 3 else later).format(100 + n)}</ul>" for n in range(8)]
    assert column(facts, "money price") == list(range(100, 108))


@pytest.mark.parametrize(("name", "expected"), [("old_price", 39), ("postage", 3), ("price", 24)])
def test_the_rules_name_chooses_among_amounts(name, expected):
    page = priced('<s class="old-price">£{old}</s><b>£{now}</b><p>£{small} postage</p>')
    assert column(page, PRICE.replace("price", name))[0] == expected


def test_the_first_match_breaks_a_tie():
    times = ["<p>10:00 to 12:30</p>", "<p>18:45 to 20:00</p>"]
    assert column(times, r"string time = \d\d:\d\d") == ["10:00", "18:45"]


def test_a_range_gives_its_start():
    times = ['<p><i>June 2 at 10:00</i> - <i class="time">12:30</i></p>']
    assert column(times, r"string time = \d\d:\d\d") == ["10:00"]


def test_an_icons_class_may_be_the_unit():
    facts = '<p><i class="fa-bath"></i> 1</p><p><i class="fa-bed"></i> {}</p>'
    assert column([facts.format(n) for n in (2, 3)], "number beds = {\\d+} bed") == [2, 3]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<span>£</span><span>295</span>", 295),
        ("<div>295</div>\n<div>€</div>", 295),
        ("£<!-- -->295", 295),
        ("<span>1</span><span>650 €</span>", 650),
        ("<span>1</span> <span>650</span> <span>€</span>", 650),
        ("<span>1</span><span>50 €</span>", 50),
        ("<span>650 €</span><span>3 rooms</span>", 650),
        ("<span>2019</span><span>€ 650</span>", 650),
        ("<span>£650</span><span>12</span><span>photos</span>", 650),
        ("$12<sup>99</sup>", 12.99),
        ("<sup>$</sup>1,299<sup>05</sup>", 1299.05),
        ("1.299<sup>95</sup> €", 1299.95),
        ("1 299<sup>95</sup> zł", 1299.95),
        ("12€<sup>99</sup>", 12.99),
        ("12<sup>€99</sup>", 12.99),
        ("12<sup>,99</sup> €", 12.99),
        ("<span>$</span><span>12</span><span>99</span>", 12.99),
        ("<span>$</span><span>12<span>.</span></span><span>99</span>", 12.99),
        ('<div>12</div>\n<div class="cents">99</div>\n<div>€</div>', 12.99),
        ("<span>12</span>\n<span>,99 €</span>", 12.99),
        ("$12.50<sup>12</sup>", 12.5),
        ("495.000,00&nbsp;€", 495000),
        ("1&#8239;250 zł", 1250),
        ("₹1,25,000", 125000),
        ("$160K", 160),
    ],
)
def test_amounts_as_pages_write_them(markup, expected):
    assert column([f"<h3>Desk lamp</h3><div>{markup}</div>"] * 2) == [expected] * 2


@pytest.mark.parametrize(
    ("rule", "markup"),
    [
        ("£{[0-9]+}", "<td>£</td><td>80</td>"),
        ("£{[0-9]+}", "<b>£</b>\n<b>80</b>"),
        ("£ {[0-9]+}", "<b>£</b><b>80</b>"),
        ("£{[0-9]+}pw", "<b>£</b><b>80</b><i>pw</i>"),
        (r"{\d+} m²", "<b>80</b><i>m<sup>2</sup></i>"),
        (r"{\d+} ?m2", "80 m<sup>2</sup>"),
        (r"{\d+} beds|beds {\d+}", "<p><b>baths</b> 1</p><p><b>beds</b> 80</p>"),
        (r'{\d+} "sqft"', "<p><b>Floor</b> 4</p><p><b>SqFt</b> 80</p>"),
        (r'{\d+} "bed"', '<p title="Baths">1</p><p title="Bedrooms"><i></i>80</p>'),
        (r'{\d+} "bed"', "<p><svg><title>Beds</title></svg><b>80</b></p>"),
        (r'{\d+} "bed"', '<p><img alt="baths"><b>1</b><img alt="beds"><b>80</b></p>'),
        (r'{\d+} "bed"', '<p><b>Flat</b><span><img alt="beds"></span><b>80</b><img alt="x"></p>'),
        (r'{\d+} "bed"', '<p><a href="/"><img alt="photo"></a><b>80</b><img alt="beds"></p>'),
        (r'{\d+} "bed"', "<dl><dt>Bedrooms<dd>80<dt>Baths<dd>1</dl>"),
    ],
)
def test_units_in_a_neighbouring_node(rule, markup):
    assert column([f"<h3>Mews house</h3>{markup}"] * 2, f"number n = {rule}") == [80, 80]


@pytest.mark.parametrize(
    "head",
    [
        "<tr><th colspan=2>Topic<th>Replies<th>Views</tr>",
        "<thead><tr><td colspan=2>Topic<td>Replies<td>Views</thead>",
    ],
)
def test_a_unit_in_the_head_of_a_column(head):
    page = parse_page(
        f"<table>{head}<tr><td><td>Hello<td>3<td>70<tr><td><td>Again<td>0<td>12</table>"
    )
    rule = r'number replies = {\d+} "replies"'
    assert read_column(page, regions(page, "//tr[td[4]]"), rule) == [3, 0]


def test_a_number_that_the_rule_does_not_match_is_missing():
    assert column(['<p class="price">295</p>'] * 3) == [None] * 3


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        (["1.250", "0.125"], {}, [1.25, 0.125]),
        (["1.250", "2,5"], {"lang": "en"}, [1250, 2.5]),
        (["1.250", "980"], {}, [1250, 980]),
        (["1,250"], {"lang": "de"}, [1.25]),
        (["1.250", "12.000"], {"lang": "en"}, [1250, 12000]),
        (["1,250"], {"lang": "en", "locale": "fr"}, [1.25]),
    ],
)
def test_a_number_that_reads_two_ways(texts, options, expected):
    assert column([f"{t} kg" for t in texts], r"number kg = {[\d.,]+} kg", **options) == expected


def test_a_price_has_no_three_decimals_whatever_the_language():
    assert column(["1.250 €"], lang="en") == [1250]


def test_booleans_dates_and_text():
    page = ["<p>Walled <b>garden</b></p><p>3 May 2026</p>", "<p>Flat</p><script>garden</script>"]
    assert column(page, "boolean garden") == [True, False]
    assert column(page, r"date day = \d+ \w+ \d{4}") == [datetime(2026, 5, 3, tzinfo=UTC), None]
    assert column(page, "text text") == ["Walled garden 3 May 2026", "Flat"]


def test_rows_that_an_earlier_wrapper_read_steer_the_vote():
    page, records = listing(priced('<p class="a1">£{now}</p><p class="b2">£{small}</p>'))
    rules = parse_rules(PRICE)
    known = [{"price": 3.0 + number} for number in range(6)]
    assert read(records, rules, choose(records, rules, known=known).positions, page) == known


def test_a_rule_that_backtracks_without_end_is_stopped():
    page, records = listing(["a" * 60 + "!"] * 50)
    with pytest.raises(LimitError, match=r"The rule word took over 0\.05 s"):
        read(records, parse_rules("string word = (a|aa)+$"), {}, page, timeout=0.05)
