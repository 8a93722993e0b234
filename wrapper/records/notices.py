"""What a page says in words: that nothing was found, or that cards are suggestions or adverts.

Many sites always carry their notice of no results, and hide it with a style sheet that we never
fetch. So a notice is weighed by where it stands. A site that really shows one, and fills the page
with other records, says between the two what those are.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from itertools import islice

from lxml import etree

from uwm.page import UNSEEN, Element, Page, fold
from uwm.wrapper.fields import Region
from uwm.wrapper.records.cues import Cue, PageCues, cues_of_names
from uwm.wrapper.records.outline import Node, Outline

# Each pattern stands under a string that all its matches hold. Seeking those strings in a page's
# text costs a tenth of trying the patterns everywhere.
_NOTHING_FOUND = {
    "no ": r"\bno (?:\w+ ){0,2}(?:results?|match(?:es)?)\b|\bno (?:\w+ ){1,4}(?:found|match\w*)\b"
    r"|\bno (?:se |hemos )?(?:han? )?encontr|\bno hay resultados",
    "zero ": r"\bzero (?:\w+ ){0,2}(?:results?|match(?:es)?)\b",
    "nothing ": r"\bnothing (?:\w+ )?(?:found|match)",
    " any": r"(?:n['’]t|not) (?:find|match|return) any",
    "not found": r"\bpage not found",
    "0 ": r"(?<![\d.,])(?<!\d )\b0 (?:search )?"
    r"(?:r[eé]sult|risultat|treffer|ergebnis|wynik|результат)",
    "keine ": r"\bkeine (?:\w+ ){0,2}(?:ergebnis|treffer|suchergebnis|gefunden)",
    "aucun": r"\baucune? (?:résultat|annonce|offre|produit|article|bien)",
    "nenhum ": r"\bnenhum (?:resultado|produto|anúncio)",
    "não ": r"\bnão (?:\w+ )?encontr",
    "nessun ": r"\bnessun (?:risultato|prodotto|annuncio)",
    "geen ": r"\bgeen (?:\w+ ){0,2}(?:resultaten|gevonden)",
    "nie znale": r"\bnie znale[zź]",
    "inga ": r"\binga (?:resultat|träffar)",
    "ingen ": r"\bingen (?:resultat|treff)",
    "не ": r"\bне (?:найден|нашл|знайден)",
} | {
    phrase: phrase
    for phrase in (
        *("nichts gefunden", "sin resultados", "brak wyników", "žádné výsledky", "ei tuloksia"),
        *("nincs találat", "sonuç bulunamadı", "見つかりません", "没有找到", "未找到", "找不到"),
        "결과가 없",
    )
}
_SUGGESTING = re.compile(
    r"""
      \b(?:may|might|could|['’]ll|will)\ (?:also\ )?(?:like|love|enjoy|be\ interested|interest)
    | \balso\ (?:like|viewed|bought|looked|consider) | \brecently\ viewed
    | \b(?:showing|here|these)\b.*\binstead\b | \bmatching\ fewer\ words
    | \b(?:similar|related|suggested|alternative)\ (?!search|keyword|term|word)\w | \bsuggestions\b
    | \brecommend\w+\ for\ you | \bwe\ (?:recommend|suggest)
    | \bähnliche | \bkönnten?\ .*(?:gefallen|interessieren) | \bzuletzt\ angesehen
    | \bsimila[ri]\w*es\b | \baimerez | \bpourrai\w+\ .*(?:plaire|intéresser|aimer)
    | \b(?:pued|pod|potrebb)\w+\ .*(?:interes|gustar|gostar|piacer) | \brelacionad | \bsimili\b
    | \bsemelhantes | \bvergelijkbare | \bpodobn[eé] | \bliknande | \bbenzer\b
    | \bпохожи | \bсхожі | \bможет\ .*(?:понрав|заинтерес)
    | 猜你喜欢 | 为[你您]推荐 | こちらもおすすめ
    """,
    re.VERBOSE,
)
_ADVERT = re.compile(
    r"ads?|advert\w*|(?:ge)?spons\w+|promoted|anzeige|werbung|publici\w+|patrocinad[oa]"
    r"|pubblicità|reklam\w*|реклама|广告|広告|광고"
)
_LONGEST = 200  # characters; a longer text is prose that happens to use the words

CONFIRMED = 2.5
"""The weight of a notice that is the page's heading, or that suggestions are said to follow."""

_IDLE = 0.4  # the weight of a notice that is more likely hidden than shown
_OTHERS = Cue.CAROUSEL | Cue.SUGGESTIONS
_MOST_NOTICES = 20
_SHOWN_TEXTS = etree.XPath(".//text()[not(parent::script|parent::style)]", smart_strings=False)
_LOOKED_AT = 40  # texts before a list
_LONGEST_HEADING = 60
_MOST_SUGGESTED = 12  # records
_NEAR = 6  # texts
_FULL = 8  # records


class Notices:
    """The notices of an outline's pages, and which lists they speak against."""

    def __init__(self, outline: Outline, cues: PageCues, idle: Container[str] = ()) -> None:
        """`idle` are notices that the site is known to carry even while it has results."""
        self._outline = outline
        self._cues = cues
        self._idle = idle

    @cached_property
    def shown(self) -> list[int]:
        """The texts that say that nothing was found, and are neither hidden nor in a menu."""
        texts = self._outline.texts
        return [
            at
            for at in _notices_in(texts)[:_MOST_NOTICES]
            if texts[at] not in self._idle and self._cues.is_in_view(self._outline.holder(at))
        ]

    def against(self, members: Sequence[Node], is_rich: bool) -> float:
        """Return how strongly notices say that `members` are no results: 1 is a plain notice.

        `is_rich` says that they look like results.
        """
        root = self._outline.root_of(members[0])
        spans = [(member.start, member.end) for member in members if len(members) > 2]
        # A record may quote such words. But a few parts that hold them may be the page's layout.
        quoted = 0 if len(members) >= _FULL else _IDLE
        weights = [
            quoted
            if any(start <= at < end for start, end in spans)
            else self._weight(at, members, is_rich)
            for at in self.shown
            if root.start <= at < root.end
        ]
        return max(weights, default=0)

    def are_suggested(self, first: Node) -> bool:
        """Whether a heading such as "You may also like" stands just before a list's first node."""
        outline = self._outline
        titles = [title.end for title in outline.titles if title.end <= first.start]
        return any(
            says_suggestions(outline.texts[at]) and outline.is_heading(at)
            for at in range(max(first.start - 2, 0, *titles), first.start)
        )

    def _weight(self, notice: int, members: Sequence[Node], is_rich: bool) -> float:
        outline, start, is_full = self._outline, members[0].start, len(members) >= _FULL
        is_few = len(members) <= _MOST_SUGGESTED
        idle = (_IDLE / 2 if is_full else _IDLE) if is_rich else 1
        # Beside a second heading, and too many records for suggestions, a heading is a template's.
        is_spare = is_rich and not is_few and len(outline.titles) > len(outline.roots)
        if not is_spare and any(title.start <= notice < title.end for title in outline.titles):
            return CONFIRMED
        is_set_apart = bool(self._cues.around(members[0]) & _OTHERS)
        if notice >= start or any(notice < title.start <= start for title in outline.titles):
            return 1 if is_set_apart and not is_full else idle
        # A notice's own advice may use such words too: "Suggestions: check your spelling".
        between = outline.texts[max(notice + 1, start - (2 if is_full else _NEAR)) : start]
        has_heading = bool(between) and outline.is_heading(start - 1)
        if (
            any(map(says_suggestions, [outline.texts[notice], *between]))
            or (between and between[-1].endswith(":") and between[-1].count(" ") > 2 and is_few)
            or (has_heading and cues_of_names(between[-1]) & _OTHERS)
        ):
            return CONFIRMED
        if has_heading or is_set_apart:
            return max(idle, 0.6 if is_few or is_set_apart else 0) if is_full else 2
        return idle if is_full or start - notice <= _NEAR else 1


def notices_on(page: Page) -> set[str]:
    """Return the texts that say, in full view as far as we can tell, that nothing was found."""
    if not page.holds_html:
        return set()
    outline = Outline([page])
    return {outline.texts[at] for at in Notices(outline, PageCues(outline)).shown}


def results_among(
    regions: Sequence[Region], page: Page, before: Callable[[], tuple[Container[str], int]]
) -> int:
    """Return how many of a list's first records are results, the rest being only suggestions.

    Sites set their suggestions in the list's own markup, so no grammar tells them apart. `before`
    gives the notices and the number of records that the page had when it last had results.
    """
    heads = [region.elements[0] for region in regions if region.elements]
    if not heads or len(heads) < len(regions):
        return len(regions)
    # This runs on every page, so the outline is built only if some words give cause.
    has_notice = bool(_notices_in(list(islice(_texts_before(heads[0]), _LOOKED_AT))))
    starts = [at for at in range(1, len(heads)) if _follows_suggestion(regions[at - 1], heads[at])]
    if not has_notice and not starts:
        return len(regions)
    outline = Outline([page])
    nodes = {node.element: node for node in outline.nodes}
    members = [nodes[head] for head in heads if head in nodes]
    if not members:  # They lie in HTML that a script holds.
        return len(regions)
    cues = PageCues(outline)
    if has_notice:
        if Notices(outline, cues).against(members, is_rich=True) >= CONFIRMED:
            return 0
        carried, count = before() if len(members) <= _MOST_SUGGESTED else ((), 0)
        new, start = Notices(outline, cues, carried), members[0].start
        # A notice that comes just as most of the records go is no hidden template.
        if 2 * len(members) <= count and any(0 < start - at <= _NEAR for at in new.shown):
            return 0
        if count and len(members) < _FULL and new.against(members, is_rich=True) >= 1:
            return 0
    # A block of suggestions may also stand in the middle of the results, which then go on.
    return next((at for at in starts[-1:] if len(heads) - at <= _MOST_SUGGESTED), len(heads))


def _follows_suggestion(previous: Region, head: Element) -> bool:
    """Whether words such as "Similar homes" stand between a record and the next."""
    last = previous.elements[-1]
    if last.getnext() is head:
        return False
    between = islice(_texts_before(head, last), 3)
    return any(len(text) < _LONGEST_HEADING and says_suggestions(text) for text in between)


def _texts_before(element: Element, stop: Element | None = None) -> Iterator[str]:
    """Yield the texts that precede an element, the nearest first, as far back as `stop`."""
    holders = set() if stop is None else set(stop.iterancestors())
    for inner in (element, *element.iterancestors()):
        for sibling in inner.itersiblings(preceding=True):
            if sibling is stop or sibling in holders:
                return
            if sibling.tag not in UNSEEN and sibling.tag != "head":
                texts = [*_SHOWN_TEXTS(sibling), sibling.tail or ""]
                yield from filter(None, map(fold, reversed(texts)))
        if (parent := inner.getparent()) is not None and (text := fold(parent.text or "")):
            yield text


def says_nothing_found(text: str) -> bool:
    """Whether a text of a page reads like the notice that stands in place of results."""
    return bool(_notices_in([text]))


def _notices_in(texts: Sequence[str]) -> list[int]:
    """Return the indexes of the texts that say that nothing was found."""
    lines = "\0".join(texts).lower()
    found = set()
    for part, pattern in _NOTHING_FOUND.items():
        at, search = lines.find(part), None
        while at >= 0:
            start, end = lines.rfind("\0", 0, at) + 1, lines.find("\0", at)
            end = len(lines) if end < 0 else end
            search = search or re.compile(pattern).search
            if 4 < end - start <= _LONGEST and search(lines, start, end):
                found.add(start)
            at = lines.find(part, end)
    return [lines.count("\0", 0, start) for start in sorted(found)[: 5 * _MOST_NOTICES]]


def says_advert(text: str) -> bool:
    """Whether a text is the label that an advert must carry."""
    return _ADVERT.fullmatch(text.lower()) is not None


def says_suggestions(text: str) -> bool:
    """Whether a text introduces records other than those that were asked for."""
    return len(text) <= _LONGEST and _SUGGESTING.search(text.lower()) is not None
