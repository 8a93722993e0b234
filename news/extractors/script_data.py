"""The date in the data that a page carries for its scripts."""

from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, WEAK, Claim
from uwm.news.published import day_of, read_published

_MOST_DATES = 20


def claims(page: AnalysedPage) -> Iterator[Claim]:
    in_json_ld = any("datePublished" in node for node in page.metadata.nodes)
    if in_json_ld or page.metadata.tag("article:published_time") or not page.text:
        return
    if own := page.scripts.own_date():
        yield Claim("published", own, GOOD + WEAK)
        return
    texts = sorted(page.scripts.dates())[:_MOST_DATES]
    found = list(filter(None, (read_published(text, page.locale) for text in texts)))
    # Several days are those of several stories.
    if len(set(map(day_of, found))) == 1:
        yield Claim("published", found[0], FAIR)
