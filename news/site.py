"""The names by which a site calls itself, which are neither headline nor author."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from uwm.news.addresses import is_home
from uwm.news.metadata import Metadata, types_of
from uwm.news.text import comparison_key
from uwm.page import Page, visible_text

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«›/~>]|::?|--)\s+|\s*[|｜ㅣ]\s*")
_SHORTEST_HEADLINE = 4  # words


class SiteNames:
    def __init__(self, page: Page, metadata: Metadata) -> None:
        names = [metadata.tag(name) for name in ("og:site_name", "application-name")]
        for node in metadata.nodes:
            names += metadata.values(node, "publisher", "name")
            if "website" in types_of(node):
                names += metadata.values(node, "name", "@value")
        host = (urlsplit(page.url or "").hostname or "").removeprefix("www.")
        names += [host, *host.split(".")[:-1], *_mastheads(page)]
        names += [part for name in names for part in _SEPARATOR.split(name)[:1]]
        # Some templates put the page's title where the site's name belongs.
        title = metadata.tag("og:title")
        if len(title.split()) >= _SHORTEST_HEADLINE and title != metadata.tag("og:site_name"):
            names = [name for name in names if not name.startswith(title)]
        self._names = set(map(comparison_key, names)) - {""}

    def is_called(self, text: str) -> bool:
        """Say whether `text` is the site's name, give or take a word such as "The" or "News"."""
        key = comparison_key(text)
        return key in self._names or any(
            min(len(name), len(key)) > 3 and abs(len(name) - len(key)) <= 7
            for name in self._names
            if name in key or key in name
        )

    def strip_from(self, title: str) -> str:
        """Return `title` without the site's name and whatever follows it, as in "A | Site | B"."""
        for match in _SEPARATOR.finditer(title):
            following = _SEPARATOR.split(title[match.end() :], maxsplit=1)[0]
            is_bar = match[0].strip() in "|｜ㅣ" and match.start() > len(title) / 2
            if match.start() and (is_bar or self.is_called(following)):
                return title[: match.start()]
        first = _SEPARATOR.search(title)
        return title[first.end() :] if first and self.is_called(title[: first.start()]) else title


def parts_of(title: str) -> list[str]:
    """Return the pieces of a title such as "Headline - Section - Site"."""
    return _SEPARATOR.split(title)


def _mastheads(page: Page) -> Iterator[str]:
    """Yield the texts of the first headings that link to the front page."""
    for heading in islice(page.root.iter("h1", "h2"), 3):
        for anchor in (*heading.iter("a"), *heading.iterancestors("a")):
            address = anchor.get("href", "").strip()
            link = page.link(address) or address
            if address and "#" not in address and is_home(link) and link != page.url:
                yield visible_text(anchor)
