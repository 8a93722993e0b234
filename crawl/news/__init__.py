"""Finding a site's articles through feeds, sitemaps and links, or in WARC files."""

from uwm.crawl.news.crawler import crawl_articles
from uwm.crawl.news.once import NewsCrawl, crawl_news
from uwm.crawl.news.warc import import_warc

__all__ = ["NewsCrawl", "crawl_articles", "crawl_news", "import_warc"]
