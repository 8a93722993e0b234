"""Reading attributes from records whose extent is given, so that no grammar is involved."""

from uwm.ontology import parse_rules
from uwm.page import parse_page
from uwm.wrapper.fields import Region, choose, read
from uwm.wrapper.grammar.notation import parse_position

URL = "https://shop.example/list/"
PRICE = r"number price = [£$€₹] ?{\d[\d.,]*}|\b{\d{1,3}( \d{3})+(,\d\d)?|\d[\d.,]*} ?(€|zł)"


def listing(cards, head="", lang=""):
    """Return a page with an `li` round each card, and the records' regions."""
    items = "".join(f"<li>{card}</li>" for card in cards)
    page = parse_page(f'<html lang="{lang}"><head>{head}</head><ul id=list>{items}</ul>', URL)
    return page, regions(page, "//ul[@id='list']/li")


def regions(page, xpath):
    return [Region.of(element) for element in page.root.xpath(xpath)]


def position(cards, rule=PRICE):
    """Return the learned position of one rule, as a wrapper file has it."""
    (learned,) = choose(listing(cards)[1], parse_rules(rule)).positions.values()
    return str(learned)


def column(cards, rule=PRICE, at=None, locale=None, **page_options):
    """Return the last rule's value in each card, read at the position `at` or else as learned."""
    page, records = listing(cards, **page_options)
    return read_column(page, records, rule, at, locale)


def read_column(page, records, rule, at=None, locale=None):
    rules = parse_rules(rule)
    name = rules[-1].name
    lines = (
        {name: at} if at else {n: str(p) for n, p in choose(records, rules, page).positions.items()}
    )
    positions = {name: parse_position(line) for name, line in lines.items()}
    return [row[name] for row in read(records, rules, positions, page, locale)]
