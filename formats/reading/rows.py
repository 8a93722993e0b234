"""The rows of a CSV, JSON, JSON Lines or XML file, before their cells are given types."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, zip_longest

from lxml import etree

from uwm.formats.cells import unguard_formula
from uwm.formats.reading.notation import number_readings

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED_FOR_HEADER = 30
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_TOTAL = re.compile(r"(grand |sub)?(totale?s?|totaal|sum|summe|gesamt|somme|suma):?", re.I)
# The module's own limit, 128 kB, is less than a long article.
_LONGEST_CELL = 2**31 - 1
_OPENING = re.compile(r"\s*(\[?)\s*")
_BETWEEN_OBJECTS = re.compile(r"[\s,\ufeff]*")
# Pairs keep a repeated key in sight, and Decimal keeps every digit of a number meant as text.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=Decimal,
    parse_float=Decimal,
    strict=False,
)


@dataclass(frozen=True)
class FileRow:
    """One row of a file. A name may repeat, or be no attribute at all."""

    line: int
    names: Sequence[str]
    cells: Sequence[object] | None
    """None for a header, whose names are checked even if no row follows."""


class LineError(ValueError):
    """A mistake on one line. The reader of the file adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def heading_attribute(heading: str) -> str:
    """Return the attribute that a heading such as `First Seen` stands for."""
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())


@dataclass(frozen=True)
class Header:
    """Where a sheet's table starts, and how its cells are separated."""

    line: int
    names: list[str]
    separator: str


def find_header(text: str, attributes: Collection[str]) -> Header:
    """Return the first row that names the most attributes, under whichever separator."""
    candidates = []
    for separator in _SEPARATORS:
        # Under a wrong separator the quotes make no sense. Under the right one, the
        # mistake is reported when the rows are read.
        with suppress(LineError):
            for line, cells in islice(_rows(text, separator), _ROWS_SEARCHED_FOR_HEADER):
                candidates.append(Header(line, cells, separator))

    def merit(header: Header) -> tuple[int, int]:
        return len(set(map(heading_attribute, header.names)).intersection(attributes)), -header.line

    best = max(candidates, key=merit, default=None)
    if best is None or not merit(best)[0]:
        raise LineError(
            best.line if best else 1,
            f"no header names an attribute. Start the table with some of: {', '.join(attributes)}.",
        )
    return best


def csv_rows(text: str, header: Header) -> Iterator[FileRow]:
    """Yield the header and then each row below it."""
    names = [name for name in header.names if name]
    yield FileRow(header.line, names, None)
    for line, cells in _rows(text, header.separator):
        is_prose = len(cells) == 1 < len(names)
        if line <= header.line or (is_prose and cells[0].startswith("#")):
            continue
        if is_prose or _is_total(cells):
            raise LineError(
                line,
                f"{cells[0][:40]!r} looks like a note or a total, not a row. Remove the line, "
                "or fill in its other cells.",
            )
        yield FileRow(line, names, list(_named_cells(line, cells, header)))


def _is_total(cells: list[str]) -> bool:
    """Whether a row is a label and sums, with a gap under some column that cannot be summed."""
    if "" not in cells or not _TOTAL.fullmatch(cells[0]):
        return False
    return all(number_readings(cell) for cell in cells[1:] if cell)


def _named_cells(line: int, cells: list[str], header: Header) -> Iterator[str | None]:
    for name, cell in zip_longest(header.names, cells, fillvalue=""):
        if name:
            yield unguard_formula(cell) or None
        elif cell:
            raise LineError(
                line,
                f"{cell[:40]!r} is in a column that has no name. Name the column, or put "
                f"quotes around a value that holds {header.separator!r}.",
            )


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, with the line on which it starts."""
    csv.field_size_limit(_LONGEST_CELL)
    lines = (found[0] for found in _LINE.finditer(text))
    # Without `strict`, a quote that is never closed would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            cells = list(map(_tidy, row))
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise LineError(
            line, f'the quotes do not pair up ({error}). Inside quotes, write a quote as "".'
        ) from None


def _tidy(cell: str) -> str:
    """Remove the differences that nobody can see in a spreadsheet, but a query would."""
    return unicodedata.normalize("NFC", cell).replace("\r\n", "\n").replace("\xa0", " ").strip()


def json_rows(text: str) -> Iterator[FileRow]:
    """Yield each object of a text that holds several, inside an array or one after another."""
    opening = _OPENING.match(text)
    assert opening
    start, end = opening.end(), len(text.rstrip())
    if opening[1]:
        if text[end - 1] != "]":
            raise LineError(text.count("\n", 0, end) + 1, "the array does not end here with ].")
        end -= 1
    line = text.count("\n", 0, start) + 1
    while start < end:
        pairs, after = _decode_object(text, start, line)
        yield FileRow(line, [name for name, _ in pairs], [cell for _, cell in pairs])
        gap = _BETWEEN_OBJECTS.match(text, after)
        assert gap
        line += text.count("\n", start, gap.end())
        start = gap.end()


def _decode_object(text: str, start: int, line: int) -> tuple[tuple[tuple[str, object], ...], int]:
    advice = 'Write each row as an object, such as {"price": 250}.'
    if text[start] != "{":
        raise LineError(line, f"this is not a JSON object. {advice}")
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = f"column {error.colno}" if error.lineno == line else f"line {error.lineno}"
        raise LineError(line, f"this is not JSON ({error.msg}: {place}). {advice}") from None
    except (RecursionError, ArithmeticError):
        raise LineError(line, f"this is too deep or too large to be a row. {advice}") from None


def xml_rows(text: str) -> Iterator[FileRow]:
    """Yield each `<row>`, whose children are its values."""
    rows = etree.iterparse(
        io.BytesIO(text.lstrip().encode()), tag="row", encoding="utf-8", remove_comments=True
    )
    advice = "XML is read as `uwm export` writes it: <rows>, each <row>, and its values."
    try:
        for _, row in rows:
            cells = [list(child) or child.text for child in row]
            yield FileRow(row.sourceline or 1, [str(child.tag) for child in row], cells)
            row.clear()
    except etree.XMLSyntaxError as error:
        raise LineError(error.lineno or 1, f"this is not XML ({error.msg}). {advice}") from None
    if rows.root is None or rows.root.tag != "rows":
        raise LineError(1, f"there is no <rows>. {advice}")
