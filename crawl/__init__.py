"""Fetching, scheduling, and turning a crawl into one commit. Importing it loads no Scrapy."""

from uwm.crawl.schedule.supervisor import scheduled_crawls

__all__ = ["scheduled_crawls"]
