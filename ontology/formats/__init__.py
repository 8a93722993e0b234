"""Rows written as a table, JSON Lines, JSON, CSV or XML, one at a time."""

from uwm.ontology.formats.kinds import Format, open_writer
from uwm.ontology.formats.writers import Row, RowWriter

__all__ = ["Format", "Row", "RowWriter", "open_writer"]
