import socket

import pytest

from uwm.crawl.fetching import site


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
    is_public = site.is_public
    monkeypatch.setattr(site, "is_public", lambda host: host == "127.0.0.1" or is_public(host))
