import pytest

from tests.support.cards.traps import (
    IMAGE,
    IMAGES,
    LAYOUTS,
    LINK,
    LINKS,
    NAMES,
    PICTURES,
    SELLERS,
    TITLE,
    titled,
)
from tests.support.records import column, position, read_column
from uwm.page import parse_page
from uwm.wrapper.fields import Region


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_title_and_link(template):
    assert column(titled(template), TITLE) == NAMES
    assert column(titled(template), LINK) == LINKS


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_positions_carry_over_to_a_page_with_one_result(template):
    assert column(titled(template)[3:], TITLE, position(titled(template), TITLE)) == NAMES[3:]


def test_highlighted_words_stay_in_the_title():
    marked = [
        f'<a href="/{n}">{name.replace("a", "<em>a</em>")}</a>' for n, name in enumerate(NAMES)
    ]
    assert column(marked, TITLE) == NAMES


def test_a_record_with_no_words_is_named_by_its_picture():
    card = '<a href="/{0}"><img alt="{1}"></a><b>£1{0}</b><button>Add to basket</button>'
    assert column([card.format(*pair) for pair in enumerate(NAMES)], TITLE) == NAMES


def test_a_featured_card_with_its_own_layout():
    page = titled(LAYOUTS["heading"])
    stored = position(page, TITLE)
    page[0] = titled('<b>Featured</b><h2><a href="/item/{n}">{name}</a></h2>')[0]
    assert column(page, TITLE) == column(page, TITLE, stored) == NAMES


def test_links_honour_base():
    links = column(['<a href="7">Lamp</a>'], LINK, head='<base href="/de/item/">')
    assert links == ["https://shop.example/de/item/7"]


def test_a_record_without_a_link_does_not_take_the_sellers():
    page = titled('<h3><a href="/item/{n}">{name}</a></h3><a href="/seller/{s}">{seller}</a>')
    page[1] = f'<h3>{NAMES[1]}</h3><a href="/seller/1">{SELLERS[1]}</a>'
    assert column(page, LINK) == [LINKS[0], None, *LINKS[2:]]
    assert column(page, TITLE) == NAMES


def test_a_record_inside_its_link():
    page = parse_page('<a href="/1"><div>Lamp</div></a><a href="/2"><div>Sofa</div></a>')
    records = [Region.of(card) for card in page.root.iter("div")]
    assert read_column(page, records, LINK) == ["/1", "/2"]


def test_records_of_bare_text():
    page = parse_page("<p>Oak bar stool<br>£24<hr>Wool blanket<br>£130</p>".replace("p>", "div>"))
    parent = page.root.find(".//div")
    first, rule, second = parent
    records = [
        Region(parent, (parent.text, first, first.tail)),
        Region(parent, (rule.tail, second, second.tail)),
    ]
    assert read_column(page, records, TITLE) == ["Oak bar stool", "Wool blanket"]
    assert read_column(page, records, r"number price = £{\d+}") == [24, 130]


@pytest.mark.parametrize("template", IMAGES.values(), ids=IMAGES)
def test_the_real_picture(template):
    assert column(titled(template), IMAGE) == PICTURES


def test_pictures_that_have_loaded_mix_with_those_that_have_not():
    page = titled(IMAGES["plain"])[:2] + titled(IMAGES["data-src"])[2:]
    assert column(page, IMAGE) == PICTURES


@pytest.mark.parametrize("instead", ['<img class="photo" src="/no-image.png">', ""])
def test_a_record_without_a_picture_does_not_take_an_icon(instead):
    page = titled('<img class="photo" src="/img/{n}.jpg"><img src="/icons/star.png">')
    page[2] = f'{instead}<img src="/icons/star.png">'
    assert column(page, IMAGE) == [*PICTURES[:2], None, PICTURES[3]]
