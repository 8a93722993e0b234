"""A title without what a site adds from view to view: "3 hours ago", or "Featured:"."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple

from babel import localedata

USUAL_LABELS = frozenset({"featured", "sponsored", "promoted"})
"""Others are learned from a record that one crawl shows both with and without its label."""

# Pages often declare no language or a wrong one, so the phrases of all of these are looked for.
_LANGUAGES = "ar cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh"
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_INFORMAL = re.compile(
    r"(?:\b(?:about|over|almost|less than) )?(?:\d+\+?|\b(?:an?|one|a few)) ?[a-z]{1,7}\.? ago\b"
    r"|\b(?:just now|moments ago)\b"
)
_SEPARATORS = " ,.:;|·•()[]-–—"
_WORDS = r"[^\W\d]+(?:[ -][^\W\d]+){0,2}"
_LABEL = re.compile(rf"\W*?(?:[\[(]({_WORDS})[\])]|({_WORDS}) ?(?:[:|·•!★]| [-–—] ))\W*?(?=\w)")


class _TimePhrases(NamedTuple):
    after_number: re.Pattern[str]
    before_number: dict[str, list[str]]
    """By what follows the number, and the longest first."""
    at_an_end: re.Pattern[str]


def split_label(title: str) -> tuple[str | None, str]:
    """Return the few words that are set off at the start of a title, if any, and the rest."""
    if found := _LABEL.match(title):
        return (found[1] or found[2]).casefold(), title[found.end() :]
    return None, title


def without_label(title: str, learned: Collection[str]) -> str:
    """Return a title less a label that is known to mark a promoted copy."""
    label, rest = split_label(title)
    if label in USUAL_LABELS or label in learned:
        return rest
    # A badge's text may be joined to the title with nothing but a space.
    first, _, rest = title.partition(" ")
    if rest and first.casefold() in USUAL_LABELS:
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
    text = phrases.at_an_end.sub("", text.strip(_SEPARATORS))
    return " ".join(word for word in text.split() if word.strip(_SEPARATORS)).strip(_SEPARATORS)


@cache
def _time_phrases() -> _TimePhrases:
    """Collect CLDR's patterns, such as "vor {0} Stunden", and its words, such as "gestern"."""
    before: dict[str, set[str]] = defaultdict(set)
    words: set[str] = set()
    for language in _LANGUAGES.split():
        for name, field in localedata.load(language, merge_inherited=False)["date_fields"].items():
            if not (name.startswith(_UNITS) and isinstance(field, dict)):
                continue
            for pattern in (*field.get("past", {}).values(), *field.get("future", {}).values()):
                start, number, end = " ".join(pattern.lower().split()).partition("{0}")
                if number and end and start not in ("+", "-", "−"):
                    before[end.strip()].add(start.strip())
            if name in ("second", "day"):
                words.update(word for days, word in field.get("relative", {}).items() if days <= 0)
    return _TimePhrases(
        re.compile(rf"\d+\+? ?({_any_of(before)})(?![a-z])", re.IGNORECASE),
        {end: sorted(starts, key=len, reverse=True) for end, starts in before.items()},
        re.compile(rf"^(?:{_any_of(words)})\b|\b(?:{_any_of(words)})$", re.IGNORECASE),
    )


def _any_of(phrases: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
