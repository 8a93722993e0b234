"""Where on the page the headline stands. Byline, date, lead and picture gather around it."""

from uwm.news.blocks import Layout, outwards
from uwm.news.site import SiteNames, parts_of
from uwm.news.text import names_of, words
from uwm.page import Element

_RANKS = {"h1": 0.5, "h2": 0.2, "h3": 0.1, "h4": 0.05}
_LONGEST = 300
_LEAST_FIT = 0.6


def find_headline(layout: Layout, titles: list[str], site: SiteNames) -> Element | None:
    """Return the element that best repeats one of the `titles` that the page declares."""
    # What is left of a title may still name a section, or the site by another name.
    titles = [*titles, *(max(parts_of(title), key=len) for title in titles)]
    declared = [bag for title in titles if (bag := set(words(title)))]
    best, best_fit = None, _LEAST_FIT
    for element in dict.fromkeys(_heading(block.element) for block in layout.blocks):
        if len(layout.spans[element]) > 4 or len(text := layout.text(element)) > _LONGEST:
            continue
        rank = _RANKS.get(str(element.tag), 0.0)
        if not rank and names_of(element).isdisjoint(("title", "headline", "heading")):
            rank = -0.3
        if rank + 1.1 <= best_fit:
            continue
        bag = set(words(text))
        likeness = max(
            (len(bag & title) / max(len(bag), len(title)) for title in declared), default=0
        )
        # Headlines written for search engines may share no word with the one shown.
        fit = rank + likeness + 0.03 * min(len(bag), 5) * (element.tag == "h1")
        if fit > best_fit and _is_in_breadcrumbs(element):
            fit -= 0.6
        if fit > best_fit and not site.is_called(text):
            best, best_fit = element, fit
    return best


def _is_in_breadcrumbs(element: Element) -> bool:
    small = (box for box in outwards(element, 2) if len(box) < 8)
    return any(names_of(box) & {"breadcrumb", "breadcrumbs"} for box in small)


def _heading(element: Element) -> Element:
    parent = element.getparent()
    return parent if parent is not None and parent.tag in _RANKS else element
