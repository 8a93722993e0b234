"""Finding the next page of a list, with no configuration."""

from uwm.page.paging.choice import next_page
from uwm.page.paging.requests import PageRequest

__all__ = ["PageRequest", "next_page"]
