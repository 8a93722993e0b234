"""Pages about one item: telling them from lists, and reading each as a record."""

from uwm.wrapper.items.kind import is_item
from uwm.wrapper.items.reading import (
    choose_item,
    item_regions,
    item_trouble,
    read_details,
    read_item,
)

__all__ = ["choose_item", "is_item", "item_regions", "item_trouble", "read_details", "read_item"]
