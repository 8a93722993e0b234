"""The date in the data that a page carries for its scripts."""

import re
from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, WEAK, Claim
from uwm.news.published import day_of, read_published
from uwm.news.text import comparison_key
from uwm.page.data import Data, objects_in
from uwm.page.embedded import LINKED_DATA, embedded_data

_PUBLISHED = re.compile(r"pub(?:lish(?:ed)?|lication)?[-_]?(?:date|time|at|on)?$", re.IGNORECASE)
_DATE_MEMBER = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_TITLES = ("title", "headline", "name")
_MOST_DATES = 20


def claims(page: AnalysedPage) -> Iterator[Claim]:
    # Decoding scripts takes longer than all the rest, so it is left for pages that need it.
    in_json_ld = any("datePublished" in node for node in page.metadata.stories)
    if in_json_ld or page.metadata.tag("article:published_time") or not page.story:
        return
    titles = set(map(comparison_key, page.declared_titles))
    texts = set(_in_broken_json_ld(page))
    for embedded in embedded_data(page.page, holding="ub"):
        for record in objects_in(embedded.data):
            dates = list(_dates(record))
            if dates and any(comparison_key(str(record.get(key))) in titles for key in _TITLES):
                yield Claim("published", dates[0], GOOD + WEAK)
                return
            texts.update(dates)
    found = [read_published(text, page.locale) for text in sorted(texts)[:_MOST_DATES]]
    # Several days are those of several stories.
    if len({day_of(each) for each in found if each}) == 1:
        yield Claim("published", next(filter(None, found)), FAIR)


def _in_broken_json_ld(page: AnalysedPage) -> Iterator[str]:
    """A template that does not escape a headline's quotation marks still writes a good date."""
    for script in page.root.iter("script"):
        if LINKED_DATA in script.get("type", "") and not page.metadata.stories:
            yield from _DATE_MEMBER.findall(script.text or "")


def _dates(record: dict[str, Data]) -> Iterator[str]:
    for key, value in record.items():
        text = str(value) if isinstance(value, str | int) else ""
        if len(text) >= len("20240503") and text[0].isdigit() and _PUBLISHED.search(key):
            yield text
