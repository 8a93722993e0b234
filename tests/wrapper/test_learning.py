"""What `learn` finds in each layout, and that its wrapper reads the site's other pages."""

import random

import pytest

from tests.support import paper
from tests.support.layouts import CARD, LAYOUTS, NOT_LISTINGS, RULES, cards, each, flats, site
from uwm.errors import InputError
from uwm.ontology import parse_rules
from uwm.wrapper import learn, parse_wrapper

NOTICE = '<div class="empty"><p>There are no results matching your search.</p></div>'

by_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)


def check(rows, wanted, linked=True):
    assert [row["price"] for row in rows] == [flat.price for flat in wanted]
    for row, flat in zip(rows, wanted, strict=True):
        assert flat.name in row["text"]
        assert row["link"] == (f"/flat/{flat.number}" if linked else None)


def has_links(layout):
    return "/flat/" in layout(flats(1))


def test_the_papers_five_rules_give_its_six_tuples():
    assert learn([paper.PAGE], parse_rules(paper.RULES)).extract(paper.PAGE) == paper.TABLE


@by_layout
def test_each_layout_is_learned(layout):
    page = site(layout(flats(12)))
    check(learn([page], RULES).extract(page), flats(12), has_links(layout))


@by_layout
@pytest.mark.parametrize("count", [0, 1, 7, 30])
def test_a_written_wrapper_reads_the_sites_other_pages(layout, count):
    text = str(learn([site(layout(flats(12)))], RULES))
    assert len(text.splitlines()) <= 24
    other = random.Random(count).sample(flats(40, start=100), count)
    check(parse_wrapper(text, RULES).extract(site(layout(other))), other, has_links(layout))


@pytest.mark.parametrize("name", NOT_LISTINGS)
def test_a_page_that_lists_nothing_gives_nothing(name):
    assert learn([NOT_LISTINGS[name]], RULES).extract(NOT_LISTINGS[name]) == []


@pytest.mark.parametrize("count", [1, 2])
def test_a_short_list_wins_over_the_menus(count):
    page = site(cards(flats(count)))
    check(learn([page], RULES).extract(page), flats(count))


@pytest.mark.parametrize(
    "start_tag",
    [
        'class="product-list product-list--with-sidebar"',
        'class="hasFilters"',
        'id="filter-results"',
        'class="sidebar-left"',
        'class="menu-items"',
        'class="grid slider slider--tablet"',
        'style="display: none"',
        'hidden id="S:1"',
        'class="recommended-products"',
        'role="navigation"',
    ],
)
def test_a_full_list_is_not_lost_to_the_element_round_it(start_tag):
    page = site(f"<div {start_tag}>{cards(flats(12))}</div>")
    check(learn([page], RULES).extract(page), flats(12))
    assert len(learn([page]).extract(page)) == 12


@pytest.mark.parametrize(
    "content",
    [
        f"{NOTICE}{{}}",
        f"{NOTICE}<p>Sort by</p><a href='?by=best'>Recommended</a>{{}}",
        f"{{}}{NOTICE}",
        f"<style>.empty {{{{ display: none }}}}</style>{NOTICE}<h2>To let</h2>{{}}",
        f"{NOTICE}<p>Remove a filter, or search for something else instead.</p>{{}}",
        f"{NOTICE}<p>Suggestions:</p><p>Check the spelling.</p><p>Use fewer words.</p>{{}}",
        "<div class='empty'><h1>No results found</h1></div>{}",
    ],
    ids=["before", "before controls", "after", "hidden by a style", "advice", "tips", "second h1"],
)
def test_a_full_list_is_not_lost_to_an_idle_notice(content):
    page = site(content.format(cards(flats(16))))
    assert len(learn([page]).extract(page)) == 16


@pytest.mark.parametrize("count", [4, 12])
@pytest.mark.parametrize(
    "words",
    [
        f"{NOTICE}<h2>You may also like</h2>",
        f"{NOTICE}<p>Why not try one of these:</p>",
        "<p>Keine Treffer.</p><p>Das könnte Sie auch interessieren</p>",
        f"{NOTICE}<h2>Popular this week</h2>",
        "<h1>No properties found</h1>",
    ],
)
def test_suggestions_after_a_notice_are_no_results(words, count):
    page = site(words + cards(flats(count)))
    assert learn([page], RULES).extract(page) == []


def test_a_full_list_of_short_records_is_not_lost_to_an_idle_notice():
    items = each('<li><a href="/flat/{f.number}">Room</a> <b>£{f.price}</b></li>', flats(16))
    page = site(f"{NOTICE}<ul>{items}</ul>")
    assert len(learn([page], RULES).extract(page)) == 16


