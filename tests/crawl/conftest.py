import socket
from contextlib import ExitStack

import pytest

from tests.support.watching import Lettings, Watcher, listed
from uwm.crawl import addresses as sites


@pytest.fixture
def names(monkeypatch):
    """Stand in for DNS: host names to loopback addresses, or to functions that give one."""
    known = {}

    def getaddrinfo(host, port, *_, **__):
        address = host if host.startswith("127.0.0.") else known.get(host)
        if address is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        address = address() if callable(address) else address
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


@pytest.fixture
def pretend_internet(monkeypatch):
    """Count 127.0.0.1 as public, so that the guard can be tried without leaving this machine."""
    is_public = sites.is_public
    monkeypatch.setattr(sites, "is_public", lambda host: host == "127.0.0.1" or is_public(host))


@pytest.fixture
def lettings(site):
    return Lettings(site)


@pytest.fixture
def watch(tmp_path, lettings):
    """Return a function that gives a Watcher of `lettings`. All share one store."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Watcher(tmp_path, lettings.url, **options))


@pytest.fixture
async def watcher(watch, lettings):
    """A Watcher that has crawled `lettings` once, and retires a flat at its first absence."""
    watcher = watch(retire_after=1)
    await watcher.crawl()
    assert watcher.prices == listed(lettings)
    return watcher
