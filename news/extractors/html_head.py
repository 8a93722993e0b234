"""Plain HTML: the window title, the language, and meta tags such as Dublin Core's."""

import re
from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, STRONG, Claim

_PUBLISHED = re.compile(
    r"pub(?:lish(?:ed|ing)?|lication)?[-_.:]?(?:date|time|at|on)|date[-_.:]?(?:publi|created|issued)"
    r"|(?:^|[-.:])(?:date|issued|created|published)$"
)
_AUTHOR = re.compile(r"(?:^|(?<!article)[-_.:])(?:authors?|byl|byline)$|^dc(?:terms)?[.:]creator$")


def claims(page: AnalysedPage) -> Iterator[Claim]:
    tags = page.metadata.tags
    yield Claim("title", page.window_title, FAIR)
    yield Claim("lead", page.metadata.tag("description", "dc.description"), FAIR)
    yield Claim("language", page.page.language, STRONG)
    yield Claim("language", page.metadata.tag("content-language", "dc.language"), FAIR)
    yield Claim("link", page.root.xpath("string(//link[@rel='canonical']/@href)"), STRONG)
    dated = (name for name in tags if _PUBLISHED.search(name) and "published_time" not in name)
    yield Claim("published", page.metadata.tag(*dated), GOOD)
    yield Claim("authors", next((tags[name] for name in tags if _AUTHOR.search(name)), None), FAIR)
