"""Fetching, scheduling, and turning a crawl into one commit. Importing it loads no Scrapy."""

from uwm.crawl.schedule.supervisor import run_scheduler, scheduled_crawls

__all__ = ["run_scheduler", "scheduled_crawls"]
