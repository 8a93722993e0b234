"""A source's wrapper at work on the pages of one crawl, repaired on the way if it must be."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site, shown
from uwm.crawl.fetching import Fetched, FetchError, Trouble
from uwm.crawl.fetching.failures import check_challenge
from uwm.crawl.listing.comparing import StoredRecords
from uwm.errors import InputError
from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.page import Element, Page
from uwm.page.paging import ListPage
from uwm.store import NewWrapper, SavedPage, Store, WrapperVersion
from uwm.wrapper import Reading, Wrapper, load_wrapper, parse_wrapper, read_listing

log = logging.getLogger(__name__)

_EARLIER_VERSIONS = 6
_UNDECODED = "\N{REPLACEMENT CHARACTER}"


class ListingReader:
    """Reads page after page, each with the wrapper that the page before it left."""

    def __init__(self, source: Source, settings: Settings, store: Store, relearn: bool) -> None:
        """With `relearn`, the stored wrappers are set aside."""
        self.rules = _with_link(settings.rules_for(source))
        self.stored = StoredRecords(source, store, self.rules)
        self.learned: NewWrapper | None = None
        """The wrapper to make the source's current one, if the stored one did not fit."""
        self.is_item = False
        self._source = source
        self._store = store
        self._rule_time = settings.limits.rule_time.total_seconds()
        self._wrapper: Wrapper | None = None
        self._stored_wrapper: Wrapper | None = None
        self._previous: Page | str | None = None
        self._previous_count: int | None = None
        self._most_undecoded = math.inf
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
            self._wrapper = self._stored_wrapper = parse_wrapper(stored.text, self.rules)
        except InputError:
            self._why_learn = "the rules changed"
        else:
            if saved:
                self._previous, self._previous_count = saved.html, saved.records
                usual = saved.html.count(_UNDECODED)
                self._most_undecoded = 2 * usual + max(2, saved.records or 0)
            self._why_learn = f"version {stored.version} no longer fitted"

    def check_encoding(self, fetched: Fetched) -> None:
        """Raise FetchError if the site's text has become garbled, which would change every row."""
        if fetched.text.count(_UNDECODED) >= self._most_undecoded and not self._source.encoding:
            raise FetchError(
                Trouble.UNREADABLE,
                f"{shown(fetched.url)} is no longer in the encoding that it names. "
                "Set the source's `encoding`, such as windows-1252.",
            )

    def read(self, listed: ListPage, first: ListPage | None) -> tuple[Reading, ListPage]:
        """Return a page's records, and the page with what paging needs to know of them.

        `first` is the list's first page, unless this is it. Raise FetchError for a block page, so
        that nothing is learned from it.
        """
        page = listed.page
        if first and listed.is_part and self._wrapper and not self._wrapper.regions(page):
            page = _put_into(first, page)
        reading = read_listing(
            page,
            self.rules,
            self._wrapper,
            self._previous,
            pinned=self._source.wrapper is not None,
            is_first=first is None,
            locale=self._source.locale,
            timeout=self._rule_time,
            examples=self._source.examples,
            item=self._source.item if first is None else False,
            previous_count=self._previous_count,
            earlier=self._earlier_versions(),
            known=self.stored,
        )
        if (reading.learned or not reading.rows) and page.holds_html:
            check_challenge(page, has_list=bool(reading.rows))
        if first is None:
            self.is_item = reading.is_item
            for note in reading.notes:
                log.debug("%s: %s", self._source.name, note)
        if reading.learned:
            self._wrapper = reading.wrapper
            is_extended = _only_adds_columns(self._stored_wrapper, reading.wrapper)
            why = "more columns were found" if is_extended else self._why_learn
            self.learned = NewWrapper(str(reading.wrapper), why)
            self._previous, self._previous_count = page, len(reading.rows)
        return reading, replace(
            listed,
            count=len(reading.rows),
            find_records=partial(_record_elements, reading.wrapper, listed.page),
            in_data=reading.wrapper is not None and reading.wrapper.json is not None,
        )

    def read_again(self, page: Page) -> list[dict[str, Value]]:
        """Return the records of a page that was read before, without learning anything."""
        assert self._wrapper is not None
        return self._wrapper.extract(page, locale=self._source.locale, timeout=self._rule_time)

    def _earlier_versions(self) -> Iterator[Wrapper]:
        if self._stored_wrapper:
            for version in self._store.sources.wrappers(self._source.name, _EARLIER_VERSIONS):
                with suppress(InputError):  # It was made for other rules.
                    if version.text != str(self._wrapper):
                        yield parse_wrapper(version.text, self.rules)


def _with_link(rules: Rules) -> Rules:
    """Every record is stored with its link, by which it is known, whether a rule asks or not."""
    if any(rule.name == "link" for rule in rules):
        return rules
    return (*rules, Rule("link", Datatype.LINK))


def _only_adds_columns(old: Wrapper | None, new: Wrapper | None) -> bool:
    if old is None or new is None or (old.productions, old.json) != (new.productions, new.json):
        return False
    return old.positions.items() < new.positions.items()


def _record_elements(wrapper: Wrapper | None, page: Page) -> list[Element]:
    """Return the records' elements in the page. Records that come from JSON have none there."""
    if wrapper is None or wrapper.is_json:
        return []
    return [element for region in wrapper.regions(page) for element in region.elements]


def _put_into(first: ListPage, part: Page) -> Page:
    """Return the first page with the records that a button loaded in place of its own.

    The button's script would put them there, and the wrapper may know them only in that place.
    """
    holder = first.records[-1].getparent() if first.records else None
    if holder is None:
        return part
    model = first.records[-1]
    classes = model.get("class")
    alike = (each for each in part.root.iter(str(model.tag)) if each.get("class") == classes)
    loaded = next((each.getparent() for each in alike), part.root.find("body"))
    root = deepcopy(first.page.root)
    [copy] = root.xpath(first.page.root.getroottree().getpath(holder))
    copy[:] = [] if loaded is None else list(map(deepcopy, loaded))
    return Page(root, first.page.url)
