"""Rows written as a table, JSON Lines, JSON, CSV or XML, one at a time."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TextIO

from uwm.formats.table import TableWriter
from uwm.formats.writers import (
    CsvWriter,
    JsonLinesWriter,
    JsonWriter,
    Row,
    RowWriter,
    XmlWriter,
)

__all__ = ["Format", "Row", "RowWriter", "open_writer"]


class Format(StrEnum):
    """A way to write rows."""

    TABLE = "table"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    XML = "xml"


_WRITERS: dict[Format, type[RowWriter]] = {
    Format.JSONL: JsonLinesWriter,
    Format.JSON: JsonWriter,
    Format.CSV: CsvWriter,
    Format.XML: XmlWriter,
}


def open_writer(
    stream: TextIO,
    columns: Sequence[str],
    format: Format,
    width: int | None = None,
    whole: bool = False,
) -> RowWriter:
    """Return a writer of rows to `stream`.

    A table is kept within `width`, if one is given, and cuts no value if it must be `whole`.
    """
    if format == Format.TABLE:
        return TableWriter(stream, columns, width, whole)
    return _WRITERS[format](stream, columns)
