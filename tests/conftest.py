import os
import signal

import pytest

from tests.support.postgres import Postgres
from tests.support.prosody import Prosody
from tests.support.site import Site


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Keep the tests away from the developer's own store, accounts and bookmarks."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("UWM_")]:
            patch.delenv(name)
        for name in ["XDG_STATE_HOME", "XDG_DATA_HOME"]:
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A script's `make test &` ignores Ctrl-C, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def postgres():
    """One server for all tests. A test that stops it must start it again."""
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request, tmp_path):
    """The address of an empty store, once for each database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'uwm.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def prosody(tmp_path_factory):
    """One server for all tests. A test that stops it must start it again."""
    with Prosody(tmp_path_factory.mktemp("prosody")) as server:
        yield server


@pytest.fixture
def site():
    with Site() as server:
        yield server
