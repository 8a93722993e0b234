"""One page in, one article out."""

from dataclasses import dataclass, field
from datetime import date, datetime

from w3lib.encoding import html_body_declared_encoding, resolve_encoding

from uwm.news.analysis import AnalysedPage
from uwm.news.arbiter import decide
from uwm.news.extractors import all_claims
from uwm.page import MAX_PAGE_BYTES, Page, parse_page
from uwm.page.saved import Document


@dataclass(frozen=True)
class Article:
    """What a page gives. A value that it does not give is None; for `authors`, an empty list."""

    is_article: bool = False
    """False for section, tag and shop pages and the like. The other fields are filled anyway."""
    title: str | None = None
    lead: str | None = None
    text: str | None = None
    """A paragraph a line."""
    published: datetime | date | None = None
    """A date if the page gives no time; a datetime with no zone if it gives no zone."""
    authors: list[str] = field(default_factory=list)
    image: str | None = None
    language: str | None = None
    """The ISO 639 code that the page declares, such as `de`."""
    link: str | None = None
    """The address that the page gives as its own, or else the one that it came from."""


def extract_article(html: str | bytes | Page, url: str | None = None) -> Article:
    """Read the article in a page. `url` is the page's address; nothing is fetched.

    Raises InputError for what is not a web page.
    """
    if isinstance(html, bytes):
        html = parse_article_page(Document(html, url))
    page = AnalysedPage(parse_page(html, url) if isinstance(html, str) else html)
    return Article(**decide(all_claims(page), page))


def parse_article_page(
    document: Document, encoding: str | None = None, max_bytes: int = MAX_PAGE_BYTES
) -> Page:
    """Parse a page that may have been saved as UTF-8 with its old `<meta charset>` left in."""
    html, url, content_type = document
    encoding = encoding or (None if content_type else _likely_encoding(html))
    return parse_page(html, url, encoding, max_bytes, content_type=content_type)


def _likely_encoding(html: bytes) -> str | None:
    """Return the encoding of a file that came with no header, or None if its own word holds."""
    try:
        return None if html.decode().isascii() else "utf-8"
    except UnicodeDecodeError:
        if html_body_declared_encoding(html):
            return None
    from charset_normalizer import from_bytes  # It is seldom needed, and slow to load.

    return next(filter(resolve_encoding, (match.encoding for match in from_bytes(html))), None)
