import json

import pytest

from tests.support import shops
from tests.support.adverts import ADVERTS, PROSE
from tests.support.shops import (
    LISTS,
    MANY,
    SHOPS,
    TITLE,
    URL,
    Shop,
    linked_data,
    plain,
    product_page,
    site_page,
)
from tests.support.storefronts import STOREFRONTS
from uwm.errors import InputError
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper, read_listing

RULES = load_rules("products")


def rows_of(html, rules=RULES, url=URL, **options):
    return learn([html], rules, url, **options).extract(html, url)


def test_a_product_page_gives_the_product():
    [row] = rows_of(product_page(plain(39.5), linked_data(39.5)))
    assert row == {
        "title": TITLE,
        "link": URL,
        "price": 39.5,
        "free_shipping": False,
        "sold_out": False,
        "image": "https://shop.example/i/lamp.jpg",
        "text": f"{TITLE} {shops.DESCRIPTION}",
        "location": None,
        "seller": None,
        "brand": "Lumo",
        "price_currency": "USD",
        "price_period": None,
    }


@pytest.mark.parametrize("name", SHOPS)
def test_the_price_is_the_one_that_a_person_reads(name):
    shop = SHOPS[name]
    true, stale = linked_data(shop.price or 0, shop.currency), linked_data(60, shop.currency)
    for markup in ("", true, stale):
        # Prices that are all in labels might be a list's filter.
        [row] = rows_of(product_page(shop, markup), item=name == "only variants" or None)
        assert (row["title"], row["price"]) == (TITLE, shop.price)
        assert row["price_currency"] == ((shop.price and shop.currency) or None)


@pytest.mark.parametrize("name", STOREFRONTS)
def test_each_kind_of_shop_is_read_with_no_markup_through_its_wrapper_file(name):
    shop = STOREFRONTS[name]
    [row] = parse_wrapper(str(learn([shop.page], RULES, URL)), RULES).extract(shop.page, URL)
    assert (row["title"], row["price"]) == (TITLE, shop.price)
    assert shops.DESCRIPTION in row["text"]


@pytest.mark.parametrize("name", ADVERTS)
def test_homes_cars_jobs_and_events_are_read_with_no_markup(name):
    advert = ADVERTS[name]
    [row] = rows_of(advert.page, load_rules(advert.rules), "https://site.example/view/1234567")
    assert row.items() >= {"title": advert.title, **advert.values}.items()
    assert PROSE in row["text"]


@pytest.mark.parametrize(
    "head",
    [
        linked_data("39.50"),
        '<meta property="product:price:amount" content="39.5">'
        '<meta property="product:price:currency" content="USD">',
        linked_data(12, title="Linen cushion cover") + linked_data(39.5),
    ],
)
def test_the_markup_gives_a_price_that_a_script_would_fill_in(head):
    [row] = rows_of(product_page(Shop('<p class="price"></p>', None), head))
    assert (row["price"], row["price_currency"]) == (39.5, "USD")


def test_the_markup_settles_which_dollar():
    [row] = rows_of(product_page(Shop("<p>$39.50</p>", 39.5, "en"), linked_data(39.5, "NZD")))
    assert row["price_currency"] == "NZD"


def test_a_page_that_is_all_script_gives_its_markup():
    product = {"@type": "Product", "name": TITLE, "description": "<p>Turned from oak.</p>"}
    product["offers"] = {"price": 39.5, "priceCurrency": "EUR"}
    html = f'<script type="application/ld+json">{json.dumps(product)}</script><div id="app"></div>'
    [row] = rows_of(html)
    assert (row["title"], row["price"], row["text"]) == (TITLE, 39.5, f"{TITLE} Turned from oak.")


@pytest.mark.parametrize("heading", ["h2", "div", "b"])
def test_the_title_is_found_where_the_logo_is_the_h1(heading):
    html = product_page(plain(39.5), heading=heading).replace("<header>", "<header><h1>Lumo</h1>")
    assert [row["title"] for row in rows_of(html)] == [TITLE]


@pytest.mark.parametrize(
    ("box", "availability", "sold_out"),
    [
        ("<span>Sold out</span>", "InStock", True),
        ("<span hidden>Sold out</span>", "InStock", False),
        ("<label>Small: sold out</label>", "InStock", False),
        ("", "OutOfStock", False),
    ],
)
def test_a_boolean_is_about_the_item_as_it_shows(box, availability, sold_out):
    shop = Shop(f"<p>$39.50</p>{box}", 39.5)
    html = product_page(shop, linked_data(39.5, availability=availability))
    assert rows_of(html.replace("Cast iron kettle", "Kettle, sold out"))[0]["sold_out"] is sold_out


def test_many_similar_items_and_reviews_do_not_hide_the_item():
    reviews = "".join(
        f'<li><a href="/u/{n}">Buyer {n}</a><p>Review {n}: worth the $45 that I paid.</p></li>'
        for n in range(12)
    )
    more = f"<ul>{shops.cards(names=MANY)}</ul><ol>{reviews}</ol></main>"
    rows = rows_of(product_page(plain(39.5)).replace("</main>", more))
    assert [(row["title"], row["price"]) for row in rows] == [(TITLE, 39.5)]
    assert "kettle" not in rows[0]["text"]


