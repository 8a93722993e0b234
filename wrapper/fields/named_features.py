"""The columns that could be a `column` rule's, and the features that tell the meant one."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse, islice, takewhile
from math import prod

from uwm.ontology import Rule
from uwm.ontology.naming import plain_words
from uwm.page import Element, fold, visible_text
from uwm.page.classes import FILLERS
from uwm.page.text import INLINE
from uwm.wrapper.fields.cells import HEADINGS
from uwm.wrapper.fields.columns import Column, Grid
from uwm.wrapper.fields.features import (
    Option,
    firm_share,
    is_unseen,
    letter_share,
    link_on,
    mean,
    odd_length,
    slot_among,
    variety,
)
from uwm.wrapper.fields.labels import LONGEST_LABEL
from uwm.wrapper.fields.parts import COLONS
from uwm.wrapper.fields.places import place_evidence
from uwm.wrapper.fields.selectors import Part

_BY = re.compile(r"(?<!\S)(?:by|at|bei|von|durch|par|chez|por|door|bij|hos|от):?$", re.IGNORECASE)
_PARAMETER = re.compile(r"(\w+)=")
_BARS = re.compile(r"[·•|]")
_BUTTON = re.compile(r"^(?:tel|mailto):|\bbtn\b|\bbutton\b")
_DIGIT = re.compile(r"\d")
_FIGURES = re.compile(r"[\d.,]+")
_LEAD_IN = re.compile(
    r"^\d[\d.,]* ?[^\W\dA-Z]+(, )"
    r"|\d( (?:by|von|par|por|door) )"
    r"|\w( (?:in|en|em|à|w|в|di) )(?=[^\Wa-z])"
)
_NO_GAP, _LONGEST_GAP = 4, 80  # characters between the title and a name
_LENGTH = (4, 50)  # characters
_LONGEST = 160
_MOST_LEAVES = 12
_MOST_COLUMNS = 200  # whose texts are looked at; later ones count only by their names
_LEAST_EVIDENCE = 0.3
_CELLS = 6


class NamedColumn:
    """A column of short texts, with each kind of text that might name it."""

    def __init__(self, column: Column, link: Column | None) -> None:
        self.column = column
        self.link = link
        index, text = next(iter(column.texts.items()))
        element, outer = column.slot.elements[index], column.outer
        is_one = column.leaves == 1 or column.is_bare or column.is_list
        near = column.grid.labels.markup(column.grid.regions[index], element, text)
        own = column.markup.split(" | ")
        self.lead = _shared_start(column) if is_one and not column.opening else ""
        """The words that its texts start with, such as `Sold by`."""
        before = _words_before(column.holders[-1].first) if column.holders else ""
        cut_off = column.parts[-1].text.strip() if column.parts else ""
        bylines = [e for e in (column.opening, self.lead, before, cut_off) if _BY.search(e)]
        self.has_byline = is_one and bool(bylines)
        self.names = {
            "label": " | ".join([*column.labels, *bylines]) if is_one else "",
            "markup": f"{column.markup} | {'address' * (element.tag == 'address')}",
            "icon": " ".join([n for n in near.split(" | ") if n not in own]) if is_one else "",
            "outer": outer.markup if outer and outer.leaves <= _MOST_LEAVES else "",
            "address": _kind_of_page(link) if link else "",
        }

    @cached_property
    def texts(self) -> list[str]:
        """Some of its different texts, without their label."""
        texts = islice(self.column.without_label().texts.values(), 2 * _CELLS)
        lead = self.lead if self.has_byline else ""
        different = {_FIGURES.sub("", text): text.removeprefix(lead).strip() for text in texts}
        return list(islice(filter(None, different.values()), _CELLS)) or ["-"]

    @cached_property
    def last_words(self) -> str:
        """What its names say that it is: `company-name` is a company, `company-rating` is not."""
        names = (name.split() for name in self.names["markup"].split("|"))
        telling = ([w for w in words if len(w) > 2 and w not in FILLERS] for words in names)
        return " ".join([words[-1] for words in telling if words])

    @cached_property
    def places(self) -> tuple[float, float]:
        """How surely its texts name places, and the share of their parts that do."""
        return place_evidence(self.texts)

    @cached_property
    def figures(self) -> float:
        """The share of its texts that have a digit."""
        return mean(_DIGIT.search(text) is not None for text in self.texts)

    @cached_property
    def is_name(self) -> bool:
        """Whether it could be a firm's: a few words that vary, and are no figure and no place."""
        column = self.column
        if column.inner or column.segments or len(self.texts[0]) > 2 * _LENGTH[1]:
            return False
        is_varied = len(self.texts) > 1 or len(column.grid.regions) < 3
        is_usual = 2 * len(column.texts) > len(column.grid.regions)
        return is_varied and is_usual and self.figures < 0.5 and prod(self.places) < 0.4

    @cached_property
    def features(self) -> dict[str, float]:
        """The features that are the same for every rule."""
        column, texts = self.column, self.texts
        return {
            "common": len(column.texts) / len(column.grid.regions),
            "varied": variety(_FIGURES.sub("", text) for text in column.texts.values()),
            "letters": mean(map(letter_share, texts)),
            "lower_case": mean(mean(map(_is_lower_case, text.split())) for text in texts),
            "odd_length": mean(odd_length(text, _LENGTH) for text in texts),
            "box": (not column.is_bare and not column.is_list)
            or any(each.parts and each.opening for each in column.inner),
            "part": bool(column.parts) or any(slot.repeat > 1 for slot in column.holders),
            "in_phrase": column.outer is not None and column.outer.is_list,
            "hidden": is_unseen(column),
            "button": _is_button(column),
        }


