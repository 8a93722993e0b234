import pytest

from tests.support.newspaper import Newspaper
from uwm.crawl.news import crawl_news


@pytest.fixture
def paper(site):
    return Newspaper(site)


@pytest.fixture
def crawl(site, tmp_path):
    """Crawl the site into one store, without waiting between requests."""

    def run(path="/", **options):
        options = {"delay": "0s", "retries": 0, **options}
        return crawl_news(site.url(path), store=f"sqlite:///{tmp_path / 'uwm.db'}", **options)

    return run
