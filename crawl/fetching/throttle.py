"""Middlewares that wait: between requests to a host, and before trying again."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import Response

from uwm.crawl.addresses import Site
from uwm.crawl.fetching.failures import retry_at
from uwm.crawl.fetching.robots import origin
from uwm.crawl.fetching.session import Purpose, purpose_of, session_of


@dataclass
class _Slot:
    """When a host may next be asked for something."""

    free_at: float = 0.0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)

    def postpone(self, seconds: float) -> None:
        self.free_at = max(self.free_at, time.monotonic() + seconds)

    async def take(self, delay: float) -> None:
        async with self.queue:
            while (wait := self.free_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self.postpone(delay)


# Scrapy's DOWNLOAD_DELAY counts per crawler, but sources that share a host must share its delay.
_hosts: defaultdict[Site, _Slot] = defaultdict(_Slot)


class Throttle:
    """Leaves the source's delay, or a longer Crawl-delay, between requests to one host."""

    async def process_request(self, request: Request) -> None:
        # A browser loads a page's scripts at once, and would give up on ones that queue.
        if purpose_of(request) is not Purpose.RESOURCE:
            await _hosts[Site.of(request.url)].take(_delay(request))

    def process_response(self, request: Request, response: Response) -> Response:
        if purpose_of(request) is not Purpose.RESOURCE:
            _hosts[Site.of(request.url)].postpone(_delay(request))
        return response


def _delay(request: Request) -> float:
    session = session_of(request)
    crawl = session.settings.crawl
    rules = session.robots.get(origin(request))
    asked = rules.delay if rules else 0.0
    return max(session.source.delay.total_seconds(), min(asked, crawl.max_wait.total_seconds()))


class BackoffRetry(RetryMiddleware):
    """Scrapy's retries, with the waits that it lacks: Retry-After, or else a doubling back-off."""

    async def process_response(  # type: ignore[override]  # Scrapy also takes coroutines
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        session, purpose = session_of(request), purpose_of(request)
        if response.status not in self.retry_http_codes or purpose is Purpose.RESOURCE:
            return response
        if asked := retry_at(response):
            wait = asked - datetime.now(UTC)
            if wait > session.settings.crawl.max_wait:
                return response
            _hosts[Site.of(request.url)].postpone(wait.total_seconds())
        result: Request | Response = super().process_response(request, response)
        if isinstance(result, Request) and not asked:
            await _back_off(result)
        return result

    async def process_exception(  # type: ignore[override]  # Scrapy also takes coroutines
        self, request: Request, exception: Exception, spider: Spider | None = None
    ) -> Request | Response | None:
        if purpose_of(request) is Purpose.RESOURCE:
            return None
        result: Request | Response | None = super().process_exception(request, exception)
        if isinstance(result, Request):
            await _back_off(result)
        return result


async def _back_off(retry: Request) -> None:
    session = session_of(retry)
    crawl = session.settings.crawl
    wait = min(crawl.backoff * 2 ** (retry.meta["retry_times"] - 1), crawl.max_wait)
    await asyncio.sleep(wait.total_seconds())
