import pytest

from tests.support.flats import write_settings
from uwm.store import open_store


@pytest.fixture
def store(tmp_path):
    with open_store(write_settings(tmp_path)) as store:
        yield store
