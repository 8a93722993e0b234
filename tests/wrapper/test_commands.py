"""`uwm extract`, `learn` and `explain`, with good pages and bad ones."""

import gzip
import subprocess
import sys

import lxml.html
import pytest

from tests.support import paper
from tests.support.layouts import NOT_LISTINGS, cards, flats, site
from tests.support.processes import UWM, uwm, uwm_rows

PAPER = ["paper.html", "--rules", "paper.rules"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    files = {"paper.html": paper.PAGE, "paper.rules": paper.RULES, "hand.wrapper": paper.GRAMMAR}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_page_is_a_file_a_packed_file_stdin_or_an_address(folder, site):
    (folder / "paper.html.gz").write_bytes(gzip.compress(paper.PAGE.encode()))
    site.routes["/flats"] = paper.PAGE
    pages = ["paper.html.gz", "-", site.url("/flats")]
    assert uwm_rows("extract", *pages, *PAPER, stdin=paper.PAGE) == paper.TABLE * 4


@pytest.mark.usefixtures("folder")
def test_a_learned_file_runs():
    assert "finds 6 records" in uwm("learn", *PAPER, "-o", "flats.wrapper").stderr
    assert uwm_rows("extract", *PAPER, "--wrapper", "flats.wrapper") == paper.TABLE


@pytest.mark.parametrize("command", ["extract", "explain"])
def test_no_records_is_no_failure_but_is_said(command):
    assert "no records" in uwm(command, "-", stdin=NOT_LISTINGS["no results"]).stderr


@pytest.mark.usefixtures("folder")
def test_the_papers_score_ranks_the_row_first():
    [found] = uwm_rows("explain", *PAPER, "--wrapper", "hand.wrapper")
    assert (found["record"], found["records"], found["next"]) == ("C", 6, None)
    assert found["scores"]["C"] > max(found["scores"][name] for name in "ADQ")


def test_explain_says_why_the_winner_won_and_what_comes_next():
    page = site(cards(flats(8)) + '<a rel="next" href="?page=2">More</a>')
    arguments = ["explain", "-", "--url", "https://lettings.example/"]
    [found] = uwm_rows(*arguments, stdin=page)
    best, second, *_ = found["candidates"]
    assert (best["element"], best["count"]) == ("div.card", 8)
    assert best["score"] > 0 > second["score"]
    assert found["next"] == "https://lettings.example/?page=2"
    told = uwm(*arguments, stdin=page).stdout
    for part in (found["wrapper"], "div.card beats", "furniture", found["next"]):
        assert part in told


def test_explain_lists_the_columns_and_who_took_each():
    arguments, page = ["explain", "-", "--rules", "products"], site(cards(flats(8)))
    columns = {each["name"]: each for each in uwm_rows(*arguments, stdin=page)[0]["columns"]}
    assert (columns["price"]["attribute"], columns["price"]["filled"]) == ("price", 8)
    [free] = [each for each in columns.values() if each["attribute"] is None]
    assert free["samples"] == [flat.note for flat in flats(3)]
    assert "=Newly painted'" in uwm(*arguments, stdin=page).stdout


def test_an_example_from_one_page_teaches_the_others(folder):
    other = [flat for flat in flats(9, start=50) if flat.note != "Newly painted"]
    (folder / "1.html").write_text(site(cards(other)), encoding="utf-8")
    (folder / "2.html").write_text(site(cards(flats(8))), encoding="utf-8")
    rows = uwm_rows("extract", "1.html", "2.html", "--example", "Note=newly painted")
    assert [row["note"] for row in rows] == [flat.note for flat in other + flats(8)]


def test_all_columns_are_named_by_their_heads_and_stay_in_a_learned_file(folder):
    rows = "".join(f"<tr><td>{n}</td><td>Town {n}</td><td>{9 * n} kg</td></tr>" for n in range(5))
    page = f"<table><tr><th>Rank</th><th>Home town</th><th>Weight</th></tr>{rows}</table>"
    (folder / "t.html").write_text(page)
    uwm("learn", "t.html", "--all", "-o", "t.wrapper")
    given = uwm_rows("extract", "t.html", "--all")
    assert [row["weight"] for row in given] == [f"{9 * n} kg" for n in range(5)]
    assert uwm_rows("extract", "t.html", "--wrapper", "t.wrapper") == given


@pytest.mark.parametrize("command", ["extract -", "learn - -o -", "explain -"])
def test_a_rule_that_finds_nothing_is_named_with_the_way_to_teach_it(command):
    done = uwm(*command.split(), "--rules", "real-estate", stdin=site(cards(flats(8))))
    said = done.stdout if "explain" in command else done.stderr
    assert "No record has a value for beds, " in said
    assert "--example beds=VALUE" in said


@pytest.mark.parametrize(("width", "shown"), [("80", 1), ("200", 2)])
def test_explain_shows_samples_whole_so_that_they_serve_as_examples(width, shown):
    said = uwm("explain", "-", stdin=site(cards(flats(8))), env={"COLUMNS": width}).stdout
    [line] = [line for line in said.splitlines() if line.startswith("title ")]
    assert line.endswith(" | ".join(flat.name for flat in flats(shown)))


def test_learn_names_a_page_that_is_unlike_the_others(folder):
    (folder / "flats.html").write_text(site(cards(flats(30))), encoding="utf-8")
    said = uwm("learn", "flats.html", "paper.html", "-o", "-").stderr
    assert "paper.html: no records. If it lists some, they are unlike the other" in said


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--example", "town"], "gives no value"),
        (["--example", "town=Atlantis"], "No record shows 'Atlantis'"),
        (["--example", "town=x", "--wrapper", "hand.wrapper"], "Give --example to `uwm learn`"),
    ],
)
def test_a_bad_example_is_refused(options, message):
    assert message in uwm("extract", *PAPER, *options, expect=2).stderr


