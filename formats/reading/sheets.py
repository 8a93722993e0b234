"""CSV as spreadsheets save it: any usual separator, and perhaps a title above the header."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

from uwm.formats.cells import unguard_formula
from uwm.formats.reading.entries import FileRow, LineError, attribute_name
from uwm.formats.reading.notation import number_readings

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED_FOR_HEADER = 30
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_TOTAL = re.compile(r"(grand |sub)?(totale?s?|totaal|sum|summe|gesamt|somme|suma):?", re.I)
# The module's own limit, 128 kB, is less than a long article.
_LONGEST_CELL = 2**31 - 1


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
        return len(set(map(attribute_name, header.names)).intersection(attributes)), -header.line

    best = max(candidates, key=merit, default=None)
    if best is None or not merit(best)[0]:
        raise LineError(
            best.line if best else 1,
            f"no header names an attribute. Start the table with some of: {', '.join(attributes)}.",
        )
    return best


def sheet_entries(text: str, header: Header) -> Iterator[FileRow]:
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
