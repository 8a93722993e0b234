"""Why a page was not fetched: FetchError, and the statuses, pages and exceptions that raise it."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from enum import StrEnum
from http.client import responses as status_names

from scrapy import Request, exceptions
from scrapy.http import Response

from uwm.crawl.addresses import shown
from uwm.errors import UwmError
from uwm.page import Page, decode, visible_text

_ERROR_PAGE_BYTES = 1_000_000
REFUSALS = {401, 403, 429, 451}
# A mistaken header should not silence a source for years.
_LONGEST_ABSENCE = timedelta(days=1)

# What pages that check for a human say, or load.
_CHALLENGE = re.compile(
    r"captcha|challenge-platform|cf-chl|turnstile|_incapsula_|awswaf|just a moment\.\.\."
    r"|access (?:to this page has been )?denied|unusual traffic|checking your browser"
    r"|are you (?:a )?(?:human|robot)|(?:you are|you['’]re) (?:a )?human|not a robot"
    r"|(?:request|you) (?:was|has been|have been) blocked",
    re.IGNORECASE,
)
# In characters of visible text.
_CHALLENGE_LENGTH = 1500
_BARE_LENGTH = 150


class Trouble(StrEnum):
    """The kinds of reason."""

    ROBOTS = "forbidden by robots.txt"
    REFUSED = "refused by the site"
    OFF_SITE = "off the site"
    PRIVATE = "private address"
    NOT_WEB = "not a web address"
    GONE = "not found"
    STATUS = "error status"
    TIMEOUT = "timed out"
    TOO_BIG = "too big"
    REDIRECTS = "too many redirects"
    NETWORK = "network error"
    UNREADABLE = "unreadable"


class FetchError(UwmError):
    """A page could not be had. `retry_at` is when the site asked us to come back."""

    def __init__(self, kind: Trouble, message: str, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_at = retry_at
        self.status: int | None = None
        self.page: tuple[str, str] | None = None
        """The address and the text of an error page."""

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.kind, str(self), self.retry_at)

    @property
    def blocked(self) -> bool:
        """Whether the site keeps us out on purpose."""
        return self.kind in (Trouble.ROBOTS, Trouble.REFUSED)


def header(response: Response, name: str) -> str | None:
    """One header's value as text."""
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def retry_at(response: Response) -> datetime | None:
    """When Retry-After, in seconds or as a date, tells us to come back."""
    value = (header(response, "Retry-After") or "").strip()
    now = datetime.now(UTC)
    if value.isdecimal():
        return now + timedelta(seconds=min(float(value), _LONGEST_ABSENCE.total_seconds()))
    try:
        date = parsedate_to_datetime(value)
    except ValueError:
        return None
    return min(date if date.tzinfo else date.replace(tzinfo=UTC), now + _LONGEST_ABSENCE)


def check_status(response: Response) -> None:
    """Raise FetchError unless the response is the page, or says that it has not changed."""
    if not (200 <= response.status < 300 or response.status == 304):
        error = _status_error(response)
        error.status = response.status
        if response.body.strip():
            text = decode(response.body[:_ERROR_PAGE_BYTES], None, header(response, "Content-Type"))
            error.page = response.url, text
        raise error


def _status_error(response: Response) -> FetchError:
    status = response.status
    said = f"{shown(response.url)} answered {status} {status_names.get(status, '')}".rstrip()
    if location := header(response, "Location") if status < 400 else None:
        return FetchError(Trouble.NOT_WEB, f"{said}, and leads to {location}: not http or https.")
    if come_back := retry_at(response):
        said += ", and asks us to come back later"
    if status == 429:
        return FetchError(Trouble.REFUSED, f"{said}. Raise the source's `delay`.", come_back)
    if status in REFUSALS or (status == 503 and _CHALLENGE.search(_opening(response))):
        return FetchError(Trouble.REFUSED, f"{said}: the site refuses this crawler.", come_back)
    return FetchError(
        Trouble.GONE if status in (404, 410) else Trouble.STATUS, f"{said}.", come_back
    )


def check_available(response: Response) -> None:
    """Raise FetchError if the server could not answer, which says nothing of what it holds."""
    if response.status >= 500 or response.status == 429:
        check_status(response)


def _opening(response: Response) -> str:
    return response.body[:20_000].decode("latin-1")


def check_challenge(page: Page, has_list: bool = False) -> None:
    """Raise FetchError if a page is a captcha or a refusal, whatever its status was."""
    text = visible_text(page.root)
    if len(text) > _CHALLENGE_LENGTH:
        return
    signs = page.root.xpath("//title//text() | //h1//text()")
    # Beside a list, a captcha more likely guards a form. Some sites load its script on every page.
    if not has_list:
        signs += [text, *page.root.xpath("//@id | //@class | //iframe/@src | //form/@action")]
        if len(text) < _BARE_LENGTH:
            signs += page.root.xpath("//script/@src")
    if _CHALLENGE.search(" ".join(signs)):
        raise FetchError(
            Trouble.REFUSED,
            f"{shown(page.url or 'The page')} is a captcha or a block page: "
            "the site refuses this crawler.",
        )


@contextmanager
def explained(request: Request) -> Iterator[None]:
    """Turn whatever goes wrong with a download into a FetchError in plain words."""
    try:
        yield
    except FetchError:
        raise
    except Exception as error:
        raise _explain(error, request) from error


def _explain(error: Exception, request: Request) -> FetchError:
    url = shown(request.url)
    # Scrapy tells these apart by their wording alone.
    if isinstance(error, exceptions.IgnoreRequest) and "redirections" in str(error):
        return FetchError(Trouble.REDIRECTS, f"{url} redirects in a loop.")
    if isinstance(error, exceptions.IgnoreRequest | exceptions.DownloadCancelledError):
        return FetchError(
            Trouble.TOO_BIG,
            f"{url} is over the limit of {request.meta['download_maxsize'] / 1e6:g} MB, as sent "
            "or once unpacked. To read it, raise `page_size` (or `sitemap_size`) under [limits].",
        )
    if isinstance(error, exceptions.DownloadTimeoutError):
        return FetchError(
            Trouble.TIMEOUT,
            f"{url} took over {request.meta['download_timeout']:g} s. "
            "To wait longer, raise the source's `timeout`.",
        )
    return FetchError(Trouble.NETWORK, f"{url} could not be fetched: {_cause(error)}.")


def _cause(error: Exception) -> str:
    if isinstance(error, socket.gaierror | exceptions.CannotResolveHostError):
        return "no such host is known"
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return "the connection was refused"
    if re.search(r"certificate|VerificationError", str(error)):
        return "its certificate is not trusted"
    if isinstance(error, exceptions.ResponseDataLossError | exceptions.DownloadFailedError):
        return "the connection broke"
    return str(error).rstrip(".") or type(error).__name__
