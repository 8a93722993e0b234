"""Fetching a source's pages politely and safely, through Scrapy."""

from uwm.crawl.fetching.failures import FetchError, Trouble
from uwm.crawl.fetching.fetcher import Fetched, Fetcher, Validators, first_request, open_fetcher

__all__ = [
    "FetchError",
    "Fetched",
    "Fetcher",
    "Trouble",
    "Validators",
    "first_request",
    "open_fetcher",
]
