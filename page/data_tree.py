"""JSON as the same kind of tree as HTML: keys become classes, and HTML in strings is parsed."""

import html
import re
from urllib.parse import unquote

from lxml import etree

from uwm.page.data import Data

_MARKUP = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<(script|style)\b.*?(?:</\1>|$)|</?([a-zA-Z]\w*)[^<>]*>|<!--[^<>]*-->", re.S)
_WITHIN_WORDS = frozenset({"b", "em", "i", "mark", "span", "strong", "sub", "sup", "u", "font"})
_ENTITY = re.compile(r"&#?\w+;")
# Control characters and lone halves of a surrogate pair: JSON can spell them, but no store can.
_UNSTORABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# With the 256 levels that the HTML in a string may add, this stays within MAX_DEPTH.
_DEEPEST = 140


def plain_text(text: str) -> str:
    """Return a JSON string as a reader would see it: no tags or entities, and spaces folded."""
    if "<" in text and _MARKUP.search(text):
        text = _TAG.sub(lambda tag: "" if tag[2] in _WITHIN_WORDS else " ", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if "</" in text:
            text = _TAG.sub(" ", html.unescape(text))
    if "%20" in text and " " not in text and "/" not in text:
        text = unquote(text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_UNSTORABLE.sub(" ", text).split())


def is_plain(text: str) -> bool:
    """Whether `plain_text` would do no more to a string than trim it."""
    return text.isprintable() and not any(mark in text for mark in ("<", "&", "%20", "  "))


def is_markup(text: str) -> bool:
    """Whether a string is HTML."""
    return "<" in text and _MARKUP.search(text) is not None


def is_mostly_html(data: Data) -> bool:
    """Whether most of the text in `data` is HTML, other than the descriptions of records."""
    balance = 0
    seen = set()
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            balance += len(value) if is_markup(value) else -len(value)
        elif isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                pending += value.values()
            else:
                pending += (each for each in value if not _has_title(each))
    return balance > 0


def _has_title(member: Data) -> bool:
    return isinstance(member, dict) and len(member) > 3 and ("title" in member or "name" in member)


def data_tree(data: Data) -> etree._Element:
    """Return `data` as a page: an array is a `ul` of `li`, and each key a `div` of that class."""
    root = etree.HTML("<html><body></body></html>")
    _add(root[0], "div", "", data, 0, set())
    return root


def _add(
    parent: etree._Element, tag: str, key: str, value: Data, depth: int, seen: set[int]
) -> None:
    if value is None or depth > _DEEPEST or id(value) in seen:
        return
    element = etree.SubElement(parent, "ul" if isinstance(value, list) and tag != "li" else tag)
    if key:
        name = _UNSTORABLE.sub("", key)
        element.attrib.update({"class": "-".join(name.split()), "title": name})
    if isinstance(value, dict):
        seen.add(id(value))
        for name, member in value.items():
            _add(element, "div", name, member, depth + 1, seen)
    elif isinstance(value, list):
        seen.add(id(value))
        for member in value:
            _add(element, "li", "", member, depth + 1, seen)
    elif isinstance(value, str) and is_markup(value):
        _add_html(element, value)
    else:
        element.text = plain_text(value) if isinstance(value, str) else str(value).lower()


def _add_html(element: etree._Element, markup: str) -> None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(f"<body>{_UNSTORABLE.sub(' ', markup)}".encode(), parser)
    for body in page.iter("body"):
        element.text = _UNSTORABLE.sub(" ", body.text or "")
        element.extend(body)
