"""schema.org data in `itemprop` attributes."""

from collections.abc import Iterator

from lxml import etree

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, GOOD, STRONG, WEAK, Claim
from uwm.news.metadata import is_story_type
from uwm.page import Element, visible_text

_PROPERTIES = etree.XPath("//@itemprop/..")


def claims(page: AnalysedPage) -> Iterator[Claim]:
    found: dict[str, list[Element]] = {}
    scopes = _main_scopes(page)
    for element in _PROPERTIES(page.root):
        if _scope(element) in scopes and _is_near(element, page):
            for name in element.get("itemprop").split():
                found.setdefault(name, []).append(element)

    def first(name: str) -> str | None:
        return _value(found[name][0]) if name in found else None

    yield Claim("title", first("headline"), WEAK)
    yield Claim("published", first("datePublished") or first("dateCreated"), STRONG)
    yield Claim("authors", [_name(author) for author in found.get("author", [])], GOOD)
    kinds = [scope.get("itemtype", "").lower() for scope in scopes if scope is not None]
    if any(map(is_story_type, kinds)):
        yield Claim("is_article", True, FAIR)
    elif any(kind.endswith("/product") for kind in kinds):
        yield Claim("is_article", False, STRONG)


def _main_scopes(page: AnalysedPage) -> set[Element | None]:
    """Return the items that hold the headline or the story, and so are no teaser or comment."""
    anchors = [block.element for block in page.story[len(page.story) // 2 :][:1]]
    anchors += [] if page.headline is None else [page.headline]
    return {None, *(box for anchor in anchors for box in anchor.iterancestors() if _is_item(box))}


def _is_near(element: Element, page: AnalysedPage) -> bool:
    """Teasers often have properties but no item of their own, and so seem to be the story's."""
    blocks = page.layout.inside(element) if element.tag not in ("meta", "link") else []
    if blocks and element is not page.headline and blocks[0] not in page.surroundings:
        return False
    return not page.is_elsewhere(element)


def _scope(element: Element) -> Element | None:
    return next(filter(_is_item, element.iterancestors()), None)


def _is_item(element: Element) -> bool:
    return element.get("itemtype") is not None


def _value(element: Element) -> str:
    spelled_out = element.get("title") if element.tag == "abbr" else element.get("datetime")
    return element.get("content") or spelled_out or visible_text(element)


def _name(author: Element) -> str:
    inner = (e for e in author.iter() if "name" in e.get("itemprop", "").split())
    return _value(next(inner, author))
