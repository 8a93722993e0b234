"""What `init`, `add` and `edit` show of a site, so that a user knows what a crawl will get."""

from urllib.parse import urljoin

from protego import Protego

from uwm.cli.listings import no_records, nothing_found
from uwm.cli.output import print_rows, say
from uwm.cli.pages import read_document
from uwm.config import Source
from uwm.errors import UwmError
from uwm.formats import Format
from uwm.ontology import Datatype, Rules, attributes_of
from uwm.page import Page
from uwm.page.paging import next_page
from uwm.wrapper import learn

_ROWS = 10
_LONG = (Datatype.LINK, Datatype.IMAGE, Datatype.TEXT)


def show_records(page: Page, source: Source, rules: Rules, format: Format) -> None:
    """Print the first records of a source's page, and say what would disappoint the user later."""
    wrapper = learn([page], rules, examples=source.examples, item=source.item)
    if rows := wrapper.extract(page, locale=source.locale):
        filled = [rule for rule in rules if any(row[rule.name] is not None for row in rows)]
        print_rows(_columns(rules, tuple(filled), format), rows[:_ROWS], format)
        if wrapper.kind == "item":
            say("\nThis page is about one item, whose changes crawls will follow.")
        else:
            more = ", and a next page that crawls will follow" if next_page(page) else ""
            say(f"\nThis page has {len(rows):,} {'record' if len(rows) == 1 else 'records'}{more}.")
        if unmatched := nothing_found(tuple(rule for rule in rules if not rule.extra), rows):
            say(unmatched)
    else:
        say(no_records(source.url, page, source.render))
    if _is_forbidden(source.url):
        say("warning: the site's robots.txt forbids this page, so crawls of it will be blocked.")


def _columns(rules: Rules, filled: Rules, format: Format) -> list[str]:
    """Leave out of a table what is empty, and what would crowd the rest out of a terminal."""
    names = list(attributes_of(rules))
    if format != Format.TABLE:
        return names
    short = [rule.name for rule in filled if rule.datatype not in _LONG]
    return short if len(short) > 1 else [rule.name for rule in filled][:2] or names


def _is_forbidden(url: str) -> bool:
    try:
        robots = read_document(urljoin(url, "/robots.txt")).html
    except UwmError:
        return False
    from uwm.crawl.fetching.session import ROBOT  # It loads Scrapy, which takes a second.

    return not Protego.parse(robots.decode("utf-8-sig", errors="replace")).can_fetch(url, ROBOT)
