"""Middlewares that keep every request, each redirect included, where it is allowed to go."""

from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from uwm.crawl.fetching.failures import FetchError, Trouble
from uwm.crawl.fetching.resolver import approve
from uwm.crawl.fetching.site import shown
from uwm.crawl.fetching.visit import Purpose, errand


class SiteGuard:
    """Keeps pages on the source's site."""

    def process_request(self, request: Request) -> None:
        visit, purpose = errand(request)
        if purpose is not Purpose.PAGE or visit.site.holds(request.url):
            return
        message = f"{shown(request.url)} is off the site {visit.site}."
        if redirects := request.meta.get("redirect_urls"):
            message = (
                f"{shown(redirects[0])} redirects off the site, to {shown(request.url)}. "
                "If the site has moved, change the source's `url`."
            )
        raise FetchError(Trouble.OFF_SITE, message)


class AddressGuard:
    """Keeps a public source away from private addresses."""

    async def process_request(self, request: Request) -> None:
        visit, _ = errand(request)
        proxy = request.meta.get("proxy")
        try:
            await approve(
                urlparse_cached(request).hostname or "", allow_private=visit.allow_private
            )
        except OSError:
            # Behind a proxy, it may be that only the proxy can look names up.
            if not proxy:
                raise
        if proxy:
            await approve(urlsplit(proxy).hostname or "", allow_private=True)


class Credentials:
    """Says who we are. The source's headers and cookies go to its own site alone.

    Scrapy's cookie middleware is left out because it downloads the public suffix list.
    """

    def process_request(self, request: Request) -> None:
        visit, _ = errand(request)
        source = visit.source
        # A redirect copies the headers, wherever it leads.
        for name in (*source.headers, "Cookie"):
            request.headers.pop(name, None)
        request.headers.setdefault("User-Agent", visit.user_agent)
        if not visit.site.holds(request.url):
            return
        visit.cookies.add_cookie_header(request)
        learned = (request.headers.get("Cookie") or b"").decode("latin-1").split("; ")
        given = {
            name: f"{name}={value.get_secret_value()}" for name, value in source.cookies.items()
        }
        cookies = given | {pair.partition("=")[0]: pair for pair in learned if pair}
        if cookies:
            request.headers["Cookie"] = "; ".join(cookies.values())
        for name, value in source.headers.items():
            request.headers[name] = value.get_secret_value()

    def process_response(self, request: Request, response: Response) -> Response:
        visit, _ = errand(request)
        if "Set-Cookie" in response.headers and visit.site.holds(request.url):
            visit.cookies.extract_cookies(response, request)
        return response
