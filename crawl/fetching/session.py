"""What the middlewares know about the crawl that a request is part of."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, cast

from scrapy import Request
from scrapy.http.cookies import CookieJar

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site, is_local

if TYPE_CHECKING:
    from uwm.crawl.fetching.robots import RobotsFile

ROBOT = "uwm"
"""The name that robots.txt can call us by."""


class Purpose(Enum):
    """Why something is fetched. Only a PAGE has to be on the source's site."""

    PAGE = auto()
    PAGE_ANYWHERE = auto()  # such as a feed that the site names, on a feed service
    ROBOTS = auto()
    RESOURCE = auto()  # a script, data or picture that a page names


@dataclass(eq=False)
class FetchSession:
    """The cookies, robots.txt files and limits of one crawl of one source."""

    source: Source
    settings: Settings
    site: Site
    cookies: CookieJar = field(default_factory=CookieJar)
    robots: dict[str, "RobotsFile"] = field(default_factory=dict)  # by scheme, host and port

    @property
    def allow_private(self) -> bool:
        """A source that is itself private may lead to private addresses, unless it is remote."""
        is_private = self.source.allow_private or is_local(self.site.host)
        return self.settings.crawl.allow_private or (is_private and not self.source.is_remote)

    @cached_property
    def user_agent(self) -> str:
        """Who we are, and how a site's owner can reach whoever runs us."""
        contact = self.settings.crawl.contact
        about = "; ".join(filter(None, ["universal wrapper machine", contact]))
        return f"{ROBOT}/{version('uwm')} ({about})"

    def request(self, url: str, purpose: Purpose, max_bytes: int | None = None) -> Request:
        """A request within the limits of size and time."""
        meta = {
            "session": self,
            "purpose": purpose,
            "download_maxsize": max_bytes or self.settings.limits.page_size,
            "download_timeout": self.source.timeout.total_seconds(),
        }
        if self.source.proxy:
            meta["proxy"] = self.source.proxy.get_secret_value()
        return Request(url, meta=meta)


def session_of(request: Request) -> FetchSession:
    """The session of a request. Like its purpose, it follows redirects and retries."""
    return cast(FetchSession, request.meta["session"])


def purpose_of(request: Request) -> Purpose:
    return cast(Purpose, request.meta["purpose"])
