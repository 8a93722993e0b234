"""Choosing one value for each field among the extractors' claims."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import FAIR, Claim, Field
from uwm.news.fields import FIELD_RULES
from uwm.news.published import in_local_time


def decide(claims: Iterable[Claim], page: AnalysedPage) -> dict[Field, Any]:
    """Return the best supported value of each field. A field with too little support is left out.

    A value's support is the weight of all the claims that agree with it.
    """
    rivals: dict[Field, list[Claim]] = {}
    for claim in claims:
        if claim.value not in (None, "", []):
            value = FIELD_RULES[claim.field].read(claim.value, page)
            if value is not None:
                rivals.setdefault(claim.field, []).append(
                    _discount(replace(claim, value=value), page)
                )
    if times := rivals.get("published"):
        shown = [claim.value for claim in times]
        rivals["published"] = [
            replace(claim, value=in_local_time(claim.value, shown, page.locale)) for claim in times
        ]
    answers = {}
    for field, among in rivals.items():
        best = max(among, key=lambda claim: (_support(claim, among), claim.weight))
        if _support(best, among) >= FAIR:
            answers[field] = best.value
    return answers


def _discount(claim: Claim, page: AnalysedPage) -> Claim:
    """Templates fill in the site's name for the author, so anybody else comes first."""
    if claim.field == "authors" and all(map(page.site.is_called, claim.value)):
        return replace(claim, weight=claim.weight / 2.5)
    return claim


def _support(claim: Claim, among: list[Claim]) -> float:
    agreement = FIELD_RULES[claim.field].agreement
    return sum(other.weight * agreement(claim.value, other.value) for other in among)
