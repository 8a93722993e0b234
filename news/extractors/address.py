"""What a page's address gives away."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from uwm.news.claims import FAIR, GOOD, STRONG, WEAK, Claim
from uwm.news.reading import AnalysedPage

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/]?)([01]\d)\2([0-3]\d)(?!\d)")
_INDEX_WORD = re.compile(
    r"/(?:tags?|topics?|categor(?:y|ies)|sections?|authors?|search|collections?|products?|shop)/"
)
_INDEX = re.compile(rf"{_INDEX_WORD.pattern}[^/]*/?$|/page/\d+|[?&](?:page|paged|q|s)=")
# A few plain words, as in /news/technology. An article needs more to tell it from the rest.
_SECTION = re.compile(r"(?:/[^\W\d_]+(?:-[^\W\d_]+)?)+(?:/|\.html?)?")
_SLUG = re.compile(r"(?:[^\W_]+[-_]){4}|\d{5}|/20\d\d/\d\d?/.")


def claims(page: AnalysedPage) -> Iterator[Claim]:
    if not page.page.url:
        return
    yield Claim("link", page.page.url, FAIR)
    parts = urlsplit(page.page.url)
    if day := _DAY.search(parts.path):
        # Eight digits in a row may as well be a serial number.
        yield Claim("published", f"{day[1]}-{day[3]}-{day[4]}", GOOD if day[2] else WEAK)
    rest = f"{parts.path}?{parts.query}".removesuffix("?")
    if rest in ("", "/") or _INDEX.search(rest):
        yield Claim("is_article", False, STRONG)
    elif _SLUG.search(rest):
        yield Claim("is_article", True, FAIR)
    elif _SECTION.fullmatch(rest):
        yield Claim("is_article", False, STRONG if _INDEX_WORD.search(rest) else FAIR)
