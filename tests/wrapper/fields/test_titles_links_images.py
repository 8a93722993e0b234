import pytest

from tests.support.records import column, position, read_column
from uwm.page import parse_page
from uwm.wrapper.fields import Region

NAMES = ["Solid oak bar stool", "Merino wool blanket", "Brass desk lamp", "Teak garden bench"]
SELLERS = ["Northern Timber Co", "Highland Weavers", "Northern Timber Co", "Outdoor Living Ltd"]
LINKS = [f"https://shop.example/item/{number}" for number in range(4)]
PICTURES = [f"https://shop.example/img/{number}.jpg" for number in range(4)]
TITLE, LINK, IMAGE = "title title", "title title\nlink link", "image image"
BLURB = "Well made and built to last for many years, and sent from our workshop within a few days"


def cards(template):
    return [
        template.format(n=n, name=name, seller=seller, s=SELLERS.index(seller), cut=name[:9])
        + f"<p>{BLURB}, says buyer {'ABCD'[n]}. {BLURB}.</p>"
        for n, (name, seller) in enumerate(zip(NAMES, SELLERS, strict=True))
    ]


LAYOUTS = {
    "heading": '<a href="/item/{n}"><img src=x.png></a><h3>{name}</h3>',
    "no heading": '<div><a href="/item/{n}">{name}</a></div><div>£1{n}</div>',
    "vote arrow first": '<a href="/vote?id={n}">▲</a> <a href="/item/{n}">{name}</a>',
    "seller first": '<a href="/seller/{s}">{seller}</a><br><a href="/item/{n}">{name}</a>',
    "brand is the heading": "<h2 class=brand>{seller}</h2><a class=name href=/item/{n} >{name}</a>",
    "price is the heading": '<h2>£1,2{n}0</h2><a href="/item/{n}">{name}</a>',
    "favourites first": '<a href="/wishlist/add/{n}">♡</a><h3>{name}</h3><a href="/item/{n}">→</a>',
    "script link first": '<a href="javascript:save({n})">Save</a><a href="/item/{n}">{name}</a>',
    "card is a link": '<a href="/item/{n}"><div>New</div><div>{name}</div><div>£1{n}</div></a>',
    "card is clickable": '<div data-href="/item/{n}"><b>{name}</b></div>',
    "badge in the heading": '<h3><span>New</span> <a href="/item/{n}">{name}</a></h3>',
    "twice": '<a href="/item/{n}"><h3><span class="x">{name}</span><span>{name}</span></h3></a>',
    "hidden suffix": '<h3><a href="/item/{n}">{name}<i class="sr-only"> opens a tab</i></a></h3>',
    "cut short": '<h3><a href="/item/{n}" title="{name}">{cut}...</a></h3>',
    "labelled": '<a href="/item/{n}">[{n}]</a><div class="title"><span>Title:</span> {name}</div>',
    "labelled lines": "<b>Seller:</b> {seller}<br><b>Name:</b> {name}<br><a href=/item/{n} >Go</a>",
    "stretched link": '<a href="/item/{n}" aria-label="{name}"></a><p>By {seller}</p><p>{name}</p>',
    "bare text": '<div>{name}<br><small>Ref 10{n}</small><br><a href="/item/{n}">See</a></div>',
    "spans with no gaps": '<a href="/item/{n}"><span>1{n}:30</span><span>{name}</span></a>',
    "date is the heading": '<h3>May 1{n}, 2024</h3><p><b>{name}</b></p><a href="/item/{n}">See</a>',
    "badge in the link": '<a href="/item/{n}"><h3>{name} <i class="badge">Sold</i></h3></a>',
    "card has a script": "<div onclick=\"location='/item/{n}'\"><b>{name}</b></div>",
    "tracked": '<a href="/item/{n}?utm_source=list&amp;gclid=x">{name}</a>',
}


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_title_and_link(template):
    assert column(cards(template), TITLE) == NAMES
    assert column(cards(template), LINK) == LINKS


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_positions_carry_over_to_a_page_with_one_result(template):
    assert column(cards(template)[3:], TITLE, position(cards(template), TITLE)) == NAMES[3:]


def test_highlighted_words_stay_in_the_title():
    marked = [
        f'<a href="/{n}">{name.replace("a", "<em>a</em>")}</a>' for n, name in enumerate(NAMES)
    ]
    assert column(marked, TITLE) == NAMES


def test_a_record_with_no_words_is_named_by_its_picture():
    card = '<a href="/{0}"><img alt="{1}"></a><b>£1{0}</b><button>Add to basket</button>'
    assert column([card.format(*pair) for pair in enumerate(NAMES)], TITLE) == NAMES


def test_a_featured_card_with_its_own_layout():
    page = cards(LAYOUTS["heading"])
    stored = position(page, TITLE)
    page[0] = cards('<b>Featured</b><h2><a href="/item/{n}">{name}</a></h2>')[0]
    assert column(page, TITLE) == column(page, TITLE, stored) == NAMES


def test_links_honour_base():
    links = column(['<a href="7">Lamp</a>'], LINK, head='<base href="/de/item/">')
    assert links == ["https://shop.example/de/item/7"]


def test_a_record_without_a_link_does_not_take_the_sellers():
    page = cards('<h3><a href="/item/{n}">{name}</a></h3><a href="/seller/{s}">{seller}</a>')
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


IMAGES = {
    "plain": '<img src="/img/{n}.jpg">',
    "data-src": '<img src="data:image/gif;base64,R0lGOD" data-src="/img/{n}.jpg">',
    "blurred first": '<img src="/blur/{n}.jpg" data-original="/img/{n}.jpg">',
    "lazy srcset": '<img src="/blank.gif" data-srcset="/s/{n}.jpg 90w, /img/{n}.jpg 600w">',
    "srcset only": '<img srcset="/w_90,h_90/{n}.jpg 1x,/img/{n}.jpg 2x">',
    "picture": '<picture><source srcset="/img/{n}.jpg"><img src="/placeholder.png"></picture>',
    "noscript": '<img src="/x/wait.gif"><noscript><img src="/img/{n}.jpg"></noscript>',
    "background": """<div style="background-image: url('/img/{n}.jpg')"></div>""",
    "logo first": '<img class="logo" src="/seller/{s}.png"><img src="/img/{n}.jpg">',
    "icon first": '<img width=16 height=16 src="/new.png"><img src="/img/{n}.jpg">',
    "badge first": '<img src="/bestseller.png"><img src="/img/{n}.jpg">',
    "hover picture": '<img src="/img/{n}.jpg" data-hover-src="/c/{n}.jpg"><img src="/b/{n}.jpg">',
    "link in data-url": '<img src="/img/{n}.jpg" data-url="/item/{n}">',
}


@pytest.mark.parametrize("template", IMAGES.values(), ids=IMAGES)
def test_the_real_picture(template):
    assert column(cards(template), IMAGE) == PICTURES


def test_pictures_that_have_loaded_mix_with_those_that_have_not():
    page = cards(IMAGES["plain"])[:2] + cards(IMAGES["data-src"])[2:]
    assert column(page, IMAGE) == PICTURES


@pytest.mark.parametrize("instead", ['<img class="photo" src="/no-image.png">', ""])
def test_a_record_without_a_picture_does_not_take_an_icon(instead):
    page = cards('<img class="photo" src="/img/{n}.jpg"><img src="/icons/star.png">')
    page[2] = f'{instead}<img src="/icons/star.png">'
    assert column(page, IMAGE) == [*PICTURES[:2], None, PICTURES[3]]
