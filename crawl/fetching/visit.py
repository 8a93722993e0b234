"""What the middlewares know about the crawl that a request is part of."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from importlib.metadata import version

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
class Visit:
    """One crawl's dealings with one site."""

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
            "visit": self,
            "purpose": purpose,
            "download_maxsize": max_bytes,
            "download_timeout": timeout,
        }
        if self.source.proxy:
            meta["proxy"] = self.source.proxy.get_secret_value()
        return Request(url, meta=meta)


def errand(request: Request) -> tuple[Visit, Purpose]:
    """The visit and the purpose of a request. Both follow it through redirects and retries."""
    return request.meta["visit"], request.meta["purpose"]
