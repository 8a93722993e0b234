"""HTML as a tree, its visible text, and clean links."""

from uwm.page.decoding import decode
from uwm.page.hidden import Visibility, is_hidden
from uwm.page.links import absolute_link, clean_link
from uwm.page.parsing import MAX_PAGE_BYTES, Element, Page, check_size, parse_page
from uwm.page.scripts import needs_browser
from uwm.page.text import UNSEEN, fold, visible_text

__all__ = [
    "MAX_PAGE_BYTES",
    "UNSEEN",
    "Element",
    "Page",
    "Visibility",
    "absolute_link",
    "check_size",
    "clean_link",
    "decode",
    "fold",
    "is_hidden",
    "needs_browser",
    "parse_page",
    "visible_text",
]
