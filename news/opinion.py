"""trafilatura's opinion of a page. No other module imports it."""

import logging
import warnings
from copy import deepcopy
from functools import cached_property

import lxml.html
from lxml import etree
from w3lib.encoding import resolve_encoding

from uwm.page import Page

with warnings.catch_warnings():
    # Its downloader, which we never call, warns on import that it cannot use SOCKS.
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura
    from trafilatura.settings import Document
    from trafilatura.utils import detect_encoding

# It logs a warning for every page that has no text, which for a crawler is nothing unusual.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def likely_encoding(html: bytes) -> str | None:
    """Return UTF-8 if the bytes are that, and else the declared or likeliest web encoding."""
    return next(filter(resolve_encoding, detect_encoding(html)), None)


class Opinion:
    def __init__(self, page: Page) -> None:
        self._page = page

    @cached_property
    def text(self) -> list[str]:
        """The pieces of text that it takes for the main content."""
        found = trafilatura.bare_extraction(
            self._tree, favor_precision=True, include_comments=False
        )
        return list(found.body.itertext()) if isinstance(found, Document) else []

    @cached_property
    def metadata(self) -> Document:
        # The extensive search would settle for any year on the page, such as the copyright's.
        return trafilatura.extract_metadata(self._tree, self._page.url, extensive=False)

    @cached_property
    def _tree(self) -> lxml.html.HtmlElement:
        # It takes only lxml.html's kind of element, and an element's kind follows its document.
        tree = lxml.html.Element("html")
        tree.extend(deepcopy(self._page.root))
        # It copies the tree several times, so what it would drop anyway goes first.
        etree.strip_elements(tree, "style", "svg", with_tail=False)
        return tree
