"""Why a page gives the records that it does."""

from dataclasses import dataclass

from uwm.ontology import Rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.learner import analyse
from uwm.wrapper.records.outline import RUN, TEXT, Node, Outline
from uwm.wrapper.records.ranking import WEIGHTS, Candidate, Signals
from uwm.wrapper.scores import paper_scores
from uwm.wrapper.wrappers import NO_RECORD, Wrapper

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
    records: int
    scores: dict[str, float]
    """The paper's score of each nonterminal, best first. Empty if the page has no parse."""
    candidates: list[CandidateSummary]
    """Best first. Empty if the wrapper was given."""
    verdict: str


def explain_page(page: Page, rules: Rules, given: Wrapper | None = None) -> Explanation:
    """Run `given`, or else a wrapper learned from the page, and say why it finds what it does."""
    if given:
        wrapper, candidates = given, []
    else:
        analysis = analyse([page], rules, MATCH_SECONDS)
        wrapper = analysis.wrapper
        candidates = [_summary(c, analysis.evidence.outline) for c in analysis.candidates[:_SHOWN]]
    scores = paper_scores(wrapper.productions, page, rules) or {}
    record = wrapper.record_on(page)
    ranked = sorted(scores, key=lambda name: (-scores[name], name != record))
    return Explanation(
        wrapper,
        None if record == NO_RECORD else record,
        len(wrapper.regions(page)),
        {name: round(scores[name], 3) for name in ranked},
        candidates,
        _why_given(given, record, bool(scores)) if given else _why_learned(candidates),
    )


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
