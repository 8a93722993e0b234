"""A title without what a site adds from view to view: "3 hours ago", "12 views", "Featured:"."""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from uwm.ontology.cldr import cldr

USUAL_LABELS = frozenset({"featured", "sponsored", "promoted"})
"""Others are learned from a record that one crawl shows both with and without its label."""

_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
# A time is often in an element of its own, whose text is joined to the title's with no space.
_INFORMAL = re.compile(
    r"(?:\b(?:about|over|almost|less than) )?(?:\d+ ?(?:h|d|hrs?|hours?|days?|weeks?),? (?:and )?)?"
    rf"(?:(?:\d+\+? ?|\b(?:an?|one|a few) )[a-z]{{1,7}}\.?|an? (?:{'|'.join(_UNITS)})) ago\b"
    r"|(?:just now|moments ago|yesterday|today)\b|[·•] ?\d+(?:[smhdwy]|mo)$",
    re.IGNORECASE,
)
# A sum of money is never a counter.
_NUMBER = regex.compile(
    r"(?<![\d.,:]|\p{Sc} ?)(?<=(?P<before>\p{L}*)\W{0,2})\d++(?:[.,:]\d+)*+(?! ?\p{Sc})"
    r"(?: ?(?P<after>\p{L}+))?"
)
_SEPARATORS = " ,.:;|·•()[]-–—"
_WORDS = r"[^\W\d]+(?:[ -][^\W\d]+){0,2}"
_LABEL = re.compile(rf"\W*?(?:[\[(]({_WORDS})[\])]|({_WORDS}) ?(?:[:|·•!★]| [-–—] ))\W*?(?=\w)")


class _TimePhrases(NamedTuple):
    after_number: re.Pattern[str]
    before_number: dict[str, list[str]]
    """By what follows the number, and the longest first."""
    words: re.Pattern[str]


def possible_labels(title: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each start of a title that may be a label, the rest, and whether a sign parts them."""
    if found := _LABEL.match(title):
        yield (found[1] or found[2]).casefold(), title[found.end() :], True
    # A badge's text may be joined to the title with nothing but a space.
    first, _, rest = title.partition(" ")
    if rest and first.isalpha():
        yield first.casefold(), rest, False


def without_label(title: str, learned: Collection[str]) -> str:
    """Return a title less a label that is known to mark a promoted copy."""
    for label, rest, _ in possible_labels(title):
        if label in USUAL_LABELS or label in learned:
            return rest
    rest, _, last = title.rpartition(" ")
    return (
        rest.rstrip(" |·•-–—") or title if last.strip("[]()").casefold() in USUAL_LABELS else title
    )


@lru_cache(maxsize=65536)
def without_times(title: str) -> str:
    """Return what to compare of a title that may say how long ago its record was listed."""
    phrases = _time_phrases()
    text = _INFORMAL.sub(" ", title)
    for found in reversed(list(phrases.after_number.finditer(text))):
        before = text[: found.start()].rstrip()
        for words in phrases.before_number.get(found[1].lower(), ()):
            if before.lower().endswith(words):
                text = f"{before[: len(before) - len(words)]} {text[found.end() :]}"
                break
    kept = (word.strip(_SEPARATORS) for word in phrases.words.sub(" ", text).split())
    return " ".join(filter(None, kept))


def numbers_in(title: str) -> set[tuple[str, str]]:
    """Return each number of a title with its name, which is how a counter among them is known."""
    return {(_name_of(found), found[0]) for found in _NUMBER.finditer(title)}


def without_counters(title: str, names: Collection[str]) -> str:
    """Return a title less the numbers that have these names."""
    if not names:
        return title
    rest = _NUMBER.sub(lambda found: "" if _name_of(found) in names else found[0], title)
    return " ".join(rest.split())


def _name_of(number: regex.Match[str]) -> str:
    """The start of the next word serves for "1 view" and "2 views" alike."""
    name = f"# {number['after'][:3]}" if number["after"] else f"{number['before']} #"
    return name.casefold()


@cache
def _time_phrases() -> _TimePhrases:
    before, words = cldr()["relative_times"], cldr()["recent_times"]
    return _TimePhrases(
        re.compile(rf"\d+\+? ?({_any_of(before)})(?![a-z])", re.IGNORECASE),
        before,
        re.compile(rf"\b(?:{_any_of(words)})\b", re.IGNORECASE),
    )


def _any_of(phrases: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
