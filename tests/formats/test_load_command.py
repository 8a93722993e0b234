import pytest

from tests.support.flats import write_settings
from tests.support.processes import uwm
from uwm.store import open_store


@pytest.fixture
def stored(tmp_path):
    with open_store(write_settings(tmp_path)) as store:
        yield lambda: {row["title"]: row["price"] for row in store.history.rows("flats")}


def test_loading_adds_updates_and_replaces(tmp_path, stored):
    (tmp_path / "a.csv").write_text("Title\tPrice\r\nKüche\t2,5\r\nLoft\t300\r\n", "utf-16")
    assert "2 added" in uwm("load", "flats", "a.csv", "--key", "title", cwd=tmp_path).stderr
    assert stored() == {"Küche": 2.5, "Loft": 300}

    line = '{"title": "Loft", "price": 280}'
    done = uwm("load", "flats", "-", "--key", "title", "--replace", cwd=tmp_path, stdin=line)
    assert "0 added, 1 changed, 1 removed" in done.stderr
    assert stored() == {"Loft": 280}


def test_one_bad_value_writes_nothing(tmp_path, stored):
    rows = "".join(f"Flat {number},{number}\n" for number in range(5000))
    (tmp_path / "a.csv").write_text(f"title,price\n{rows}Loft,cheap\n")
    assert "a.csv, line 5002" in uwm("load", "flats", "a.csv", cwd=tmp_path, expect=2).stderr
    assert stored() == {}


def test_another_encoding_must_be_named(tmp_path, stored):
    (tmp_path / "a.csv").write_text("title;price\nKüche;5 €\n", "cp1252")
    assert "--encoding cp1252" in uwm("load", "flats", "a.csv", cwd=tmp_path, expect=2).stderr
    uwm("load", "flats", "a.csv", "--encoding", "cp1252", cwd=tmp_path)
    assert stored() == {"Küche": 5}


def test_a_huge_file_is_refused_by_its_size(tmp_path, stored):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(3_000_000_000)

    assert "Split it" in uwm("load", "flats", "a.csv", cwd=tmp_path, expect=2).stderr
