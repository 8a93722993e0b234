"""Who may see the dashboard, and what a browser may do with its pages."""

import base64
import hmac
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from uwm.config.service import DashboardSettings
from uwm.errors import InputError

HEALTH_PATH = "/healthz"

_RESTRICTIONS = {
    # Should a site's text ever get past the escaping, it still could run and load nothing.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-cache, private",
}
SCRAPED_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
}
"""A site's page keeps its own styles, but has no scripts, no requests and not our origin."""


def guard(settings: DashboardSettings) -> Middleware:
    """Return the check that every request passes. Raise InputError if a token is lacking."""
    on_loopback = _is_loopback(settings.host)
    token = settings.token.get_secret_value() if settings.token else ""
    if not on_loopback and not token:
        raise InputError(
            f"A dashboard on {settings.host} can be seen from other machines, so it needs a token. "
            "Set $UWM_DASHBOARD_TOKEN, or remove dashboard.host."
        )

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any site can point a name of its own at 127.0.0.1 and so reach us through a browser.
        if on_loopback and not _is_loopback(_host_of(request)):
            raise web.HTTPForbidden(text="This dashboard answers only to localhost or 127.0.0.1.\n")
        needs_token = token and request.path != HEALTH_PATH
        if needs_token and not hmac.compare_digest(_token_of(request), token.encode()):
            raise web.HTTPUnauthorized(
                text="Give the dashboard's token as the password, with any user name.\n",
                headers={"WWW-Authenticate": 'Basic realm="UWM", charset="UTF-8"'},
            )
        return await handler(request)

    return check


async def restrict(request: web.Request, response: web.StreamResponse) -> None:
    """Add the headers that confine a page, unless it has chosen its own."""
    for name, value in _RESTRICTIONS.items():
        response.headers.setdefault(name, value)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_of(request: web.Request) -> str:
    try:
        return URL.build(authority=request.host).host or ""
    except ValueError:
        return ""


def _token_of(request: web.Request) -> bytes:
    """Return a bearer token, or the password that a browser or feed reader sent."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.encode(errors="surrogateescape")
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""
