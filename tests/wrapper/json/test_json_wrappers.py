import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.apis import FACETS, THINGS, URL
from uwm.errors import InputError, PlacedError
from uwm.ontology import load_rules, parse_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper, read_listing

PRODUCTS = load_rules("products")
RECORDS = [
    {"id": t.id, "name": t.title, "url": t.path, "price": t.price, "madeIn": t.location}
    for t in THINGS
]
TITLES = [t.title for t in THINGS]
PRICES = [t.price for t in THINGS]


def answer(records=RECORDS, key="results"):
    return json.dumps({"facets": FACETS, key: records})


def page(body="", data=None):
    script = "" if data is None else f"<script>window.__STATE__ = {json.dumps(data)}</script>"
    menu = "<nav><a href='/'>Home</a> <a href='/about'>About</a></nav>"
    return parse_page(f"<html><body>{menu}<main><h1>Shop</h1>{body}</main>{script}", URL)


def cards(things=THINGS, priced=True):
    items = (
        f"<li class='product'><h2><a href='{t.path}'>{t.title}</a></h2>"
        f"<p class='price'>{f'£{t.price:,}' * priced}</p><p>Made in {t.location}</p></li>"
        for t in things
    )
    return f"<ul class='results'>{''.join(items)}</ul>"


def column(rows, name):
    return [row[name] for row in rows]


def through_file(source, rules=PRODUCTS, **options):
    return parse_wrapper(str(learn([source], rules, URL, **options)), rules)


def test_the_file_says_where_the_records_and_attributes_are():
    lines = str(learn([answer()], PRODUCTS)).splitlines()
    assert {"%json document results[]", "%key title = name", "%key price = price"} <= {*lines}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("a.b", "1"),
        ('["odd # key"]  # a comment', "x"),
        ("list.n", "p"),
        ("list[1].n", "q"),
        ("list[].n", "p, q"),
        ("list[n=q].v", "7"),
        ('list[n!="p"].v', "7"),
        ("a.*", "1"),
        ("gone, a.b", "1"),
        ("name + gone + a.b", "Lamp 1"),
        ('"/p/" + a.b', "/p/1"),
        ('"/p/" + gone', None),
        ("list[1].v / 100", "0.07"),
        ('list[1].v / 2 as "1.234,00" + " €"', "3,50 €"),
        ("packed.inner", "deep"),
        ("nowhere", None),
    ],
)
def test_keys_written_by_hand(key, value):
    record = {"name": "Lamp", "a": {"b": 1}, "odd # key": "x", "packed": '{"inner": "deep"}'}
    record["list"] = [{"n": "p", "v": 5}, {"n": "q", "v": 7}]
    wrapper = parse_wrapper(f"%json document []\n%key title = name\n%key column it = {key}\n")
    for each in (wrapper, parse_wrapper(str(wrapper))):
        assert column(each.extract(json.dumps([record])), "it") == [value]


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("%json document a[", "line 1, column 17", "expected a path"),
        ("%json document []\n%key price = a..b", "line 2, column 16", "expected a path"),
        ("%json document []\n%key price = a / 0", "line 2, column 18", "not by 0"),
        ('%json document []\n%key a = b as "#,##0"', "line 2, column 15", "write 1234"),
        ("%json document []\n%key price", "line 2", "an attribute and its key"),
        ("%json document []\n%json document a[]", "line 2", "one %json"),
        ("%key price = a", "line 1", "needs a line such as %json"),
    ],
)
def test_a_mistake_in_the_file_is_placed(text, place, cause):
    with pytest.raises(PlacedError, match=f"{place}.*{cause}"):
        parse_wrapper(text)


def test_regexp_rules_read_keys_of_their_name_and_search_the_rest():
    rules = parse_rules(
        'title title\nnumber price = £{\\d+}\nstring metal = "iron"|"copper"\n'
        "date added = \\d+ \\w+ \\d{4}\n"
    )
    records = [each | {"added": 1_700_000_000_000} for each in RECORDS]
    rows = through_file(answer(records), rules).extract(answer(records))
    assert column(rows, "price") == PRICES
    assert column(rows, "metal") == [None, None, "iron", None, None, "Copper"]
    assert rows[0]["added"] == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)


