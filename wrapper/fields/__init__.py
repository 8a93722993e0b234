"""A list's records aligned into columns, the choice among those, and reading the chosen ones."""

from uwm.wrapper.fields.attributes import (
    Choice,
    attribute_cells,
    choose,
    is_added,
    list_columns,
    read,
    read_texts,
    with_columns,
)
from uwm.wrapper.fields.examples import ExampleError, shows
from uwm.wrapper.fields.listing import ListedColumn
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import Position

__all__ = [
    "Choice",
    "ExampleError",
    "ListedColumn",
    "Position",
    "Region",
    "attribute_cells",
    "choose",
    "is_added",
    "list_columns",
    "read",
    "read_texts",
    "shows",
    "with_columns",
]
