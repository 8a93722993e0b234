"""News articles out of web pages: title, lead, text, time, authors, image and language."""

from uwm.news.article import Article, extract_article

__all__ = ["Article", "extract_article"]
