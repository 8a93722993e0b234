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
