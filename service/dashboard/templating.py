"""Pages from templates. Every value in them is escaped."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from urllib.parse import quote

import jinja2
from aiohttp import web
from markupsafe import Markup, escape

from uwm.formats.cells import as_text, printable, xml_safe
from uwm.service.dashboard.context import ADMIN, CSRF_TOKEN, number_in

_WEB_ADDRESS = re.compile(r"https?://(?:www\.)?(\S+?)/?", re.I)
_UNITS = [("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)]


@dataclass(frozen=True)
class Pagination:
    """One page of a long list. The first is number 1."""

    number: int
    total: int
    size: int = 50

    @classmethod
    def asked(cls, request: web.Request, total: int, size: int = 50) -> "Pagination":
        """Return the page that a request names, or the nearest that exists."""
        return cls(number_in(request, "page", 1, cls(1, total, size).last), total, size)

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def nearby(self) -> list[int]:
        """The pages that get a link: the first, the last, and those round this one."""
        numbers = {1, self.last, *range(self.number - 2, self.number + 3)}
        return sorted(number for number in numbers if 1 <= number <= self.last)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)


def render(
    request: web.Request,
    template: str,
    status: HTTPStatus = HTTPStatus.OK,
    content_type: str = "text/html",
    **values: object,
) -> web.Response:
    """Return the response that a template makes of `values`."""
    values |= {"admin": request[ADMIN], "csrf": request[CSRF_TOKEN]}
    text = xml_safe(printable(_TEMPLATES.get_template(template).render(values)))
    return web.Response(text=text, status=status, content_type=content_type)


def redirect(path: str) -> web.Response:
    """Return the answer to a change: the page that shows its effect."""
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": path})


def segment(name: str) -> str:
    """Return a name as one part of a path."""
    return quote(name, safe="")


def short_address(value: object) -> str | None:
    """Return a web address without its scheme, or None for anything that is unsafe to link to."""
    found = _WEB_ADDRESS.fullmatch(value) if isinstance(value, str) else None
    return found[1] if found else None


def _with_code(message: object) -> Markup:
    """Return a message as HTML, with what it has in backticks set as code."""
    parts = re.split(r"`([^`\n]+)`", str(message))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else escape(part)
        for at, part in enumerate(parts)
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _length(span: timedelta) -> str:
    seconds = span.total_seconds()
    # 90 minutes says more than 1 hour.
    unit, size = next(
        ((unit, size) for unit, size in _UNITS if seconds >= 2 * size or seconds == size),
        _UNITS[-1],
    )
    return _counted(int(seconds // size), unit)


def _ago(moment: datetime) -> str:
    age = datetime.now(UTC) - moment
    return "just now" if age < timedelta(seconds=5) else f"{_length(age)} ago"


def _clock(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("uwm.service.dashboard"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "ago": _ago,
    "clock": _clock,
    "counted": _counted,
    "length_of_time": _length,
    "segment": segment,
    "sentence": _with_code,
    "short_address": short_address,
    "text": as_text,
    "thousands": "{:,}".format,
}
_TEMPLATES.tests["moment"] = lambda value: isinstance(value, datetime)
