"""A source's wrapper at work on the pages of one crawl, repaired on the way if it must be."""

from uwm.config import Settings, Source
from uwm.errors import InputError
from uwm.ontology import Datatype, Rule, Rules
from uwm.page import Page
from uwm.store import NewWrapper, Store
from uwm.wrapper import Reading, Wrapper, load_wrapper, parse_wrapper, read_listing


class Reader:
    """Reads page after page, each with the wrapper that the page before it left."""

    def __init__(self, source: Source, settings: Settings, store: Store) -> None:
        self.rules = _with_link(settings.rules_for(source))
        self._source = source
        self._rule_time = settings.limits.rule_time.total_seconds()
        self._wrapper: Wrapper | None = None
        self._why_learn = "the source's first crawl"
        self._previous: Page | str | None = None
        self.learned: NewWrapper | None = None
        """The wrapper to store as the source's next version, if one had to be learned."""
        if source.wrapper:
            self._wrapper = load_wrapper(source.wrapper, self.rules)
        elif stored := store.sources.wrapper(source.name):
            saved = store.sources.last_page(source.name)
            self._previous = saved.html if saved else None
            try:
                self._wrapper = parse_wrapper(stored.text, self.rules)
                self._why_learn = f"version {stored.version} no longer fitted"
            except InputError:
                self._why_learn = "the rules changed"

    def read(self, page: Page) -> Reading:
        """Return the records of a page, and what is wrong with the wrapper's fit, if anything."""
        reading = read_listing(
            page,
            self.rules,
            self._wrapper,
            self._previous,
            pinned=self._source.wrapper is not None,
            locale=self._source.locale,
            timeout=self._rule_time,
        )
        if reading.learned:
            self._wrapper = reading.wrapper
            self.learned = NewWrapper(str(reading.wrapper), self._why_learn)
            self._previous = page
        return reading


def _with_link(rules: Rules) -> Rules:
    """Every record is stored with its link, by which it is known, whether a rule asks or not."""
    if any(rule.name == "link" for rule in rules):
        return rules
    return (*rules, Rule("link", Datatype.LINK))