def test_a_rule_that_is_added_later_gets_its_key_on_the_spot():
    wrapper = parse_wrapper(str(learn([answer()])), PRODUCTS)
    assert column(wrapper.extract(answer()), "price") == PRICES


def test_a_key_that_is_null_on_the_first_page_is_read_on_later_ones():
    wrapper = through_file(answer([each | {"price": None} for each in RECORDS]))
    assert column(wrapper.extract(answer()), "price") == PRICES


def test_what_differs_on_every_request_stays_out_of_the_rows():
    def at(moment):
        noise = {"trackingId": f"t{moment}", "score": moment, "views": moment}
        noise |= {"servedAt": f"2026-01-0{moment}T10:00:00Z", "sig": f"9f8e7d6c5b{moment}"}
        return answer([each | noise for each in RECORDS])

    wrapper = through_file(at(1))
    assert wrapper.extract(at(1)) == wrapper.extract(at(2))


@pytest.mark.parametrize(
    ("examples", "name", "values"),
    [
        ({"origin": "york"}, "origin", [t.location for t in THINGS]),
        ({"price": "£9.40"}, "price", [price / 100 for price in PRICES]),
        ({"title": "Hull"}, "title", [t.location for t in THINGS]),
        ({"link": "https://m.example/4100"}, "link", [f"https://m.example/{t.id}" for t in THINGS]),
        ({"title": "Option B"}, "title", [facet["name"] for facet in FACETS]),
    ],
)
def test_one_example_picks_the_key_and_the_array(examples, name, values):
    rows = through_file(answer(), examples=examples).extract(answer(), URL)
    assert column(rows, name) == values


def test_an_example_that_is_not_there_is_an_error_with_the_nearest_text():
    with pytest.raises(InputError, match="Oak desk lamp"):
        learn([answer()], PRODUCTS, examples={"title": "Oak desk lump"})


def test_a_page_that_shows_its_records_is_read_as_it_shows():
    shown = page(cards(), {"results": [each | {"price": 1} for each in RECORDS]})
    assert column(through_file(shown).extract(shown), "price") == PRICES


def test_json_fills_in_what_the_page_lacks_whatever_its_order():
    shown = page(cards(priced=False), {"results": RECORDS[::-1]})
    rows = through_file(shown).extract(shown)
    assert column(rows, "price") == PRICES
    assert rows[0]["text"] == "Oak desk lamp Made in Leeds"


def test_a_page_that_shows_only_its_first_records_is_read_from_its_json():
    shown = page(cards(THINGS[:3]), {"results": RECORDS})
    assert column(through_file(shown).extract(shown), "title") == TITLES


def test_menus_and_suggestions_in_a_script_are_not_records():
    shown = page("<p>Come back soon.</p>", {"menu": FACETS, "recommended": RECORDS})
    assert learn([shown], PRODUCTS).extract(shown) == []


@pytest.mark.parametrize(
    ("data", "titles"),
    [({"results": RECORDS}, TITLES), ({"total": 0, "results": [], "fallback": RECORDS}, [])],
)
def test_a_notice_of_no_results_counts_unless_the_json_belies_it(data, titles):
    shown = page("<p>No results found.</p>", data)
    assert column(learn([shown], PRODUCTS).extract(shown), "title") == titles


@pytest.mark.parametrize(
    "source",
    [json.dumps({"ok": True, "html": cards()}), page(data={"grid": {"markup": cards()}})],
    ids=["document", "script"],
)
def test_html_within_json_is_learned_as_html(source):
    rows = through_file(source).extract(source, URL)
    assert [(row["link"], row["price"]) for row in rows] == [(t.link, t.price) for t in THINGS]


