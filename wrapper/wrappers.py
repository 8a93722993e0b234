"""A wrapper: a site's grammar, its record nonterminal, and where each attribute lies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from uwm.ontology import Rules, Value
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page, parse_page
from uwm.wrapper.fields import Position, Region, read
from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.matcher import match
from uwm.wrapper.grammar.places import parent_of
from uwm.wrapper.grammar.printer import print_productions
from uwm.wrapper.grammar.symbols import Productions
from uwm.wrapper.scores import paper_scores

FORMAT_VERSION = 1
NO_RECORD = "none"
"""What `%record` says in the wrapper of a page that had no records."""

Row = dict[str, Value]
Html = str | bytes | Page


@dataclass(frozen=True)
class Wrapper:
    """Reads the records of one site's pages. `str()` of it is the text of its file."""

    productions: Productions
    record: str | None
    """The record nonterminal. If None, each page's is the one with the best paper's score."""
    rules: Rules = field(repr=False)
    positions: Mapping[str, Position] = field(default_factory=dict)
    usual: tuple[str, ...] = ()
    """The attributes that nearly every record had. If they go missing, the site has changed."""

    def extract(
        self,
        html: Html,
        url: str | None = None,
        *,
        locale: str | None = None,
        timeout: float = MATCH_SECONDS,
    ) -> list[Row]:
        """Return a page's records, each a mapping from attribute to value.

        `url` is the page's address, for absolute links. `locale` settles numbers and dates that
        read two ways. `timeout` is the limit in seconds on one match of a rule.
        """
        page = as_page(html, url)
        return read(self.regions(page), self.rules, self.positions, page, locale, timeout)

    def regions(self, page: Page) -> list[Region]:
        """Return the parts of a page that the record nonterminal derives, if they hold anything."""
        machine = (
            self._machine if self.record else Machine(self.productions, [self.record_on(page)])
        )
        return [
            Region(parent_of(occurrence.start), tuple(nodes))
            for occurrence in match(machine, page.root) or ()
            if (nodes := occurrence.nodes())
        ]

    def record_on(self, page: Page) -> str:
        """Return the record nonterminal for a page."""
        if self.record:
            return self.record
        scores = paper_scores(self.productions, page, self.rules) or {}
        return max(
            (name for name in scores if scores[name]), key=scores.__getitem__, default=NO_RECORD
        )

    @cached_property
    def _machine(self) -> Machine:
        return Machine(self.productions, [self.record or NO_RECORD])

    def __str__(self) -> str:
        # Productions come last, so that a file cut short is refused for the one that it lacks.
        lines = [f"%uwm {FORMAT_VERSION}"]
        lines += [f"%record {self.record}"] if self.record else []
        lines += [f"%field {name} = {position}" for name, position in self.positions.items()]
        lines += [f"%usual {' '.join(self.usual)}"] if self.usual else []
        return "\n".join([*lines, "", print_productions(self.productions), ""])


def as_page(html: Html, url: str | None = None) -> Page:
    """Parse `html` unless it is parsed already."""
    if not isinstance(html, Page):
        return parse_page(html, url)
    return Page(html.root, url) if url else html
