"""What browsers add to a page, or wrap around it, when they save it."""

import email
import re
from typing import NamedTuple

from lxml import etree

# Chrome, Edge and Internet Explorer write the first form, the SingleFile extension the second.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)\s"
)
_MHTML = re.compile(rb"(?:From|MIME-Version|Subject):[^\0]*?multipart/related", re.IGNORECASE)
_PREAMBLE = 2048
# Where Chrome and Safari, Edge, and Firefox keep the text of a JSON document that they show.
_VIEWED = etree.XPath(
    "string(body[count(*) < 5]/*[1]/self::*[self::pre or self::div[@hidden] or @id = 'content']"
    "[not(../*//a[@href])]/descendant-or-self::*[self::pre or @hidden or @id = 'json'])",
    smart_strings=False,
)


class Document(NamedTuple):
    """A page's bytes, with what was known about them when they were fetched."""

    html: bytes
    url: str | None = None
    content_type: str | None = None


def unpack_archive(data: bytes) -> Document | None:
    """Return the page inside an MHTML file ("Webpage, Single File"), or None for other data."""
    if not _MHTML.match(data, 0, _PREAMBLE):
        return None
    for part in email.message_from_bytes(data).walk():
        html = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(html, bytes):
            return Document(html, part["Content-Location"], part["Content-Type"])
    return None


def saved_from(html: str) -> str | None:
    """Return the address that a browser noted at the top of a saved page."""
    note = _SAVED_FROM.search(html, 0, _PREAMBLE)
    return note[1] if note else None


def json_in_viewer(root: etree._Element) -> str:
    """Return the text that a page shows if it is built like a browser's view of JSON, or ""."""
    return str(_VIEWED(root))
