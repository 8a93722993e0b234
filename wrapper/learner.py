"""Learning a wrapper from pages that nobody has labelled: a visible list, JSON, or one item."""

import gc
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

from uwm.errors import InputError
from uwm.ontology import Rules, Value, load_rules
from uwm.ontology.relations import attribute_name, with_examples
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.fields import Choice, ExampleError, Region, choose, read
from uwm.wrapper.grammar.induce import RECORD, induce
from uwm.wrapper.items import choose_item, is_item
from uwm.wrapper.json.learning import (
    JsonChoice,
    Shown,
    belies_notice,
    choose_json,
    has_long_list,
    html_in_json,
)
from uwm.wrapper.json.ranking import ArrayCandidate
from uwm.wrapper.records.examples import lists_with, nearest_text, with_known_first
from uwm.wrapper.records.membership import settle
from uwm.wrapper.records.outline import Node, Outline, spread
from uwm.wrapper.records.ranking import Candidate, Evidence, rank, rules_out_item
from uwm.wrapper.wrappers import (
    NO_GRAMMAR,
    NO_RECORD,
    Html,
    Wrapper,
    as_page,
)

_SAMPLE = 6  # visible rows that are compared with a page's JSON
_TRIES = 4  # other lists in which examples are sought


@dataclass(frozen=True)
class Precedent:
    """What a site gave before it changed."""

    rows: Sequence[Mapping[str, Value]] = ()
    wrapper: Wrapper | None = None
    idle_notices: Container[str] = ()
    """Texts that said, beside those rows, that nothing was found."""


