"""The picture that a page shows between its headline and the start of its story."""

import re
from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import outwards
from uwm.news.claims import GOOD, STRONG, Claim
from uwm.news.text import names_of
from uwm.page import Element

_LEADING = {"<figure>", "<picture>", "hero", "featured", "lead", "main", "cover"}
_NARROWEST = 300
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_CANDIDATE = re.compile(r"(\S+?),?\s+(\d+)w")


def claims(page: AnalysedPage) -> Iterator[Claim]:
    if page.headline is None or not page.story:
        return
    first, last = page.layout.spans[page.headline].start - 2, page.head.stop + 1
    for image in page.root.iter("img"):
        place = page.layout.spans.get(image)
        if place is not None and first <= place.start <= last and _is_leading(image, page):
            # It outweighs the picture for sharing, which may be a card with the logo on it.
            yield Claim("image", _source(image), STRONG + GOOD)
            return


def _is_leading(image: Element, page: AnalysedPage) -> bool:
    width = image.get("width", "")
    if page.regions.of(image) - {"caption", "media"} or not _source(image):
        return False
    if width.isascii() and width.isdigit():
        return len(width) > 4 or int(width) >= _NARROWEST
    return any(names_of(box) & _LEADING for box in outwards(image, 3))


def _source(image: Element) -> str | None:
    """Return the largest rendition. A picture that loads late has a stand-in as its `src`."""
    if sizes := _CANDIDATE.findall(image.get("data-srcset") or image.get("srcset", "")):
        return str(max(sizes, key=lambda size: float(size[1]))[0]).lstrip(",")
    return next((s for s in map(image.get, _SOURCES) if s and not s.startswith("data:")), None)
