import asyncio
import gzip
import itertools
import ssl
import subprocess
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import certifi
import pytest

from tests.support import needs
from tests.support.processes import free_port
from tests.support.site import Response, Site
from tests.support.watching import redirect, source_settings, trickle
from uwm.crawl import addresses as sites
from uwm.crawl.fetching import FetchError, Trouble, Validators, open_fetcher
from uwm.crawl.single import fetch_page, fetch_picture
from uwm.errors import InputError


async def fetch(url, *more, tables=None, **source):
    settings = source_settings(url, tables, **source)
    async with open_fetcher(settings.sources[0], settings) as fetcher:
        return [await fetcher.fetch(address) for address in (url, *more)][-1]


async def failure(*urls, **options):
    with pytest.raises(FetchError) as caught:
        await fetch(*urls, **options)
    return caught.value


def gaps(site):
    return [b.time - a.time for a, b in itertools.pairwise(site.requests)]


def in_turn(*responses):
    remaining = list(responses)
    return lambda _: remaining.pop(0)


async def test_says_who_it_is(site):
    site.routes["/"] = "Hello"
    page = await fetch(site.url(), tables={"crawl": {"contact": "me@example.org"}})
    assert page.body == b"Hello"
    assert site.paths == ["/robots.txt", "/"]
    for request in site.requests:
        assert request.headers["User-Agent"].startswith("uwm/")
        assert "me@example.org" in request.headers["User-Agent"]
        assert "Accept-Language" not in request.headers


async def test_robots_txt_holds_for_redirects_too(site):
    site.routes["/robots.txt"] = "\ufeffUser-agent: uwm\nDisallow: /closed"
    site.routes["/"] = redirect("/closed")
    error = await failure(site.url())
    assert (error.kind, error.blocked) == (Trouble.ROBOTS, True)
    assert "/closed" not in site.paths


@pytest.mark.parametrize(
    "robots",
    [
        Response("User-agent: *\nDisallow: /", 203),
        Response("User-agent: *\nDisallow: /", 206),
        "User-agent: uwm\nCrawl-delay: 1\nUser-agent: other\nDisallow: /",
        "User-agent: *\nClean-param: ref\n\nUser-agent: other\nDisallow: /",
    ],
)
async def test_robots_txt_is_read_as_its_standard_says(site, robots):
    site.routes.update({"/robots.txt": robots, "/": "Hello"})
    assert (await failure(site.url())).kind == Trouble.ROBOTS


async def test_a_page_on_another_site_is_under_that_sites_robots_txt(site):
    routes = {"/robots.txt": "User-agent: *\nDisallow: /closed", "/feed": "Feed", "/closed": "No"}
    settings = source_settings(site.url(), headers={"X-Key": "secret"})
    with Site(routes) as other:
        async with open_fetcher(settings.sources[0], settings) as fetcher:
            assert (await fetcher.fetch(other.url("/feed"), any_site=True)).body == b"Feed"
            with pytest.raises(FetchError, match=r"robots\.txt forbids"):
                await fetcher.fetch(other.url("/closed"), any_site=True)
    assert other.paths == ["/robots.txt", "/feed"]
    assert not any("X-Key" in request.headers for request in other.requests)


async def test_a_long_header_is_read(site):
    site.routes["/"] = Response("Hello", headers={"Content-Security-Policy": "x" * 100_000})
    assert (await fetch(site.url())).body == b"Hello"


@pytest.mark.parametrize(("target", "times"), [("/", 1), ("/?at={time}", 2)])
async def test_a_page_that_refreshes_itself_is_read(site, target, times):
    page = f'<meta http-equiv="refresh" content="3; url={target}">Hello'
    site.routes["/"] = lambda request: page.format(time=request.time)
    assert (await fetch(site.url())).body.endswith(b"Hello")
    assert len(site.requests) == 1 + times


@pytest.mark.parametrize(
    ("body", "kind"),
    [({"q": "café"}, "application/json"), ("q=caf%C3%A9", "application/x-www-form-urlencoded")],
)
async def test_a_source_may_post(site, body, kind):
    site.routes["/"] = "Hello"
    settings = source_settings(site.url(), method="POST", body=body)
    assert (await fetch_page(settings.sources[0], settings)).text == "Hello"
    sent = site.requests[-1]
    assert (sent.method, sent.headers["Content-Type"]) == ("POST", kind)
    assert sent.body == settings.sources[0].body