@dataclass(frozen=True)
class Analysis:
    """A learned wrapper, and how it came to be chosen."""

    wrapper: Wrapper
    score: float = 0.0
    """That of the list which it reads."""
    winner: Candidate | None = None
    """That list, if it is a visible one."""
    is_taught: bool = False
    """Whether examples chose a list other than the likeliest."""
    evidence: Evidence | None = None
    """None for a JSON document."""
    arrays: Sequence[ArrayCandidate] = ()


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """Pause the garbage collector, which would spend a sixth of the time on a page's live nodes."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collecting_afterwards()
def learn(
    pages: Sequence[Html],
    rules: Rules | None = None,
    url: str | None = None,
    *,
    timeout: float = MATCH_SECONDS,
    examples: Mapping[str, str] | None = None,
    item: bool | None = None,
    all_columns: bool = False,
) -> Wrapper:
    """Return the wrapper of the site that `pages` come from. If they list nothing, so will it.

    Without `rules`, a record has `title`, `link`, `image` and `text`. `url` is the pages' address,
    and `timeout` the limit in seconds on one match of a rule. `examples` give, for some attributes,
    the value that one record shows. `item` says whether a page is about one thing; by default that
    is found out. `all_columns` adds an attribute for every other column.
    """
    if isinstance(pages, str | bytes | Page) or not pages:
        raise InputError("learn takes a list of one or more pages, as in learn([html], rules).")
    parsed = [as_page(page, url) for page in pages]
    rules = rules or load_rules()
    found = analyse(parsed, rules, timeout, examples, item=item, all_columns=all_columns)
    if found.evidence:
        found.evidence.release()
    return found.wrapper


@_collecting_afterwards()
def analyse(
    pages: Sequence[Page],
    rules: Rules,
    timeout: float = MATCH_SECONDS,
    examples: Mapping[str, str] | None = None,
    *,
    item: bool | None = None,
    all_columns: bool = False,
    precedent: Precedent = Precedent(),
) -> Analysis:
    """Learn, and keep the reasons. Raise ExampleError for a new example that no page shows."""
    checked = checked_examples(examples)
    rules = with_examples(rules, checked)
    learner = _Learner(pages, rules, timeout, checked, item, all_columns, precedent)
    found = learner.analyse()
    return replace(
        found,
        wrapper=replace(found.wrapper, examples=checked),
        evidence=learner.evidence,
        arrays=learner.arrays,
    )


def checked_examples(examples: Mapping[str, object] | None) -> dict[str, str]:
    """Return examples with their names in lower case and their values as text."""
    checked = {attribute_name(name): str(value).strip() for name, value in (examples or {}).items()}
    if empty := [name for name, value in checked.items() if not value]:
        raise InputError(f"The example for {empty[0]} is empty. Give a value that a record shows.")
    return checked


@dataclass
class _Learner:
    pages: Sequence[Page]
    rules: Rules
    timeout: float
    examples: Mapping[str, str]
    item: bool | None
    all_columns: bool
    precedent: Precedent
    arrays: Sequence[ArrayCandidate] = field(default=(), init=False)

    def analyse(self) -> Analysis:
        if self.item:
            return self._item()
        errors: list[ExampleError] = []
        for attempt in self._attempts(errors):
            try:
                if found := attempt():
                    return found
            except ExampleError as error:
                errors.append(error)
        if errors or self._new_examples:
            raise self._missing_example(errors)
        return Analysis(Wrapper(NO_GRAMMAR, NO_RECORD, self.rules))

    def _attempts(self, errors: list[ExampleError]) -> Iterator[Callable[[], Analysis | None]]:
        """Yield the ways to read the pages, the likeliest first. Only examples lead past that."""
        best = self.candidates[0] if self.candidates and self._is_plausible else None
        wrapper, regions = self._grammar(self._settle(best)) if best else (None, [])
        may_be_item = self.item is None and self.pages[0].data is None
        is_list = best and self.evidence and rules_out_item(best, self.evidence.outline)
        score = best.score if best else 0
        if (
            may_be_item
            and not is_list
            and is_item(self.pages[0], self._on_first_page(regions), score)
        ):
            yield self._item_unless_json_lists
        if best and wrapper:
            yield partial(self._list, best, wrapper, regions)
        lacking = [error.value for error in errors] or list(self._new_examples.values())
        others = []
        if self.evidence and self._new_examples:
            others = list(islice(lists_with(lacking, self.evidence, best), _TRIES))
        yield from (partial(self._taught_list, *each) for each in others if len(each[1]) > 1)
        # A page that says that nothing was found may still embed some suggestions.
        is_denied = self.evidence and self.evidence.notices.shown
        if self._new_examples or not is_denied or belies_notice(self.pages[0], self.rules):
            yield partial(self._json, best, wrapper, regions)
            yield self._html_in_json
        yield from (partial(self._taught_list, *each) for each in others if len(each[1]) == 1)
        if may_be_item and self._new_examples and not others:
            yield self._item

    @cached_property
    def evidence(self) -> Evidence | None:
        if self.item or not self.pages[0].holds_html:
            return None
        return Evidence(Outline(self.pages), self.rules, self.timeout, self.precedent.idle_notices)

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The visible lists, best first."""
        return self._ranking[0]

    @property
    def _is_plausible(self) -> bool:
        return self._ranking[1] or self.candidates[0].score > 0

    @cached_property
    def _ranking(self) -> tuple[list[Candidate], bool]:
        """The candidates, and whether the first holds the rows that the site gave before."""
        if self.evidence is None:
            return [], False
        ranked = rank(self.evidence, only_best=not self.precedent.rows)
        was_taught = len(self._new_examples) < len(self.examples) or not self.precedent.wrapper
        is_taught = bool(self.examples) and was_taught
        return with_known_first(ranked, self.precedent.rows, self.evidence, is_taught)

    @cached_property
    def _new_examples(self) -> dict[str, str]:
        """The examples that must be on the page. Those of an earlier wrapper may have left it."""
        rows, wrapper = self.precedent.rows, self.precedent.wrapper
        return {
            name: value
            for name, value in self.examples.items()
            if (wrapper.examples.get(name) != value if wrapper else not _has(rows, name))
        }

    def _choose(self, chooser: Callable[..., Choice], examples: Mapping[str, str]) -> Choice:
        """Call `choose` or `choose_item`. What was known of a newly taught attribute is void."""
        new, wrapper = self._new_examples, self.precedent.wrapper
        earlier = wrapper.positions if wrapper else {}
        return chooser(
            examples=examples,
            known=[{n: v for n, v in row.items() if n not in new} for row in self.precedent.rows],
            earlier={name: position for name, position in earlier.items() if name not in new},
            all_columns=self.all_columns,
            timeout=self.timeout,
        )

    def _item(self) -> Analysis:
        choice = self._choose(partial(choose_item, self.pages, self.rules), self.examples)
        return Analysis(Wrapper(NO_GRAMMAR, NO_RECORD, *choice, kind="item"))

    def _item_unless_json_lists(self) -> Analysis | None:
        """A page whose list is drawn by a script has a heading and prose too, but no price."""
        found = self._item()
        rows = found.wrapper.extract(self.pages[0], timeout=self.timeout)
        has_number = any(isinstance(value, float) for row in rows for value in row.values())
        return found if has_number or not has_long_list(self.pages[0], self.rules) else None

    def _settle(self, candidate: Candidate) -> list[Node]:
        assert self.evidence is not None, "candidates come from it"
        return settle(candidate.members, self.evidence.outline, self.evidence.cues)

    def _grammar(self, records: list[Node]) -> tuple[Wrapper, list[Region]]:
        """Return a wrapper with no positions yet, and what it derives, which is what will run."""
        assert self.evidence is not None, "records come from it"
        productions, regions = induce(records, self.evidence.outline)
        return Wrapper(productions, RECORD.name, self.rules), regions

    def _on_first_page(self, regions: list[Region]) -> list[Region]:
        if len(self.pages) == 1:
            return regions
        root = self.pages[0].root
        return [r for r in regions if r.parent is None or r.parent.getroottree().getroot() is root]

    def _taught_list(self, candidate: Candidate, records: list[Node]) -> Analysis:
        wrapper = self._with_columns(*self._grammar(records), self.examples)
        return Analysis(wrapper, candidate.score, candidate, is_taught=True)

    def _list(self, candidate: Candidate, wrapper: Wrapper, regions: list[Region]) -> Analysis:
        shown = Analysis(
            self._with_columns(wrapper, regions, self.examples), candidate.score, candidate
        )
        # Examples that were found in the visible list have chosen it.
        found = self._with_json(shown, regions, {}, may_replace=not self._new_examples)
        return found or shown

    def _with_columns(
        self, wrapper: Wrapper, regions: list[Region], examples: Mapping[str, str]
    ) -> Wrapper:
        choice = self._choose(partial(choose, regions, self.rules, self.pages[0]), examples)
        return replace(wrapper, rules=choice.rules, positions=choice.positions, usual=choice.usual)

    def _json(
        self, best: Candidate | None, wrapper: Wrapper | None, regions: list[Region]
    ) -> Analysis | None:
        """Read from JSON the examples that the visible list lacks, or else the whole list."""
        if not (best and wrapper):
            return self._with_json(None, [], self._new_examples)
        examples = dict(self.examples)
        while True:
            try:
                shown = Analysis(self._with_columns(wrapper, regions, examples), best.score, best)
            except ExampleError as error:
                del examples[error.name]
                continue
            lacking = {name: value for name, value in self.examples.items() if name not in examples}
            found = self._with_json(shown, regions, lacking)
            if found and found.wrapper.is_json and examples:
                return self._with_json(None, [], self._new_examples)
            return found

    def _with_json(
        self,
        shown: Analysis | None,
        regions: list[Region],
        examples: Mapping[str, str],
        may_replace: bool = True,
    ) -> Analysis | None:
        """Return what the page's JSON adds to the visible list or has in its place, if anything."""
        page, visible = self.pages[0], None
        if shown and (regions := self._on_first_page(regions)):
            sample, positions = spread(regions, _SAMPLE), shown.wrapper.positions
            rows = partial(read, sample, positions=positions, page=page, timeout=self.timeout)
            visible = Shown(rows, len(regions), shown.score)
        choice = choose_json(page, self.rules, self.timeout, visible, self.precedent.rows, examples)
        self.arrays = choice.candidates
        if choice.json and choice.fills and shown:
            usual = tuple(dict.fromkeys(shown.wrapper.usual + choice.usual))
            return replace(shown, wrapper=replace(shown.wrapper, json=choice.json, usual=usual))
        return self._json_list(choice) if may_replace else None

    def _json_list(self, choice: JsonChoice) -> Analysis | None:
        if (found := choice.json) is None:
            return None
        wrapper = Wrapper(NO_GRAMMAR, NO_RECORD, self.rules, usual=choice.usual, json=found)
        if self.all_columns:
            wrapper = wrapper.with_all_columns(self.pages[0])
        return Analysis(wrapper, choice.score)

    def _html_in_json(self) -> Analysis | None:
        """Learn from the HTML that a page's scripts hold, as from a page of its own."""
        if (place := html_in_json(self.pages[0])) is None:
            return None
        inner = replace(self, pages=[place.view(page) for page in self.pages], item=False).analyse()
        return replace(inner, wrapper=replace(inner.wrapper, json=place)) if inner.winner else None

    def _missing_example(self, errors: list[ExampleError]) -> ExampleError:
        """Return the error for the example that was not found, with the nearest text anywhere."""
        name, value = next(iter(self._new_examples.items()))
        if errors:
            name, value = errors[0].name, errors[0].value
        outline = self.evidence.outline if self.evidence else Outline(self.pages)
        cells = [error.nearest for error in errors if error.name == name and error.nearest]
        return ExampleError(name, value, nearest_text(value, [*cells, *outline.texts]))


def _has(rows: Sequence[Mapping[str, Value]], name: str) -> bool:
    return any(row.get(name) is not None for row in rows)
