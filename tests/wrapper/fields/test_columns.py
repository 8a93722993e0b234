"""Columns that are chosen by name, taught by an example, or all listed."""

from datetime import UTC, datetime

import lxml.html
import pytest

from tests.support.cards.traps import (
    LINKS,
    LOCATION,
    NAMED,
    NAMES,
    PRICES,
    RIVALS,
    SELLERS,
    TOWNS,
    located,
    priced,
    titled,
)
from tests.support.layouts import site
from tests.support.records import URL, column, listing
from uwm.ontology import parse_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper
from uwm.wrapper.boxes import FIRST_RECORD, box_page
from uwm.wrapper.fields import ExampleError, choose, read

RULES = parse_rules("title title\nlink link\nmoney price")
CARD = (
    '<a href="/item/{n}"><h3>{name}</h3></a><p class="cost">£2{n}</p><p class="who">{seller}</p>'
    '<p>Ref: A{n} · Shelf {s}</p><a href="/seller/{s}">More</a><button>Buy</button>'
)


def rows(cards, rules=RULES, on=None, **options):
    """Return the rows of `on`, or else of `cards`, by the columns that were chosen in `cards`."""
    page, records = listing(cards)
    choice = choose(records, rules, page, **options)
    page, records = listing(on or cards)
    return read(records, choice.rules, choice.positions, page)


def values(name, *arguments, **options):
    return [row[name] for row in rows(*arguments, **options)]


@pytest.mark.parametrize("name", RIVALS)
def test_money_is_todays_price(name):
    assert column(priced(RIVALS[name]), "money price") == PRICES


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<b>US$1.2</b><i>M</i>", (1_200_000, "USD", None)),
        ("<b>£250</b> a week", (250, "GBP", "week")),
        ("<p>€<b>19</b><sup>99</sup></p>", (19.99, "EUR", None)),
        ('<p class="price">1.250</p>', (1250, None, None)),
        ("<dl><dt>Price (CHF)<dd>890</dl>", (890, "CHF", None)),
        ('<p itemprop=price>75</p><meta itemprop=priceCurrency content="AED">', (75, "AED", None)),
        ('<p class="votes">75</p>', (None, None, None)),
        ("<p><b>€14</b>/m²</p>", (None, None, None)),
    ],
)
def test_money_brings_its_currency_and_period(markup, expected):
    row = rows([f"<h3>{name}</h3>{markup}" for name in NAMES])[0]
    assert (row["price"], row["price_currency"], row["price_period"]) == expected


def test_a_rules_words_choose_among_sums():
    card = '<p class="price">Warm: 9{0}0 €</p><p><b>7{0}0 €</b><i>Kaltmiete</i></p>'
    assert column(map(card.format, range(3)), 'money rent = "Kaltmiete"') == [700, 710, 720]


@pytest.mark.parametrize(
    "markup",
    [
        "<p>1 bath, {} beds</p>",
        "<p><i>Baths</i> <i>1</i></p><p><i>Beds</i> <i>{}</i></p>",
        '<p title="Baths">1</p><p title="Beds">{}</p>',
        '<p><i class="fa-bath"></i>1</p><p><i class="fa-bed"></i>{}</p>',
        '<p class="baths">1</p><p class="beds">{}</p>',
    ],
)
def test_a_quantity_is_named_by_its_unit_label_tooltip_icon_or_class(markup):
    assert column(map(markup.format, (2, 4, 3)), 'quantity beds = "bed"') == [2, 4, 3]


@pytest.mark.parametrize("name", NAMED)
def test_a_column_is_found_by_its_name_and_has_no_label(name):
    assert column(located(NAMED[name]), LOCATION) == TOWNS


def test_a_column_of_towns_is_a_location_and_other_unnamed_ones_are_not():
    towns = ["Leeds, UK", "80331 München", "Sandy, UT", "台北市"]
    card = "<h3>{}</h3><p>{}</p><p>{}</p>"
    assert column(map(card.format, NAMES, SELLERS, towns), LOCATION) == towns
    assert column(map(card.format, NAMES, SELLERS, TOWNS), LOCATION) == [None] * 4


def test_labelled_facts_line_up_when_some_are_missing():
    facts = [
        "<dl><dt>Floor<dd>Top<dt>Town<dd>Ely</dl>",
        "<dl><dt>Town<dd>Rye</dl>",
        "<dl><dt>Floor<dd>Ground</dl>",
        "<dl><dt>Floor<dd>First<dt>Town<dd>Diss</dl>",
    ]
    assert column(facts, "column town") == ["Ely", "Rye", None, "Diss"]


def test_a_time_element_gives_the_date_that_it_states():
    cards = [f'<time datetime="2026-05-0{n}T09:30:00Z">{n} days ago</time>' for n in (1, 2)]
    expected = [datetime(2026, 5, n, 9, 30, tzinfo=UTC) for n in (1, 2)]
    assert column(cards, r"date posted = \d+ days ago") == expected


@pytest.mark.parametrize("hiding", ["hidden", 'class="is-hidden"', 'class="off"'])
def test_a_hidden_badge_is_no_match(hiding):
    cards = [f"<h3>Lamp</h3><b {hiding}>Sold out</b>", "<h3>Sofa</h3><b>Sold out</b>"]
    head = "<style>.off { display: none }</style>"
    assert column(cards, 'boolean gone = "sold out"', head=head) == [False, True]


