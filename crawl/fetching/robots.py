"""robots.txt, read by Scrapy's parser.

Scrapy's own middleware lets everything through when the file cannot be fetched. RFC 9309 says
that a server error forbids everything, and a crawl that is stopped by it should say so.
"""

import asyncio
import re
from collections import defaultdict
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from uwm.crawl.addresses import shown
from uwm.crawl.fetching.failures import FetchError, Trouble, check_available, explained
from uwm.crawl.fetching.session import ROBOT, Purpose, purpose_of, session_of

_PARSED_BYTES = 512_000  # RFC 9309, section 2.5
# User-agent, Allow, Disallow and Sitemap, with the misspellings that Protego accepts.
_STANDARD_LINE = re.compile(r"\s*(?:user|allow|di[as]|site)", re.IGNORECASE)


class RobotsFile:
    """What one robots.txt asks of us."""

    def __init__(self, text: str) -> None:
        # Protego ends a group of User-agent lines at any other line. RFC 9309, section 2.2.4, says
        # that lines which it does not define, such as Crawl-delay, must not end one.
        self._rules = Protego.parse("\n".join(filter(_STANDARD_LINE.match, text.splitlines())))
        self.sitemaps = list(self._rules.sitemaps)
        self.delay = Protego.parse(text).crawl_delay(ROBOT) or 0.0

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, ROBOT)


def origin(request: Request) -> str:
    """The part of an address that one robots.txt governs."""
    parts = urlparse_cached(request)
    return f"{parts.scheme}://{parts.netloc}"


class Robots:
    """Refuses what the site's robots.txt forbids."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        session, purpose = session_of(request), purpose_of(request)
        is_foreign_resource = purpose is Purpose.RESOURCE and not session.site.holds(request.url)
        if purpose is Purpose.ROBOTS or is_foreign_resource:
            return
        if not (await self.rules(request)).allows(request.url):
            raise FetchError(
                Trouble.ROBOTS,
                f"robots.txt forbids {shown(request.url)}. UWM does not go there.",
            )

    async def rules(self, request: Request) -> RobotsFile:
        """The rules that govern `request`, fetched once a crawl."""
        session = session_of(request)
        host = origin(request)
        async with self._fetching[host]:
            if host not in session.robots:
                session.robots[host] = RobotsFile(await self._text(request))
        return session.robots[host]

    async def _text(self, governed: Request) -> str:
        session = session_of(governed)
        request = session.request(f"{origin(governed)}/robots.txt", Purpose.ROBOTS)
        with explained(request):
            response = await self._crawler.engine.download_async(request)
        check_available(response)
        if not 200 <= response.status < 300:
            return ""
        return response.body[:_PARSED_BYTES].decode("utf-8-sig", errors="replace")
