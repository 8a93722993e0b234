"""What a page says about itself to machines: its meta tags and its JSON-LD."""

import re
from functools import cached_property
from itertools import islice
from typing import Any

from uwm.news.addresses import path_of
from uwm.news.text import as_paragraphs, overlap, tidy, words
from uwm.page import Page, visible_text
from uwm.page.embedded import linked_data

Node = dict[str, Any]

_STORY_TYPE = re.compile(r"article|posting$|^report$|^review$|^news$|^blogpost$")


class Metadata:
    def __init__(self, page: Page) -> None:
        self.tags: dict[str, list[str]] = {}
        for meta in page.root.iter("meta"):
            names = {meta.get(key) for key in ("property", "name", "http-equiv")}
            if content := tidy(meta.get("content")):
                for name in filter(None, names):
                    self.tags.setdefault(name.strip().lower(), []).append(content)
        self.nodes: list[Node] = linked_data(page)
        for node in self.nodes:
            self.nodes += [n for n in _listed(node.get("mainEntity")) if isinstance(n, dict)]
        self._by_id = {n["@id"]: n for n in self.nodes if isinstance(n.get("@id"), str)}
        stories = [n for n in self.nodes if any(map(is_story_type, types_of(n)))]
        titles = [
            self.tag("og:title"),
            *map(visible_text, islice(page.root.iter("title", "h1"), 4)),
        ]
        own = [node for node in stories if _has_title(node, titles)]
        self.stories = own or [node for node in stories if not _is_at_other_address(node, page)]
        """The page's own articles, without those that it only recommends."""

    @cached_property
    def article_body(self) -> str:
        """The story's text in the JSON-LD, a paragraph a line."""
        bodies = (body for node in self.stories for body in _listed(node.get("articleBody")))
        text = next((body for body in bodies if isinstance(body, str) and body.strip()), "")
        return as_paragraphs(text)

    def tag(self, *names: str) -> str:
        """Return the content of the first of these meta tags that the page has."""
        return next((self.tags[name][0] for name in names if name in self.tags), "")

    def values(self, node: Node, member: str, inner: str) -> list[str]:
        """Return a member's texts. Where it holds objects or references, their `inner` member."""
        found = []
        for value in _listed(node.get(member)):
            if isinstance(value, str) and value in self._by_id:
                value = self._by_id[value]
            if isinstance(value, dict):
                target = value if inner in value else self._by_id.get(str(value.get("@id")), {})
                found += _listed(target.get(inner))
            else:
                found.append(value)
        return list(filter(None, map(tidy, found)))


def types_of(node: Node) -> list[str]:
    """Return a node's schema.org types in small letters."""
    return [str(name).rpartition("/")[2].lower() for name in _listed(node.get("@type"))]


def is_story_type(name: str) -> bool:
    return _STORY_TYPE.search(name) is not None and "forum" not in name


def _has_title(node: Node, titles: list[str]) -> bool:
    """Say whether a story's headline is much like one of `titles`. With none, it may be."""
    headline = set(words(tidy(node.get("headline") or node.get("name"))))
    return any(2 * len(headline.intersection(words(title))) >= len(headline) for title in titles)


def _is_at_other_address(node: Node, page: Page) -> bool:
    given = node.get("url") or node.get("mainEntityOfPage")
    link = page.link(tidy(given.get("@id") if isinstance(given, dict) else given))
    if not (link and page.url):
        return False
    ours, theirs = (set(words(path_of(each).partition("?")[0])) for each in (page.url, link))
    return not (ours <= theirs or theirs <= ours) and overlap(ours, theirs) < 0.6


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
