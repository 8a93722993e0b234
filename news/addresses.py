"""What the form of an address says about its page."""

import re
from urllib.parse import unquote, urlsplit

_INDEX_WORD = re.compile(
    r"/(?:tags?|topics?|categor(?:y|ies)|sections?|authors?|search|collections?|products?|shop)/"
)
_INDEX = re.compile(rf"{_INDEX_WORD.pattern}[^/]*/?$|/page/\d+|[?&](?:page|paged|q|s)=")
_HOME = re.compile(
    r"/?(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|home|default)(?:\.\w+|/)?)?", re.I
)
# A few plain words, as in /news/technology. An article needs more to tell it from the rest.
_PLAIN = re.compile(r"(?:/[^\W\d_]+(?:-[^\W\d_]+)?)+(?:/|\.html?)?")
_SLUG = re.compile(r"(?:[^\W_]+[-_]){4}|\d{5}|/20\d\d/\d\d?/.")


def path_of(url: str) -> str:
    """Return what follows the host, without a fragment."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    return unquote(f"{parts.path}?{parts.query}".removesuffix("?"))


def is_home(url: str) -> bool:
    """Say whether it is a site's front page, perhaps in one of its languages."""
    return _HOME.fullmatch(path_of(url)) is not None


def is_index(url: str) -> bool:
    """Say whether it names a tag, a search, a later page of a list or the like."""
    path = path_of(url)
    return bool(_INDEX.search(path) or (is_plain(url) and _INDEX_WORD.search(path)))


def is_plain(url: str) -> bool:
    return _PLAIN.fullmatch(path_of(url)) is not None


def has_slug(url: str) -> bool:
    """Say whether it has many words, a serial number or a month, as a story's address does."""
    return _SLUG.search(path_of(url)) is not None
