"""Finding a record's picture: not a logo or an icon, nor the stand-in for one yet to load."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

from uwm.page import Element
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.position import Place
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.voting import Candidate, Weights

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
_DECORATION = re.compile(r"\b(?:logo|icon|avatar|badge|sprite|rating|flag|svg)s?\b", re.IGNORECASE)
_BACKGROUND = re.compile(r"""background[^;]*?url\(\s*['"]?([^'")]+)""", re.IGNORECASE)
# An address may itself hold commas, so only the space or the descriptor after it ends it.
_SOURCE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx]\s*(?:,|$)|,\s|,?\s*$)")
_ICON_SIZE = 40  # pixels


class ImageFinder(Finder):
    """Finds the field of an `image` rule. Its values are addresses as the page writes them."""

    pooled = 0.5
    weights: ClassVar[Weights] = {
        "common": 1.0,
        "varied": 3.0,
        "linked": 0.5,
        "first": 1.0,
        "decoration": -2.0,
        "tiny": -3.0,
    }

    def nominate(self, region: Region) -> list[Candidate]:
        ballot: list[Candidate] = []
        for element in region.iter():
            if source := _source(element):
                sizes = [element.get(side, "") for side in ("width", "height")]
                described = f"{source} {' '.join(hints.names(element))}"
                signals: dict[str, float] = {
                    "linked": any(outer.tag == "a" for outer in region.lineage(element)),
                    "first": not ballot,
                    "decoration": _DECORATION.search(described) is not None,
                    "tiny": any(s.isdecimal() and float(s) < _ICON_SIZE for s in sizes),
                }
                ballot.append(Candidate(source, element, signals, {"varied": source}))
        return ballot

    def is_fit(self, candidate: Candidate) -> bool:
        return not candidate.signals["tiny"]

    def search(self, region: Region) -> list[Candidate]:
        return [picture for picture in self.nominate(region) if not picture.signals["decoration"]]

    def at(self, place: Place, region: Region) -> Field | None:
        blank = None
        for element in place.select(region):
            inner = region.iter("img") if element is None else element.iter("img")
            for holder in inner if element is None else (element, *inner):
                if source := _source(holder):
                    return Field(source, holder)
                blank = Field("", holder)
        return blank


def _source(element: Element) -> str:
    """Return the address of the picture that an element shows, or will once it has loaded."""
    return next((s for s in _sources(element) if _ADDRESS.match(s) and not _STAND_IN.search(s)), "")


def _sources(element: Element) -> Iterator[str]:
    if element.tag != "img":
        for name, value in element.items():
            if name == "style" and (background := _BACKGROUND.search(value)):
                yield background[1].strip()
            elif name in ("data-bg", "data-background", "data-background-image", "poster"):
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
