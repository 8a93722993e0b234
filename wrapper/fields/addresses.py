"""Where an element leads, and which picture it shows, as the page writes those addresses."""

import re
from collections.abc import Iterator
from functools import lru_cache

from uwm.page import Element, absolute_link
from uwm.page.classes import markup_names, name_words
from uwm.wrapper.fields.region import Region

PICTURE_TAGS = ("img", "amp-img")

# Cards that a script makes clickable keep their address in one of the later ones.
_LINK_ATTRIBUTES = ("href", "data-href", "data-url", "data-link")
_GOES_TO = re.compile(r"""(?:location(?:\.href)?\s*=|\bopen\()\s*['"]([^'"]+)['"]\s*(?:[;,)]|$)""")
_NOWHERE = re.compile(r"#[a-z]{0,4}")  # such as #none or #top
_ACTION = re.compile(
    r"(?<![a-z])(?:cart|basket|wish_?list|favou?rites?|bookmark|compare|log_?in|sign_?in|vote"
    r"|sharer?|report|intent)(?![a-z])",
    re.IGNORECASE,
)
_SIDE = re.compile(
    r"[/?&](?:compan(?:y|ies)|employer|seller|dealer|agent|author|user|member|profile|brand"
    r"|category|tag(?:ged)?|search)(?:s|list|_?id)?(?:[/=?.]|$)",
    re.IGNORECASE,
)

# Each lazy-loading script has its own attribute: data-src, data-original, data-lazy-srcset...
_LAZY = re.compile(r"(?!src(?:set)?$).*(?:src|lazy|original)")
_PERHAPS_LAZY = re.compile(r"data-.*(?:image|img|thumb|url|echo)")
_NOT_MAIN = re.compile(r"hover|fallback|error|placeholder|default|second|alt|low|lqip")
_ADDRESS = re.compile(r"(?!data:|blob:|about:)(?:https?://|/|[^\s{\[]*[/.][^\s\d])", re.IGNORECASE)
_STAND_IN = re.compile(
    r"placeholder|(?:^|[/_.-])(?:blank|spacer|pixel|1x1|transparent|clear|empty|gr[ae]y|loading"
    r"|loader|spinner|wait|lazy(?:load)?|no[_-]?(?:image|img|photo|pic))[\d_x-]*\.(?:gif|png|svg|jpe?g)",
    re.IGNORECASE,
)
_BACKGROUND = re.compile(r"""background[^;]*?url\(\s*['"]?([^'")]+)""", re.IGNORECASE)
_BACKGROUND_ATTRIBUTES = ("data-bg", "data-background", "data-background-image", "poster")
# An address may itself hold commas, so only the space or the descriptor after it ends it.
_SOURCE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx]\s*(?:,|$)|,\s|,?\s*$)")
_DECORATION = re.compile(r"\b(?:logo|icon|avatar|badge|sprite|rating|flag|svg)s?\b", re.IGNORECASE)
_ICON_SIZE = 40  # pixels

ADDRESS_ATTRIBUTES = frozenset({*_LINK_ATTRIBUTES, "onclick", "style", *_BACKGROUND_ATTRIBUTES})
"""An element that is no picture and has none of these has no address of either kind."""


def link_of(element: Element) -> str:
    """Return the address that an element leads to, or nothing."""
    for name in _LINK_ATTRIBUTES:
        href = element.get(name)
        if not href or (href[0] == "#" and _NOWHERE.fullmatch(href)):
            continue
        # Most need no closer look, which is slow.
        if href.startswith(("/", "http")) or absolute_link(href, None):
            return href
    scripted = _GOES_TO.search(element.get("onclick", ""))
    return scripted[1] if scripted and absolute_link(scripted[1], None) else ""


def link_around(region: Region) -> str:
    """Return the address of a link that has the record inside it, or nothing."""
    parent = region.parent
    outer = () if parent is None else (parent, *parent.iterancestors("a"))
    return next((link_of(element) for element in outer if element.tag == "a"), "")


def is_side_link(href: str) -> bool:
    """Whether an address seems to lead to a seller, an author or a category."""
    return _SIDE.search(href) is not None


def is_action(href: str) -> bool:
    """Whether an address seems to do something, such as adding to a cart or sharing."""
    return _ACTION.search(href) is not None


def is_tiny(picture: Element) -> bool:
    """Whether a picture is set at the size of an icon."""
    sizes = (picture.get(side, "") for side in ("width", "height"))
    return any(size.isdecimal() and float(size) < _ICON_SIZE for size in sizes)


def is_decoration(picture: Element, source: str) -> bool:
    """Whether a picture's names or its address call it a logo, an icon or the like."""
    names = " ".join(name_words(markup_names(picture)))
    return _DECORATION.search(f"{source} {names}") is not None


def picture_of(element: Element) -> str:
    """Return the address of the picture that an element shows, or will once it has loaded."""
    for source in _sources(element):
        if _ADDRESS.match(source) and not _STAND_IN.search(source):
            return source
    return ""


def _sources(element: Element) -> Iterator[str]:
    if element.tag not in PICTURE_TAGS:
        for name, value in element.items():
            if name == "style" and (background := _BACKGROUND.search(value)):
                yield background[1].strip()
            elif name in _BACKGROUND_ATTRIBUTES:
                yield value.strip()
        return
    yield from _own_sources(element)
    # libxml2 does not know that `source` is empty, so the `img` may lie inside it.
    parent = next((outer for outer in element.iterancestors() if outer.tag != "source"), element)
    for twin in parent.iterfind(".//source" if parent.tag == "picture" else "noscript/img"):
        yield from _own_sources(twin)


def _own_sources(element: Element) -> Iterator[str]:
    for name in _source_attributes(tuple(element.keys())):
        if value := element.get(name, "").strip():
            yield _largest(value) if name.endswith("set") else value


@lru_cache(maxsize=256)
def _source_attributes(names: tuple[str, ...]) -> list[str]:
    """Return the attributes that may hold an image's address, the likeliest first."""
    main = sorted((name for name in names if not _NOT_MAIN.search(name)), key=len)
    return [*filter(_LAZY.match, main), "src", "srcset", *filter(_PERHAPS_LAZY.match, main)]


def _largest(srcset: str) -> str:
    sources = _SOURCE.findall(srcset)
    return str(max(sources, key=lambda source: (len(source[1]), source[1]), default=[""])[0])