async def test_nothing_is_fetched_while_robots_txt_fails(site):
    site.routes.update({"/robots.txt": Response(status=500), "/": "Hello"})
    assert "robots.txt answered 500" in str(await failure(site.url()))
    assert set(site.paths) == {"/robots.txt"}


async def test_lists_the_sitemaps_of_robots_txt(site):
    site.routes["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
    settings = source_settings(site.url())
    async with open_fetcher(settings.sources[0], settings) as fetcher:
        assert await fetcher.sitemaps() == [site.url("/map.xml")]


async def test_sources_on_one_host_share_its_delay(site):
    site.routes["/"] = "Hello"
    await asyncio.gather(*(fetch(site.url(), site.url(), delay="200ms") for _ in range(2)))
    assert len(site.requests) == 6
    assert site.requests[-1].time - site.requests[0].time > 0.85


async def test_obeys_a_longer_crawl_delay(site):
    site.routes.update({"/robots.txt": "User-agent: *\nCrawl-delay: 0.4", "/": "Hello"})
    await fetch(site.url(), site.url())
    assert gaps(site)[-1] >= 0.4


async def test_retries_with_a_doubling_wait(site):
    site.routes["/"] = in_turn(Response(status=502), Response(status=503), "Hello")
    page = await fetch(site.url(), tables={"crawl": {"backoff": "200ms"}})
    assert page.body == b"Hello"
    assert gaps(site)[1] >= 0.2
    assert gaps(site)[2] >= 0.4


async def test_sits_out_a_short_retry_after(site):
    site.routes["/"] = in_turn(Response(status=429, headers={"Retry-After": 1}), "Hello")
    assert (await fetch(site.url())).body == b"Hello"
    assert gaps(site)[-1] >= 0.99


@pytest.mark.parametrize("as_date", [False, True])
async def test_gives_up_on_a_long_retry_after(site, as_date):
    later = datetime.now(UTC) + timedelta(hours=1)
    header = format_datetime(later, usegmt=True) if as_date else 3600
    site.routes["/"] = Response(status=429, headers={"Retry-After": header})
    error = await failure(site.url())
    assert error.blocked
    assert abs(error.retry_at - later) < timedelta(minutes=1)
    assert site.paths.count("/") == 1


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (Response(status=403), Trouble.REFUSED),
        (Response("<title>Just a moment...</title>", 503), Trouble.REFUSED),
        (Response("Down for repairs", 503), Trouble.STATUS),
        (Response(status=404), Trouble.GONE),
        (redirect("/"), Trouble.REDIRECTS),
        (redirect("file:///no/such/file"), Trouble.NOT_WEB),
        (Response(b"x" * 20_000), Trouble.TOO_BIG),
        (Response([b"x" * 20_000]), Trouble.TOO_BIG),
        (Response(gzip.compress(bytes(10**6)), 200, {"Content-Encoding": "gzip"}), Trouble.TOO_BIG),
        (Response([b"half"], headers={"Content-Length": 100}), Trouble.NETWORK),
        (Response(b"not packed", headers={"Content-Encoding": "gzip"}), Trouble.NETWORK),
    ],
)
async def test_names_what_went_wrong(site, response, kind):
    site.routes["/"] = response
    error = await failure(site.url(), tables={"limits": {"page_size": "10kB"}})
    assert error.kind == kind
    assert site.url() in str(error)


async def test_a_response_that_trickles_times_out(site):
    site.routes["/"] = trickle
    error = await failure(site.url(), timeout="2s")
    assert error.kind == Trouble.TIMEOUT
    assert "`timeout`" in str(error)


async def test_a_larger_limit_of_size_brings_no_longer_wait(site):
    site.routes["/"] = trickle
    settings = source_settings(site.url(), timeout="500ms")
    async with open_fetcher(settings.sources[0], settings) as fetcher:
        with pytest.raises(FetchError, match=r"took over 0\.5 s"):
            await fetcher.fetch(site.url(), max_bytes=50_000_000)


