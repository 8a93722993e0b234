"""What a page's text says of its list's length: "1–10 of 240", "Page 2 of 5" or "240 results".

Ratings and photo galleries say "3 of 10" too, so a statement counts only if it is outside the
records and its first number agrees with how far the list has come.
"""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from uwm.page.hidden import is_hidden
from uwm.page.paging.addresses import PAGE_WORDS
from uwm.page.paging.pagers import is_within_reach
from uwm.page.paging.steps import Extent, ListPage
from uwm.page.parsing import Element
from uwm.page.text import UNSEEN, visible_text

_OF = r"out of|of|von|de|sur|di|su|van|av|af|z|ze|od|iz|din|dari|trên|από|из|із|з|от|من|از|מתוך|/"
_N = r"\d{1,3}(?:[.,\s'’]\d{3})+|\d{1,9}"
_RANGE = rf"(?<![\d.,])(?:(?P<first>{_N})\s?(?:[-–—~〜～]|[^\W\d]{{1,3}})\s?)?(?P<last>{_N})"
_WORD = r"(?:[^\W\d]+\.?\s)"
_STATEMENTS = (
    re.compile(
        rf"(?P<page>(?<!\w)(?:{PAGE_WORDS}|p[áà]g\w*|стр\w*)\W{{1,2}})?{_RANGE}\s?{_WORD}?"
        rf"(?P<of>{_OF})\s?{_WORD}{{0,2}}(?P<total>{_N})(?![.,/]?\d)",
        re.IGNORECASE,
    ),
    re.compile(rf"(?P<total>{_N})\s?(?P<of>件中|건 중)\s?(?P<page>){_RANGE}"),
)
_HAS_OF = re.compile(rf"(?:^|[\s\d])(?:{_OF}|件中|중)(?:[\s\d]|$)", re.IGNORECASE)
_COUNTED = (
    r"results|matches|listings|properties|homes|jobs|vacancies|products|items|offers|ads|found"
    r"|cars|vehicles|flats|apartments|houses|events|for sale|for rent|to rent|to let"
    r"|ergebnisse|treffer|angebote|anzeigen|artikel|produkte|gefunden|résultats|annonces|offres"
    r"|produits|trouv\w+|resultados|anuncios|productos|encontrad\w+|risultati|annunci|prodotti"
    r"|resultaten|gevonden|träffar|treff|resultater|tulosta|wyników|ogłosze\w+|výsledků|találat"
    r"|sonuç|ilan|результат\w+|объявлени\w+"
)
# "240 results", "240 flats found", "Found: 240" and "Show all 240", but not "50 results per page".
_TOTAL = re.compile(
    rf"(?:{_WORD}{{0,2}}|.*\()(?P<total>{_N})\s(?:{_WORD})?(?:{_COUNTED})\b"
    r"(?!\s?(?:/|p[eoa]r |pro |je |na ))"
    rf"|(?:(?:show|view|see) all \(?|{_WORD}{{0,3}}(?:{_COUNTED})\s?:\s?)(?P<all>{_N})\b",
    re.IGNORECASE,
)
_HAS_TOTAL = re.compile(rf"\b(?:{_COUNTED}|all)\b", re.IGNORECASE)
_NOT_THE_LISTS = ("a", "aside", "footer", "header", "label", "nav", "option")
_NEARLY_ALL = 0.9  # of a total, which may be out of date or count hidden records
_GAP = 300  # characters of text between a bare total and the records
_TEXTS = etree.XPath("//body//text()[normalize-space()]")
_RATING_SCALES = (5, 10, 100)
_RATING = re.compile(
    r"sta?r|ster|étoile|estrel|stell|rat(?:ed|ing)|score|photo|image|★", re.IGNORECASE
)
_MOST_CHILDREN = 8
_LONGEST = 120  # characters of the element that holds a statement
_REACH = 2  # Its numbers may each be in an element of their own.


def stated_extent(listed: ListPage) -> Extent | None:
    """Return the page's own statement of how far its list has come, if it makes one."""
    if not listed.count:
        return None
    for element, text in _short_texts(listed.page.root, _HAS_OF):
        for statement in _STATEMENTS:
            for found in statement.finditer(text):
                if (extent := _extent(found, listed)) and _is_about_the_list(element, listed):
                    return extent
    return None


def stated_total(listed: ListPage) -> Extent | None:
    """Return a bare count of results that stands beside the records, if it is well above theirs.

    A lower one says nothing, since it may count only those that are shown.
    """
    if not listed.count:
        return None
    for element, text in _short_texts(listed.page.root, _HAS_TOTAL):
        if not (found := _TOTAL.match(text)):
            continue
        total = int(re.sub(r"\D", "", found["total"] or found["all"]))
        if listed.before + listed.count < _NEARLY_ALL * total and _is_beside(element, listed):
            return Extent(f"“{found[0].strip()}”", True, total)
    return None


def _is_beside(element: Element, listed: ListPage) -> bool:
    records = listed.records
    if not records or not _is_about_the_list(element, listed):
        return False
    shared = set(records[0].iterancestors())
    if any(each.tag in _NOT_THE_LISTS for each in {element, *element.iterancestors()} - shared):
        return False
    return is_within_reach(element, records[0], _GAP) or is_within_reach(
        records[-1], element, _GAP // 2
    )


def _short_texts(root: Element, sign: re.Pattern[str]) -> Iterator[tuple[Element, str]]:
    seen = set()
    for piece in _TEXTS(root):
        if len(piece.strip()) > _LONGEST or not sign.search(piece):
            continue
        holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
        if holder.tag in UNSEEN:
            continue
        for element in islice((holder, *holder.iterancestors()), _REACH):
            if element in seen or len(element) > _MOST_CHILDREN:
                break
            seen.add(element)
            if len(text := visible_text(element)) > _LONGEST:
                break
            yield element, text


def _extent(found: re.Match[str], listed: ListPage) -> Extent | None:
    first, last, total = (
        int(re.sub(r"\D", "", found[name] or "0")) for name in ("first", "last", "total")
    )
    words, count = f"“{found[0].strip()}”", listed.count or 0
    if last > total:
        return None
    if found["page"]:
        return Extent(words, last < total) if last >= listed.number else None
    # Sponsored records are seldom counted in.
    slack = count // 4
    if first:
        agrees = (
            abs(last - first + 1 - count) <= slack or abs(last - listed.before - count) <= slack
        )
        return Extent(words, last < total, total) if agrees else None
    is_fraction = found["of"] == "/"
    if (is_fraction and last < 10) or (total in _RATING_SCALES and _RATING.search(found.string)):
        return None
    reached = listed.before + count
    if last == count or abs(last - reached) <= (0 if is_fraction else slack // 2):
        return Extent(words, max(last, reached) < total, total)
    return None


def _is_about_the_list(element: Element, listed: ListPage) -> bool:
    above = [element, *element.iterancestors()]
    return set(listed.records).isdisjoint(above) and not any(map(is_hidden, above[:_REACH]))