FILTERS = each('<li><a href="/area/{f.number}">Area</a> <i>({f.price})</i></li>', flats(30))
SECTIONS = each("<div>{f.a}<p>{f.note}</p></div>", flats(12))
COLUMNS = (
    '<td><a href="/">Home</a><img src="logo.png"><p>Call 020 7946 0000 for your lettings</p></td>'
    '<td><a href="/a">Search again</a><img src="a.png">{}<p>Flats in zones 1 to 6</p></td>'
    '<td><a href="/b">Sell with us</a><img src="b.png"><p>Valuations within 24 hours, free</p></td>'
)


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Flats to rent</h1><ul>{FILTERS}</ul>{NOTICE}",
        f'<h1>Lettings</h1><div class="menu">{SECTIONS}</div>{NOTICE}<p>{"Small print. " * 40}</p>',
        f"<table><tr>{COLUMNS.format(NOTICE)}</tr></table>",
    ],
    ids=["filters", "a menu under the title", "the layout round the notice"],
)
def test_what_is_left_on_a_page_with_no_results_is_no_list(body):
    assert learn([body], RULES).extract(body) == []


@pytest.mark.parametrize("count", [3, 12])
def test_a_record_may_quote_a_notice(count):
    listed = flats(count)
    listed[1] = listed[1]._replace(note="No damp was found in the survey")
    page = site(cards(listed))
    check(learn([page], RULES).extract(page), listed)


@pytest.mark.parametrize("head", ["<th>{}</th>", "<td><b>{}</b></td>"])
def test_a_plain_table_with_a_header_row_is_a_list(head):
    people = [("Ann", "Leeds", "tea"), ("Bo", "", "milk"), ("Cy", "<i>York</i>", "ale")]
    rows = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in people)
    header = "".join(map(head.format, ["Name", "Home town", "Drink"]))
    page = f"<h1>Members</h1><table><tr>{header}</tr>{rows}</table>"
    texts = [row["text"] for row in learn([page]).extract(page)]
    assert texts == ["Ann Leeds tea", "Bo milk", "Cy York ale"]


def test_a_table_under_the_results_does_not_beat_them():
    rows = "".join(f"<tr><td>Zone {n}</td><td>{n + 5} minutes</td></tr>" for n in range(20))
    page = site(f"{cards(flats(6))}<table><tr><th>Zone</th><th>Travel</th></tr>{rows}</table>")
    check(learn([page], RULES).extract(page), flats(6))


def test_records_that_a_page_builder_names_one_by_one():
    card = '<div class="{0}"><h2 class="{0}-a">{f.a}</h2><p class="{0}-b">£{f.price}</p></div>'
    page = site(
        "".join(card.format(f"comp-{chr(97 + n) * 3}", f=f) for n, f in enumerate(flats(9)))
    )
    assert [row["title"] for row in learn([page], RULES).extract(page)] == [
        f.name for f in flats(9)
    ]


def test_like_cards_under_a_heading_of_suggestions_are_left_out():
    others = f"<div><h3>You may also like</h3><div>{each(CARD, flats(4, start=50))}</div></div>"
    page = site(f"<section>{cards(flats(9))}</section>{others}")
    check(learn([page], RULES).extract(page), flats(9))


def test_a_short_list_is_not_fused_into_one_record():
    card = '<div><h3><a href="javascript:void(0)">Loft {f.number}</a></h3><p>£{f.price}</p></div>'
    page = f"<main><h1>Lofts</h1><div>{each(card, flats(5))}</div></main>"
    rows = learn([page], RULES).extract(page)
    assert [row["price"] for row in rows] == [flat.price for flat in flats(5)]


@pytest.mark.parametrize(
    "entry",
    [
        '<li><a href="/in/{f.number}"><img src="/{f.number}.jpg"><span>Lofts</span></a></li>',
        '<li><a href="/advice/{f.number}">{f.note}, and other things that agents say</a></li>',
    ],
    ids=["tiles", "headlines"],
)
def test_plain_entries_straight_after_the_title_are_a_list(entry):
    prose = "<p>We have let homes here since the day that we opened, and know each street.</p>" * 20
    page = site(f"<ul>{each(entry, flats(10))}</ul><div>{prose}</div>")
    assert len(learn([page]).extract(page)) == 10


