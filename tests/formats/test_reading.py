import io
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.flats import RULES
from uwm.errors import InputError
from uwm.formats import Format, open_writer
from uwm.formats.reading import read_tuples
from uwm.ontology import Relation, parse_rules

FLATS = Relation.from_rules("flats", parse_rules(RULES))
CLEAN = [
    {"title": "Loft, top floor", "price": 1250.5, "garden": True},
    {"title": "Küche", "price": None, "garden": False},
]


def read(text, **options):
    return list(read_tuples(text, FLATS, "file", **options))


def column(name, *cells, separator=";", **options):
    text = "".join(f'x{separator}"{cell}"\n' for cell in cells)
    return [row[name] for row in read(f"title{separator}{name}\n{text}", **options)]


def day(year, month, day, *time):
    return datetime(year, month, day, *time, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        'title,price,garden\n"Loft, top floor",1250.5,true\nKüche,,false',
        "title;price;garden\r\nLoft, top floor;1.250,50 €;WAHR\r\nKüche;;FALSCH\r\n;;\r\n",
        "Title\t PRICE \tGarden\t\rLoft, top floor\t£1,250.50\tYes\t\rKüche\t\tno\t\r",
        "sep=|\nFlats, May\nSource|the agent\n\ngarden|title|price\n# a remark\n"
        "1|Loft,\xa0top floor|1 250,5\n\n0| Ku\u0308che \n",
        '{"title": "Loft, top floor", "price": 1250.5, "garden": true}\r\n\r\n'
        '{"Title": "K\\u00fcche", "price": null, "garden": "FALSE"}',
        '[\n {\n  "title": "Loft, top floor",\n  "price": "1250.50", "garden": 1\n },\n'
        ' {"title": "Küche", "price": "", "garden": false}\n]\n',
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize("text", ["", "\n", "[]", "title,price\n"])
def test_a_file_may_hold_no_rows(text):
    assert read(text) == []


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.XML"])
def test_a_document_that_was_never_written_is_not_one_with_no_rows(name):
    with pytest.raises(InputError, match="is empty"):
        list(read_tuples("", FLATS, name))


def test_a_sheets_title_may_start_like_json():
    assert list(read_tuples("[Draft] Flats\nprice\n1\n", FLATS, "a.csv")) == [{"price": 1}]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1,25,000", 125000),
        ("0.125", 0.125),
        ("1'250.5", 1250.5),
        ("(12,5)", -12.5),
        ("−3", -3),
        ("1,5E+03", 1500),
        ("２５０", 250),
        ("1\u00a0250", 1250),
    ],
)
def test_numbers(cell, number):
    assert column("price", cell) == [number]


@pytest.mark.parametrize("cell", ["160K", "2 or 3", "1.2.3", "12,34,5", "nan", "1e999", "-", "£"])
def test_a_cell_must_be_a_number_and_nothing_else(cell):
    with pytest.raises(InputError, match="line 2: price must be a number"):
        column("price", cell)


def test_a_number_that_reads_two_ways_is_settled_by_the_file_or_the_user():
    assert column("price", "1.250", "2,5") == [1250, 2.5]
    assert column("price", "1.250", "2.5") == [1.25, 2.5]
    assert column("price", "1.250", "1,250", separator=",") == [1.25, 1250]
    assert column("price", "1.250", locale="de") == [1250]
    for cells in [["1.250"], ["1.250", "2,5", "3.5"]]:
        with pytest.raises(InputError, match=r"line 2: .* 1\.25 or 1250.*--locale"):
            column("price", *cells)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2026-05-03", day(2026, 5, 3)),
        ("2026/5/3 9:30", day(2026, 5, 3, 9, 30)),
        ("2026-05-03T12:00:00+02:00", day(2026, 5, 3, 10)),
        ("03.05.2026", day(2026, 5, 3)),
        ("5/13/26 4:30 PM", day(2026, 5, 13, 16, 30)),
        ("3-May-2026", day(2026, 5, 3)),
    ],
)
def test_dates(cell, moment):
    assert column("free", cell) == [moment]