async def test_a_stalled_fetch_can_be_given_up(site):
    site.routes["/"] = trickle
    fetching = asyncio.create_task(fetch(site.url(), timeout="60s"))
    while "/" not in site.paths:
        await asyncio.sleep(0.01)
    fetching.cancel()
    done, _ = await asyncio.wait([fetching], timeout=30)
    assert done


async def test_says_that_nobody_listens():
    assert "refused" in str(await failure(f"http://127.0.0.1:{free_port()}/"))


@pytest.mark.parametrize("url", ["file:///no/such/file", "data:text/html,hi", "http://[", "/a"])
async def test_fetches_only_web_addresses(site, url):
    site.routes["/"] = "Hello"
    assert (await failure(site.url(), url)).kind == Trouble.NOT_WEB


@pytest.mark.parametrize("by_header", [True, False])
async def test_does_not_follow_a_redirect_off_the_site(site, by_header):
    with Site({"/": "Elsewhere"}) as other:
        refresh = f'<meta http-equiv="refresh" content="0; url={other.url()}">'
        site.routes["/"] = redirect(other.url()) if by_header else refresh
        error = await failure(site.url())
    assert error.kind == Trouble.OFF_SITE
    assert other.requests == []


async def test_headers_and_cookies_go_to_the_site_alone(site):
    with Site({"/robots.txt": ""}) as other:
        site.routes["/robots.txt"] = redirect(other.url("/robots.txt"))
        site.routes["/"] = Response(status=302, headers={"Location": "/in", "Set-Cookie": "s=1"})
        site.routes["/in"] = "Hello"
        await fetch(site.url(), headers={"X-Key": "secret"}, cookies={"area": "sw"}, locale="de")
    sent = site.requests[-1].headers
    assert (sent["X-Key"], sent["Cookie"], sent["Accept-Language"]) == (
        "secret",
        "area=sw; s=1",
        "de",
    )
    [elsewhere] = other.requests
    assert "X-Key" not in elsewhere.headers
    assert "Cookie" not in elsewhere.headers


async def test_goes_through_the_proxy(site):
    with Site({site.url(): "By proxy"}) as proxy:
        page = await fetch(site.url(), proxy=f"http://me:secret@{proxy.host}:{proxy.port}")
    assert page.body == b"By proxy"
    assert proxy.requests[-1].headers["Proxy-Authorization"].startswith("Basic ")
    assert site.requests == []


async def test_checks_certificates(tmp_path, monkeypatch):
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=DNS:localhost"
    )
    command = [needs.program("openssl"), *request.split(), "-keyout", "key", "-out", "certificate"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    secure = Site({"/": "Hello"})
    secure._server.socket = context.wrap_socket(secure._server.socket, server_side=True)
    with secure:
        url = f"https://localhost:{secure.port}/"
        assert "certificate" in str(await failure(url))
        with monkeypatch.context() as bare_system:
            bare_system.delenv("SSL_CERT_FILE", raising=False)
            bare_system.delenv("SSL_CERT_DIR", raising=False)
            bare_system.setattr(certifi, "where", lambda: str(tmp_path / "certificate"))
            assert (await fetch(url)).body == b"Hello"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate"))
        assert (await fetch(url)).body == b"Hello"
        assert "certificate" in str(await failure(url.replace("localhost", secure.host)))


async def test_asks_whether_a_page_has_changed(site):
    site.routes["/"] = lambda request: (
        Response(status=304)
        if request.headers["If-None-Match"] == '"v1"'
        else Response("Hello", headers={"ETag": '"v1"'})
    )
    settings = source_settings(site.url())
    async with open_fetcher(settings.sources[0], settings) as fetcher:
        first = await fetcher.fetch(site.url())
        second = await fetcher.fetch(site.url(), validators=first.validators)
    assert first.validators == Validators('"v1"')
    assert (first.unchanged, second.unchanged) == (False, True)


@pytest.mark.parametrize(
    ("url", "held"),
    [
        ("http://example.co.uk/a", True),
        ("https://jobs.EXAMPLE.co.uk:443/", True),
        ("https://other.co.uk/", False),
        ("https://notexample.co.uk/", False),
        ("https://example.co.uk.other.org/", False),
        ("https://example.co.uk@other.org/", False),
        ("https://example.co.uk:8443/", False),
        ("ftp://example.co.uk/", False),
    ],
)
def test_a_site_is_a_registered_domain(url, held):
    assert sites.Site.of("https://www.example.co.uk/flats").holds(url) == held


def test_neighbours_on_a_shared_domain_are_different_sites():
    assert not sites.Site.of("https://one.github.io/").holds("https://two.github.io/")


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "169.254.0.1", "100.64.0.1", "::1", "fd00::1", "::ffff:127.0.0.1"],
)
def test_knows_private_addresses(address):
    assert not sites.is_public(address)


