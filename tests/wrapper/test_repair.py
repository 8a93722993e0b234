"""A stored wrapper on a site that has changed."""

import json

import pytest

from tests.support import layouts
from tests.support.layouts import NOT_LISTINGS, RULES, cards, each, flats, site
from uwm.ontology import load_rules, parse_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper, read_listing

BEFORE = site(cards(flats(9)))
WRAPPER = learn([BEFORE], RULES)


def read(html, **options):
    return read_listing(parse_page(html), RULES, WRAPPER, BEFORE, **options)


def values(rows):
    return [(row["title"], row["link"], row["price"]) for row in rows]


@pytest.mark.parametrize(
    "after",
    [
        BEFORE.replace('"card"', '"x1f"').replace('"results"', '"x2e"').replace('"price"', '"x3d"'),
        site(layouts.grid(flats(9))),
        site(layouts.table(flats(9))),
        site(layouts.definition_list(flats(9))),
    ],
    ids=["renamed", "grid", "table", "definitions"],
)
def test_a_redesign_gives_the_same_records(after):
    reading = read(after)
    assert (values(reading.rows), reading.trouble) == (values(WRAPPER.extract(BEFORE)), None)
    assert reading.wrapper.extract(after) == reading.rows


def test_a_redesign_with_all_new_records_is_believed():
    reading = read(site(layouts.table(flats(9, start=50))))
    assert (len(reading.rows), reading.learned) == (9, True)


def test_a_redesign_that_also_moves_the_links_and_ages_the_titles_is_believed():
    before = BEFORE.replace("</a></h2>", " 2 hours ago</a></h2>")
    after = site(layouts.table(flats(9)).replace("</a>", " 3 hours ago</a>"))
    reading = crawl(before, after.replace("/flat/", "/to-rent/details/"), RULES)[1]
    assert column(reading, "price") == [flat.price for flat in flats(9)]


@pytest.mark.parametrize("start", [1, 50], ids=["the same flats", "other flats"])
def test_a_redesign_that_moves_the_links_and_rewords_the_titles_is_believed(start):
    after = site(layouts.table(flats(9, start))).replace("/flat/", "/to-rent/details/")
    for flat in flats(9, start):
        after = after.replace(flat.name, f"To let now: {flat.name}")
    # Known records vouch for a page that has another name.
    reading = read(after.replace("Flats to rent", "Lettings") if start == 1 else after)
    assert column(reading, "price") == [flat.price for flat in flats(9, start)]


def test_a_list_that_nothing_ties_to_the_source_is_reported_and_not_taken():
    other = site(layouts.table(flats(9, start=50))).replace("/flat/", "/garage/details/")
    reading = read(other.replace("Flats to rent", "Garages"))
    assert (reading.rows, reading.empty, reading.learned) == ([], False, False)
    assert "lists 9 records that are unlike the source's" in reading.notes[0]


def test_a_redesign_that_spares_a_few_records_is_noticed():
    items = flats(9)
    spared = f"<section><div>{cards(items[:2])}</div></section>"
    reading = read(site(spared + layouts.table(items[2:])))
    assert reading.learned
    assert set(values(reading.rows)) >= set(values(WRAPPER.extract(BEFORE))[2:])


def test_a_list_that_has_only_become_shorter_keeps_its_wrapper():
    suggested = f"<div>{layouts.table(flats(9, start=50))}</div>"
    reading = read(site(cards(flats(2)) + suggested))
    assert (len(reading.rows), reading.learned) == (2, False)


def test_a_notice_that_the_site_always_carries_does_not_hold_up_repair():
    notice = '<p class="if-empty">No results found.</p>'
    before = site(notice + cards(flats(9)))
    same, others = (site(notice + layouts.table(flats(9, start=n))) for n in (1, 50))
    assert len(read_listing(parse_page(same), RULES, WRAPPER, before).rows) == 9
    assert read_listing(parse_page(others), RULES, WRAPPER, before).rows == []


