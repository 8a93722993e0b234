"""Addresses made absolute, and rid of what only tracks the visitor."""

import re
from functools import lru_cache
from urllib.parse import urljoin

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_BREAKS = re.compile(r"[\t\r\n]")
# Only names that advertising and analytics services own. Whether a site's own parameter matters
# can be told only by comparing its links.
_TRACKING = re.compile(
    r"(?:utm_\w+|(?:pk|mtm)_(?:campaign|source|medium|kwd|keyword|content|cid)|mc_[ce]id"
    r"|(?:g|d|fb|ms|y|tw|tt)cl[k]?id|[gw]braid|gad_source|srsltid|igshid|mkt_tok"
    r"|_ga|_gl|_hsenc|_hsmi|phpsessid|jsessionid)=",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#;]*", re.IGNORECASE)


def absolute_link(href: str, base: str | None) -> str | None:
    """Resolve `href`. Return None if it leads nowhere, or not to the web (`javascript:`, `file:`).

    With no `base`, a relative address stays as it is.
    """
    href = href.strip()
    if not href.isprintable():
        href = _BREAKS.sub("", href)
    if href.startswith(("https://", "http://")):
        return href
    if href in ("", "#", "#!"):
        return None
    if (scheme := _SCHEME.match(href)) and scheme[0].lower() not in ("http:", "https:"):
        return None
    try:
        # urljoin is slow, and most links of a list take this short cut.
        if base and href[0] == "/" and href[1:2] != "/" and "/." not in href:
            return _origin(base) + href
        return urljoin(base or "", href)
    except ValueError:
        return None


def clean_link(url: str) -> str:
    """Drop tracking parameters and session ids, and leave the rest exactly as it is."""
    if ";" in url:
        url = _SESSION_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    rest, hash_sign, fragment = url.partition("#")
    address, _, query = rest.partition("?")
    kept = "&".join([pair for pair in query.split("&") if not _TRACKING.match(pair)])
    return f"{address}{'?' if kept else ''}{kept}{hash_sign}{fragment}"


@lru_cache(maxsize=64)
def _origin(base: str) -> str:
    return urljoin(base, "/").removesuffix("/")
