"""Open Graph and Twitter cards: what a page wants shown when it is shared."""

from collections.abc import Iterator

import regex

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, STRONG, Claim
from uwm.news.names import BY


def claims(page: AnalysedPage) -> Iterator[Claim]:
    tag = page.metadata.tag
    published = tag("article:published_time", "og:article:published_time", "og:published_time")
    yield Claim("title", tag("og:title", "twitter:title"), GOOD)
    yield Claim("lead", tag("og:description", "twitter:description"), FAIR)
    yield Claim("published", published, STRONG)
    yield Claim("authors", page.metadata.tags.get("article:author"), GOOD)
    if regex.fullmatch(BY, tag("twitter:label1"), regex.IGNORECASE):
        yield Claim("authors", [tag("twitter:data1")], FAIR)
    yield Claim("image", tag("og:image", "og:image:url", "og:image:secure_url"), GOOD)
    yield Claim("image", tag("twitter:image", "twitter:image:src"), FAIR)
    yield Claim("language", tag("og:locale"), FAIR)
    yield Claim("link", tag("og:url"), GOOD)
    kind = tag("og:type").lower()
    if "article" in kind:
        yield Claim("is_article", True, GOOD if published else FAIR)
    elif "product" in kind:
        yield Claim("is_article", False, STRONG)
    elif kind:
        yield Claim("is_article", False, FAIR)
