from uwm.crawl.single import render_page

__all__ = ["render_page"]
