"""A domain rule, and what it finds in a text."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import regex

from uwm.errors import LimitError
from uwm.ontology.datatypes import Datatype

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

    def find(self, text: str, *, timeout: float = MATCH_SECONDS) -> list[Found]:
        """Return every match in `text`, or raise LimitError after `timeout` seconds."""
        if self.pattern is None:
            return []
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

    @cached_property
    def _group(self) -> int:
        """The number of the group that the braces make, or 0 for the whole match."""
        return self.pattern.groupindex.get(CAPTURE_GROUP, 0) if self.pattern else 0


Rules = tuple[Rule, ...]