def test_the_boxed_page_runs_and_loads_nothing():
    live = (
        '<script>alert(1)</script><img src="//far.example/a.png" onerror="alert(2)">'
        '<link rel=stylesheet href="//far.example/a.css"><iframe src="//far.example"></iframe>'
        "<style>@import '//far.example/b.css'; p { background: url(//far.example/c.png) }</style>"
        '<meta http-equiv=refresh content="0;url=//far.example"><a href="javascript:alert(3)">x</a>'
    )
    arguments = ["explain", "-", "--rules", "real-estate", "--format", "html"]
    boxed = uwm(*arguments, stdin=site(cards(flats(8)) + live)).stdout
    assert "far.example" not in boxed
    assert "alert" not in boxed
    tree = lxml.html.fromstring(boxed)
    assert len(tree.xpath("//*[@data-uwm-record]")) == 8
    prices = tree.xpath("//*[@data-uwm-field='price']/text()")
    assert prices == [f"£{flat.price}" for flat in flats(8)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n", "a PDF"),
        (b'{"flats": [{"name": "Lo', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
        (b"<div>" * 10_000 + b"x", "more than 400 deep"),
        (gzip.compress(b" " * 20_000_001), "limit of 20 MB"),
        (gzip.compress(b"<p>x")[:-9], "gzip data is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_page_is_refused_by_name(folder, content, message):
    (folder / "bad").write_bytes(content)
    error = uwm("extract", "bad", expect=2).stderr
    assert error.startswith("error: bad: ")
    assert message in error


def test_a_rule_that_backtracks_without_end_is_named(folder):
    (folder / "slow.rules").write_text(r"string slow = (a|aa)+\d(b|c)$")
    page = cards(flats(5)).replace("</p>", f" {'a' * 80} b</p>")
    assert "slow" in uwm("extract", "-", "--rules", "slow.rules", stdin=page, expect=2).stderr


def test_a_damaged_wrapper_is_refused_with_its_line(folder):
    (folder / "hand.wrapper").write_text("%record C\nC -> tr any")
    error = uwm("extract", *PAPER, "--wrapper", "hand.wrapper", expect=2).stderr
    assert "hand.wrapper, line 2" in error


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("arguments", [["--help"], ["extract", *PAPER]], ids=["help", "extract"])
def test_start_up_loads_neither_spade_nor_scrapy(arguments):
    command = [sys.executable, "-X", "importtime", *UWM[1:], *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert loaded.isdisjoint({"spade", "scrapy", "sqlalchemy"})
