"""The data that a page carries in its scripts and attributes. Nothing is executed."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from uwm.page.data import Data, unpacked
from uwm.page.javascript import literals, loose_value, string_at
from uwm.page.parsing import Element, Page
from uwm.page.references import flight_props, from_astro, from_flattened, has_cache, resolved

DOCUMENT = "document"
"""The name of the data of a page that is itself JSON."""
LINKED_DATA = "ld+json"
FLIGHT = "__next_f"
_ROUTER = "__reactRouterContext"

_FLIGHT_CHUNK = re.compile(r"__next_f\.push\(\[1,\s*")
_ROUTER_CHUNK = re.compile(r"streamController\.enqueue\(")
_DATA_START = re.compile(r"(?:\s|<!--|<!\[CDATA\[|/\*.*?\*/|//[^\n]*\n)*+(?=[\[{])", re.DOTALL)
_ENCODED = re.compile(r"[\[{\s]*+&(?:quot|#34|#x22|q);")
_ANGULAR_ENTITIES = {"&q;": '"', "&s;": "'", "&l;": "<", "&g;": ">", "&a;": "&"}
_ATTRIBUTES = etree.XPath("//@*[starts-with(., '{') or starts-with(., '[')][string-length() > 30]")
_NAMED_ATTRIBUTES = etree.XPath("//@*[name() = $name]")
_TEXT_HOLDERS = ("script", "textarea", "code")


class Embedded(NamedTuple):
    """One piece of a page's data. Several may have one name."""

    name: str
    """A script's id or variable, `ld+json`, an attribute as in `@data-props`, or `document`."""
    data: Data


def embedded_data(page: Page, holding: str = "") -> Iterator[Embedded]:
    """Yield a page's data, decoding each piece only when it is reached.

    Scripts and attributes without the text `holding` are passed over.
    """
    if page.data is not None:
        yield Embedded(DOCUMENT, page.data)
        return
    for element in page.root.iter(*_TEXT_HOLDERS):
        if (text := element.text) and holding in text:
            yield from _in_element(element, text)
    yield from (Embedded(FLIGHT, props) for props in _flight(page, holding))
    for value in _ATTRIBUTES(page.root):
        if holding in value:
            yield from _in_attribute(value)


def data_named(page: Page, name: str) -> list[Data]:
    """Return the pieces of a page's data that have this name, without decoding the others."""
    if page.data is not None:
        return [page.data] if name == DOCUMENT else []
    if name == FLIGHT:
        return _flight(page)
    if name.startswith("@"):
        values = _NAMED_ATTRIBUTES(page.root, name=name[1:])
        return [each.data for value in values for each in _in_attribute(value)]
    return [
        each.data
        for element in page.root.iter(*_TEXT_HOLDERS)
        if (text := element.text) and (name == _own_name(element) or name in text)
        for each in _in_element(element, text)
        if each.name == name
    ]


def linked_data(page: Page) -> list[dict[str, Data]]:
    """Return the page's top-level JSON-LD objects, those in arrays and in a `@graph` included."""
    return [
        each.data
        for script in page.root.iter("script")
        if script.text and _own_name(script) == LINKED_DATA
        for each in _in_element(script, script.text)
    ]


def _own_name(element: Element) -> str:
    if LINKED_DATA in element.get("type", "").lower():
        return LINKED_DATA
    name = element.get("id", "")
    # An id with a long number in it is made anew for each page.
    return name if name and not re.search(r"\d{3}|\s", name) else str(element.tag)


def _in_element(element: Element, text: str) -> Iterator[Embedded]:
    name = _own_name(element)
    if (data := _whole(text)) is not None:
        if name == LINKED_DATA:
            yield from (Embedded(name, each) for each in _top_objects(data))
        else:
            yield Embedded(name, resolved(data, has_cache(text)))
    elif element.tag != "script" or FLIGHT in text[:40]:
        return
    elif _ROUTER in text[:40] and (chunk := _ROUTER_CHUNK.search(text)):
        with suppress(ValueError, RecursionError):
            if isinstance(values := unpacked(string_at(text, chunk.end())[0]), list):
                yield Embedded(_ROUTER, from_flattened(values))
    elif name != LINKED_DATA:
        may_have_cache = has_cache(text)
        yield from (Embedded(key, resolved(data, may_have_cache)) for key, data in literals(text))


def _whole(text: str) -> Data | None:
    """Return the data that a text consists of, or None if it is something else, such as code."""
    if not (start := _DATA_START.match(text)):
        return None
    text = text[start.end() :]
    if encoded := _ENCODED.match(text):
        if encoded[0].endswith("&q;"):
            text = re.sub("&[qslga];", lambda entity: _ANGULAR_ENTITIES[entity[0]], text)
        else:
            text = html.unescape(text)
    try:
        return loose_value(text)
    except (ValueError, RecursionError):
        return None


def _top_objects(data: Data) -> Iterator[dict[str, Data]]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value[::-1]
        elif isinstance(value, dict):
            if "@graph" not in value or "@type" in value:
                yield value
            pending.append(value.get("@graph"))


def _in_attribute(value: Data) -> Iterator[Embedded]:
    """`value` is an attribute's text as XPath gives it, which knows its name and element."""
    if isinstance(data := unpacked(str(value)), dict | list):
        is_astro = value.getparent().tag == "astro-island"
        with suppress(RecursionError):
            yield Embedded(f"@{value.attrname}", from_astro(data) if is_astro else data)


def _flight(page: Page, holding: str = "") -> list[dict[str, Data]]:
    texts = (script.text or "" for script in page.root.iter("script"))
    scripts = [text for text in texts if FLIGHT in text[:40]]
    if not any(holding in script for script in scripts):
        return []
    chunks = []
    for script in scripts:
        for chunk in _FLIGHT_CHUNK.finditer(script):
            with suppress(ValueError):
                chunks.append(string_at(script, chunk.end())[0])
    return flight_props("".join(chunks))
