"""Middlewares that wait: between requests to a host, and before trying again."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import Response

from uwm.crawl.fetching.responses import retry_at
from uwm.crawl.fetching.robots import origin
from uwm.crawl.fetching.site import Site
from uwm.crawl.fetching.visit import ROBOT, Purpose, errand


@dataclass
class _Turns:
    """When a host may next be asked for something."""

    free_at: float = 0.0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)

    def rest(self, seconds: float) -> None:
        self.free_at = max(self.free_at, time.monotonic() + seconds)

    async def take(self, delay: float) -> None:
        async with self.queue:
            while (wait := self.free_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self.rest(delay)


# Scrapy's DOWNLOAD_DELAY counts per crawler, but sources that share a host must share its delay.
_hosts: defaultdict[Site, _Turns] = defaultdict(_Turns)


class Pace:
    """Leaves the source's delay, or a longer Crawl-delay, between requests to one host."""

    async def process_request(self, request: Request) -> None:
        # A browser loads a page's scripts at once, and would give up on ones that queue.
        if errand(request)[1] is not Purpose.RESOURCE:
            await _hosts[Site.of(request.url)].take(_delay(request))

    def process_response(self, request: Request, response: Response) -> Response:
        if errand(request)[1] is not Purpose.RESOURCE:
            _hosts[Site.of(request.url)].rest(_delay(request))
        return response


def _delay(request: Request) -> float:
    visit, _ = errand(request)
    crawl = visit.settings.crawl
    rules = visit.robots.get(origin(request))
    asked = (rules and rules.crawl_delay(ROBOT)) or 0.0
    return max(visit.source.delay.total_seconds(), min(asked, crawl.max_wait.total_seconds()))


class PatientRetry(RetryMiddleware):
    """Scrapy's retries, with the waits that it lacks: Retry-After, or else a doubling back-off."""

    async def process_response(  # type: ignore[override]  # Scrapy also takes coroutines
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        visit, purpose = errand(request)
        if response.status not in self.retry_http_codes or purpose is Purpose.RESOURCE:
            return response
        if asked := retry_at(response):
            wait = asked - datetime.now(UTC)
            if wait > visit.settings.crawl.max_wait:
                return response
            _hosts[Site.of(request.url)].rest(wait.total_seconds())
        result: Request | Response = super().process_response(request, response)
        if isinstance(result, Request) and not asked:
            await _back_off(result)
        return result

    async def process_exception(  # type: ignore[override]  # Scrapy also takes coroutines
        self, request: Request, exception: Exception, spider: Spider | None = None
    ) -> Request | Response | None:
        if errand(request)[1] is Purpose.RESOURCE:
            return None
        result: Request | Response | None = super().process_exception(request, exception)
        if isinstance(result, Request):
            await _back_off(result)
        return result


async def _back_off(retry: Request) -> None:
    visit, _ = errand(retry)
    crawl = visit.settings.crawl
    wait = min(crawl.backoff * 2 ** (retry.meta["retry_times"] - 1), crawl.max_wait)
    await asyncio.sleep(wait.total_seconds())
