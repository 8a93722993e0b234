"""For each field: how a claimed value is read, and how far two values agree."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from uwm.news.claims import Field
from uwm.news.names import read_names
from uwm.news.reading import AnalysedPage
from uwm.news.stamps import Stamp, day_of, instant_of, read_stamp
from uwm.news.text import comparison_key, overlap, tidy, words
from uwm.page import absolute_link

_NOT_A_PHOTO = re.compile(
    r"(?<![a-z])(?:logos?|favicon|placeholder|fallback|avatar|blank|spacer|default)(?![a-z])[^/]*$"
    r"|\.(?:svg|ico)$|gravatar\.com",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:$|[-_,; ])")


@dataclass(frozen=True)
class Treatment:
    read: Callable[[Any, AnalysedPage], Any]
    """Returns the clean value, or None if the claim is unusable."""
    agreement: Callable[[Any, Any], float] = operator.eq
    """How much of the second value's weight goes to the first, from 0 to 1."""


def _read_title(value: str, page: AnalysedPage) -> str | None:
    title = page.site.strip_from(tidy(value))
    return title if words(title) and not page.site.is_called(title) else None


def _read_lead(value: str, page: AnalysedPage) -> str | None:
    lead = tidy(value)
    is_headline = page.headline is not None and comparison_key(lead) == comparison_key(
        page.layout.text(page.headline)
    )
    return lead if len(words(lead)) > 3 and not is_headline else None


def _read_image(value: str, page: AnalysedPage) -> str | None:
    link = absolute_link(value, page.page.base)
    return link if link and not _NOT_A_PHOTO.search(link.partition("?")[0]) else None


def _read_language(value: str, _: AnalysedPage) -> str | None:
    code = _LANGUAGE.match(value.strip().lower())
    return code[1] if code and code[1] not in ("und", "zxx", "mul") else None


def _same_words(left: str, right: str) -> float:
    return comparison_key(left) == comparison_key(right)


def _same_lead(left: str, right: str) -> float:
    # A description is often the lead cut short, and then speaks for the whole of it.
    return comparison_key(left).startswith(comparison_key(right)[:-3])


def _same_people(left: list[str], right: list[str]) -> float:
    return overlap(set(map(comparison_key, left)), set(map(comparison_key, right)))


def _same_time(left: Stamp, right: Stamp) -> float:
    """A day speaks for any time on it, but not the other way, so the most precise claim wins."""
    zoned = _precision(left) == _precision(right) == 2
    if day_of(left) != day_of(right) and not (zoned and instant_of(left) == instant_of(right)):
        return 0.0
    return 1.0 if _precision(left) >= _precision(right) else 0.5


def _precision(stamp: Stamp) -> int:
    return 1 + (stamp.tzinfo is not None) if isinstance(stamp, datetime) else 0


TREATMENTS: dict[Field, Treatment] = {
    "title": Treatment(_read_title, _same_words),
    "lead": Treatment(_read_lead, _same_lead),
    "text": Treatment(lambda value, _: value),
    "published": Treatment(lambda value, page: read_stamp(value, page.page.language), _same_time),
    "authors": Treatment(lambda value, _: read_names(value) or None, _same_people),
    "image": Treatment(_read_image),
    "language": Treatment(_read_language),
    "link": Treatment(lambda value, page: page.page.link(value)),
    "is_article": Treatment(lambda value, _: value),
}