def named_columns(grid: Grid) -> list[NamedColumn]:
    """Return the columns that could hold a name, such as a town's or a company's."""
    links = {column.slot: column for column in grid.links}
    found = []
    for column in grid.texts:
        if not column.slot.elements or column.is_in_prose:
            continue
        if not (column.is_bare or column.is_list or column.is_prose) and column.leaves > 3:
            continue
        text = next(iter(column.texts.values()), "")
        is_name = 0 < len(text) <= _LONGEST and letter_share(text) > 0.3
        if is_name or (text and (column.markup or column.labels)):
            views = (column, *column.segments, *_ending(column))
            found += [NamedColumn(each, link_on(each, links)) for each in views]
    return found


def _ending(column: Column) -> list[Column]:
    """Return the name that ends a phrase, as in `Added 1/3/25 by Harlow` or `2 bed, London`."""
    texts = column.texts.values() if column.is_bare and not column.is_constant else ()
    marks = {found and found[found.lastindex or 0] for found in map(_LEAD_IN.search, texts)}
    if len(marks) != 1 or not (mark := marks.pop()):
        return []
    # A phrase without the word has no such name.
    return [column.with_parts(Part("after", text=mark) if mark == ", " else Part("split", 2, mark))]


def named_options(
    columns: Sequence[NamedColumn], rule: Rule, others: Sequence[Rule], title: Sequence[Column]
) -> Iterator[Option]:
    """Yield the columns that the page calls by one of a rule's words, or that look the part.

    `others` are all the rules that have words, and `title` the columns that the title is in.
    """
    kind = _kind_of(rule)(columns[:_MOST_COLUMNS], title)
    links = {link.slot: link for column in title[:1] for link in column.grid.links}
    title_links = [link.texts for column in title if (link := link_on(column, links, True))]
    for at, each in enumerate(columns):
        column, names, first = each.column, each.names, each.texts[0]
        evidence = _naming(each, rule, title, title_links)
        looks = kind.evidence(each) if at < _MOST_COLUMNS and len(first) <= _LONGEST else {}
        if max((evidence | looks).values(), default=0) < _LEAST_EVIDENCE:
            continue
        # The town in an element named for its distance is still a town.
        marked = "" if isinstance(kind, _Place) and each.figures < 0.5 else each.last_words
        if rule.is_excluded_by(f"{names['label']} | {marked}"):
            continue
        is_place = isinstance(kind, _Place) and column in title
        if not (evidence.keys() & {"label", "markup"} or is_place) and _repeats(column, title):
            continue
        said = f"{names['label']} | {each.last_words} | {names['icon']}"
        is_last_word = rule.is_named_by(each.last_words)
        features = each.features | evidence | looks | kind.doubts(each)
        features |= {
            "last_word": is_last_word,
            "named_otherwise": bool(each.last_words) and not is_last_word,
            "labelled_otherwise": bool(column.labels) and "label" not in evidence,
            "other_rule": any(other.is_named_by(said) for other in others if other is not rule),
            "is_label": _BY.search(first) is not None
            or column.slot.first.tag in ("dt", "th")
            or (column.is_constant and (first.endswith(COLONS) or _names_any(first, others))),
            "is_title": any(column is t or column is t.outer or column in t.inner for t in title),
        }
        is_led = each.lead and (_BY.search(each.lead) or rule.is_named_by(each.lead))
        yield Option(column.after(each.lead) if is_led else column.without_label(), features)


def _naming(
    each: NamedColumn, rule: Rule, title: Sequence[Column], title_links: Sequence[object]
) -> dict[str, float]:
    """Return the ways in which the page calls a column by one of a rule's words."""
    found: dict[str, float] = {k: 1 for k, text in each.names.items() if rule.is_named_by(text)}
    if each.lead and rule.vocabulary.names.end(each.lead):
        found["label"] = 1
    # The address of the record's own page says nothing of a text that is linked to it.
    if each.link and each.link.texts in title_links:
        found.pop("address", None)
    if len(each.texts) > 1 and each.column not in title:
        named = (t for t in each.texts if len(t) <= _LENGTH[1] and rule.is_named_by(t))
        found["in_text"] = min(
            2 * len([*filterfalse(rule.is_excluded_by, named)]) / len(each.texts), 1
        )
    return found


