import pytest

from tests.support.receiver import Receiver
from uwm.config import load_settings
from uwm.service.manage import Manager
from uwm.store import open_store


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def other_receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def config(tmp_path, request):
    """A settings file that names only the store: on both databases if the test asks for them."""
    has_both = "store_url" in request.fixturenames
    url = request.getfixturevalue("store_url") if has_both else "sqlite:///uwm.db"
    (path := tmp_path / "uwm.toml").write_text(f'[store]\nurl = "{url}"\n')
    return path


@pytest.fixture
def store(config):
    with open_store(load_settings(config)) as store:
        yield store


@pytest.fixture
def manager(store):
    return Manager(store)
