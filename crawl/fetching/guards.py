"""Middlewares that keep every request, each redirect included, where it is allowed to go.

A host name is resolved once, and the addresses that were checked are the ones that are dialled.
If Twisted looked the name up again, a name server could give a public address to the check and a
private one to the connection.
"""

import asyncio
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.resolver import HostResolution
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.address import IPv4Address, IPv6Address

from uwm.crawl.addresses import NOT_FOR_REMOTE, ascii_host, is_local, is_private, resolve, shown
from uwm.crawl.fetching.failures import FetchError, Trouble
from uwm.crawl.fetching.session import Purpose, purpose_of, session_of

_LIFETIME = 60.0
_HOSTS_KEPT = 10_000
_NOT_FOR_PUBLIC = (
    "and a public source never leads to one. "
    "If the site is on your own network, set `allow_private = true` on the source."
)

_approved: LocalCache[str, tuple[list[str], float]] = LocalCache(_HOSTS_KEPT)


async def approve(host: str, *, allow_private: bool, remote: bool = False) -> None:
    """Let connections to `host` be made. Raise FetchError if it is private, OSError if unknown."""
    host = ascii_host(host)
    addresses, expiry = _approved.get(host, ([], 0.0))
    if time.monotonic() >= expiry:
        addresses = await asyncio.to_thread(resolve, host)
        expiry = time.monotonic() + _LIFETIME
    if not allow_private and is_private(addresses):
        message = NOT_FOR_REMOTE if remote else _NOT_FOR_PUBLIC
        raise FetchError(Trouble.PRIVATE, f"{host} has a private address, {message}")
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
        addresses, _ = _approved.get(ascii_host(hostName), ([], 0.0))
        for address in addresses:
            family = IPv6Address if ":" in address else IPv4Address
            if addressTypes is None or family in addressTypes:
                resolutionReceiver.addressResolved(family("TCP", address, portNumber))
        resolutionReceiver.resolutionComplete()
        return resolution


class SiteGuard:
    """Keeps pages on the source's site."""

    def process_request(self, request: Request) -> None:
        session, purpose = session_of(request), purpose_of(request)
        if purpose is not Purpose.PAGE or session.site.holds(request.url):
            return
        message = f"{shown(request.url)} is off the site {session.site}."
        if redirects := request.meta.get("redirect_urls"):
            message = (
                f"{shown(redirects[0])} redirects off the site, to {shown(request.url)}. "
                "If the site has moved, change the source's `url`."
            )
        raise FetchError(Trouble.OFF_SITE, message)


class AddressGuard:
    """Keeps a public source away from private addresses."""

    async def process_request(self, request: Request) -> None:
        session = session_of(request)
        host, proxy = urlparse_cached(request).hostname or "", request.meta.get("proxy")
        try:
            await approve(
                host, allow_private=session.allow_private, remote=session.source.is_remote
            )
        except OSError:
            # Behind a proxy, it may be that only the proxy can look names up.
            if not proxy or (is_local(host) and not session.allow_private):
                raise
        if proxy:
            await approve(urlsplit(proxy).hostname or "", allow_private=True)


class Credentials:
    """Says who we are. The source's headers and cookies go to its own site alone.

    Scrapy's cookie middleware is left out because it downloads the public suffix list.
    """

    def process_request(self, request: Request) -> None:
        session = session_of(request)
        source = session.source
        # A redirect copies the headers, wherever it leads.
        for name in (*source.headers, "Cookie"):
            request.headers.pop(name, None)
        request.headers.setdefault("User-Agent", session.user_agent)
        if not session.site.holds(request.url):
            return
        session.cookies.add_cookie_header(request)
        learned = (request.headers.get("Cookie") or b"").decode("latin-1").split("; ")
        given = {
            name: f"{name}={value.get_secret_value()}" for name, value in source.cookies.items()
        }
        cookies = given | {pair.partition("=")[0]: pair for pair in learned if pair}
        if cookies:
            request.headers["Cookie"] = "; ".join(cookies.values())
        for name, value in source.headers.items():
            request.headers[name] = value.get_secret_value()

    def process_response(self, request: Request, response: Response) -> Response:
        session = session_of(request)
        if "Set-Cookie" in response.headers and session.site.holds(request.url):
            session.cookies.extract_cookies(response, request)
        return response
