"""The headline and the story, as the page shows them."""

from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, STRONG, Claim
from uwm.news.text import names_of
from uwm.page import Element, visible_text

_KICKERS = {"kicker", "overline", "topline", "roofline", "dachzeile", "eyebrow", "label", "badge"}


def claims(page: AnalysedPage) -> Iterator[Claim]:
    yield Claim("text", page.text, STRONG)
    if page.headline is not None:
        yield Claim("title", _without_kicker(page.headline), STRONG + FAIR)


def _without_kicker(headline: Element) -> str:
    """Return the headline's text, less a topic or label that has an element of its own."""
    whole = visible_text(headline)
    for part in headline.iterdescendants():
        text = visible_text(part)
        if not names_of(part).isdisjoint(_KICKERS) and text and len(text) < len(whole) / 2:
            return whole.replace(text, "", 1).strip(" :-–")
    return whole