@pytest.mark.parametrize(
    "blank",
    [
        '<div class="card blank"><h2><a href="/flat/{{id}}">{{name}}</a></h2>'
        "<p>£{{rent}}</p></div>",
        CARD.format(f=flats(1, 77)[0]).replace("<div", '<div style="display:none"'),
    ],
    ids=["placeholders", "hidden"],
)
def test_a_scripts_blank_card_is_no_record(blank):
    page = site(f'<div class="results">{each(CARD, flats(9))}{blank}</div>')
    check(learn([page], RULES).extract(page), flats(9))


def test_a_banner_among_the_records_is_not_one():
    banner = '<div class="card"><a href="//ads.test/go"><img src="/ad.gif"></a></div>'
    page = site(
        f'<div class="results">{each(CARD, flats(5))}{banner}{each(CARD, flats(4, 5))}</div>'
    )
    check(learn([page], RULES).extract(page), flats(9))


def test_a_card_is_taken_with_the_picture_beside_its_body():
    photo = "<figure><img src='/{f.number}.jpg'><small>New</small></figure>"
    body = "<article class='item'><h2>{f.a}</h2><b>£{f.price}</b><p>{f.note}</p></article>"
    cells = each(f"<div>{photo}{body}</div>", flats(10))
    banner = "<div><figure><img src='/ad.gif'><small>Loans</small></figure><p><b>Ask</b></p></div>"
    page = site(f"<div>{cells}{banner}</div>")
    rows = learn([page]).extract(page)
    assert [row["image"] for row in rows] == [f"/{flat.number}.jpg" for flat in flats(10)]


@pytest.mark.parametrize(
    ("usual", "other", "odd"),
    [
        (
            "/let/2026/mar/04/",
            "/sold/2026/mar/04/",
            "<div class='card'><b>{}</b><s>1 May</s></div>",
        ),
        ("/flat/", "/new/homes/", "<div class='card'><h2>{}</h2></div>"),
    ],
    ids=["by its link's depth", "by its heading"],
)
def test_a_record_from_another_section_is_known(usual, other, odd):
    card = CARD.replace("</div>", "<ul><li><i>Bills</i> <em>paid</em></li></ul></div>")
    last = flats(1, start=9)[0]
    records = each(card, flats(9)).replace("/flat/", usual)
    page = site(f"<div>{records}{odd.format(last.a.replace('/flat/', other))}</div>")
    titles = [row["title"] for row in learn([page], RULES).extract(page)]
    assert titles == [flat.name for flat in flats(10)]


def test_several_pages_teach_several_kinds_of_record():
    sold = CARD.replace('<div class="card">', '<div class="gone">')
    pages = [
        site(cards(flats(6))),
        site(f'<div class="results">{each(sold, flats(6, start=6))}</div>'),
    ]
    wrapper = learn(pages, RULES)
    check([row for page in pages for row in wrapper.extract(page)], flats(12))


def test_records_that_only_their_depth_sets_apart():
    def framed(rows):
        return f"<table><tr><td><a href='/'>Home</a></td><td>{rows}</td></tr></table>"

    row = "<tr><td>{f.a}</td><td>£{f.price} a week. {f.note}</td></tr>"
    page = framed(framed(f"<table>{each(row, flats(9))}</table>"))
    check(learn([page], RULES).extract(page), flats(9))


def test_with_no_rules_a_record_has_a_title_a_link_an_image_and_text():
    page = site(cards(flats(5)))
    first = learn([page]).extract(page, url="https://lettings.example/search")[0]
    assert first == {
        "title": "Bright studio at 1 Abbey Road",
        "link": "https://lettings.example/flat/1000",
        "image": None,
        "text": "Bright studio at 1 Abbey Road £200 Newly painted",
    }


def test_an_example_picks_the_list():
    page = site(cards(flats(9)))
    viewed = flats(8, start=500)
    for example in ({"title": viewed[3].name}, {"price": viewed[3].price}, {"link": "/flat/1503"}):
        check(learn([page], RULES, examples=example).extract(page), viewed)


def test_an_example_finds_a_list_that_shows_no_sign_of_being_one():
    page = "<h1>Fruit</h1><div><p>Apple</p><p>Pear</p><p>Plum</p></div><p>That is all.</p>"
    assert learn([page]).extract(page) == []
    rows = learn([page], examples={"Fruit": "pear"}).extract(page)
    assert [row["fruit"] for row in rows] == ["Apple", "Pear", "Plum"]


def test_an_example_that_is_not_on_the_page_is_refused_with_the_nearest_text():
    with pytest.raises(InputError, match="The nearest text is 'No agency fees'"):
        learn([site(cards(flats(9)))], RULES, examples={"note": "No agent fee"})


def test_one_page_must_come_in_a_list():
    with pytest.raises(InputError, match=r"learn\(\[html\], rules\)"):
        learn(paper.PAGE)
