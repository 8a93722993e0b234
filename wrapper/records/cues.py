"""What a page says about its own parts, in its markup, its notices and its links."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Flag, auto
from functools import lru_cache
from typing import NamedTuple

from uwm.wrapper.records.outline import Node, Outline

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog"})
_FRAME = re.compile(
    r"nav(bar|igation)?|\w*menus?|footer|header|banner|contentinfo|complementary|sidebar|aside"
    r"|filters?|facets?|refinements?|breadcrumbs?|pagination|pager|dropdown|modal|dialog|popup"
    r"|cookies?|consent|faqs?|seo"
)
_EXTRA = re.compile(
    r"carousel|slider|swiper|slick|owl|related|similar|recommend\w*|reco|suggest\w*|popular"
    r"|trending|viewed|bestsellers?|upsell|promo"
)
_RECORD = re.compile(
    r"\w*(result|item|card|product|listing|offer)s?|(article|post|entry|hit|tile|teaser|record"
    r"|event|job|vacancy|property|vehicle|topic|thread|story)s?"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDDEN_CLASSES = frozenset(
    {
        "hidden",
        "hide",
        "d-none",
        "display-none",
        "is-hidden",
        "ng-hide",
        "print-only",
        "printonly",
        "visible-print",
    }
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|table|inline)")
_NAMING = ("id", "role", "data-testid", "data-test", "data-cy", "data-qa", "itemtype")

# A frame or carousel that seems to hold most of a page is a name on the page's own wrapper.
_MOST_OF_PAGE = 0.7


_NOTHING_FOUND = re.compile(
    r"""
      \b(?:no|zero)\ (?:\w+\ ){0,2}(?:results?|match(?:es)?)\b
    | \bno\ (?:\w+\ ){1,4}(?:found|match\w*)\b | \bnothing\ (?:\w+\ )?(?:found|match)
    | (?:n['’]t|not)\ (?:find|match|return)\ any | \bpage\ not\ found
    | (?<![\d.,])(?<!\d\ )\b0\ (?:search\ )?(?:r[eé]sult|risultat|treffer|ergebnis|wynik|результат)
    | \bkeine\ (?:\w+\ ){0,2}(?:ergebnis|treffer|suchergebnis|gefunden) | \bnichts\ gefunden
    | \baucune?\ (?:résultat|annonce|offre|produit|article|bien)
    | \bsin\ resultados | \bno\ (?:se\ |hemos\ )?(?:han?\ )?encontr | \bno\ hay\ resultados
    | \bnenhum\ (?:resultado|produto|anúncio) | \bnão\ (?:\w+\ )?encontr
    | \bnessun\ (?:risultato|prodotto|annuncio) | \bgeen\ (?:\w+\ ){0,2}(?:resultaten|gevonden)
    | \bbrak\ wyników | \bnie\ znale[zź] | \bin(?:ga|gen)\ (?:resultat|träffar|treff)
    | \bžádné\ výsledky | \bei\ tuloksia | \bnincs\ találat | \bsonuç\ bulunamadı
    | \bне\ (?:найден|нашл|знайден) | 見つかりません | 没有找到 | 未找到 | 找不到 | 결과가\ 없
    """,
    re.VERBOSE,
)
_ADVERT = re.compile(
    r"ads?|advert\w*|(?:ge)?spons\w+|promoted|anzeige|werbung|publici\w+|patrocinad[oa]"
    r"|pubblicità|reklam\w*|реклама|广告|広告|광고"
)
_LONGEST = 200  # characters; a longer text is prose that happens to use the words


_ADDRESS = re.compile(r"\s*(?:\w+:)?(?://([^/?#]*))?/?([^?#]*)\??([^#]*)")
_FIXED_WORD = re.compile(r"\D{1,15}")
_KEY = re.compile(r"(?:^|&)([^=&]*)")


class Cue(Flag):
    """What a node's tag, names and style say that it is."""

    NONE = 0
    FRAME = auto()
    """A menu, a filter, a footer: what surrounds the content on every page."""
    EXTRA = auto()
    """A carousel or a box of recommendations."""
    HIDDEN = auto()
    RECORD = auto()


class PageCues:
    """The cues of an outline's nodes, worked out when asked for."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._around: dict[Node | None, Cue] = {None: Cue.NONE}
        self._page_size = sum(map(outline.size, outline.roots)) / len(outline.roots)

    def around(self, node: Node | None) -> Cue:
        """Return the cues that a node has from itself and from its ancestors."""
        if node not in self._around and node is not None:
            cues = own_cues(node) & ~Cue.RECORD
            if cues and self._is_main(node):
                cues = Cue.NONE
            self._around[node] = cues | self.around(node.parent)
        return self._around[node]

    def _is_main(self, node: Node) -> bool:
        if node.tag in ("html", "body", "main"):
            return True
        if node.tag in ("nav", "footer"):
            return False
        return self._outline.size(node) > _MOST_OF_PAGE * self._page_size or (
            node.tag != "header" and next(node.element.iter("main", "h1"), None) is not None
        )


def names_of(node: Node) -> list[str]:
    """Return a node's classes, and the other names that say what it is."""
    if node.tag.startswith("#"):
        return []
    return [*node.classes.split(), *filter(None, map(node.element.get, _NAMING))]


def own_cues(node: Node) -> Cue:
    """Return what a node's own start tag says."""
    if node.tag.startswith("#"):
        return Cue.NONE
    element = node.element
    names = " ".join([node.tag, *names_of(node)])
    cues = cues_of_names(names)
    if node.tag in _FRAME_TAGS:
        cues |= Cue.FRAME
    if element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style") or ""):
        cues |= Cue.HIDDEN
    return cues


@lru_cache(maxsize=4096)
def cues_of_names(names: str) -> Cue:
    """Return what the words in some class names and ids say."""
    cues = Cue.NONE
    for word in _WORD.findall(names):
        cues |= _cues_of_word(word.lower())
    if not _HIDDEN_CLASSES.isdisjoint(names.split()) and not _SHOWN_WHEN_WIDE.search(names):
        cues |= Cue.HIDDEN
    return cues


@lru_cache(maxsize=4096)
def _cues_of_word(word: str) -> Cue:
    meanings = (_FRAME, Cue.FRAME), (_EXTRA, Cue.EXTRA), (_RECORD, Cue.RECORD)
    return next((cues for pattern, cues in meanings if pattern.fullmatch(word)), Cue.NONE)


def says_nothing_found(text: str) -> bool:
    """Whether a text of a page reads like the notice that stands in place of results."""
    return 4 < len(text) <= _LONGEST and _NOTHING_FOUND.search(text.lower()) is not None


def says_advert(text: str) -> bool:
    """Whether a text is the label that an advert must carry."""
    return _ADVERT.fullmatch(text.lower()) is not None


class UrlPattern(NamedTuple):
    """An address without what names one record: /item/41?ref=a and /item/97?ref=b have one form."""

    host: str
    depth: int
    section: str
    keys: tuple[str, ...]

    def in_any_section(self) -> "UrlPattern":
        """Return the form with its first step left open, for sites that put a town there."""
        return UrlPattern(self.host, self.depth, "*", self.keys)


@lru_cache(maxsize=4096)
def url_pattern(href: str) -> UrlPattern:
    """Return the form of an address."""
    parts = _ADDRESS.match(href)
    assert parts is not None, "every part of the pattern is optional"
    host, path, query = parts.groups()
    steps = path.rstrip("/").split("/")
    names_record = not _FIXED_WORD.fullmatch(steps[-1])
    keys = () if names_record or not query else tuple(_KEY.findall(query)[:2])
    is_section = (len(steps) > 1 or keys) and _FIXED_WORD.fullmatch(steps[0])
    return UrlPattern(host or "", len(steps), steps[0] if is_section else "", keys)


def own_links(outline: Outline, nodes: Sequence[Node]) -> list[list[str]]:
    """Return, for each node, the links that none of the others on its page has."""
    links = [(outline.root_of(node), dict.fromkeys(outline.links_of(node))) for node in nodes]
    counts = Counter([(root, link) for root, each in links for link in each])
    return [[link for link in each if counts[root, link] == 1] for root, each in links]
