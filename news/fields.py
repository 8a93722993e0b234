"""For each field: how a claimed value is read, and how far two values agree."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from uwm.news.addresses import is_home, is_index, is_plain, path_of
from uwm.news.analysis import AnalysedPage
from uwm.news.claims import Field
from uwm.news.names import is_personal, read_names
from uwm.news.published import Published, day_of, read_published
from uwm.news.text import comparison_key, overlap, tidy, words
from uwm.ontology.dates import in_utc
from uwm.page import absolute_link

_NOT_A_PHOTO = re.compile(
    r"(?<![a-z])(?:logos?|favicon|placeholder|fallback|avatar|blank|spacer|default)(?![a-z])[^/]*$"
    r"|\.(?:svg|ico)$|gravatar\.com",
    re.IGNORECASE,
)
# What a site adds to a page's address for another form or a later part of it.
_VARIANT = re.compile(r"(?:/(?:amp|print|all|full|index\.\w+|page|(?:page-?)?\d{1,2}))*")
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:$|[-_,; ])")


@dataclass(frozen=True)
class FieldRule:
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


def _read_authors(value: list[str], page: AnalysedPage) -> list[str] | None:
    names = read_names(value)
    return [name for name in names if not page.site.is_called(name)] or names or None


def _read_image(value: str, page: AnalysedPage) -> str | None:
    link = absolute_link(value, page.page.base)
    return link if link and not _NOT_A_PHOTO.search(link.partition("?")[0]) else None


def _read_time(value: str | Published, page: AnalysedPage) -> Published | None:
    return read_published(value, page.locale) if isinstance(value, str) else value


def _read_link(value: str, page: AnalysedPage) -> str | None:
    """Refuse the address of the front page or a section, which a template gave to every page."""
    link, own = page.page.link(value), page.page.link(page.page.url)
    if not link or not own or path_of(link).rstrip("/") == path_of(own).rstrip("/"):
        return link
    if is_home(link):
        return link if is_home(own) else None
    if not (is_plain(link) or is_index(link)):
        return link
    path, own_path = (path_of(each).partition("?")[0].rstrip("/") for each in (link, own))
    if own_path.startswith(f"{path}/") or own_path == path:
        return link if _VARIANT.fullmatch(own_path.removeprefix(path)) else None
    menu = (a for a in page.root.iter("a") if "margin" in page.regions.of(a))
    is_listed = any(page.page.link(a.get("href")) == link for a in menu)
    is_named = page.headline is not None and set(words(path.rpartition("/")[2])) <= set(
        words(page.layout.text(page.headline))
    )
    return None if (is_listed or is_index(link)) and not is_named and not is_index(own) else link


def _read_language(value: str, _: AnalysedPage) -> str | None:
    code = _LANGUAGE.match(value.strip().lower())
    return code[1] if code and code[1] not in ("und", "zxx", "mul") else None


def _same_words(left: str, right: str) -> float:
    return comparison_key(left) == comparison_key(right)


def _same_lead(left: str, right: str) -> float:
    # A description is often the lead cut short, and then speaks for the whole of it.
    return comparison_key(left).startswith(comparison_key(right)[:-3])


def _same_people(left: list[str], right: list[str]) -> float:
    """Metadata often has room for one author only, and then speaks for a list that has them."""
    ours, theirs = (set(map(comparison_key, names)) for names in (left, right))
    return 0.85 if ours > theirs and all(map(is_personal, left)) else overlap(ours, theirs)


def _same_time(left: Published, right: Published) -> float:
    """A day speaks for any time on it, but not the other way, so the most precise claim wins."""
    zoned = _precision(left) == _precision(right) == 2
    if day_of(left) != day_of(right) and not (zoned and in_utc(left) == in_utc(right)):
        return 0.0
    return 1.0 if _precision(left) >= _precision(right) else 0.5


def _precision(published: Published) -> int:
    return 1 + (published.tzinfo is not None) if isinstance(published, datetime) else 0


FIELD_RULES: dict[Field, FieldRule] = {
    "title": FieldRule(_read_title, _same_words),
    "lead": FieldRule(_read_lead, _same_lead),
    "text": FieldRule(lambda value, _: value),
    "published": FieldRule(_read_time, _same_time),
    "authors": FieldRule(_read_authors, _same_people),
    "image": FieldRule(_read_image),
    "language": FieldRule(_read_language),
    "link": FieldRule(_read_link),
    "is_article": FieldRule(lambda value, _: value),
}
