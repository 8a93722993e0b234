"""Who may see the dashboard, who may change things, and what a browser may do with its pages."""

import base64
import hmac
from http import HTTPStatus
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import MultiDict
from yarl import URL

from uwm.config.service import DashboardSettings
from uwm.errors import InputError
from uwm.service.dashboard.context import ADMIN, CSRF_TOKEN, FORM
from uwm.service.dashboard.templating import redirect, render

HEALTH_PATH = "/healthz"

_SESSION_SECONDS = 365 * 86400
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
        "sandbox allow-top-navigation-by-user-activation; default-src 'none'; "
        "style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; "
        "frame-ancestors 'self'"
    )
}
"""A site's page keeps its own styles, but has no scripts, no requests and not our origin.

Its only links are the ones that we put round its cells, which a click may follow.
"""


class Access:
    """The checks that every request passes."""

    def __init__(self, settings: DashboardSettings, admin_token: str | None) -> None:
        self._token = settings.token.get_secret_value() if settings.token else ""
        self._admin_token = admin_token or ""
        if not settings.is_loopback and not self._token:
            raise InputError(
                f"A dashboard on {settings.host} can be seen from other machines, so it needs a "
                "token. Set $UWM_DASHBOARD_TOKEN, or remove dashboard.host."
            )
        # A browser sends a host's cookies to all of its ports.
        self._cookie = f"uwm-{settings.port}"
        self._session, self._csrf_token = self._derived("session"), self._derived("csrf")

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any site can point a name of its own at 127.0.0.1 and so reach us through a browser. It
        # would not have the token, so with one a proxy may pass on its own name.
        if not self._token and not _is_loopback(_host_of(request)):
            raise web.HTTPForbidden(text="This dashboard answers only to localhost or 127.0.0.1.\n")
        given = _token_of(request)
        has_session = _same(request.cookies.get(self._cookie, ""), self._session)
        request[ADMIN] = has_session or _same(given, self._admin_token)
        request[CSRF_TOKEN] = self._csrf_token if request[ADMIN] else ""
        if _same(request.query.get("token", ""), self._admin_token):
            return self._signed_in(request)
        may_read = not self._token or request[ADMIN] or _same(given, self._token)
        if not may_read and request.path != HEALTH_PATH:
            raise web.HTTPUnauthorized(
                text="Give the dashboard's token as the password, with any user name.\n",
                headers={"WWW-Authenticate": 'Basic realm="UWM", charset="UTF-8"'},
            )
        if "token" in request.query and request.path == "/":
            return self._refusal(request, "That link's token is not the admin token.")
        return await handler(request)

    def admin_only(self, handler: Handler) -> Handler:
        """Return `handler` for the admin alone. A POST must also come from one of our pages."""

        async def guarded(request: web.Request) -> web.StreamResponse:
            if not request[ADMIN]:
                return self._refusal(request, "Changes need the admin token.")
            if request.method == "POST":
                request[FORM] = await _form(request)
                if not self._is_meant(request):
                    return self._refusal(request, "That form was not from this page. Reload it.")
            return await handler(request)

        return guarded

    async def sign_in(self, request: web.Request) -> web.Response:
        """The form for the admin token, and its answer."""
        if request.method != "POST":
            return render(request, "sign_in.html", possible=bool(self._admin_token), message=None)
        if _same((await _form(request)).get("token", "").strip(), self._admin_token):
            return self._signed_in(request)
        return self._refusal(request, "That is not the admin token.")

    async def sign_out(self, request: web.Request) -> web.Response:
        response = redirect("/")
        response.del_cookie(self._cookie)
        return response

    def _is_meant(self, request: web.Request) -> bool:
        """A browser adds cookies and passwords to any site's requests, but never a bearer token."""
        if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            return False
        is_bearer = request.headers.get("Authorization", "").lower().startswith("bearer ")
        if is_bearer and _same(_token_of(request), self._admin_token):
            return True
        return _same(request[FORM].get("csrf", ""), self._csrf_token)

    def _signed_in(self, request: web.Request) -> web.Response:
        # The redirect takes the token out of the address bar. With Strict, the cookie would not be
        # sent after a link from a terminal or from the sandboxed page.
        response = redirect("/")
        response.set_cookie(
            self._cookie,
            self._session,
            max_age=_SESSION_SECONDS,
            httponly=True,
            samesite="Lax",
            secure=public_origin(request).scheme == "https",
        )
        return response

    def _refusal(self, request: web.Request, message: str) -> web.Response:
        possible = bool(self._admin_token)
        status = HTTPStatus.FORBIDDEN
        return render(request, "sign_in.html", status, possible=possible, message=message)

    def _derived(self, purpose: str) -> str:
        """Return a secret that ends with the admin token, and does not give it away."""
        key = self._admin_token.encode()
        return hmac.new(key, purpose.encode(), "sha256").hexdigest() if key else ""


async def restrict(request: web.Request, response: web.StreamResponse) -> None:
    """Add the headers that confine a page, unless it has chosen its own."""
    for name, value in _RESTRICTIONS.items():
        response.headers.setdefault(name, value)


def public_origin(request: web.Request) -> URL:
    """Return the scheme and host that the visitor used, which a proxy in front may have changed.

    A visitor who forges these headers misleads only themselves.
    """
    forwarded = request.forwarded[0] if request.forwarded else {}

    def told(name: str) -> str:
        header = request.headers.get(f"X-Forwarded-{name}", "")
        return forwarded.get(name) or header.partition(",")[0].strip()

    scheme = "https" if told("proto").lower() == "https" else "http"
    try:
        return URL.build(scheme=scheme, authority=told("host") or request.host).origin()
    except ValueError:
        raise web.HTTPBadRequest(text="The request's host is no host name.\n") from None


async def _form(request: web.Request) -> MultiDict[str]:
    fields = (await request.post()).items()
    return MultiDict((name, value) for name, value in fields if isinstance(value, str))


def _same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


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


def _token_of(request: web.Request) -> str:
    """Return a bearer token, or the password that a browser or feed reader sent."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials
    try:
        return base64.b64decode(credentials).decode().partition(":")[2]
    except ValueError:
        return ""
