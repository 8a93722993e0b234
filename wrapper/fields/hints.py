"""What an element's tag, classes and style say about its content."""

import re
from functools import lru_cache

from uwm.page import Element
from uwm.page import is_hidden as is_hidden

# Attributes in which sites name the parts of their templates, mostly for their own tests.
NAMING_ATTRIBUTE = re.compile(r"itemprop|data-(?:test|qa|cy$|e2e|auto|mark|name$|role|component)")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def names(element: Element) -> frozenset[str]:
    """Return the words in its class and like attributes: `oldPrice` has `old` and `price`."""
    return words(" ".join([value for name, value in element.items() if _is_naming(name)]))


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    """Split identifiers into lower-case words."""
    return frozenset(word.lower() for word in _WORD.findall(text))


def is_struck(element: Element) -> bool:
    """Whether its own markup strikes it out."""
    return (
        element.tag in ("s", "del", "strike")
        or "line-through" in element.get("style", "")
        or _striking(element.get("class", ""))
    )


@lru_cache(maxsize=4096)
def _is_naming(attribute: str) -> bool:
    return attribute in ("class", "id") or NAMING_ATTRIBUTE.match(attribute) is not None


@lru_cache(maxsize=4096)
def _striking(classes: str) -> bool:
    return re.search(r"strike|line-?through|crossed", classes, re.IGNORECASE) is not None
