import pytest

from tests.support.stores import listing, settings_for
from uwm.store import open_store


@pytest.fixture
def settings(store_url, tmp_path):
    return settings_for(store_url, tmp_path)


@pytest.fixture
def store(settings):
    with open_store(settings) as opened:
        yield opened


@pytest.fixture
def crawl(store, settings):
    """Commit a crawl of the source `north`."""

    def commit(records, source="north", **options):
        return store.commit_listing(settings.source(source), listing(records, **options))

    return commit
