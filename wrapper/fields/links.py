"""Finding a record's link: the one to its own page, not to its seller or a shopping cart."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import ClassVar

from uwm.page import Element, absolute_link
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.position import Place
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.voting import Candidate, Weights

# Cards that a script makes clickable keep their address in one of the later ones.
_ADDRESS_ATTRIBUTES = ("href", "data-href", "data-url", "data-link")
_GOES_TO = re.compile(r"""(?:location(?:\.href)?\s*=|\bopen\()\s*['"]([^'"]+)['"]\s*(?:[;,)]|$)""")
_NOWHERE = re.compile(r"#[a-z]{0,4}")  # such as #none or #top

_ACTION = re.compile(
    r"(?<![a-z])(?:cart|basket|wish_?list|favou?rites?|bookmark|compare|log_?in|sign_?in|vote|share"
    r"|report)(?![a-z])",
    re.IGNORECASE,
)


_SIDE = re.compile(
    r"[/?&](?:compan(?:y|ies)|employer|seller|dealer|agent|author|user|member|profile|brand"
    r"|category|tag(?:ged)?|search)(?:s|list|_?id)?(?:[/=?.]|$)",
    re.IGNORECASE,
)


class LinkFinder(Finder):
    """Finds the field of a `link` rule. Its values are addresses as the page writes them."""

    pooled = 0.7
    weights: ClassVar[Weights] = {
        "common": 2.0,
        "varied": 4.0,
        "titled": 3.0,  # the title links to this address
        "on_title": 1.5,  # and this is that very link
        "repeated": 1.0,  # the record links to it more than once
        "pictured": 0.5,
        "first": 0.5,
        "action": -2.0,  # such as "add to favourites"
        "side": -1.0,
        "in_page": -2.0,
    }

    def __init__(self, titles: Mapping[Region, Element | None]) -> None:
        """`titles` has the element of each record's title, where that is known."""
        self._titles = titles

    def nominate(self, region: Region) -> list[Candidate]:
        links = addresses(region.iter("a")) or addresses(region.iter())
        if not links:
            around = _around(region)
            return [Candidate(around, None, {}, {"varied": around})] if around else []
        counts = Counter(links.values())
        on_title = self._title_link(region, links)
        first = next(iter(links))
        return [
            Candidate(
                href,
                link,
                {
                    "titled": on_title is not None and href == links[on_title],
                    "on_title": link is on_title,
                    "repeated": counts[href] > 1,
                    "pictured": next(link.iter("img"), None) is not None,
                    "first": link is first,
                    "action": _ACTION.search(f"{href} {link.get('class', '')}") is not None,
                    "side": is_side_link(href),
                    "in_page": href.startswith("#"),
                },
                {"varied": href},
            )
            for link, href in links.items()
        ]

    def search(self, region: Region) -> list[Candidate]:
        ballot = self.nominate(region)
        return [link for link in ballot if link.signals.get("titled") or not _is_aside(link.value)]

    def at(self, place: Place, region: Region) -> Field | None:
        for element in place.select(region):
            if element is None:
                href = _around(region)
            else:
                href = _address(element) or next(filter(None, map(_address, element.iter("a"))), "")
            if href:
                return Field(href, element)
        return None

    def _title_link(self, region: Region, links: Mapping[Element, str]) -> Element | None:
        title = self._titles.get(region)
        if title is None:
            return None
        return next((e for e in (*region.lineage(title), *title.iter("a")) if e in links), None)


def _is_aside(href: str) -> bool:
    return is_side_link(href) or _ACTION.search(href) is not None


def is_side_link(href: str) -> bool:
    """Whether an address seems to lead to a seller, an author or a category."""
    return _SIDE.search(href) is not None


def addresses(elements: Iterable[Element]) -> dict[Element, str]:
    """Return those of the elements that lead somewhere, each with its address."""
    return {element: href for element in elements if (href := _address(element))}


def _address(element: Element) -> str:
    for name in _ADDRESS_ATTRIBUTES:
        href = element.get(name)
        if href and _NOWHERE.fullmatch(href):
            continue
        # Most need no closer look, which is slow.
        if href and (href.startswith(("/", "http")) or absolute_link(href, None)):
            return href
    scripted = _GOES_TO.search(element.get("onclick", ""))
    return scripted[1] if scripted and absolute_link(scripted[1], None) else ""


def _around(region: Region) -> str:
    """Return the address of a link that has the record inside it."""
    parent = region.parent
    outer = () if parent is None else (parent, *parent.iterancestors("a"))
    return next((_address(element) for element in outer if element.tag == "a"), "")