def test_a_new_kind_of_record_among_the_old_is_taken_in():
    assert len(read(site(layouts.featured_first(flats(12)))).rows) == 12


@pytest.mark.parametrize("name", NOT_LISTINGS)
def test_a_page_without_the_list_never_replaces_the_wrapper(name):
    reading = read(NOT_LISTINGS[name])
    assert (reading.rows, reading.wrapper, reading.learned) == ([], WRAPPER, False)


def test_a_pinned_wrapper_is_only_reported():
    reading = read(site(layouts.table(flats(9))), pinned=True)
    assert (reading.wrapper, reading.learned) == (WRAPPER, False)
    assert "pinned wrapper finds no records" in reading.trouble


ESTATE = load_rules("real-estate")
HOME = (
    '<li class="home"><h2>{f.a}</h2><p class="rent">£{f.price} pw</p>'
    '<p class="rooms">2 bedrooms</p><p class="address">{f.note}</p></li>'
)


def homes(items, old="", new=""):
    return site(f'<ul class="results">{each(HOME.replace(old, new), items)}</ul>')


def crawl(before, after, rules=ESTATE, **options):
    """Return the readings of a site's first crawl and of its next, through the stored text."""
    first = read_listing(parse_page(before), rules, None, **options)
    stored = parse_wrapper(str(first.wrapper), rules)
    return first, read_listing(parse_page(after), rules, stored, before, **options)


def column(reading, name):
    return [row[name] for row in reading.rows]


@pytest.mark.parametrize("start", [0, 50], ids=["the same flats", "other flats"])
@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("£{f.price} pw", "Price on application", "price"),
        ("2 bedrooms", "Studio", "beds"),
        ('<p class="rooms">2 bedrooms</p>', "", "beds"),
    ],
    ids=["on application", "studios", "dropped"],
)
def test_missing_values_are_no_trouble(old, new, name, start):
    _, reading = crawl(homes(flats(9)), homes(flats(10, start), old, new))
    assert (column(reading, name), reading.trouble, reading.learned) == ([None] * 10, None, False)
    assert column(reading, "title") == [flat.name for flat in flats(10, start)]


def test_a_narrowed_rule_leaves_its_values_missing():
    narrow = parse_rules("title title\nlink link\nnumber price = €{[0-9]+}")
    reading = read_listing(parse_page(BEFORE), narrow, parse_wrapper(str(WRAPPER), narrow), BEFORE)
    assert (column(reading, "price"), reading.trouble) == ([None] * 9, None)


def test_another_sum_does_not_stand_in_for_a_missing_price():
    def page(items, rent):
        return homes(items, "£{f.price} pw</p>", f"{rent}</p><i>£{{f.price}}</i>")

    first, reading = crawl(page(flats(9), "£{f.number} pw"), page(flats(3, 50), "On application"))
    assert column(first, "price") == [flat.number for flat in flats(9)]
    assert (column(reading, "price"), reading.learned) == ([None] * 3, False)


@pytest.mark.parametrize("start", [0, 50], ids=["the same flats", "other flats"])
def test_a_redesign_that_also_drops_a_field_is_repaired(start):
    _, reading = crawl(homes(flats(9)), site(layouts.table(flats(9, start))))
    assert column(reading, "price") == [flat.price for flat in flats(9, start)]
    assert (column(reading, "beds"), reading.trouble) == ([None] * 9, None)


def test_a_redesign_gives_no_new_value_to_a_record_that_is_as_it_was():
    before = BEFORE.replace('<span class="price">£228</span><p>', "<p>£228 ")
    stored = parse_wrapper(str(WRAPPER).replace("span.price, anywhere", "span.price"), RULES)
    prices = [None if flat.price == 228 else flat.price for flat in flats(9)]
    assert [row["price"] for row in stored.extract(before)] == prices
    after = parse_page(before.replace('"card"', '"tile"'))
    reading = read_listing(after, RULES, stored, before)
    assert (column(reading, "price"), reading.learned) == (prices, True)


