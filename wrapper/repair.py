"""Running a stored wrapper on a site that may have changed, and learning again when it has."""

from dataclasses import dataclass

from uwm.ontology import Rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.learner import study
from uwm.wrapper.wrappers import Html, Row, Wrapper


@dataclass(frozen=True)
class Reading:
    """What a page gave, and the wrapper to read the site's next page with."""

    rows: list[Row]
    wrapper: Wrapper | None
    """None while no page of the site has had records."""
    learned: bool = False
    """Whether `wrapper` is new, and so is to be stored."""
    trouble: str | None = None
    """Why `rows` cannot be trusted to be all that the page lists."""


def read_listing(
    page: Page,
    rules: Rules,
    wrapper: Wrapper | None,
    previous: Html | None = None,
    pinned: bool = False,
    *,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> Reading:
    """Read a page with the site's wrapper, and replace that if it has stopped fitting."""
    if wrapper and (rows := wrapper.extract(page, locale=locale, timeout=timeout)):
        return Reading(rows, wrapper)
    fresh = study([page], rules, timeout).wrapper
    rows = fresh.extract(page, locale=locale, timeout=timeout)
    if pinned or not rows:
        return Reading([], wrapper)
    return Reading(rows, fresh, learned=True)
