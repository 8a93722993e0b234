"""What an element's tag, classes and style say about its content."""

import re
from functools import lru_cache

from uwm.page import Element

# Attributes in which sites name the parts of their templates.
NAMING_ATTRIBUTES = (
    "itemprop",
    "data-testid",
    "data-test-id",
    "data-test",
    "data-qa",
    "data-cy",
    "data-automation",
    "data-marker",
    "data-name",
    "data-role",
)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_HIDDEN_CLASS = re.compile(
    r"(?:^|\s)(?:hidden|hide|d-none)(?!\S)(?!.*(?:block|flex|inline))"
    r"|sr-only|screen-?reader|visually-?hidden|off-?screen",
    re.IGNORECASE,
)
_NAMING = frozenset({"class", "id", *NAMING_ATTRIBUTES})


def names(element: Element) -> frozenset[str]:
    """Return the words in its class and like attributes: `oldPrice` has `old` and `price`."""
    return words(" ".join([value for name, value in element.items() if name in _NAMING]))


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    """Split identifiers into lower-case words."""
    return frozenset(word.lower() for word in _WORD.findall(text))


def is_hidden(element: Element) -> bool:
    """Whether its own markup keeps it off the screen."""
    style = element.get("style")
    return (
        (style is not None and _HIDDEN_STYLE.search(style) is not None)
        or element.get("hidden") is not None
        or _hiding(element.get("class", ""))
    )


def is_struck(element: Element) -> bool:
    """Whether its own markup strikes it out."""
    return (
        element.tag in ("s", "del", "strike")
        or "line-through" in element.get("style", "")
        or _striking(element.get("class", ""))
    )


@lru_cache(maxsize=4096)
def _hiding(classes: str) -> bool:
    return _HIDDEN_CLASS.search(classes) is not None


@lru_cache(maxsize=4096)
def _striking(classes: str) -> bool:
    return re.search(r"strike|line-?through|crossed", classes, re.IGNORECASE) is not None
