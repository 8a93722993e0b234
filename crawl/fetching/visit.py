from uwm.crawl.fetching.session import ROBOT

__all__ = ["ROBOT"]
