"""A file's rows as typed tuples of one relation, or the line of the first mistake."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import PurePath

from uwm.errors import InputError, suggest
from uwm.formats.cells import as_text
from uwm.formats.reading import notation
from uwm.formats.reading.rows import (
    FileRow,
    LineError,
    csv_rows,
    find_header,
    heading_attribute,
    json_rows,
    xml_rows,
)
from uwm.ontology import Datatype, Relation, Value
from uwm.ontology.dates import is_month_first
from uwm.ontology.numbers import locale_mark

_SHEETS = (".csv", ".tsv")


@dataclass(frozen=True)
class _Notation:
    read: Callable[[str], notation.Readings[Value]]
    expected: str
    locales: str = ""


_NOTATIONS = {
    Datatype.NUMBER: _Notation(
        notation.number_readings,
        "a number, such as 1250.5",
        "--locale en-GB for a decimal point or --locale de for a decimal comma",
    ),
    Datatype.DATE: _Notation(
        notation.date_readings,
        "a date, such as 2026-05-31 or 2026-05-31T16:30:00Z",
        "--locale en-GB for the day first or --locale en-US for the month first",
    ),
    Datatype.BOOLEAN: _Notation(notation.truth_readings, "true or false"),
}


def read_tuples(
    text: str,
    relation: Relation,
    origin: str,
    locale: str | None = None,
    skip: Collection[str] = (),
) -> Iterator[dict[str, Value]]:
    """Yield the tuples in a file's text, or raise InputError at the first mistake.

    `origin` names the file. `locale` settles numbers and dates that read two ways, and the
    columns named in `skip` are left out.
    """
    try:
        file_rows, presumed = _open(text, relation, origin)
        yield from _TupleReader(relation, file_rows, presumed, locale, skip).tuples()
    except LineError as error:
        raise InputError(f"{origin}, {error}") from None


def _open(
    text: str, relation: Relation, origin: str
) -> tuple[Callable[[], Iterator[FileRow]], set[str]]:
    """Return a way to go through the rows, and the conventions that the format implies."""
    first, suffix = text.lstrip()[:1], PurePath(origin).suffix.lower()
    if not first and suffix in (*_SHEETS, ".json", ".xml"):
        raise LineError(1, "the file is empty, as a failed download is. Save or export it again.")
    # A sheet's title may well start with a bracket.
    if suffix not in _SHEETS:
        if first in ("{", "[", "") or suffix in (".json", ".jsonl", ".ndjson"):
            return partial(json_rows, text), {notation.POINT}
        if first == "<":
            return partial(xml_rows, text), {notation.POINT}
    header = find_header(text, relation.attributes)
    # Where the decimal mark is a comma, spreadsheets separate cells with something else.
    presumed = {notation.POINT} if header.separator == "," else set()
    return partial(csv_rows, text, header), presumed


class _TupleReader:
    def __init__(
        self,
        relation: Relation,
        file_rows: Callable[[], Iterator[FileRow]],
        presumed: set[str],
        locale: str | None,
        skip: Collection[str],
    ) -> None:
        self._relation = relation
        self._file_rows = file_rows
        self._presumed = presumed
        self._locale = locale
        self._skip = set(map(heading_attribute, skip))
        self._known_headings: dict[tuple[str, ...], list[str]] = {}
        self._conventions: dict[Datatype, set[str]] = {}

    def tuples(self) -> Iterator[dict[str, Value]]:
        for line, cells in self._rows():
            yield {name: self._value(line, name, cell) for name, cell in cells.items()}

    def _rows(self) -> Iterator[tuple[int, Mapping[str, object]]]:
        for row in self._file_rows():
            headings = tuple(row.names)
            if headings not in self._known_headings:
                self._known_headings[headings] = self._attributes(row.line, headings)
            if row.cells is not None:
                pairs = zip(self._known_headings[headings], row.cells, strict=True)
                yield row.line, {name: cell for name, cell in pairs if name not in self._skip}

    def _attributes(self, line: int, headings: Sequence[str]) -> list[str]:
        names = list(map(heading_attribute, headings))
        known, seen = self._relation.attributes, set()
        for heading, name in zip(headings, names, strict=True):
            if name in self._skip:
                continue
            if name not in known:
                raise LineError(
                    line,
                    f"{self._relation.name} has no attribute {heading[:60]!r}. "
                    f"{suggest(name, known)} To leave it out, add --skip {heading[:60]!r}.",
                )
            if name in seen:
                raise LineError(line, f"{name} is given twice. Remove one of the two.")
            seen.add(name)
        return names

    def _value(self, line: int, name: str, cell: object) -> Value:
        datatype = self._relation.attributes[name]
        match cell:
            case None:
                return None
            case str() | Decimal() if datatype.is_text:
                return str(cell)
            case Decimal() if datatype is Datatype.NUMBER and math.isfinite(number := float(cell)):
                return number
            case bool() if datatype is Datatype.BOOLEAN:
                return cell
            case str() if not cell.strip():
                return None
            case str() | Decimal() if readings := _NOTATIONS[datatype].read(str(cell).strip()):
                return self._choose(line, name, str(cell), readings)
        expected = "text" if datatype.is_text else _NOTATIONS[datatype].expected
        shown = "a list or object" if isinstance(cell, list | tuple) else repr(str(cell)[:60])
        raise LineError(
            line, f"{name} must be {expected}, not {shown}. Correct it, or leave it empty."
        )

    def _choose(self, line: int, name: str, cell: str, readings: notation.Readings[Value]) -> Value:
        values = set(readings.values())
        if len(values) == 1:
            return values.pop()
        datatype = self._relation.attributes[name]
        if datatype not in self._conventions:
            self._conventions[datatype] = self._find_conventions(datatype)
        fitting = self._conventions[datatype].intersection(readings)
        if len(fitting) == 1:
            return readings[fitting.pop()]
        raise LineError(
            line,
            f"{name} {cell!r} could be {' or '.join(map(as_text, readings.values()))}, and the "
            f"rest of the file does not say which. Add {_NOTATIONS[datatype].locales}.",
        )

    def _find_conventions(self, datatype: Datatype) -> set[str]:
        """Return what the user says, else what the file's values show, else what is presumed."""
        if self._locale:
            order = notation.MONTH_FIRST if is_month_first(self._locale) else notation.DAY_FIRST
            return {locale_mark(self._locale), order}
        shown: set[str] = set()
        for _, cells in self._rows():
            for name, cell in cells.items():
                if isinstance(cell, str) and self._relation.attributes[name] is datatype:
                    readings = _NOTATIONS[datatype].read(cell.strip())
                    if len(readings) == 1:
                        shown.update(readings)
        return shown or self._presumed
