"""Bytes as text."""

from w3lib.encoding import html_to_unicode, resolve_encoding

from uwm.errors import InputError


def decode(html: bytes, encoding: str | None = None, content_type: str | None = None) -> str:
    """Decode a page as a browser does.

    A byte-order mark decides first; then `encoding`, the user's word; then `content_type`, the
    server's header; then the page's own declaration; then the bytes.
    """
    return encoding_and_text(html, encoding, content_type)[1]


def encoding_and_text(
    html: bytes, encoding: str | None = None, content_type: str | None = None
) -> tuple[str, str]:
    """Do as `decode` does, and name the encoding that was used."""
    if encoding:
        if resolve_encoding(encoding) is None:
            raise InputError(
                f"{encoding!r} is not a known encoding. Try one like utf-8 or windows-1252."
            )
        content_type = f"text/html; charset={encoding}"
    return html_to_unicode(content_type, html)
