"""Where on the page the headline stands. Byline, date, lead and picture gather around it."""

from uwm.news.blocks import Layout, outwards
from uwm.news.site import SiteNames, parts_of
from uwm.news.text import names_of, words
from uwm.page import Element

_RANKS = {"h1": 0.5, "h2": 0.2, "h3": 0.1, "h4": 0.05}
_LONGEST = 300
_LEAST_FIT = 0.6
# Breadcrumbs and lists of stories repeat a page's title, often more exactly than its headline does.
_LISTS = frozenset({"breadcrumb", "breadcrumbs", "<nav>", "<li>", "teaser"})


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
        if fit > best_fit and _is_in_list(element):
            fit -= 0.6
        if fit > best_fit and not site.is_called(text):
            best, best_fit = element, fit
    return _heading_below(best, layout) if best is not None and _is_in_list(best) else best


def _is_in_list(element: Element) -> bool:
    return any(names_of(box) & _LISTS for box in outwards(element, 2) if len(box) < 8)


def _heading_below(crumb: Element, layout: Layout) -> Element:
    """Return the heading right under the breadcrumbs, or else the last crumb itself."""
    below = layout.blocks[layout.spans[crumb].stop :][:2]
    return next((b.element for b in below if b.element.tag in ("h1", "h2") and not b.linked), crumb)


def _heading(element: Element) -> Element:
    parent = element.getparent()
    return parent if parent is not None and parent.tag in _RANKS else element
