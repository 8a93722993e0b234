import csv
import io
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from rich.cells import cell_len

from uwm.cli.output import print_rows, row_printer, say
from uwm.errors import UwmError
from uwm.formats import Format, open_writer
from uwm.formats.cells import guard_formula, unguard_formula

COLUMNS = ["price", "title", "garden", "seen"]
ROWS = [
    {"price": 250.0, "title": "Café <b>", "garden": True, "seen": datetime(2026, 1, 2, tzinfo=UTC)},
    {"price": -0.5, "title": None, "garden": False, "unasked": 1},
]
AS_JSON = [
    {"price": 250, "title": "Café <b>", "garden": True, "seen": "2026-01-02T00:00:00Z"},
    {"price": -0.5, "title": None, "garden": False, "seen": None},
]
HOSTILE = "\x1b]0;owned\x07\x1b[2J\x9b31m\x00\r\u202e\ud800\ufffe ]]> &amp;"


def written(format, rows=ROWS, columns=COLUMNS, width=None):
    stream = io.StringIO()
    writer = open_writer(stream, columns, format, width)
    for row in rows:
        writer.write(row)
    writer.close()
    return stream.getvalue()


def test_json_has_every_column_and_no_point_zero():
    assert [json.loads(line) for line in written(Format.JSONL).splitlines()] == AS_JSON
    assert json.loads(written(Format.JSON)) == AS_JSON
    assert '"price": 250,' in written(Format.JSON)


def test_json_keeps_nested_values_and_time_zones():
    noon = datetime(2026, 1, 2, 12, tzinfo=timezone(timedelta(hours=2)))
    line = written(Format.JSONL, [{"a": [{"b": 1.0}, noon, float("inf")]}], ["a"])
    assert line == '{"a": [{"b": 1}, "2026-01-02T12:00:00+02:00", null]}\n'


def test_csv():
    assert written(Format.CSV) == (
        "price,title,garden,seen\n250,Café <b>,true,2026-01-02T00:00:00Z\n-0.5,,false,\n"
    )


def test_xml_leaves_out_missing_values():
    first, second = etree.fromstring(written(Format.XML).encode())
    assert first.findtext("title") == "Café <b>"
    assert [(child.tag, child.text) for child in second] == [("price", "-0.5"), ("garden", "false")]


def test_xml_escapes_names_that_are_no_element_names():
    [row] = etree.fromstring(
        written(Format.XML, [{"2a*b": 1, "größe": 2}], ["2a*b", "größe"]).encode()
    )
    assert [child.tag for child in row] == ["_x0032_a_x002A_b", "größe"]


def test_table():
    assert written(Format.TABLE).splitlines() == [
        "price  title     garden  seen",
        "-----  --------  ------  --------------------",
        "  250  Café <b>  true    2026-01-02T00:00:00Z",
        " -0.5            false",
    ]


def test_no_rows_is_still_a_document():
    assert json.loads(written(Format.JSON, [])) == []
    assert len(etree.fromstring(written(Format.XML, []).encode())) == 0
    assert written(Format.CSV, []) == "price,title,garden,seen\n"
    assert written(Format.JSONL, []) == written(Format.TABLE, []) == ""


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\tx", " \r=1", "＝1"])
def test_csv_text_is_never_a_formula(text):
    _, [cell] = csv.reader(io.StringIO(written(Format.CSV, [{"a": text}], ["a"])))
    assert cell.startswith("'")


@settings(derandomize=True)
@given(st.lists(st.text('a,;\t\n" ', max_size=4).map("a{}".format) | st.just(""), min_size=1))
def test_csv_reads_back(cells):
    columns = [f"c{place}" for place in range(len(cells))]
    text = written(Format.CSV, [dict(zip(columns, cells, strict=True))], columns)
    assert list(csv.reader(io.StringIO(text))) == [columns, cells]


@pytest.mark.parametrize("separator", ";\t")
def test_another_separator_starts_no_formula(separator):
    text = f"a{separator}=1+1"
    lines = io.StringIO(written(Format.CSV, [{"a": text}], ["a"]))
    assert list(csv.reader(lines, delimiter=separator)) == [["a"], [text]]


@settings(derandomize=True)
@given(st.text("'= -a\t", max_size=5))
def test_the_formula_guard_can_be_undone(text):
    assert unguard_formula(guard_formula(text)) == text


@pytest.mark.parametrize("format", Format)
def test_no_format_passes_on_control_codes(format):
    text = written(format, [{"title": HOSTILE}])
    assert not set(text) & set("\x1b\x07\x9b\x00\r\u202e\ud800")
    assert "owned" in text


def test_hostile_text_stays_text():
    assert json.loads(written(Format.JSONL, [{"title": HOSTILE}]))["title"] == HOSTILE
    [row] = etree.fromstring(written(Format.XML, [{"title": HOSTILE}]).encode())
    assert row.findtext("title").endswith(" ]]> &amp;")


@pytest.mark.parametrize("width", [24, 40, 60, 100])
def test_a_table_fits_and_keeps_its_numbers(width):
    rows = [{"title": "広い庭 flat " * 30, "price": 1234567.5, "link": "x" * 90}] * 2
    text = written(Format.TABLE, rows, ["title", "price", "link"], width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert text.count("1234567.5") == 2


def test_cut_columns_stay_in_line_and_a_link_keeps_its_end():
    rows = [{"title": "x" * n, "link": f"https://example.org/flats/{n}"} for n in (14, 15, 16)]
    assert written(Format.TABLE, rows, ["title", "link"], 31).splitlines()[2:] == [
        "xxxxxxxxxxxxxx  ….org/flats/14",
        "xxxxxxxxxxxxx…  ….org/flats/15",
        "xxxxxxxxxxxxx…  ….org/flats/16",
    ]


def test_an_alert_fits_and_is_never_cut(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    title, link = "A title that is far longer", "https://example.org/flats/2"
    with row_printer(["title", "link"], Format.TABLE) as write:
        write([{"title": "Loft", "link": "https://example.org/flats/1"}])
        write([{"title": title, "link": link}])
    assert capsys.readouterr().out.splitlines()[3:5] == [f"title  {title}", f"link   {link}"]


def test_a_table_cuts_nothing_from_a_pipe_or_a_lone_row():
    row = {"title": "word " * 100}
    assert written(Format.TABLE, [row, row]).count("word") == 200
    assert written(Format.TABLE, [row], width=60).count("word") == 100


@pytest.mark.parametrize("format", Format)
def test_each_batch_is_printed_at_once(format, capsys):
    with row_printer(["pcode"], format) as write:
        for pcode in ["SW6", "SW10 9AA"]:
            write([{"pcode": pcode}])
            assert pcode in capsys.readouterr().out


def rows_until(error):
    yield from ROWS
    raise error


def test_an_interrupted_document_is_completed_but_a_failed_one_is_not(capsys):
    with pytest.raises(KeyboardInterrupt):
        print_rows(COLUMNS, rows_until(KeyboardInterrupt), Format.JSON)
    assert json.loads(capsys.readouterr().out) == AS_JSON
    with pytest.raises(UwmError):
        print_rows(COLUMNS, rows_until(UwmError), Format.JSON)
    assert capsys.readouterr().out.endswith("}")


def test_messages_go_to_stderr_without_escape_codes(capsys):
    say("a\x1b[2Jb")
    assert capsys.readouterr() == ("", "a\ufffd[2Jb\n")


def test_printing_rows_does_not_load_sqlalchemy():
    check = "import sys, uwm.cli.output; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
