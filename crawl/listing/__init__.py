"""Reading a listing site page by page, into what one commit needs."""

from uwm.crawl.listing.crawler import read_source

__all__ = ["read_source"]
