from tests.support.shops import cards, site_page
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper.items import read_details

RULES = load_rules("real-estate")
FLATS = {
    "Flat on Mill Lane": "A bright flat with a walled garden.",
    "Studio by the station": "Small and quiet.",
    "Loft over the bakery": "It has a garage, and smells of bread in the morning.",
}
SMALL_PRINT = "<p>Ask our agents about parking permits, which the council sells to residents.</p>"


def detail_page(title, extra=""):
    area = 40 + len(title)
    main = f"""<h1>{title}</h1><p class="price">£900 pcm</p>
    <ul><li>{area} m²</li><li>2 beds</li></ul>
    <div class="description"><p>{FLATS[title]}</p></div>{extra}
    <h2>Similar homes</h2><ul>{cards("£%s0 pcm", ["Garden flat", "Flat with parking"])}</ul>"""
    return parse_page(site_page(main, title, "en-GB"), f"https://lettings.example/{area}")


def details_of(titles, extra=""):
    pages = [detail_page(title, extra) for title in titles]
    return read_details(pages, [{"title": title} for title in titles], RULES)


def test_a_page_gives_its_own_values_and_description():
    [details] = details_of(["Studio by the station"], f"<aside>{SMALL_PRINT}</aside>")
    wanted = {"price": 900, "area": 61, "beds": 2, "garden": False, "parking": False}
    assert details.items() >= wanted.items()
    assert "Small and quiet." in details["text"]
    assert "pcode" not in details


def test_what_all_the_pages_say_is_the_sites_but_an_equal_value_still_counts():
    details = details_of(FLATS, SMALL_PRINT)
    assert [(each["garden"], each["parking"]) for each in details] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    assert [(each["price"], each["beds"]) for each in details] == [(900, 2)] * 3


def test_an_error_page_or_the_list_says_nothing_of_the_row():
    mains = ("<h1>Page not found</h1><p>Try our garden flats.</p>", f"<h1>Flats</h1>{cards()}")
    pages = [parse_page(site_page(main, "Flats"), "https://lettings.example/7") for main in mains]
    assert read_details(pages, [{"title": "Flat on Mill Lane"}] * 2, RULES) == [{}, {}]


def test_a_page_with_another_heading_than_the_rows_title_is_still_its_own():
    [details] = read_details([detail_page("Flat on Mill Lane")], [{"title": "2 bed home"}], RULES)
    assert details["garden"] is True
