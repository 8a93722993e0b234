"""The date in the data that a page carries for its scripts."""

import re
from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, WEAK, Claim
from uwm.news.published import day_of, read_published

# Decoding every script would take longer than all the rest, and one member is all that is wanted.
_MEMBER = re.compile(
    r"""ub(?:lish(?:ed)?|lication)?_?(?:[dD]ate|[tT]ime|[aA]t|[oO]n)?\\?["']?\s?[:=]\s?\\?["']"""
    r"""(\d[^"'\\]{7,40})"""
)


def claims(page: AnalysedPage) -> Iterator[Claim]:
    if any("datePublished" in node for node in page.metadata.nodes):
        return
    texts = {
        member[1]
        for script in page.root.iter("script")
        for member in _MEMBER.finditer(script.text or "", 0, 500_000)
    }
    found = [read_published(text, page.locale) for text in sorted(texts)[:20]]
    # Several days are those of several stories.
    if len({day_of(each) for each in found if each}) == 1:
        yield Claim("published", next(filter(None, found)), FAIR if page.story else WEAK)
