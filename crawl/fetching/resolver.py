"""Host names, resolved once: the addresses that were checked are the ones that are dialled.

Checking a name and letting Twisted look it up again would let a name server give a public
address to the check and a private one to the connection.
"""

import asyncio
import socket
import time
from collections.abc import Sequence
from typing import Any

from scrapy.resolver import HostResolution
from scrapy.utils.datatypes import LocalCache
from twisted.internet.address import IPv4Address, IPv6Address

from uwm.crawl.fetching import site
from uwm.crawl.fetching.failures import FetchError, Trouble

_LIFETIME = 60.0
_HOSTS_KEPT = 10_000

_approved: LocalCache[str, tuple[list[str], float]] = LocalCache(_HOSTS_KEPT)


async def approve(host: str, *, allow_private: bool) -> None:
    """Let connections to `host` be made. Raise FetchError if it is private, OSError if unknown."""
    host = site.ascii_host(host)
    addresses, expiry = _approved.get(host, ([], 0.0))
    if time.monotonic() >= expiry:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        expiry = time.monotonic() + _LIFETIME
    if not allow_private and not all(map(site.is_public, addresses)):
        raise FetchError(
            Trouble.PRIVATE,
            f"{host} has a private address, and a public source never leads to one. "
            "If the site is on your own network, set `allow_private = true` on the source.",
        )
    _approved[host] = addresses, expiry


class ApprovedHosts:
    """The reactor's IHostnameResolver. It knows no host but those that `approve` let through."""

    def resolveHostName(  # noqa: N802 (Twisted's interface)
        self,
        resolutionReceiver: Any,  # noqa: N803
        hostName: str,  # noqa: N803
        portNumber: int = 0,  # noqa: N803
        addressTypes: Sequence[type] | None = None,  # noqa: N803
        transportSemantics: str = "TCP",  # noqa: N803
    ) -> HostResolution:
        resolution = HostResolution(hostName)
        resolutionReceiver.resolutionBegan(resolution)
        addresses, _ = _approved.get(site.ascii_host(hostName), ([], 0.0))
        for address in addresses:
            family = IPv6Address if ":" in address else IPv4Address
            if addressTypes is None or family in addressTypes:
                resolutionReceiver.addressResolved(family("TCP", address, portNumber))
        resolutionReceiver.resolutionComplete()
        return resolution
