"""A stored wrapper on a site that has changed."""

import pytest

from tests.support import layouts
from tests.support.layouts import NOT_LISTINGS, RULES, cards, flats, site
from uwm.page import parse_page
from uwm.wrapper import learn, read_listing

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