@pytest.mark.parametrize("cell", ["2026-13-01", "31/02/2026", "46145"])
def test_impossible_dates_and_bare_numbers_are_refused(cell):
    with pytest.raises(InputError, match="line 2: free must be a date"):
        column("free", cell)


def test_a_date_that_reads_two_ways_is_settled_by_the_file_or_the_user():
    assert column("free", "01/02/2026", "13/02/2026")[0] == day(2026, 2, 1)
    assert column("free", "01/02/2026", "02/13/2026")[0] == day(2026, 1, 2)
    assert column("free", "01/02/2026", locale="en-US") == [day(2026, 1, 2)]
    with pytest.raises(InputError, match=r"line 2: .*--locale en-GB"):
        column("free", "01/02/2026")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Flats\ntitle,prise\n", "line 2: flats has no attribute 'prise'. Did you mean price?"),
        ("a,b\n1,2\n", "line 1: no header names an attribute"),
        ("price,Price\n1,2\n", "line 1: price is given twice"),
        ('title,price\n"two\nlines",1\nx,cheap\n', "line 4: price must be a number"),
        ("title,price\nLoft, top floor,1\n", "line 2: '1' is in a column that has no name"),
        ('title,price\nx,1\n"open,2\ny,3\n', "line 3: the quotes do not pair up"),
        ("title,price,pcode\nx,1,N1\nTotal,1,\n", "line 3: 'Total' looks like a note or a total"),
        ("title,price\nx,1\nPrinted in May\n", "line 3: 'Printed in May' looks like a note"),
        ("garden\nmaybe\n", "line 2: garden must be true or false"),
        ('{"price": 1}\n\n{"colour": 1}', "line 3: flats has no attribute 'colour'"),
        ('{"price": 1}\n{"price": 2\n{"price": 3}', "line 2: this is not JSON"),
        ('{"price": 1}\n[1]', "line 2: this is not a JSON object"),
        ('[{"price": 1},\n{"price": 2}', "line 2: the array does not end"),
        ('{"price": true}', "line 1: price must be a number"),
        ('{"price": NaN}', "line 1: price must be a number"),
        ('{"price": 1e999}', "line 1: price must be a number"),
        ('{"title": {"a": 1}}', "line 1: title must be text"),
        pytest.param('{"title": ' + "[" * 100_000, "line 1: this is too deep", id="deep"),
        ("<rows>\n<row><price>x</price></row></rows>", "line 2: price must be a number"),
        ("<rows>\n<row>", "line 2: this is not XML"),
        ("<html></html>", "line 1: there is no <rows>"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(InputError) as caught:
        read(text)
    assert str(caught.value).startswith(f"file, {message}")


def test_xml_cannot_read_other_files(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    entity = f'<!DOCTYPE rows [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(InputError):
        read(f"{entity}<rows><row><title>&e;</title></row></rows>")


def test_columns_can_be_skipped():
    assert read("price,My Notes\n1,x\n", skip=["my notes"]) == [{"price": 1}]


def test_a_number_meant_as_text_keeps_its_digits():
    assert read('{"pcode": 12345678901234567890}') == [{"pcode": "12345678901234567890"}]
    assert read("pcode\n00123\n") == [{"pcode": "00123"}]


ROWS = st.fixed_dictionaries(
    {
        "title": st.text("ab'\"=-#,;<&é\n", min_size=1, max_size=8).filter(
            lambda t: t == t.strip()
        ),
        "price": st.none() | st.floats(allow_nan=False, allow_infinity=False) | st.just(1.125),
        "garden": st.none() | st.booleans(),
        "free": st.none() | st.datetimes(timezones=st.just(UTC)),
    }
)


@pytest.mark.parametrize("format", [Format.JSONL, Format.JSON, Format.CSV, Format.XML])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(rows=st.lists(ROWS, max_size=4))
def test_what_we_write_reads_back(format, rows):
    columns, stream = ["title", "price", "garden", "free"], io.StringIO()
    writer = open_writer(stream, columns, format)
    for row in rows:
        writer.write(row)
    writer.close()
    assert [dict.fromkeys(columns) | row for row in read(stream.getvalue())] == rows
