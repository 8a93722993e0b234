"""What `learn` finds in each layout, and that its wrapper reads the site's other pages."""

import random

import pytest

from tests.support import paper
from tests.support.layouts import CARD, LAYOUTS, NOT_LISTINGS, RULES, cards, each, flats, site
from uwm.errors import InputError
from uwm.ontology import parse_rules
from uwm.wrapper import learn, parse_wrapper

by_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)


def check(rows, wanted):
    assert [row["price"] for row in rows] == [flat.price for flat in wanted]
    for row, flat in zip(rows, wanted, strict=True):
        assert flat.name in row["text"]
        assert row["link"] in (None, f"/flat/{flat.number}")


def test_the_papers_five_rules_give_its_six_tuples():
    assert learn([paper.PAGE], parse_rules(paper.RULES)).extract(paper.PAGE) == paper.TABLE


@by_layout
def test_each_layout_is_learned(layout):
    page = site(layout(flats(12)))
    check(learn([page], RULES).extract(page), flats(12))


@by_layout
@pytest.mark.parametrize("count", [0, 1, 7, 30])
def test_a_written_wrapper_reads_the_sites_other_pages(layout, count):
    text = str(learn([site(layout(flats(12)))], RULES))
    assert len(text.splitlines()) <= 24
    other = random.Random(count).sample(flats(40, start=100), count)
    check(parse_wrapper(text, RULES).extract(site(layout(other))), other)


@pytest.mark.parametrize("name", NOT_LISTINGS)
def test_a_page_that_lists_nothing_gives_nothing(name):
    assert learn([NOT_LISTINGS[name]], RULES).extract(NOT_LISTINGS[name]) == []


@pytest.mark.parametrize("count", [1, 2])
def test_a_short_list_wins_over_the_menus(count):
    page = site(cards(flats(count)))
    check(learn([page], RULES).extract(page), flats(count))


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


def test_one_page_must_come_in_a_list():
    with pytest.raises(InputError, match=r"learn\(\[html\], rules\)"):
        learn(paper.PAGE)
