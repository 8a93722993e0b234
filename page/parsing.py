"""A page as a tree, or a plain reason why the input is no page."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias
from urllib.parse import urlsplit

from lxml import etree

from uwm.errors import InputError, LimitError
from uwm.page.data import MAX_DEPTH as MAX_DEPTH
from uwm.page.data import Data, decode_json
from uwm.page.data_tree import data_tree, is_mostly_html
from uwm.page.decoding import encoding_and_text
from uwm.page.links import absolute_link, clean_link
from uwm.page.references import has_cache, resolved
from uwm.page.saved import json_in_viewer, saved_from, unpack_archive

Element: TypeAlias = etree._Element

MAX_PAGE_BYTES = 20_000_000

_LONGEST_TEXT = 9_000_000  # bytes
_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")
# With no <body> tag, libxml2 leaves the elements that HTML 4 lacks, such as <main>, in the head.
_CONTENT_IN_HEAD = etree.XPath(
    "head/*[not(contains(' title script style noscript template ', concat(' ', name(), ' ')))]"
    "[* or normalize-space()]"
)
_OWN_ADDRESS = etree.XPath(
    "head/link[@rel='canonical']/@href | head/meta[@property='og:url']/@content",
    smart_strings=False,
)
_OTHER_FORMATS = {
    "a PDF": re.compile(r"\s*%PDF-"),
    "binary data, such as a picture or an archive": re.compile(r"[^<]*[\0-\x08]"),
}


@dataclass(frozen=True, eq=False)
class Page:
    """A parsed page. The tree has everything but the comments."""

    root: Element
    url: str | None = None

    @property
    def data(self) -> Data | None:
        """The decoded value if the page is a JSON document, or None if it is HTML."""
        return None

    @property
    def holds_html(self) -> bool:
        """Whether it is HTML, or JSON that mostly consists of strings of HTML."""
        return True

    def at(self, url: str | None) -> "Page":
        """Return the same page at another address."""
        return Page(self.root, url)

    @cached_property
    def base(self) -> str | None:
        """The address that links are relative to."""
        declared = (base.get("href") for base in self.root.iter("base"))
        return absolute_link(next(filter(None, declared), ""), self.url) or self.url

    @property
    def language(self) -> str | None:
        """The language that the page declares, such as `de` or `pt-BR`."""
        return (self.root.get("lang") or self.root.get("xml:lang") or "").strip() or None

    def link(self, href: str | None) -> str | None:
        """Return where `href` leads, absolute and clean, or None if not to a web page."""
        # Finding the base takes a pass over the page, which an absolute address can do without.
        is_absolute = href and href.startswith(("https://", "http://"))
        link = absolute_link(href or "", None if is_absolute else self.base)
        return link and clean_link(link)


class JsonPage(Page):
    """A JSON document. Its tree is built on first use, since a stored wrapper needs none."""

    _data: Data

    def __init__(self, data: Data, url: str | None = None) -> None:
        vars(self).update(_data=data, url=url, base=url)

    @cached_property
    def root(self) -> Element:
        """The data as a tree, with keys as classes."""
        return data_tree(self._data)

    @property
    def data(self) -> Data:
        """The decoded value."""
        return self._data

    @cached_property
    def holds_html(self) -> bool:
        """Whether it mostly consists of strings of HTML."""
        return is_mostly_html(self._data)

    @property
    def language(self) -> None:
        """JSON declares no language."""
        return None

    def at(self, url: str | None) -> Page:
        """Return the same page at another address."""
        return JsonPage(self._data, url)


def parse_page(
    html: str | bytes,
    url: str | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_PAGE_BYTES,
    *,
    content_type: str | None = None,
) -> Page:
    """Parse HTML, an MHTML file or JSON. Raise InputError for what is not a page.

    Without `url`, the page's address is the one that a browser noted when saving it, or else the
    one that it gives for itself. See `decode` for `encoding` and `content_type`.
    """
    check_size(len(html), max_bytes)
    utf8 = None
    if isinstance(html, bytes):
        if archived := unpack_archive(html):
            html, url, content_type = archived.html, url or archived.url, archived.content_type
        used, text = encoding_and_text(html, encoding, content_type)
        # The parser wants UTF-8, which most pages already are.
        utf8 = html.removeprefix(BOM_UTF8) if used == "utf-8" and "\ufffd" not in text else None
        html = text
    html = html.removeprefix("\ufeff")
    url = url or saved_from(html)
    if url and not _is_well_formed(url):
        raise InputError(f"{url!r} is not a valid address. Give the page's own with --url.")
    if (data := decode_json(html)) is None:
        _refuse_other_formats(html)
        root = _tree(utf8 or html.encode(errors="replace"))
        if (data := decode_json(html := json_in_viewer(root))) is None:
            return Page(root, url or _own_address(root))
    return JsonPage(resolved(data, has_cache(html)), url)


def check_size(size: int, max_bytes: int = MAX_PAGE_BYTES) -> None:
    """Raise LimitError if a page of `size` bytes is over the limit."""
    if size > max_bytes:
        raise LimitError(
            f"The page is over the limit of {max_bytes / 1e6:g} MB. "
            "To read it, raise limits.page_size in the settings."
        )


def _refuse_other_formats(text: str) -> None:
    start = text[:1024]
    for name, signature in _OTHER_FORMATS.items():
        if signature.match(start):
            raise InputError(f"This is {name}, not a web page. UWM reads HTML and JSON.")


def _tree(data: bytes) -> Element:
    root: Element | None = etree.fromstring(data, parser := _parser(huge=False))
    # libxml2 drops whatever follows the 256th level or a 10 MB text, unless it is told to go on.
    if is_huge := len(data) > _LONGEST_TEXT or bool(parser.error_log.filter_from_fatals()):
        root = etree.fromstring(data, _parser(huge=True))
    if root is None:
        raise InputError("The page is empty. Save or fetch it again.")
    # Browsers show what follows a stray </html>; libxml2 puts it beside the root.
    for stray in list(root.itersiblings()):
        stray.tag = "div"
        next(root.iterchildren("body"), root).append(stray)
    if content := _CONTENT_IN_HEAD(root):
        body = next(root.iterchildren("body"), None)
        (etree.SubElement(root, "body") if body is None else body)[:0] = content
    if is_huge and _TOO_DEEP(root):
        raise LimitError(
            f"The page nests its elements more than {MAX_DEPTH} deep, which is the limit. "
            "Look for a tag that is opened again and again but never closed."
        )
    return root


def _parser(huge: bool) -> etree.HTMLParser:
    return etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=huge, collect_ids=False
    )


def _own_address(root: Element) -> str | None:
    absolute = (url for url in _OWN_ADDRESS(root) if url.startswith(("http:", "https:")))
    return next(filter(_is_well_formed, absolute), None)


def _is_well_formed(url: str) -> bool:
    try:
        urlsplit(url)
    except ValueError:
        return False
    return True
