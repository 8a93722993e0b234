"""Telling the end of a list from a page that went wrong. Only a true end may retire records."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import urljoin

from uwm.crawl.addresses import Site
from uwm.ontology import Datatype, Rules, Value
from uwm.page import Page, fold
from uwm.store import CrawlEntry

_SHORT_PAGE = 0.75  # of the page before; adverts make full pages differ a little too
_PASSING = (Datatype.TEXT, Datatype.IMAGE, Datatype.LINK)
_SCRIPT_LINKS = ("#", "javascript:")


def telling_values(row: Mapping[str, Value], rules: Rules) -> tuple[Value, ...]:
    """Those of a record's values that stay the same from view to view."""
    return tuple(row[rule.name] for rule in rules if rule.datatype not in _PASSING)


def fingerprint(rows: Sequence[Mapping[str, Value]], rules: Rules) -> int:
    """The same for two pages that hold the same records, in any order."""
    records = {(str(row["link"]), telling_values(row, rules)) for row in rows}
    # A link's query may differ at each view, so it counts only where nothing else tells rows apart.
    steady = {(link.partition("?")[0], values) for link, values in records}
    return hash(frozenset(steady if len(steady) == len(records) > 1 else records))


def ran_short(sizes: Sequence[int]) -> bool:
    """Whether the last of these pages, given by their numbers of records, looks like a last page.

    Some sites link to a next page from every page, and answer 404 or nothing past the end.
    """
    return len(sizes) > 1 and sizes[-1] < _SHORT_PAGE * sizes[-2]


def broke_off(sizes: Sequence[int], earlier: CrawlEntry | None) -> bool:
    """Whether these pages end on a full one, and sooner than those of an earlier, complete crawl.

    A site whose search is down may well send its usual page around an empty list.
    """
    if earlier is None or len(sizes) >= earlier.pages:
        return False
    return sizes[-1] >= _SHORT_PAGE * earlier.records / earlier.pages


def is_same_list(page: Page, earlier: Page) -> bool:
    """Whether a page without records is still the list, and not an error sent with status 200."""
    return _heading(page) == _heading(earlier)


def _heading(page: Page) -> str:
    text = page.root.xpath("string(//title)") or page.root.xpath("string(//h1)")
    # "Flats" becomes "Flats - page 3" or "Flats (41-60)", so only the opening words count.
    return fold(re.split(r"[\d|(:,–—·-]", text)[0]).casefold() or re.sub(r"\d+", "", text)


def unfollowed_next(page: Page, site: Site) -> str | None:
    """A next page that the page declares but a crawl may not fetch: a file, or on another site."""
    for href in page.root.xpath("(//a|//link)[@rel='next']/@href"):
        if not href.strip().startswith(_SCRIPT_LINKS):
            with suppress(ValueError):
                if not site.holds(url := urljoin(page.base or "", href.strip())):
                    return url
    return None