def _names_any(text: str, rules: Sequence[Rule]) -> bool:
    """Whether a text is little more than a rule's word, as a label is."""
    return len(text.split()) <= 2 and any(rule.is_named_by(text) for rule in rules)


class _Kind:
    """What a rule's words say that it is for, which tells how its cells look with no name."""

    def __init__(self, columns: Sequence[NamedColumn], title: Sequence[Column]) -> None:
        self._columns = columns
        self._title = title

    def evidence(self, each: NamedColumn) -> dict[str, float]:
        return {}

    def doubts(self, each: NamedColumn) -> dict[str, float]:
        return {"several": bool(each.column.segments and _BARS.search(each.texts[0]))}


class _Place(_Kind):
    def evidence(self, each: NamedColumn) -> dict[str, float]:
        sureness, share = each.places
        if each.column in self._title and share < 0.5:
            return {}
        # One name in every record may be a badge, unless the page is about that place.
        if len(each.texts) == 1 and len(each.column.grid.regions) > 2:
            is_subject = sureness and plain_words(each.texts[0]) in _subject(each.column.grid)
            sureness *= 1.5 if is_subject else 0.6
        return {"has_place": sureness, "places": sureness * share}

    def doubts(self, each: NamedColumn) -> dict[str, float]:
        column = each.column
        is_row = column.is_list or (column.is_bare and _has_block(column))
        pieces = column.segments or (column.inner if is_row else [])
        is_mixed = any(map(_is_no_place, pieces)) or bool(_ending(column))
        return {"several": each.places[0] and is_mixed}


class _Name(_Kind):
    """The name of a firm or a brand."""

    def doubts(self, each: NamedColumn) -> dict[str, float]:
        looks = {"is_place": prod(each.places), "figures": each.figures}
        return super().doubts(each) | looks

    def _beside_title(self, each: NamedColumn, side: int) -> float:
        """Return 1 for a name next to the title, and half if only what is no name lies between."""
        return self._neighbours[side].get(each, 0)

    @cached_property
    def _neighbours(self) -> dict[int, dict[NamedColumn, float]]:
        """The nearest name before the title, under -1, and the nearest after it, under 1."""
        found: dict[int, dict[NamedColumn, float]] = {-1: {}, 1: {}}
        title = self._title[0] if self._title else None
        gaps = {each: _gap(title, each.column) for each in self._columns if title and each.is_name}
        for side, nearest in found.items():
            beyond = {each: gap * side for each, gap in gaps.items() if gap * side > 0}
            if beyond and (least := min(beyond.values())) <= _LONGEST_GAP:
                strength = 1 if least <= _NO_GAP else 0.5
                nearest |= {each: strength for each, gap in beyond.items() if gap == least}
        return found


class _Brand(_Name):
    def evidence(self, each: NamedColumn) -> dict[str, float]:
        # No brand has the word in its name, though a person may.
        if self._beside_title(each, -1) < 1:
            return {"in_text": 0}
        is_headed = slot_among(each.column, HEADINGS) is not None
        return {"in_text": 0, "maker": max(_echoed(each.column, self._title), is_headed)}


class _Firm(_Name):
    def evidence(self, each: NamedColumn) -> dict[str, float]:
        if each.column in self._title or each.figures > 0.7:
            return {"byline": each.has_byline}
        logo, legal_form = _has_logo(each.column), firm_share(each.texts)
        return {"logo": logo, "byline": each.has_byline, "legal_form": legal_form}


class _Merchant(_Firm):
    def evidence(self, each: NamedColumn) -> dict[str, float]:
        # What a product is by is as often its author or its maker.
        return super().evidence(each) | {"byline": 0}


class _Employer(_Firm):
    def evidence(self, each: NamedColumn) -> dict[str, float]:
        before, after = self._beside_title(each, -1), self._beside_title(each, 1)
        return super().evidence(each) | {"before_title": before, "after_title": after}

    def doubts(self, each: NamedColumn) -> dict[str, float]:
        # One employer's own list has a few departments or levels where others have the employers.
        texts = each.column.texts.values()
        return super().doubts(each) | {"recurring": 1 - len(set(texts)) / len(texts)}


def _kind_of(rule: Rule) -> type[_Kind]:
    kinds = {"location": _Place, "employer": _Employer, "brand": _Brand, "merchant": _Merchant}
    kinds |= dict.fromkeys(("company", "dealer", "agency"), _Firm)
    return next((kind for word, kind in kinds.items() if rule.is_named_by(word)), _Kind)