async def test_a_public_name_may_not_resolve_to_a_private_address(site, names):
    names["flats.example.org"] = site.host
    site.routes["/"] = "Hello"
    url = f"http://flats.example.org:{site.port}/"
    assert (await failure(url)).kind == Trouble.PRIVATE
    assert site.requests == []
    assert (await fetch(url, allow_private=True)).body == b"Hello"


@pytest.mark.usefixtures("pretend_internet")
async def test_a_redirect_may_not_lead_to_a_private_address(site, names):
    names.update({"www.example.com": site.host, "inside.example.com": "127.0.0.2"})
    with Site({"/": "Inside"}, host="127.0.0.2", port=site.port) as inside:
        site.routes["/"] = redirect(f"http://inside.example.com:{site.port}/")
        error = await failure(f"http://www.example.com:{site.port}/")
    assert error.kind == Trouble.PRIVATE
    assert inside.requests == []


@pytest.mark.usefixtures("pretend_internet")
async def test_dials_the_address_that_was_checked(site, names):
    answers = itertools.chain([site.host], itertools.repeat("127.0.0.2"))
    names["fickle.example.net"] = lambda: next(answers)
    site.routes["/"] = "Outside"
    with Site({"/": "Inside"}, host="127.0.0.2", port=site.port) as inside:
        page = await fetch(f"http://fickle.example.net:{site.port}/")
    assert page.body == b"Outside"
    assert inside.requests == []


@pytest.mark.usefixtures("names")
async def test_says_that_a_host_is_unknown():
    assert "no such host" in str(await failure("http://nowhere.invalid/"))


async def test_a_remote_source_is_private_only_if_the_settings_allow_it(site):
    site.routes["/"] = "Hello"
    error = await failure(site.url(), declared_in="remote", allow_private=True)
    assert error.kind == Trouble.PRIVATE
    assert "[crawl]" in str(error)
    assert site.requests == []
    allowing = {"crawl": {"allow_private": True}}
    assert (await fetch(site.url(), tables=allowing, declared_in="remote")).body == b"Hello"


@pytest.mark.usefixtures("pretend_internet")
async def test_a_picture_is_fetched_under_the_address_guard(site):
    picture = Response(b"PNG", headers={"Content-Type": "image/png"})
    settings = source_settings(site.url())
    with Site({"/a.png": picture}, host="127.0.0.2") as inside:
        site.routes.update({"/a.png": picture, "/b.png": redirect(inside.url("/a.png")), "/": "Hi"})
        assert (await fetch_picture(site.url("/a.png"), settings)).body == b"PNG"
        for path, words in [("/b.png", "private address"), ("/", "not a picture")]:
            with pytest.raises(FetchError, match=words):
                await fetch_picture(site.url(path), settings)
    assert inside.requests == []


@pytest.mark.usefixtures("pretend_internet")
def test_checks_a_host_without_connecting(names):
    names.update({"outside.example.com": "127.0.0.1", "inside.example.com": "127.0.0.2"})
    sites.check_public("https://outside.example.com/hook")
    for private in ["inside.example.com", "json://me:secret@inside.example.com:81/", "127.0.0.2"]:
        with pytest.raises(InputError, match="private address") as caught:
            sites.check_public(private)
        assert "secret" not in str(caught.value)
