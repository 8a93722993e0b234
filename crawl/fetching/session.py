"""What the middlewares know about the crawl that a request is part of."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from importlib.metadata import version
from typing import cast

from protego import Protego
from scrapy import Request
from scrapy.http.cookies import CookieJar

from uwm.config import Settings, Source
from uwm.crawl.fetching.site import Site, is_local

ROBOT = "uwm"
"""The name that robots.txt can call us by."""


class Purpose(Enum):
    """Why something is fetched. Only a page has to be on the source's site."""

    PAGE = auto()
    ROBOTS = auto()
    RESOURCE = auto()  # a script or data that a page asks the browser for


@dataclass(eq=False)
class FetchSession:
    """The cookies, robots.txt files and limits of one crawl of one source."""

    source: Source
    settings: Settings
    site: Site
    cookies: CookieJar = field(default_factory=CookieJar)
    robots: dict[str, Protego] = field(default_factory=dict)  # by scheme, host and port

    @property
    def allow_private(self) -> bool:
        """A source that is itself private may lead to private addresses."""
        return self.source.allow_private or is_local(self.site.host)

    @cached_property
    def user_agent(self) -> str:
        """Who we are, and how a site's owner can reach whoever runs us."""
        contact = self.settings.crawl.contact
        about = "; ".join(filter(None, ["universal wrapper machine", contact]))
        return f"{ROBOT}/{version('uwm')} ({about})"

    def request(self, url: str, purpose: Purpose, max_bytes: int | None = None) -> Request:
        """A request within the limits. One that may be larger than a page may also take longer."""
        page_bytes = self.settings.limits.page_size
        max_bytes = max_bytes or page_bytes
        timeout = self.source.timeout.total_seconds() * max(1, max_bytes / page_bytes)
        meta = {
            "session": self,
            "purpose": purpose,
            "download_maxsize": max_bytes,
            "download_timeout": timeout,
        }
        if self.source.proxy:
            meta["proxy"] = self.source.proxy.get_secret_value()
        return Request(url, meta=meta)


def session_of(request: Request) -> FetchSession:
    """The session of a request. Like its purpose, it follows redirects and retries."""
    return cast(FetchSession, request.meta["session"])


def purpose_of(request: Request) -> Purpose:
    return cast(Purpose, request.meta["purpose"])
