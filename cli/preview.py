"""What `uwm init` shows of a site, so that a new user knows what a crawl will make of it."""

from urllib.parse import urljoin

from protego import Protego

from uwm.cli.listings import open_page
from uwm.cli.output import print_rows, say
from uwm.cli.pages import read_document
from uwm.errors import UwmError
from uwm.formats import Format
from uwm.ontology import Datatype, Rules
from uwm.page import needs_browser
from uwm.page.paging import next_page
from uwm.wrapper import learn

_ROWS = 10
_LONG = (Datatype.LINK, Datatype.IMAGE, Datatype.TEXT)


def preview(url: str, rules: Rules, render: bool, format: Format) -> None:
    """Print the first records at `url`, and say what would disappoint the user later."""
    page = open_page(url, None, None, render)
    rows = learn([page], rules).extract(page)
    if rows:
        unmatched = [rule.name for rule in rules if all(row[rule.name] is None for row in rows)]
        print_rows(_columns(rules, unmatched, format), rows[:_ROWS], format)
        more = ", and a next page that crawls will follow" if next_page(page) else ""
        say(f"\nThis page has {len(rows):,} {'record' if len(rows) == 1 else 'records'}{more}.")
        if unmatched:
            say(f"None has a value for {', '.join(unmatched)}. If it should, edit the rules file.")
    elif not render and needs_browser(page):
        say(f"{url}: no records. JavaScript may build them: set render = true in the settings.")
    else:
        say(f"{url}: no records. If it lists some, `uwm explain` shows what was considered.")
    if _is_forbidden(url):
        say("warning: the site's robots.txt forbids this page, so crawls of it will be blocked.")


def _columns(rules: Rules, unmatched: list[str], format: Format) -> list[str]:
    """Leave out of a table what is empty, and what would crowd the rest out of a terminal."""
    names = [rule.name for rule in rules]
    if format != Format.TABLE:
        return names
    filled = [rule for rule in rules if rule.name not in unmatched]
    short = [rule.name for rule in filled if rule.datatype not in _LONG]
    return short if len(short) > 1 else [rule.name for rule in filled][:2] or names


def _is_forbidden(url: str) -> bool:
    try:
        robots = read_document(urljoin(url, "/robots.txt")).html
    except UwmError:
        return False
    from uwm.crawl.fetching.visit import ROBOT  # It loads Scrapy, which takes a second.

    return not Protego.parse(robots.decode("utf-8-sig", errors="replace")).can_fetch(url, ROBOT)
