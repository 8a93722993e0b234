"""What a page says about itself to machines: its meta tags and its JSON-LD."""

import json
import re
from collections.abc import Iterator
from typing import Any

from uwm.news.text import tidy
from uwm.page import Element

Node = dict[str, Any]

_STORY_TYPE = re.compile(r"article|posting$|^report$|^review$|^news$|^blogpost$")
_LOOSE_MEMBER = re.compile(r'"(@type|headline|datePublished)"\s*:\s*"([^"]*)"')


class Metadata:
    def __init__(self, root: Element) -> None:
        self.tags: dict[str, list[str]] = {}
        for meta in root.iter("meta"):
            names = {meta.get(key) for key in ("property", "name", "http-equiv")}
            if content := tidy(meta.get("content")):
                for name in filter(None, names):
                    self.tags.setdefault(name.strip().lower(), []).append(content)
        self.nodes = [node for script in root.iter("script") for node in _read_script(script)]
        self._by_id = {n["@id"]: n for n in self.nodes if isinstance(n.get("@id"), str)}
        self.stories = [n for n in self.nodes if any(map(is_story_type, types_of(n)))]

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


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _read_script(script: Element) -> Iterator[Node]:
    if "ld+json" not in script.get("type", "").lower() or not script.text:
        return
    text = script.text.replace("<![CDATA[", "")
    start = re.search(r"[\[{]", text)
    try:
        # Sites leave line breaks in strings, and a semicolon or a comment after the value.
        data, _ = json.JSONDecoder(strict=False).raw_decode(text, start.start() if start else 0)
    except (ValueError, RecursionError):
        # One unescaped quote is common, and should not cost the date.
        data = dict(reversed(_LOOSE_MEMBER.findall(text)))
    pending = _listed(data)
    for node in pending:
        if isinstance(node, dict):
            pending += _listed(node.get("@graph")) + _listed(node.get("mainEntity"))
            yield node