@pytest.mark.parametrize(
    ("name", "example", "expected"),
    [
        ("x", " highland  WEAVERS", SELLERS),
        ("x", "A2", ["A0", "A1", "A2", "A3"]),
        ("x", "Shelf 1", ["Shelf 0", "Shelf 1", "Shelf 0", "Shelf 3"]),
        ("x", "/item/1", LINKS),
        ("title", "Highland Weavers", SELLERS),
        ("link", "https://shop.example/seller/1", [f"{URL[:-5]}seller/{s}" for s in (0, 1, 0, 3)]),
        ("price", "3", [0, 1, 2, 3]),
    ],
)
def test_an_example_picks_its_column_and_outlasts_its_record(name, example, expected):
    cards = titled(CARD)
    assert values(name, cards, examples={name: example}) == expected
    assert values(name, cards, on=cards[:1], examples={name: example}) == expected[:1]


def test_an_example_beats_the_guess_among_sums():
    cards = priced("<p><del>£{old}</del> <b>£{now}</b></p><p>£{small} postage</p>")
    assert values("price", cards, examples={"price": "£39"})[:2] == [39, 146]
    assert values("price", cards, examples={"price": "8.00"})[:2] == [3, 4]


def test_an_absent_example_is_an_error_with_the_nearest_text():
    with pytest.raises(ExampleError, match="nearest text is 'Highland Weavers'"):
        rows(titled(CARD), examples={"maker": "Higland Wevers"})


def test_a_taught_column_is_found_again_in_a_new_layout_without_its_example():
    page, records = listing(titled(CARD))
    examples = {"maker": SELLERS[1]}
    old = choose(records, RULES, page, examples=examples)
    known = read(records, old.rules, old.positions, page)
    page, records = listing(titled("<div><u>{seller}</u></div><h2>{name}</h2>")[2:])
    new = choose(records, RULES, page, examples=examples, known=known, earlier=old.positions)
    assert [row["maker"] for row in read(records, new.rules, new.positions, page)] == SELLERS[2:]


def test_all_columns_are_given_once_each_and_controls_are_not():
    row = rows(titled(CARD), all_columns=True)[1]
    given = [value for value in row.values() if value is not None]
    assert row["who"] == SELLERS[1]
    assert (row["ref"], row["shelf"]) == ("A1", "Shelf 1")
    assert "https://shop.example/seller/1" in given
    assert len(given) == len(set(given))
    assert not {"Buy", "More", "£21"} & set(given)


def test_running_text_is_one_column():
    texts = ["A <b>fine</b> old lamp", "No marks here", "<b>Fine</b> and <a href=/x>dandy</a> too"]
    cards = [f"<h3>{name}</h3><p>{text}</p>" for name, text in zip(NAMES, texts, strict=False)]
    row = rows(cards, parse_rules("title title"), all_columns=True)[0]
    assert [value for value in row.values() if value] == [NAMES[0], "A fine old lamp"]


@pytest.mark.parametrize(
    "head", ["<thead><tr><th>{}<th>{}<th>{}</thead>", "<tr><td>{}<td>{}<td>{}"]
)
def test_a_tables_head_names_its_columns_and_they_survive_the_file(head):
    body = "".join(
        f"<tr><td><a href=/p/{n}>{NAMES[n]}</a><td>{TOWNS[n]}<td>{1990 + n}" for n in range(4)
    )
    page = site(f"<table>{head.format('Name', 'Home town', 'Née')}{body}</table>")
    table = parse_wrapper(str(learn([page], all_columns=True))).extract(page)
    assert [(row["home_town"], row["nee"]) for row in table] == [
        (town, str(1990 + n)) for n, town in enumerate(TOWNS)
    ]


def test_each_cell_of_a_boxed_page_links_where_the_caller_says():
    cards = "".join(f'<div class="card">{card}</div>' for card in titled(CARD))
    page = parse_page(site(cards), URL)
    wrapper = learn([page], RULES)
    columns = wrapper.columns(page)
    boxed = box_page(page, wrapper, columns=columns, link=lambda c, at: f"/pick/{c.name}/{at}")
    tree = lxml.html.fromstring(boxed)
    assert tree.xpath("string(//a[@href='/pick/who/1'])") == SELLERS[1]
    assert tree.xpath("string(//a[@href='/pick/title/2'])") == NAMES[2]
    assert all(href.startswith("/pick/") for href in tree.xpath("//@href"))
    assert NAMES[0] in tree.get_element_by_id(FIRST_RECORD).text_content()


def test_a_format_1_file_serves_newer_rules():
    text = (
        "%uwm 1\n%record R\n%field price = p.cost, anywhere except del\n"
        "%field title = h3, anywhere\nP -> any R P | any\nR -> li any /li"
    )
    cards = [f"{card}<p class=cost>£1.{n}k</p>" for n, card in enumerate(located(NAMED["class"]))]
    wrapper = parse_wrapper(text, parse_rules(f"money price\n{LOCATION}"))
    table = wrapper.extract(listing(cards)[0])
    assert [row["price"] for row in table] == [1000, 1100, 1200, 1300]
    assert [row["location"] for row in table] == TOWNS
