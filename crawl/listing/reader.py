"""A source's wrapper at work on the pages of one crawl, repaired on the way if it must be."""

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site
from uwm.crawl.fetching.failures import check_challenge
from uwm.errors import InputError
from uwm.ontology import Datatype, Rule, Rules
from uwm.page import Page
from uwm.store import NewWrapper, SavedPage, Store, WrapperVersion
from uwm.wrapper import Reading, Wrapper, load_wrapper, parse_wrapper, read_listing


class ListingReader:
    """Reads page after page, each with the wrapper that the page before it left."""

    def __init__(self, source: Source, settings: Settings, store: Store, relearn: bool) -> None:
        """With `relearn`, the stored wrapper is set aside."""
        self.rules = _with_link(settings.rules_for(source))
        self.learned: NewWrapper | None = None
        """The wrapper to store as the source's next version, if one had to be learned."""
        self._source = source
        self._rule_time = settings.limits.rule_time.total_seconds()
        self._wrapper: Wrapper | None = None
        self._previous: Page | str | None = None
        self._why_learn = "asked for with --relearn" if relearn else "the source's first records"
        if source.wrapper:
            self._wrapper = load_wrapper(source.wrapper, self.rules)
        elif not relearn and (stored := store.sources.wrapper(source.name)):
            self._take_up(stored, store.sources.last_page(source.name))

    def _take_up(self, stored: WrapperVersion, saved: SavedPage | None) -> None:
        if saved and not Site.of(self._source.url).holds(saved.url):
            self._why_learn = "the source moved to another site"
            return
        try:
            self._wrapper = parse_wrapper(stored.text, self.rules)
        except InputError:
            self._why_learn = "the rules changed"
        else:
            self._previous = saved.html if saved else None
            self._why_learn = f"version {stored.version} no longer fitted"

    def read(self, page: Page, is_first: bool = False) -> Reading:
        """Return the records of a page, and what is wrong with the wrapper's fit, if anything.

        Raise FetchError for a block page, so that nothing is learned from it.
        """
        reading = read_listing(
            page,
            self.rules,
            self._wrapper,
            self._previous,
            pinned=self._source.wrapper is not None,
            is_first=is_first,
            locale=self._source.locale,
            timeout=self._rule_time,
        )
        if reading.learned or not reading.rows:
            check_challenge(page, has_list=bool(reading.rows))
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
