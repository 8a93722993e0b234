import tracemalloc
from datetime import UTC, datetime

import pytest

from tests.support.stores import column, counts, flat
from uwm.cli.commands.load import load
from uwm.errors import InputError, LimitError


def test_a_load_adds_and_updates_by_link_as_one_revision(store):
    before = store.revision()
    first = store.load("flats", [flat(1), flat(2)])
    seen = column(store, "first_seen")
    second = store.load("flats", [flat(2, 7), flat(1, query="?utm_source=x&position=3")])

    assert (counts(first), counts(second)) == ((2, 0, 0), (0, 1, 0))
    assert (first.revision, second.revision) == (before + 1, before + 2)
    assert (column(store, "price"), column(store, "first_seen")) == ([7, 101], seen)
    assert store.load("flats", [flat(2, 7)]).revision == second.revision


def test_values_survive_with_their_types(store):
    when = datetime(1999, 12, 31, 23, 59, 59, 5, tzinfo=UTC)
    row = {"title": "Straße\t\\N\n'\"", "price": 0.1 + 0.2, "garden": False, "listed": when}
    store.load("flats", [{**row, "first_seen": when}])

    [stored] = store.history.rows("flats")
    assert stored.items() >= {**row, "first_seen": when, "source": "load", "link": None}.items()
    assert counts(store.load("flats", [row])) == (0, 0, 0)
    with store.read() as connection:
        assert (
            connection.execute(store.table("flats").select()).one()._mapping["_folded_title"]
            == row["title"].casefold()
        )


def test_rows_without_a_link_are_a_set_of_values(store):
    assert counts(store.load("flats", [{"price": 1}, {"price": 1.0}, {"price": 2}])) == (2, 0, 0)
    assert counts(store.load("flats", [{"price": 2}, {"price": 3}])) == (1, 0, 0)
    assert counts(store.load("flats", [{"price": 2, "text": "now with words"}])) == (0, 1, 0)


def test_replace_removes_only_loaded_rows(store, crawl):
    crawl([flat(9)])
    store.load("flats", [flat(1), flat(2), flat(3)])

    assert counts(store.load("flats", [flat(2), flat(3, 1), flat(4)], replace=True)) == (1, 1, 1)
    assert counts(store.load("flats", [], replace=True)) == (0, 0, 3)
    assert column(store, "title") == ["Flat 9"]


def test_differing_rows_under_one_link_are_all_kept_and_that_is_remembered(store):
    store.load("flats", [flat(1, 10)])

    assert counts(store.load("flats", [flat(1, 20), flat(1, 10), flat(1, 20)])) == (1, 0, 0)
    assert counts(store.load("flats", [flat(1, 30)])) == (1, 0, 0)
    assert counts(store.load("flats", [flat(1, 10), flat(1, 30)], replace=True)) == (0, 0, 1)
    assert column(store, "price") == [10, 30]


def test_a_key_comes_before_the_link(store):
    store.load("flats", [flat(1)], key=["title"])

    assert counts(store.load("flats", [flat(2, title="Flat 1")], key=["title"])) == (0, 1, 0)


def test_a_bad_row_writes_nothing_and_holds_up_no_other_writer(store, crawl):
    def rows():
        yield from map(flat, range(2000))
        crawl([flat(1)])
        raise InputError("line 2001")

    with pytest.raises(InputError, match="line 2001"):
        store.load("flats", rows())

    assert column(store, "source") == ["north"]
    assert store.load("flats", [flat(1)]).added == 1


@pytest.mark.parametrize(
    ("relation", "key", "message"),
    [
        ("flat", [], "Did you mean flats"),
        ("sources", [], "UWM itself"),
        ("flats", ["prize"], "price"),
    ],
)
def test_wrong_names_are_refused(store, relation, key, message):
    with pytest.raises(InputError, match=message):
        store.load(relation, [], key=key)


def test_a_file_past_the_limit_is_refused_without_being_read(tmp_path, monkeypatch):
    (tmp_path / "uwm.toml").write_text("")
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3_000_000_000)
    monkeypatch.chdir(tmp_path)

    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="over 1,000,000,000 bytes"):
            load("articles", huge)
        assert tracemalloc.get_traced_memory()[1] < 200_000_000
    finally:
        tracemalloc.stop()
        huge.unlink()
