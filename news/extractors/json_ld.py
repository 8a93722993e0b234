"""schema.org data in JSON-LD scripts."""

from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, STRONG, WEAK, Claim
from uwm.news.metadata import types_of

_NO_ARTICLES = {"collectionpage", "searchresultspage", "profilepage", "product", "productgroup"}


def claims(page: AnalysedPage) -> Iterator[Claim]:
    stories = page.metadata.stories
    types = {name for node in page.metadata.nodes for name in types_of(node)}
    if stories:
        yield Claim("is_article", True, GOOD)
    elif types & _NO_ARTICLES:
        yield Claim("is_article", False, GOOD)
    # Many sites split what they say between the article and the page that it is on.
    nodes = stories + [node for node in page.metadata.nodes if "webpage" in types_of(node)]

    def values(member: str, inner: str = "@value") -> list[str]:
        return next(filter(None, (page.metadata.values(n, member, inner) for n in nodes)), [])

    def first(member: str, inner: str = "@value") -> str | None:
        return next(iter(values(member, inner)), None)

    yield Claim("title", first("headline"), GOOD + WEAK)
    yield Claim("lead", first("description"), FAIR)
    yield Claim("published", first("datePublished") or first("dateCreated"), STRONG)
    yield Claim("authors", values("author", "name") or values("creator", "name"), STRONG)
    yield Claim("image", first("image", "url") or first("thumbnailUrl"), FAIR)
    yield Claim("language", first("inLanguage", "alternateName"), FAIR)
