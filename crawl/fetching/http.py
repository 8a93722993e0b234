"""Scrapy's HTTP client, changed where it differs from a browser in ways that sites run into."""

import os
from functools import lru_cache
from typing import Any, cast
from urllib.parse import urlsplit

import certifi
from OpenSSL import SSL
from scrapy import Request, Spider
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware
from scrapy.http import Response
from twisted.internet.ssl import AcceptableCiphers, OpenSSLDefaultPaths, optionsForClientTLS
from twisted.web._newclient import HTTPClientParser
from twisted.web.client import BrowserLikePolicyForHTTPS

# Twisted hangs up on a header line over 16 kB, and some sites' security policies are longer. This
# is Chromium's limit for all of a response's headers.
HTTPClientParser.MAX_LENGTH = 256 * 1024

_HEAD_BYTES = 16_384
_HOSTS_KEPT = 8  # Each takes about 1 MB, for its copy of the authorities.


class _Authorities(OpenSSLDefaultPaths):
    """The system's authorities and certifi's, or only those that the environment names.

    OpenSSL finds none of the system's on Windows, or on macOS without Homebrew.
    """

    def _addCACertsToContext(self, context: SSL.Context) -> None:  # noqa: N802 (Twisted's name)
        context.set_default_verify_paths()
        if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
            context.load_verify_locations(certifi.where())


class _TlsPolicy(BrowserLikePolicyForHTTPS):
    def __init__(self, ciphers: str) -> None:
        self._ciphers = AcceptableCiphers.fromOpenSSLCipherString(ciphers)
        # Loading the authorities takes longer than a handshake.
        self._for_host = lru_cache(_HOSTS_KEPT)(self._options)

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:  # noqa: N802 (Twisted's name)
        return self._for_host(hostname.decode("ascii"))

    def _options(self, host: str) -> Any:
        extra = {"fixBrokenPeers": True, "acceptableCiphers": self._ciphers}
        authorities = cast(Any, _Authorities())  # mypy cannot see Twisted's interfaces
        return optionsForClientTLS(host, trustRoot=authorities, extraCertificateOptions=extra)


class HttpHandler(HTTP11DownloadHandler):
    """Verifies certificates, for which Scrapy has a setting, against our authorities."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        ciphers = crawler.settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]
        self._contextFactory = cast(Any, _TlsPolicy(ciphers))


class MetaRefresh(MetaRefreshMiddleware):
    """Follows a refresh that leads on, but not that of a page which keeps reloading itself."""

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        # Scrapy would decode the whole of every page to look at its head.
        if b"refresh" not in response.body[:_HEAD_BYTES].lower():
            return response
        result: Request | Response = super().process_response(request, response)
        if not isinstance(result, Request):
            return result
        target, here = urlsplit(result.url), urlsplit(response.url)
        if (target.netloc, target.path) != (here.netloc, here.path):
            return result
        # One reload may bring another page, if it has another query or a new cookie.
        may_differ = target.query != here.query or "Set-Cookie" in response.headers
        was_reloaded = request.meta.get("redirect_reasons", [None])[-1] == "meta refresh"
        return result if may_differ and not was_reloaded else response
