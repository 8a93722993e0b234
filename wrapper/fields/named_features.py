"""The columns that could be a `column` rule's, and the features that tell the meant one."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

from uwm.ontology import Rule
from uwm.page.classes import FILLERS
from uwm.wrapper.fields.cells import HEADINGS
from uwm.wrapper.fields.columns import Column, Grid
from uwm.wrapper.fields.features import (
    Option,
    is_unseen,
    letter_share,
    link_on,
    mean,
    odd_length,
    slot_among,
    variety,
)
from uwm.wrapper.fields.places import place_share

_LENGTH = (4, 50)  # characters
_LONGEST = 160
_MOST_LEAVES = 12
_MOST_COLUMNS = 200  # whose texts are looked at; later ones count only by their names
_LEAST_EVIDENCE = 0.4
_CELLS = 6
_PARAMETER = re.compile(r"(\w+)=")
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-zа-я]{3}")


class NamedColumn:
    """A column of short texts, with each kind of text that might name it."""

    def __init__(self, column: Column, link: Column | None) -> None:
        self.column = column
        index, text = next(iter(column.texts.items()))
        element, outer = column.slot.elements[index], column.outer
        is_one = column.leaves == 1 or column.is_bare or column.is_list
        near = column.grid.labels.markup(column.grid.regions[index], element, text)
        own = column.markup.split(" | ")
        self.names = {
            "label": " | ".join([*column.labels, column.lead]) if is_one else "",
            "markup": f"{column.markup} | {'address' * (element.tag == 'address')}",
            "icon": " ".join([n for n in near.split(" | ") if n not in own]) if is_one else "",
            "outer": outer.markup if outer and outer.leaves <= _MOST_LEAVES else "",
            "address": _kind_of_page(link.texts.get(index, "")) if link else "",
        }

    @cached_property
    def texts(self) -> list[str]:
        """Some of its texts, without their label."""
        return list(islice(self.column.without_label().texts.values(), _CELLS)) or ["-"]

    @cached_property
    def last_words(self) -> str:
        """What its names say that it is: `company-name` is a company, `company-rating` is not."""
        names = (name.split() for name in self.names["markup"].split("|"))
        telling = ([w for w in words if len(w) > 2 and w not in FILLERS] for words in names)
        return " ".join([words[-1] for words in telling if words])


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
    is_place = rule.is_named_by("location")
    is_firm = any(map(rule.is_named_by, ("company", "dealer", "agency")))
    wholes = [
        each.column for each in columns if not each.column.inner and not each.column.is_constant
    ]
    after_title = next((b for a, b in pairwise(wholes) if a in title), None)
    for at, each in enumerate(columns):
        column, names = each.column, each.names
        evidence: dict[str, float] = {
            k: 1 for k, text in names.items() if text and rule.is_named_by(text)
        }
        if at < _MOST_COLUMNS and column not in title and len(each.texts[0]) <= _LONGEST:
            evidence["in_text"] = not column.is_constant and mean(map(rule.is_named_by, each.texts))
            if is_place:
                shares = [place_share(text) for text in each.texts]
                evidence |= {"has_place": mean(map(bool, shares)), "places": mean(shares)}
            if is_firm:
                evidence["logo"] = _has_logo(column)
                evidence["after_title"] = column is after_title and rule.is_named_by("employer")
        if max(evidence.values(), default=0) < _LEAST_EVIDENCE or rule.is_excluded_by(
            f"{names['label']} | {each.last_words}"
        ):
            continue
        if not evidence.keys() & {"label", "markup"} and _repeats(column, title):
            continue
        said = f"{names['label']} | {each.last_words} | {names['icon']}"
        features = evidence | {
            "last_word": rule.is_named_by(each.last_words),
            "other_rule": any(other.is_named_by(said) for other in others if other is not rule),
            "common": len(column.texts) / len(column.grid.regions),
            "varied": variety(column.texts.values()),
            "is_label": column.is_constant
            and (rule.is_named_by(each.texts[0]) or each.texts[0].endswith(":")),
            "letters": mean(map(letter_share, each.texts)),
            "lower_case": mean(
                len(_LOWER_CASE_WORD.findall(t)) / len(t.split()) for t in each.texts
            ),
            "odd_length": mean(odd_length(text, _LENGTH) for text in each.texts),
            "box": not column.is_bare and not column.is_list,
            "part": bool(column.parts) or any(slot.repeat > 1 for slot in column.holders),
            "in_phrase": column.outer is not None and column.outer.is_list,
            "is_title": any(column is t or column is t.outer or column in t.inner for t in title),
            "hidden": is_unseen(column),
            "button": slot_among(column, ("button",)) is not None,
        }
        is_led = column.lead and rule.is_named_by(column.lead) and not column.opening
        yield Option(column.after(column.lead) if is_led else column.without_label(), features)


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


def _kind_of_page(href: str) -> str:
    """Return the words of an address that say what kind of page it is, and not which."""
    path, _, query = href.split("//", 1)[-1].partition("?")
    *folders, last = path.rstrip("/").split("/")[1:] or [""]
    steps = [step for step in folders if len(step) < 20]
    return " ".join([*steps, last.partition("-")[0], *_PARAMETER.findall(query)[:1]])
