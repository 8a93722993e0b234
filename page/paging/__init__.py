"""Finding the next page of a list, with no configuration."""

from uwm.page.paging.api import paging_headers
from uwm.page.paging.controls import control_text
from uwm.page.paging.following import find_extent, find_next, next_page
from uwm.page.paging.requests import PageRequest
from uwm.page.paging.steps import Extent, ListPage, NextStep, Way

__all__ = [
    "Extent",
    "ListPage",
    "NextStep",
    "PageRequest",
    "Way",
    "control_text",
    "find_extent",
    "find_next",
    "next_page",
    "paging_headers",
]