def repaired(before, after):
    first = read_listing(before, PRODUCTS, None)
    return first, read_listing(after, PRODUCTS, first.wrapper, before)


def test_a_list_that_moves_into_a_script_gives_the_same_rows():
    records = [{"id": t.id, "label": t.title, "p": t.price * 100, "o": t.location} for t in THINGS]
    first, second = repaired(page(cards()), page(data={"menu": FACETS, "grid": records}))
    assert second.learned
    assert second.rows == first.rows


def test_links_that_move_with_the_list_are_the_new_ones():
    records = [each | {"url": f"/shop/{each['id']}"} for each in RECORDS]
    _, second = repaired(page(cards()), page(data={"grid": records}))
    assert column(second.rows, "link") == [f"https://site.example/shop/{t.id}" for t in THINGS]


def test_a_list_that_moves_out_of_a_script_keeps_its_values():
    first, second = repaired(page(data={"results": RECORDS}), page(cards()))
    for name in ("title", "link", "price"):
        assert column(second.rows, name) == column(first.rows, name)


def test_renamed_keys_are_repaired_and_a_new_price_is_still_seen():
    renamed = [
        {
            "t": each["name"],
            "u": each["url"],
            "v": {"a": 5, "b": each["price"]},
            "m": each["madeIn"],
        }
        for each in RECORDS
    ]
    renamed[0]["v"]["b"] = 999
    first, second = repaired(parse_page(answer(), URL), parse_page(answer(renamed, "hits"), URL))
    assert second.rows == [first.rows[0] | {"price": 999}, *first.rows[1:]]


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize(
    "empty",
    [answer([]), '{"total": 0, "results": null}', '{"meta": {"totalCount": 0}}'],
    ids=["no members", "null", "left out"],
)
def test_an_empty_answer_is_no_trouble(empty, is_stored):
    before = parse_page(answer(), URL)
    wrapper = learn([before], PRODUCTS) if is_stored else None
    reading = read_listing(parse_page(empty, URL), PRODUCTS, wrapper, before)
    assert (reading.rows, reading.trouble, reading.empty) == ([], None, True)


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"message": "Too many requests"}', "Too many requests"),
        ('{"code": 10007, "msg": "Sign in", "data": null}', "Sign in"),
        ("{}", "JSON"),
        (json.dumps({"total": 240, "facets": FACETS}), "JSON"),
        ('{"name": "Lamp", "price": 5, "tags": []}', "JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_an_answer_with_no_list_is_trouble(text, cause, is_stored):
    before = parse_page(answer(), URL)
    wrapper = learn([before], PRODUCTS) if is_stored else None
    reading = read_listing(parse_page(text, URL), PRODUCTS, wrapper, before)
    assert reading.rows == []
    assert cause in reading.trouble


def test_a_web_page_or_cut_off_data_in_place_of_the_list_is_trouble():
    _, login = repaired(parse_page(answer(), URL), page("<p>Please sign in.</p>"))
    assert "no longer JSON" in login.trouble
    cut = parse_page(f"<p>Shop</p><script>window.__STATE__ = {answer()[:-50]}", URL)
    assert "__STATE__" in repaired(page(data={"results": RECORDS}), cut)[1].trouble


KEYS = st.sampled_from(
    ["name", "title", "url", "price", "type", "value", "id", "a b", "", '"', "0"]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["Oak lamp", "/p/1", "£5", "<p>x</p>", '{"name": 1}', "\ud800", "http://["]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=25,
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=6), max_size=4), VALUES)
def test_any_json_gives_rows_that_its_wrapper_file_gives_too(records, other):
    source = json.dumps({"results": records, "other": other})
    learned = learn([source], PRODUCTS, URL)
    rows = learned.extract(source, URL)
    stored = parse_wrapper(str(learned), PRODUCTS)
    assert stored.extract(source, URL) == rows
    json.dumps(rows, ensure_ascii=False, allow_nan=False).encode()
    stored.extract(json.dumps({"results": [other, *records]}), URL)
