"""Why a page gives the records that it does."""

from collections.abc import Mapping
from dataclasses import dataclass

from uwm.ontology import Rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.fields import ListedColumn
from uwm.wrapper.json.trouble import json_trouble
from uwm.wrapper.learner import Analysis, analyse
from uwm.wrapper.records.outline import RUN, TEXT, Node, Outline
from uwm.wrapper.records.ranking import WEIGHTS, Candidate, Signals, rank
from uwm.wrapper.scores import paper_scores
from uwm.wrapper.wrappers import NO_RECORD, Row, Wrapper

_SHOWN = 8
_REASONS = 3
_NOTICEABLE = 0.3  # points


@dataclass(frozen=True)
class CandidateSummary:
    """A candidate for the record, as a person can recognise it."""

    element: str
    count: int
    sample: str
    score: float
    points: dict[str, float]
    """What each signal adds to the score."""


@dataclass(frozen=True)
class Explanation:
    """A wrapper at work on one page."""

    wrapper: Wrapper
    record: str | None
    rows: list[Row]
    columns: list[ListedColumn]
    """Those that attributes took, then the others."""
    scores: dict[str, float]
    """The paper's score of each nonterminal, best first. Empty if no grammar derives the page."""
    candidates: list[CandidateSummary]
    """Best first. Empty if the wrapper was given."""
    verdict: str

    @property
    def records(self) -> int:
        """How many records the page has."""
        return len(self.rows)


def explain_page(
    page: Page,
    rules: Rules,
    given: Wrapper | None = None,
    examples: Mapping[str, str] | None = None,
    *,
    item: bool | None = None,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> Explanation:
    """Run `given`, or else a wrapper learned from the page, and say why it finds what it does."""
    analysis = Analysis(given) if given else analyse([page], rules, timeout, examples, item=item)
    wrapper, candidates = analysis.wrapper, _candidates(analysis)
    has_grammar = wrapper.kind == "list" and not wrapper.is_json and page.holds_html
    view = wrapper.json.view(page) if wrapper.json and has_grammar else page
    scores = (paper_scores(wrapper.productions, view, rules) or {}) if has_grammar else {}
    record = wrapper.record_on(view) if has_grammar else NO_RECORD
    ranked = sorted(scores, key=lambda name: (-scores[name], name != record))
    rows = wrapper.extract(page, locale=locale, timeout=timeout)
    if not has_grammar:
        verdict = _why_no_grammar(wrapper, page, bool(rows), is_asked=bool(given or item))
    elif given:
        verdict = _why_given(given, record, bool(scores))
    else:
        verdict = _why_chosen(analysis) or _why_learned(candidates)
    return Explanation(
        wrapper,
        None if record == NO_RECORD else record,
        rows,
        wrapper.columns(page) if rows else [],
        {name: round(scores[name], 3) for name in ranked},
        candidates,
        verdict,
    )


def _candidates(analysis: Analysis) -> list[CandidateSummary]:
    """Return the visible lists and the arrays that were weighed, the winner first."""
    arrays = [
        CandidateSummary(
            str(each), len(each.members), each.sample, round(each.score, 2), each.points
        )
        for each in analysis.arrays[:_SHOWN]
    ]
    evidence, winner = analysis.evidence, analysis.winner
    if evidence is None:
        return arrays
    lists = rank(evidence)
    if winner and analysis.is_taught:
        lists = [winner, *(each for each in lists if each.members != winner.members)]
    visible = [_summary(each, evidence.outline) for each in lists[:_SHOWN]]
    if analysis.wrapper.is_json:
        return arrays[: _SHOWN - 2] + visible[:2]
    return visible or arrays


def _why_no_grammar(wrapper: Wrapper, page: Page, has_rows: bool, is_asked: bool) -> str:
    if wrapper.kind == "item":
        return "The page is read as one item." + " --no-item reads it as a list." * (not is_asked)
    if wrapper.json and wrapper.is_json:
        trouble = None if has_rows else wrapper.json.trouble(page)
        return trouble or f"The records are the members of {wrapper.json}, in the page's JSON."
    return json_trouble(page) or "The JSON lists nothing."


def _why_chosen(analysis: Analysis) -> str | None:
    """Return why a list won, if that was not for its score."""
    winner, data = analysis.winner, analysis.wrapper.json
    if data and not data.keys:
        return f"The list is in the HTML that the page's JSON holds, at {data}."
    if winner and analysis.is_taught:
        return "The examples chose the list."
    if winner and winner.is_raised:
        return "No list convinces by its signals. This one is a table, or follows the page's title."
    return None


def _summary(candidate: Candidate, outline: Outline) -> CandidateSummary:
    typical = candidate.members[len(candidate.members) // 2]
    products = zip(Signals._fields, WEIGHTS, candidate.signals, strict=True)
    return CandidateSummary(
        " + ".join(map(_name, typical.items[:3])) if typical.tag == RUN else _name(typical),
        len(candidate.members),
        " ".join(outline.texts_of(typical)[:20])[:120],
        round(candidate.score, 2),
        {name: round(weight * signal, 2) + 0.0 for name, weight, signal in products},
    )


def _name(node: Node) -> str:
    return "text" if node.tag == TEXT else ".".join([node.tag, *node.classes.split()[:1]])


def _why_given(wrapper: Wrapper, record: str, derives: bool) -> str:
    if not derives:
        return "The grammar does not derive this page. Loosen it with `any`, or run `uwm learn`."
    if record == NO_RECORD:
        return "The wrapper names no record, and no nonterminal has a score."
    if wrapper.record:
        return f"The wrapper names {record} as its record."
    return f"The wrapper names no record, so it is {record}, which has the best paper's score."


def _why_learned(candidates: list[CandidateSummary]) -> str:
    if not candidates:
        return "Nothing on the page repeats, or looks like a lone record."
    best, *rest = candidates
    if best.score <= 0:
        against = _leading({name: -points for name, points in best.points.items()})
        return f"No candidate scores above 0. The best, {best.element}, " + (
            f"loses points for {against}." if against else "shows too few signs of a record."
        )
    if not rest:
        return f"{best.element} is the only candidate, and scores above 0."
    second = rest[0]
    leads = _leading({name: best.points[name] - second.points[name] for name in best.points})
    margin = f"{best.element} beats {second.element} by {best.score - second.score:.1f}"
    return f"{margin}, mainly on {leads}." if leads else f"{margin}, a close call."


def _leading(points: dict[str, float]) -> str:
    names = sorted(points, key=lambda name: -points[name])[:_REASONS]
    return ", ".join(f"{name} ({points[name]:.1f})" for name in names if points[name] > _NOTICEABLE)