def test_values_that_the_first_page_lacked_are_read_on_the_next():
    _, reading = crawl(homes(flats(9), "2 bedrooms", "Studio"), homes(flats(9, 50)))
    assert column(reading, "beds") == [2] * 9


@pytest.mark.parametrize("pinned", [False, True])
def test_suggestions_in_the_lists_own_markup_are_no_results(pinned):
    words = "<p>No properties found</p><h2>You may also like</h2>"
    reading = read(site(words + cards(flats(4, start=50))), pinned=pinned)
    assert (reading.rows, reading.empty, reading.trouble) == ([], True, None)


def test_suggestions_after_a_few_results_are_left_out():
    page = site(f"{cards(flats(2))}<h2>Similar flats nearby</h2>{cards(flats(4, start=50))}")
    assert values(read(page).rows) == values(WRAPPER.extract(BEFORE))[:2]


def test_a_notice_empties_a_list_only_if_it_comes_as_the_records_go():
    def page(count):
        return site("<p>No results found</p>" + cards(flats(count)))

    assert (read(page(4)).rows, read(page(4)).empty) == ([], True)
    assert len(read(page(8)).rows) == 8
    assert len(read_listing(parse_page(page(4)), RULES, WRAPPER, page(9)).rows) == 4


def test_an_earlier_version_is_used_again():
    other = site(layouts.table(flats(9)))
    second = read(other).wrapper
    hand_edited = parse_wrapper(str(WRAPPER).replace("Items", "Flats"), RULES)
    reading = read_listing(parse_page(BEFORE), RULES, second, other, earlier=[hand_edited])
    assert (reading.wrapper, reading.learned, len(reading.rows)) == (hand_edited, True, 9)


def test_an_earlier_version_that_read_another_list_is_not():
    carousel = parse_wrapper("%record R\nP -> any R P | any\nR -> div_class(mini) any /div", RULES)
    assert read(NOT_LISTINGS["error"], earlier=[carousel]).rows == []


def test_a_wrapper_that_fits_needs_nothing_of_the_past():
    def unread():
        pytest.fail("it was read")
        yield

    options = {"previous_count": 9, "earlier": unread(), "known": unread()}
    assert len(read_listing(parse_page(BEFORE), RULES, WRAPPER, b"%PDF-", **options).rows) == 9


def test_stored_rows_serve_in_place_of_the_previous_page():
    items = flats(9)
    after = parse_page(site(f"<section>{cards(items[:2])}</section>{layouts.table(items[2:])}"))
    known = WRAPPER.extract(BEFORE)
    reading = read_listing(after, RULES, WRAPPER, previous_count=9, known=known)
    assert set(values(reading.rows)) >= set(values(known)[2:])


def test_a_released_wrapper_gains_the_new_attributes_and_keeps_its_values():
    released = (
        "%uwm 1\n%record Record\n%field price = p.rent, anywhere\n%field beds = p.rooms, anywhere\n"
        "%field pcode = anywhere\n%field area = anywhere\n%field title = h2 a, anywhere\n"
        "%field link = a, anywhere\n%field image = anywhere\n%usual price beds title link\n\n"
        "Page   -> any List Page | any\nList   -> ul_class(results) Items /ul\n"
        "Items  -> any Record Items | any\nRecord -> li_class(home) any a_href any /a any /li\n"
    )
    page, stored = parse_page(homes(flats(9))), parse_wrapper(released, ESTATE)
    reading = read_listing(page, ESTATE, stored, page)
    assert reading.learned
    assert reading.wrapper.positions.items() > stored.positions.items()
    assert column(reading, "price") == [flat.price for flat in flats(9)]
    assert column(reading, "location") == [flat.note for flat in flats(9)]
    again = read_listing(page, ESTATE, parse_wrapper(str(reading.wrapper), ESTATE), page)
    assert (again.rows, again.learned) == (reading.rows, False)


NOTE = {"note": flats(1)[0].note}


