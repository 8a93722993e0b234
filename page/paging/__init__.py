"""Finding the next page of a list, with no configuration."""

from uwm.page.paging.choice import next_page

__all__ = ["next_page"]
