"""The headline and the story, as the page shows them."""

from collections.abc import Iterator

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, STRONG, WEAK, Claim
from uwm.news.text import comparison_key, names_of
from uwm.page import Element, visible_text

_KICKERS = {"kicker", "overline", "topline", "roofline", "dachzeile", "eyebrow", "label", "badge"}


def claims(page: AnalysedPage) -> Iterator[Claim]:
    yield Claim("text", page.text, STRONG)
    if page.headline is not None:
        # It outweighs the titles for sharing and for the window together, which often agree.
        yield Claim("title", _without_kicker(page.headline, page), STRONG + WEAK / 2)
    elif first := next((block for block in page.story if block.is_prose), None):
        above = page.layout.blocks[max(0, first.index - 3) : first.index]
        headings = [block.text for block in above if block.is_heading]
        yield Claim("title", headings[-1] if headings else None, FAIR + WEAK)


def _without_kicker(headline: Element, page: AnalysedPage) -> str:
    """Return the headline's text, less a topic or label that has an element of its own."""
    whole = page.layout.text(headline)
    declared = {comparison_key(title): title for title in page.declared_titles}
    # The metadata has the colon after a kicker, where the page has only a change of style.
    spelled_out = declared.get(comparison_key(whole)) if len(headline) else None
    for part in headline.iterdescendants():
        text = visible_text(part)
        if text and len(text) < len(whole) / 2 and text in whole:
            rest = whole.replace(text, "", 1).strip(" :-–")
            if comparison_key(rest) in declared or (names_of(part) & _KICKERS and not spelled_out):
                return rest
    return spelled_out or whole
