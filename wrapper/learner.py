"""Learning a wrapper from pages that nobody has labelled."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from uwm.errors import InputError
from uwm.ontology import Datatype, Rules, Value, load_rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.fields import locate, read
from uwm.wrapper.grammar.induce import RECORD, induce
from uwm.wrapper.grammar.symbols import Terminal
from uwm.wrapper.records.membership import settle
from uwm.wrapper.records.outline import Outline, share, spread
from uwm.wrapper.records.ranking import Candidate, Evidence, rank
from uwm.wrapper.wrappers import NO_RECORD, Html, Wrapper, as_page

_SAMPLE = 10


@dataclass(frozen=True)
class Analysis:
    """A learned wrapper, and the candidates for its record with the best first."""

    wrapper: Wrapper
    candidates: list[Candidate]
    evidence: Evidence


def learn(
    pages: Sequence[Html],
    rules: Rules | None = None,
    url: str | None = None,
    *,
    timeout: float = MATCH_SECONDS,
) -> Wrapper:
    """Return the wrapper of the site that `pages` come from. If they list nothing, so will it.

    Without `rules`, a record has `title`, `link`, `image` and `text`. `url` is the pages' address,
    and `timeout` the limit in seconds on one match of a rule.
    """
    if isinstance(pages, str | bytes | Page) or not pages:
        raise InputError("learn takes a list of one or more pages, as in learn([html], rules).")
    return analyse([as_page(page, url) for page in pages], rules or load_rules(), timeout).wrapper


def analyse(
    pages: Sequence[Page],
    rules: Rules,
    timeout: float = MATCH_SECONDS,
    known: Sequence[Mapping[str, Value]] = (),
    idle_notices: Container[str] = (),
) -> Analysis:
    """Learn, and keep the reasons.

    `known` are rows that the site gave before it changed, and `idle_notices` are texts that said
    beside those rows that nothing was found.
    """
    outline = Outline(pages)
    evidence = Evidence(outline, rules, timeout, idle_notices)
    candidates = rank(evidence)
    if not candidates or candidates[0].score <= 0:
        return Analysis(
            Wrapper({"Page": ((Terminal.ANY,),)}, NO_RECORD, rules), candidates, evidence
        )
    if known:
        candidates.sort(key=lambda each: not _holds_most(each, known, outline))
    records = settle(candidates[0].members, outline, evidence.cues)
    wrapper = Wrapper(induce(records, outline), RECORD.name, rules)
    # Attributes are located in what the grammar derives, since that is what will run.
    regions = [region for page in pages for region in wrapper.regions(page)]
    positions = locate(regions, rules, known, timeout)
    watched = tuple(r for r in rules if r.name in positions and r.datatype is not Datatype.IMAGE)
    rows = read(spread(regions, _SAMPLE), watched, positions, pages[0], timeout=timeout)
    usual = tuple(
        rule.name
        for rule in watched
        if len(rows) > 2 and all(row[rule.name] is not None for row in rows)
    )
    return Analysis(replace(wrapper, positions=positions, usual=usual), candidates, evidence)


def _holds_most(
    candidate: Candidate, known: Sequence[Mapping[str, Value]], outline: Outline
) -> bool:
    """Whether a plausible list holds most of the known rows, going by a text of each."""
    if candidate.score <= 0:
        return False
    texts = {text for member in candidate.members for text in outline.texts_of(member)}
    return share([not texts.isdisjoint(row.values()) for row in known]) > 0.5
