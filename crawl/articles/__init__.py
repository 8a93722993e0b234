"""Finding a site's articles through feeds, sitemaps and links, or in WARC files."""

from uwm.crawl.articles.crawler import crawl_articles
from uwm.crawl.articles.warc import import_warc

__all__ = ["crawl_articles", "import_warc"]