def test_a_taught_column_is_repaired_after_its_example_has_gone():
    items = [flat for flat in flats(12) if flat.note != NOTE["note"]]
    _, reading = crawl(BEFORE, site(layouts.table(items)), RULES, examples=NOTE)
    assert (column(reading, "note"), reading.notes) == ([flat.note for flat in items], ())


def test_stored_rows_keep_a_taught_column_through_learning_afresh():
    known = learn([BEFORE], RULES, examples=NOTE).extract(BEFORE)
    items = [flat for flat in flats(12) if flat.note != NOTE["note"]]
    reading = read_listing(parse_page(site(cards(items))), RULES, None, examples=NOTE, known=known)
    assert column(reading, "note") == [flat.note for flat in items]


def test_an_example_that_is_added_later_is_applied_once():
    reading = read(BEFORE, examples=NOTE)
    assert (column(reading, "note"), reading.learned) == ([f.note for f in flats(9)], True)
    stored = parse_wrapper(str(reading.wrapper), RULES)
    assert not read_listing(parse_page(BEFORE), RULES, stored, BEFORE, examples=NOTE).learned


def test_an_example_that_no_page_shows_does_not_stop_a_crawl():
    for reading in crawl(BEFORE, BEFORE, RULES, examples={"note": "Newly plastered"}):
        assert (column(reading, "note"), reading.trouble) == ([None] * 9, None)
        assert "The nearest text is 'Newly painted'" in reading.notes[0]
    assert not reading.learned


def test_a_taught_list_is_followed_through_a_redesign():
    examples = {"title": flats(1, start=500)[0].name}
    after = BEFORE.replace('"mini"', '"small"').replace('"carousel"', '"slider"')
    first, reading = crawl(BEFORE, after, RULES, examples=examples)
    assert column(first, "title") == [flat.name for flat in flats(8, start=500)]
    assert values(reading.rows) == values(first.rows)


def in_script(items):
    data = [{"name": f.name, "url": f"/flat/{f.number}", "rent": f.price} for f in items]
    state = json.dumps({"search": {"flats": data}})
    return site(f'<div id="app"></div><script>window.STATE = {state};</script>')


@pytest.mark.parametrize("step", [1, -1], ids=["into a script", "out of it"])
def test_a_list_that_moves_between_html_and_json_keeps_its_values(step):
    first, reading = crawl(*[BEFORE, in_script(flats(9))][::step])
    assert (len(first.rows), reading.learned, reading.trouble) == (9, True, None)
    assert values(reading.rows) == values(first.rows)


def test_json_without_its_list_is_trouble_and_an_empty_list_is_not():
    data = [{"name": f.name, "url": f"/flat/{f.number}", "rent": f.price} for f in flats(9)]
    before = json.dumps({"flats": data})
    assert crawl(before, '{"flats": []}')[1].empty
    assert "no longer has flats[]" in crawl(before, '{"status": "busy"}')[1].trouble


def lamp(price):
    return (
        site(
            f"<h1>Oak desk lamp</h1><p class='price'>£{price}</p><button>Add to basket</button>"
            "<p>A lamp of solid oak, turned by hand in our workshop and finished with linseed oil. "
            "It takes any ordinary bulb, and comes with two metres of braided cable.</p>"
        )
        .replace("<h1>Flats to rent</h1>", "")
        .replace("Flats to rent", "Oak desk lamp")
    )


def test_an_item_is_watched_and_its_loss_is_trouble():
    first, reading = crawl(lamp(40), lamp(35), load_rules("products"))
    assert (column(first, "price"), column(reading, "price"), reading.is_item) == ([40], [35], True)
    for other in (BEFORE, NOT_LISTINGS["error"]):
        lost = crawl(lamp(40), other, load_rules("products"))[1]
        assert (lost.rows, bool(lost.trouble)) == ([], True)


def test_a_list_never_turns_into_an_item():
    reading = crawl(BEFORE, lamp(40), load_rules("products"))[1]
    assert (reading.rows, reading.is_item) == ([], False)
