"""Rows written as a table, JSON Lines, JSON, CSV or XML, one at a time."""

from uwm.formats.kinds import Format, open_writer
from uwm.formats.writers import Row, RowWriter

__all__ = ["Format", "Row", "RowWriter", "open_writer"]
