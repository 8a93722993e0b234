"""Reading feeds and sitemaps. What comes before a fault, and often what follows, is kept."""

import gzip
import io
import re
import time
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime

import feedparser.api
from lxml import etree

from uwm.crawl.addresses import Site
from uwm.crawl.articles.entries import Entry, EntryType
from uwm.errors import InputError, LimitError
from uwm.ontology.dates import find_date, in_utc
from uwm.page import Element, absolute_link

_GZIP = b"\x1f\x8b"
_OPENING = 4096
_PIECE = 1 << 20
_ROOT = re.compile(rb"<(?:\w+:)?(rss|feed|rdf|urlset|sitemapindex|html)[\s>]", re.IGNORECASE)
_ADDRESS_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://")
_BARE_AMPERSAND = re.compile(rb"&(?!#?\w+;)")


def is_index(body: bytes) -> bool:
    return body.startswith(_GZIP) or _format(body) is not None


def read_index(body: bytes, url: str, max_bytes: int) -> Iterator[Entry]:
    """Yield what a feed or sitemap lists. Then raise InputError if anything was wrong with it."""
    damage = None
    if body.startswith(_GZIP):
        body, damage = _unpack(body, url, max_bytes)
    try:
        yield from _read_plain(body, url)
    except InputError as fault:
        raise damage or fault from None
    if damage:
        raise damage


def _read_plain(body: bytes, url: str) -> Iterator[Entry]:
    match _format(body):
        case "rss" | "feed" | "rdf":
            yield from _read_feed(body, url)
        case "urlset" | "sitemapindex":
            yield from _read_sitemap(body, url)
        case "text":
            for line in io.BytesIO(body):
                if link := absolute_link(line.decode("utf-8-sig", "replace"), url):
                    yield Entry(link)
        case _:
            raise InputError(f"{url} is neither a feed nor a sitemap.")


def _format(body: bytes) -> str | None:
    if _ADDRESS_LIST.match(body):
        return "text"
    root = _ROOT.search(body[:_OPENING].replace(b"\0", b""))  # UTF-16 has a NUL for each letter.
    name = root[1].decode().lower() if root else "html"
    return None if name == "html" else name


def _unpack(body: bytes, url: str, max_bytes: int) -> tuple[bytes, InputError | None]:
    """Return all members of a gzip file, or what comes before its damage together with that."""
    data, damage = bytearray(), None
    try:
        with gzip.open(io.BytesIO(body)) as members:
            while len(data) <= max_bytes and (piece := members.read1(_PIECE)):
                data += piece
    except (OSError, EOFError, zlib.error) as error:
        damage = InputError(f"{url} is damaged gzip data ({error}).")
    if len(data) > max_bytes:
        raise LimitError(
            f"{url} unpacks to over {max_bytes / 1e6:g} MB. "
            "To read it, raise `sitemap_size` under [limits]."
        )
    return bytes(data), damage


def _read_feed(body: bytes, url: str) -> Iterator[Entry]:
    # Given a stream, feedparser cannot take the bytes for an address or a file to open.
    feed = feedparser.api.parse(
        io.BytesIO(body.lstrip()),
        response_headers={"content-location": url, "content-type": "application/xml"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    for item in map(dict, feed.entries):
        if link := absolute_link(item.get("feedburner_origlink") or item.get("link") or "", url):
            published = _feed_time(item.get("published_parsed"))
            modified = _feed_time(item.get("updated_parsed")) or published
            yield Entry(link, EntryType.PAGE, published, modified, anywhere=True)
    if feed.bozo and not isinstance(feed.bozo_exception, feedparser.ThingsNobodyCaresAboutButMe):
        raise _malformed(url, str(feed.bozo_exception).removeprefix("<unknown>:"))


def _feed_time(parts: time.struct_time | None) -> datetime | None:
    try:
        return datetime(*parts[:6], tzinfo=UTC) if parts else None
    except ValueError:
        return None


def _read_sitemap(body: bytes, url: str) -> Iterator[Entry]:
    # The parser would mend a bare & by dropping it, and so give a wrong address.
    if b"<![CDATA[" not in body and b"\0" not in body[:_OPENING]:
        body = _BARE_AMPERSAND.sub(b"&amp;", body)
    elements = etree.iterparse(
        io.BytesIO(body.lstrip()),
        tag=("{*}url", "{*}sitemap"),
        recover=True,
        resolve_entities=False,
    )
    try:
        for _, element in elements:
            if entry := _sitemap_entry(element, url):
                yield entry
            # Only the open elements stay in memory.
            element.clear()
            if (parent := element.getparent()) is not None:
                del parent[: parent.index(element)]
    except etree.XMLSyntaxError as error:
        raise _malformed(url, str(error)) from None
    for fault in elements.error_log.filter_from_fatals():
        raise _malformed(url, f"line {fault.line}: {fault.message}")


def _sitemap_entry(element: Element, url: str) -> Entry | None:
    texts: dict[str, str] = {}
    for part in element.iter("{*}loc", "{*}lastmod", "{*}publication_date"):
        name = str(part.tag).rpartition("}")[2]
        # Pictures and videos have a `loc` and a `publication_date` of their own, a level down.
        if part.getparent() is element or "sitemap-news" in str(part.tag):
            texts.setdefault(name, part.text or "")
    if not (link := absolute_link(texts.get("loc", ""), url)):
        return None
    kind = EntryType.INDEX if str(element.tag).endswith("sitemap") else EntryType.PAGE
    published, modified = _time(texts.get("publication_date")), _time(texts.get("lastmod"))
    # Sitemaps that are kept on another host are kept there together.
    anywhere = kind is EntryType.INDEX and Site.of(url).holds(link)
    return Entry(link, kind, published, modified or published, anywhere=anywhere)


def _time(text: str | None) -> datetime | None:
    if not text:
        return None
    try:
        return in_utc(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        found = find_date(text)
        return in_utc(found) if found else None


def _malformed(url: str, cause: str) -> InputError:
    return InputError(f"{url} is malformed ({cause.strip()}); what could be read of it was used.")
