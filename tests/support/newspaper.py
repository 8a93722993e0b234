"""A news site for tests: made-up articles, and the feeds and sitemaps that list them."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from io import BytesIO
from random import Random

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.site import Response

_WORDS = (
    "council tenants voted rents housing budget river bridge school market harbour library "
    "agreed opposed winter spring figures rose fell report mayor residents plan street"
)
SITEMAP_XMLNS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def paragraphs(seed, count=4):
    """Return paragraphs that differ with the seed."""
    random = Random(str(seed))
    return [" ".join(random.choices(_WORDS.split(), k=30)).capitalize() + "." for _ in range(count)]


def page(body, head="", title="The Courier", attributes='lang="en"'):
    return (
        f"<!doctype html><html {attributes}><head><title>{title}</title>{head}</head><body>{body}"
    )


def title_of(number):
    return f"Council settles matter number {number} after a long debate"


def day_of(number):
    """Article 1 is from 1 March 2024, and each later one from a day later."""
    return datetime(2024, 2, 29, 9, 30, tzinfo=UTC) + timedelta(days=number)


def story(number, head="", more="", links=()):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(number))
    menu = "".join(f'<a href="{link}">More</a>' for link in links)
    return page(
        f'<nav><a href="/">Home</a>{menu}</nav><article><h1>{title_of(number)}</h1>'
        f'<p class="byline">By Ann Lee and Bo Chan</p>'
        f'<time datetime="{day_of(number).isoformat()}"></time><div>{text}{more}</div></article>',
        head + f'<meta property="article:published_time" content="{day_of(number).isoformat()}">',
        f"{title_of(number)} | The Courier",
    )


def section(links, head="", more=""):
    items = "".join(f'<li><a href="{link}">Read about {link}</a></li>' for link in links)
    return page(f"<h1>News</h1><ul>{items}</ul>{more}", head)


def xml(body, **headers):
    return Response(
        '<?xml version="1.0" encoding="UTF-8"?>\n' + body,
        headers={"Content-Type": "application/xml", **headers},
    )


def urlset(entries, tag="url", root="urlset"):
    """`entries` maps each address to its time of modification, or None."""
    items = "".join(
        f"<{tag}><loc>{url}</loc>{f'<lastmod>{time.isoformat()}</lastmod>' if time else ''}</{tag}>"
        for url, time in entries.items()
    )
    return f"<{root} {SITEMAP_XMLNS}>{items}</{root}>"


def sitemap_index(entries):
    return urlset(entries, "sitemap", "sitemapindex")


def rss(entries):
    items = "".join(
        f"<item><title>Item</title><link>{url}</link><pubDate>{format_datetime(time)}</pubDate></item>"
        for url, time in entries.items()
    )
    return f'<rss version="2.0"><channel><title>The Courier</title>{items}</channel></rss>'


def feed_link(path):
    return f'<link rel="alternate" type="application/rss+xml" href="{path}">'


def warc(pages, packed=True, captured="2024-04-01T00:00:00Z", status="200 OK", marks=(), **headers):
    """Return the bytes of a WARC file. `pages` maps each address to its HTML.

    `marks` are further WARC headers, and `headers` are those of HTTP.
    """
    archive = BytesIO()
    writer = WARCWriter(archive, gzip=packed)
    writer.write_record(writer.create_warcinfo_record("news.warc", {"software": "tests"}))
    for url, html in pages.items():
        http = StatusAndHeaders(
            status, list({"Content-Type": "text/html", **headers}.items()), "HTTP/1.1"
        )
        body = BytesIO(html.encode() if isinstance(html, str) else html)
        dated = {"WARC-Date": captured, **dict(marks)}
        writer.write_record(
            writer.create_warc_record(
                url, "response", body, http_headers=http, warc_headers_dict=dated
            )
        )
    return archive.getvalue()


class Newspaper:
    """Puts articles on a Site, at /story/N."""

    def __init__(self, site):
        self.site = site
        self.routes = site.routes
        self.routes["/"] = section([])

    def publish(self, *numbers):
        """Return the articles' addresses, each with its time."""
        self.routes.update({f"/story/{number}": story(number) for number in numbers})
        return {self.site.url(f"/story/{number}"): day_of(number) for number in numbers}

    def fetched(self):
        """Return the numbers of the articles that were asked for since the last call."""
        paths, self.site.requests = self.site.paths, []
        return [int(path.removeprefix("/story/")) for path in paths if path.startswith("/story/")]