def test_a_flat_and_a_job():
    flat = site_page(
        """<h1>Bright flat on Mill Lane</h1><p>£1,250 pcm</p><dl><dt>Deposit</dt><dd>£1,440</dd>
        <dt>Bathrooms</dt><dd>1</dd><dt>Bedrooms</dt><dd>2</dd><dt>Size</dt><dd>640 sq ft</dd>
        <dt>Agent</dt><dd>Hale Lettings</dd></dl><p>The flat is on the first floor of a former mill,
        and has a share of the garden behind it. It is free from the start of May.</p>""",
        "Bright flat on Mill Lane",
        "en-GB",
    )
    [row] = rows_of(flat, load_rules("real-estate"))
    wanted = {"price": 1250, "price_period": "month", "beds": 2, "area": 640, "garden": True}
    assert row.items() >= {**wanted, "seller": "Hale Lettings", "parking": False}.items()
    job = site_page(
        """<h1>Site surveyor</h1><p>We raised $40 million last year, and we build bridges in six
        states. You will measure the ground before we do, and again afterwards.</p><p>The base
        salary for this role, which depends on where you live and on your experience, is $95,000 to
        $120,000 a year.</p><button>Apply now</button>""",
        "Site surveyor",
    )
    [row] = rows_of(job, load_rules("jobs"))
    assert (row["salary"], row["salary_period"]) == (95000, "year")


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("url", ["https://shop.example/lamps", "https://shop.example/c/1234567"])
def test_other_pages_are_no_item(name, url):
    summary = linked_data(11, title="Lamps", offerCount=4)
    for head in ("", summary, linked_data(11, title=shops.OTHERS[0])):
        assert learn([site_page(LISTS[name], "Lamps", head=head)], RULES, url).kind == "list"


def test_the_user_overrules_the_kind():
    titles = [row["title"] for row in rows_of(product_page(plain(39.5)), item=False)]
    assert titles == list(shops.OTHERS)
    [row] = rows_of(site_page(LISTS["an introduction"], "Lamps"), item=True)
    assert (row["title"], row["price"]) == ("Lamps", None)


def test_a_wrapper_reads_the_sites_other_items_and_never_a_similar_ones_price():
    text = str(learn([product_page(plain(39.5))], RULES, URL))
    assert "%kind item" in text
    wrapper = parse_wrapper(text, RULES)
    [rug] = wrapper.extract(product_page(plain(120), title="Wool rug"), URL)
    assert (rug["title"], rug["price"]) == ("Wool rug", 120)
    assert wrapper.extract(product_page(SHOPS["gone"]), URL)[0]["price"] is None


def test_a_wrapper_learned_from_several_pages_reads_each_layout():
    pages = [product_page(SHOPS[name]) for name in ("no class", "old by class", "split cents")]
    wrapper = learn(pages, RULES, URL)
    assert [wrapper.extract(page)[0]["price"] for page in pages] == [39.5] * 3


SPECIFIED = Shop(
    '<p class="price">$39.50</p><p class="trade">$31.00</p>'
    "<dl><dt>Height</dt><dd>42 cm</dd><dt>Shade colour</dt><dd>Sand</dd></dl>",
    39.5,
)


def test_examples_teach_a_column_and_correct_a_guess():
    [row] = rows_of(product_page(SPECIFIED), examples={"shade": "Sand", "price": "39.50"})
    assert (row["shade"], row["price"]) == ("Sand", 39.5)
    with pytest.raises(InputError, match="Sand"):
        rows_of(product_page(SPECIFIED), examples={"shade": "Sandy"}, item=True)


def test_all_columns_are_the_labelled_ones():
    [row] = rows_of(product_page(SPECIFIED), all_columns=True)
    assert (row["height"], row["shade_colour"]) == ("42 cm", "Sand")


def watch(*pages):
    """Return the last reading of some pages that one address shows in turn."""
    wrapper = previous = None
    for html in pages:
        reading = read_listing(parse_page(html, URL), RULES, wrapper, previous)
        wrapper, previous = reading.wrapper, previous if reading.trouble else html
    return reading


@pytest.mark.parametrize(
    "name", ["struck out", "old by class", "no class", "special after regular"]
)
def test_a_watch_follows_a_sale_or_a_redesign(name):
    reading = watch(product_page(plain(60)), product_page(SHOPS[name]))
    assert (reading.trouble, [row["price"] for row in reading.rows]) == (None, [39.5])


def test_a_new_price_needs_no_new_wrapper():
    reading = watch(product_page(plain(60)), product_page(plain(45)))
    assert (reading.learned, reading.rows[0]["price"]) == (False, 45)


def test_a_price_that_goes_is_missing_though_the_markup_keeps_it_and_is_found_again():
    stale = linked_data(60)
    priced, bare = product_page(plain(60), stale), product_page(Shop("", None), stale)
    assert watch(priced, bare, bare).rows[0]["price"] is None
    assert watch(priced, bare, priced).rows[0]["price"] == 60


def test_a_renamed_item_is_still_watched():
    reading = watch(product_page(plain(60)), product_page(plain(60), title="Reading light in oak"))
    assert reading.rows[0]["title"] == "Reading light in oak"


@pytest.mark.parametrize("name", LISTS)
def test_an_error_or_a_category_in_the_items_place_is_trouble(name):
    reading = watch(product_page(plain(60)), site_page(LISTS[name], "Desk lamps"))
    assert not reading.rows
    assert "The item's page now shows" in reading.trouble


def test_another_item_in_its_place_is_trouble():
    canonical = '<link rel="canonical" href="/p/%s">'
    lamp = product_page(plain(60), canonical % "lamp")
    reading = watch(lamp, product_page(plain(5), canonical % "bulb", title="Spare bulb"))
    assert "another item" in reading.trouble