def _gap(title: Column, column: Column) -> int:
    """Return how many characters after the title a text starts, or before it ends, or else 0."""
    index = next((each for each in column.texts if each in title.texts), None)
    if index is None or column is title or column is title.outer:
        return 0
    text = column.grid.regions[index].text
    before, found, after = text.partition(title.texts[index])
    own = column.texts[index]
    gaps = [
        after.find(own) + 1,
        before.rfind(own) + len(own) - len(before) - 1 if own in before else 0,
    ]
    return min(filter(None, gaps), key=abs, default=0) if found else 0


def _subject(grid: Grid) -> str:
    """Return the words of the title of a grid's page."""
    top = next(top for region in grid.regions for top in region.elements)
    return plain_words(top.getroottree().findtext("head/title") or "")


def _has_block(column: Column) -> bool:
    return any(each.holders[-1].first.tag not in INLINE for each in column.inner if each.holders)


def _is_no_place(piece: Column) -> bool:
    """Whether a piece of a line says something else, unlike a state's code or a district."""
    texts = list(dict.fromkeys(islice(piece.texts.values(), _CELLS)))
    is_code = all(len(text) <= 3 or text.isdigit() for text in texts)
    return not is_code and place_evidence(texts)[1] < _LEAST_EVIDENCE


def _is_button(column: Column) -> bool:
    around = (slot.first for slot in column.slots[:2] if slot.first.tag == "a")
    return slot_among(column, ("button",)) is not None or any(
        _BUTTON.search(f"{each.get('href')} {each.get('class')}") for each in around
    )


def _shared_start(column: Column) -> str:
    """Return the whole words that all of a column's varying texts start with."""
    texts = [text.split()[:-1] for text in set(column.texts.values())]
    ranks = map(set, zip(*texts, strict=False)) if len(texts) > 1 else ()
    words = [each.pop() for each in takewhile(lambda rank: len(rank) == 1, ranks)]
    start = " ".join(words)
    # Names may start alike too, as those in `Sold by The Toy Shop` and `Sold by The Mill` do.
    end = next((at for at, word in enumerate(words, 1) if _BY.search(word)), 2)
    return " ".join(words[:end]) if len(words) >= end and len(start) <= LONGEST_LABEL else ""


def _words_before(element: Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None and previous.tag == "br" and not fold(previous.tail or ""):
        previous = previous.getprevious()
    if previous is None:
        return fold((parent.text if parent is not None else "") or "")[-LONGEST_LABEL:]
    text = fold(previous.tail or "") or ("" if len(previous) else visible_text(previous))
    return text[-LONGEST_LABEL:]


def _is_lower_case(word: str) -> bool:
    return len(word) > 2 and word.islower() and word[0].isalpha()


def _repeats(column: Column, title: Sequence[Column]) -> bool:
    """Whether a column holds the title, or is a second headline."""
    if not title:
        return False
    texts = islice(column.texts.items(), _CELLS)
    has_title = mean(title[0].texts.get(index, "\0") in text for index, text in texts) > 0.5
    return has_title or (
        slot_among(column, HEADINGS) is not None
        and len(next(iter(column.texts.values()), "").split()) > 5
    )


def _has_logo(column: Column) -> float:
    """Return the share of a column's texts that describe a picture in their record."""
    notes = column.grid.notes[:_CELLS]
    return mean(
        any(
            len(text) > 2
            and text in (alt := note.texts.get(index, ""))
            and len(alt) < len(text) + 24
            for note in notes
        )
        for index, text in islice(column.texts.items(), _CELLS)
    )


def _echoed(column: Column, title: Sequence[Column]) -> float:
    """Return the share of a column's texts that start a title, a description or a file's name."""
    others = [*title[:1], *column.grid.notes[:2], *column.grid.links[:2]]

    def starts(index: int) -> Iterator[str]:
        for other in others:
            text = other.texts.get(index, "")
            yield plain_words(text.rstrip("/").rpartition("/")[2] if other.kind == "link" else text)

    return mean(
        any(start.startswith(f"{plain_words(text)} ") for start in starts(index))
        for index, text in islice(column.texts.items(), _CELLS)
    )


def _kind_of_page(link: Column) -> str:
    """Return the words of a column's addresses that say what kind of page they lead to."""
    kinds = []
    for href in list(dict.fromkeys(link.texts.values()))[:2]:
        path, _, query = href.split("//", 1)[-1].partition("?")
        *folders, last = path.rstrip("/").split("/")[1:] or [""]
        steps = [step for step in folders if len(step) < 20]
        kinds.append([*steps, last.partition("-")[0], *_PARAMETER.findall(query)[:1]])
    return " ".join([word for word in kinds[0] if word in kinds[-1]])
