"""The columns that could be a `column` rule's, and the features that tell the meant one."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise, takewhile

from uwm.ontology import Rule
from uwm.ontology.naming import plain_words
from uwm.page import Element, fold, visible_text
from uwm.page.classes import FILLERS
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

_BY = re.compile(r"(?<!\S)(?:by|at|bei|von|durch|par|chez|por|door|bij|hos|от):?$", re.IGNORECASE)
_PARAMETER = re.compile(r"(\w+)=")
_BARS = re.compile(r"[·•|]")
_BUTTON = re.compile(r"^(?:tel|mailto):|\bbtn\b|\bbutton\b")
_DIGIT = re.compile(r"\d")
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
        index, text = next(iter(column.texts.items()))
        element, outer = column.slot.elements[index], column.outer
        is_one = column.leaves == 1 or column.is_bare or column.is_list
        near = column.grid.labels.markup(column.grid.regions[index], element, text)
        own = column.markup.split(" | ")
        self.lead = _shared_start(column) if is_one and not column.opening else ""
        """The words that its texts start with, such as `Sold by`."""
        before = _words_before(column.holders[-1].first) if column.holders else ""
        bylines = [each for each in (column.opening, self.lead, before) if _BY.search(each)]
        self.has_byline = is_one and bool(bylines)
        self.names = {
            "label": " | ".join([*column.labels, self.lead, *bylines]) if is_one else "",
            "markup": f"{column.markup} | {'address' * (element.tag == 'address')}",
            "icon": " ".join([n for n in near.split(" | ") if n not in own]) if is_one else "",
            "outer": outer.markup if outer and outer.leaves <= _MOST_LEAVES else "",
            "address": _kind_of_page(link.texts.get(index, "")) if link else "",
        }

    @cached_property
    def texts(self) -> list[str]:
        """Some of its different texts, without their label."""
        texts = dict.fromkeys(islice(self.column.without_label().texts.values(), 2 * _CELLS))
        if self.has_byline:
            texts = dict.fromkeys(text.removeprefix(self.lead).strip() for text in texts)
        return list(islice(filter(None, texts), _CELLS)) or ["-"]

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
    def features(self) -> dict[str, float]:
        """The features that are the same for every rule."""
        column, texts = self.column, self.texts
        return {
            "common": len(column.texts) / len(column.grid.regions),
            "varied": variety(column.texts.values()),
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
            found += [
                NamedColumn(each, link_on(each, links)) for each in (column, *column.segments)
            ]
    return found


def named_options(
    columns: Sequence[NamedColumn], rule: Rule, others: Sequence[Rule], title: Sequence[Column]
) -> Iterator[Option]:
    """Yield the columns that the page calls by one of a rule's words, or that look the part.

    `others` are the other rules that have words, and `title` the columns that the title is in.
    """
    kind = _Kind(rule, columns, title)
    for at, each in enumerate(columns):
        column, names = each.column, each.names
        evidence: dict[str, float] = {
            k: 1 for k, text in names.items() if text and rule.is_named_by(text)
        }
        if at < _MOST_COLUMNS and column not in title and len(each.texts[0]) <= _LONGEST:
            evidence["in_text"] = len(each.texts) > 1 and mean(
                len(text) <= _LENGTH[1] and rule.is_named_by(text) for text in each.texts
            )
            evidence |= kind.evidence(each)
        if max(evidence.values(), default=0) < _LEAST_EVIDENCE or rule.is_excluded_by(
            f"{names['label']} | {each.last_words}"
        ):
            continue
        if not evidence.keys() & {"label", "markup"} and _repeats(column, title):
            continue
        said, first = f"{names['label']} | {each.last_words} | {names['icon']}", each.texts[0]
        is_last_word = rule.is_named_by(each.last_words)
        features = each.features | evidence | kind.doubts(each)
        features |= {
            "last_word": is_last_word,
            "named_otherwise": bool(each.last_words) and not is_last_word,
            "other_rule": any(other.is_named_by(said) for other in others if other is not rule),
            "is_label": _BY.search(first) is not None
            or (column.is_constant and (rule.is_named_by(first) or first.endswith(COLONS))),
            "is_title": any(column is t or column is t.outer or column in t.inner for t in title),
        }
        is_led = each.lead and (_BY.search(each.lead) or rule.is_named_by(each.lead))
        yield Option(column.after(each.lead) if is_led else column.without_label(), features)


class _Kind:
    """What a rule's words say that it is for, which tells how its cells look with no name."""

    def __init__(self, rule: Rule, columns: Sequence[NamedColumn], title: Sequence[Column]) -> None:
        self._is_place = rule.is_named_by("location")
        self._is_employer = rule.is_named_by("employer")
        self._is_firm = any(map(rule.is_named_by, ("company", "dealer", "agency")))
        self._is_brand = rule.is_named_by("brand")
        self._title = title
        wholes = (each.column for each in columns if not each.column.inner)
        texts = (c for c in wholes if not c.is_constant and (c in title or not c.is_segment))
        pairs = list(pairwise(texts)) if self._is_employer or self._is_brand else []
        self._before = next((a for a, b in pairs if b in title), None)
        self._after = next((b for a, b in pairs if a in title), None)

    def evidence(self, each: NamedColumn) -> dict[str, float]:
        column = each.column
        if self._is_place:
            sureness, share = each.places
            return {"has_place": sureness, "places": sureness * share}
        if self._is_brand:
            return {"maker": column is self._before and _echoed(column, self._title)}
        if not self._is_firm:
            return {}
        is_after = self._after is not None and column in (self._after, *self._after.segments[:1])
        return {
            "logo": _has_logo(column),
            "byline": each.has_byline,
            "legal_form": firm_share(each.texts),
            "after_title": self._is_employer and is_after,
            "before_title": self._is_employer and column is self._before,
        }

    def doubts(self, each: NamedColumn) -> dict[str, float]:
        column = each.column
        if self._is_place:
            pieces = column.segments or (column.inner if column.is_list else [])
            return {"several": each.places[0] and any(map(_is_no_place, pieces))}
        doubts = {"several": float(bool(column.segments and _BARS.search(each.texts[0])))}
        if not (self._is_firm or self._is_brand):
            return doubts
        figures = mean(_DIGIT.search(text) is not None for text in each.texts)
        return doubts | {"is_place": each.places[0] * each.places[1], "figures": figures}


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


def _kind_of_page(href: str) -> str:
    """Return the words of an address that say what kind of page it is, and not which."""
    path, _, query = href.split("//", 1)[-1].partition("?")
    *folders, last = path.rstrip("/").split("/")[1:] or [""]
    steps = [step for step in folders if len(step) < 20]
    return " ".join([*steps, last.partition("-")[0], *_PARAMETER.findall(query)[:1]])
