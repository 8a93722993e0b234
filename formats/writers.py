"""Writers of the formats that programs read. None keeps a row once it is written."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TextIO

from uwm.formats.cells import as_text, guard_formula, json_line, printable, xml_safe

Row = Mapping[str, object]

# The csv module would leave `a;=1+1` bare, and spreadsheets also split at semicolons and tabs.
_NEEDS_QUOTES = re.compile(r'[,;\t\n"]')
_NOT_IN_XML_NAME = re.compile(r"^[0-9.-]|[^A-Za-z0-9_.\-À-ÖØ-öø-ıΑ-ΡΣ-ώА-я一-龥]")


class RowWriter(ABC):
    """Writes rows to a stream. Nothing is written before the first row or `close`."""

    def __init__(self, stream: TextIO, columns: Sequence[str]) -> None:
        self._stream = stream
        self._columns = columns
        self.count = 0

    def write(self, row: Row) -> None:
        """Write the row's value for each column. An absent one is missing."""
        if not self.count:
            self._begin()
        self._write([row.get(column) for column in self._columns])
        self.count += 1

    def flush(self) -> None:
        """Make every row so far visible to the stream's reader."""
        self._stream.flush()

    def close(self) -> None:
        """Complete the document. The stream stays open."""
        if not self.count:
            self._begin()
        self._end()
        self.flush()

    @abstractmethod
    def _write(self, values: list[object]) -> None:
        """Write one row's values, which are in the order of the columns."""

    def _begin(self) -> None:  # noqa: B027
        """Write what comes before the rows, if anything does."""

    def _end(self) -> None:  # noqa: B027
        """Write what comes after the rows, if anything does."""


class JsonLinesWriter(RowWriter):
    """One object a line."""

    def _write(self, values: list[object]) -> None:
        self._stream.write(json_line(dict(zip(self._columns, values, strict=True))) + "\n")


class JsonWriter(RowWriter):
    """One array of objects."""

    def _begin(self) -> None:
        self._stream.write("[")

    def _write(self, values: list[object]) -> None:
        line = json_line(dict(zip(self._columns, values, strict=True)))
        self._stream.write(f"{',' if self.count else ''}\n  {line}")

    def _end(self) -> None:
        self._stream.write("\n]\n" if self.count else "]\n")


class CsvWriter(RowWriter):
    """A header and rows, in which no text is a formula and every number is still a number."""

    def _begin(self) -> None:
        self._write(list(self._columns))

    def _write(self, values: list[object]) -> None:
        # A blank line would be no row at all.
        self._stream.write((",".join(map(_csv_cell, values)) or '""') + "\n")


class XmlWriter(RowWriter):
    """`<rows>` of `<row>`, with an element for each value that is not missing."""

    def __init__(self, stream: TextIO, columns: Sequence[str]) -> None:
        super().__init__(stream, columns)
        self._tags = [_xml_name(column) for column in columns]

    def _begin(self) -> None:
        self._stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<rows>\n')

    def _write(self, values: list[object]) -> None:
        elements = "".join(
            f"    <{tag}>{html.escape(xml_safe(printable(as_text(value))), quote=False)}</{tag}>\n"
            for tag, value in zip(self._tags, values, strict=True)
            if value is not None
        )
        self._stream.write(f"  <row>\n{elements}  </row>\n")

    def _end(self) -> None:
        self._stream.write("</rows>\n")


def _csv_cell(value: object) -> str:
    if isinstance(value, int | float):
        return as_text(value)
    text = guard_formula(printable(as_text(value)))
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _xml_name(column: str) -> str:
    """Return a column's element name. As in SQL/XML, `a*b` becomes `a_x002A_b`."""
    return _NOT_IN_XML_NAME.sub(lambda found: f"_x{ord(found[0]):04X}_", column)
