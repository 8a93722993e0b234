"""A domain rule, and what it finds in a text."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import regex

from uwm.errors import LimitError
from uwm.ontology.datatypes import Datatype
from uwm.ontology.naming import NamingWords, Vocabulary

MATCH_SECONDS = 1.0
CAPTURE_GROUP = "uwm_value"


class Found(NamedTuple):
    """One match of a rule: where it lies, and the part that the braces captured."""

    start: int
    end: int
    text: str
    value_start: int


@dataclass(frozen=True)
class Rule:
    """An attribute's name and datatype, and how its field looks on a page."""

    name: str
    datatype: Datatype
    pattern: regex.Pattern[str] | None = field(default=None, repr=False)
    """None for the datatypes that need no regexp."""
    words: tuple[str, ...] = field(default=(), repr=False)
    """What else a page may call a `money`, `quantity` or `column`, beside the rule's name."""
    excepted: tuple[str, ...] = field(default=(), repr=False)
    """Words that make a column some other one, however else it is named."""
    extra: bool = field(default=False, repr=False)
    """Whether the attribute takes no position, and is reached only by its name."""

    @property
    def is_searchable(self) -> bool:
        """Whether `find` can tell its values in a text, with no help from the markup."""
        return self.pattern is not None or self.datatype in (Datatype.MONEY, Datatype.QUANTITY)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The words for and against a column being this rule's."""
        words = (self.name, *self.words)
        if self.datatype is Datatype.MONEY:
            from uwm.ontology.money import money_vocabulary

            return money_vocabulary(words, self.excepted)
        return Vocabulary(NamingWords(words), NamingWords(self.excepted), NamingWords(()))

    def is_named_by(self, text: str) -> bool:
        """Whether a label, unit, table head, class or JSON key holds the rule's name or a word."""
        return self.vocabulary.names.occur_in(text)

    def is_excluded_by(self, text: str) -> bool:
        """Whether such a text names something else, such as postage or the plot's area."""
        return self.vocabulary.exclusions.occur_in(text)

    def find(self, text: str, *, timeout: float = MATCH_SECONDS) -> list[Found]:
        """Return every match in `text`, or raise LimitError after `timeout` seconds."""
        if self.pattern is None:
            return self._find_amounts(text) if self.is_searchable else []
        try:
            matches = list(self.pattern.finditer(text, timeout=timeout))
        except TimeoutError:
            raise LimitError(
                f"The rule {self.name} took over {timeout:g} s on one text. Look for a repeat "
                "inside a repeat, as in (a+)+, or raise limits.rule_time."
            ) from None
        found = []
        for match in matches:
            start, end = match.span()
            if end > start:
                group = self._group if match.start(self._group) >= 0 else 0
                found.append(Found(start, end, match[group], match.start(group)))
        return found

    def _find_amounts(self, text: str) -> list[Found]:
        # Their regexps take time to compile, and most commands read no page.
        from uwm.ontology.locales import NO_LOCALE
        from uwm.ontology.money import find_prices
        from uwm.ontology.quantities import find_quantities

        search = find_prices if self.datatype is Datatype.MONEY else find_quantities
        amounts = search(text, NO_LOCALE, self.vocabulary)
        return sorted(
            Found(each.start, each.end, each.number, each.number_start) for each in amounts
        )

    @cached_property
    def _group(self) -> int:
        """The number of the group that the braces make, or 0 for the whole match."""
        return self.pattern.groupindex.get(CAPTURE_GROUP, 0) if self.pattern else 0


Rules = tuple[Rule, ...]


def override(rules: Rules, later: Iterable[Rule]) -> Rules:
    """Return `rules` with later ones in place of those of the same name, and the extra ones last.

    An extra rule gives way to any other, so that a shipped one never takes a user's name.
    """
    positional: dict[str, Rule] = {}
    extra: dict[str, Rule] = {}
    for rule in (*rules, *later):
        (extra if rule.extra else positional)[rule.name] = rule
    return (*positional.values(), *(extra[name] for name in extra if name not in positional))
