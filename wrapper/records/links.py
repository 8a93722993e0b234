"""What links say about subtrees: records lead to pages of their own, at addresses of one form."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from uwm.wrapper.records.outline import Node, Outline

_ADDRESS = re.compile(r"\s*(?:\w+:)?(?://([^/?#]*))?/?([^?#]*)\??([^#]*)")
_FIXED_WORD = re.compile(r"\D{1,15}")
_KEY = re.compile(r"(?:^|&)([^=&]*)")


class UrlPattern(NamedTuple):
    """An address without what names one record: /item/41?ref=a and /item/97?ref=b have one form."""

    host: str
    depth: int
    section: str
    keys: tuple[str, ...]

    def in_any_section(self) -> "UrlPattern":
        """Return the form with its first step left open, for sites that put a town there."""
        return UrlPattern(self.host, self.depth, "*", self.keys)


@lru_cache(maxsize=4096)
def link_form(href: str) -> UrlPattern:
    """Return the form of an address."""
    parts = _ADDRESS.match(href)
    assert parts is not None, "every part of the pattern is optional"
    host, path, query = parts.groups()
    steps = path.rstrip("/").split("/")
    names_record = not _FIXED_WORD.fullmatch(steps[-1])
    keys = () if names_record or not query else tuple(_KEY.findall(query)[:2])
    is_section = (len(steps) > 1 or keys) and _FIXED_WORD.fullmatch(steps[0])
    return UrlPattern(host or "", len(steps), steps[0] if is_section else "", keys)


def own_links(outline: Outline, nodes: Sequence[Node]) -> list[list[str]]:
    """Return, for each node, the links that none of the others on its page has."""
    links = [(outline.root_of(node), dict.fromkeys(outline.links_of(node))) for node in nodes]
    counts = Counter([(root, link) for root, each in links for link in each])
    return [[link for link in each if counts[root, link] == 1] for root, each in links]
