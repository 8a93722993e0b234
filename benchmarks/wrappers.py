"""CPU time of wrappers against a hand-written parsel scraper, and how it grows with a page.

Run: python -m benchmarks.wrappers [--rounds N] [--records N]
"""

import argparse
import gc
import re
import resource
import time
from functools import partial
from statistics import median

from parsel import Selector
from w3lib.encoding import html_to_unicode

from tests.support import layouts
from tests.support.listings import listings
from tests.support.tables import shipped_rules
from uwm.ontology import amounts, money, naming, quantities
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper

TEXTS_KEPT = amounts.find_amounts.cache_info().maxsize


def scrape_by_hand(listing):
    """Do what a Scrapy callback written for this one site would, with the label's XPaths."""
    label = listing.label
    page = Selector(html_to_unicode(None, listing.html)[1])
    rows = []
    for record in page.xpath(label.get("records") or "/*[false()]"):
        parts = [record, *(record.xpath(label["rest"]) if label.get("rest") else [])]
        texts = (part.root if isinstance(part.root, str) else _text(part) for part in parts)
        row = {"text": " ".join(" ".join(texts).split())}
        rows.append(row | {name: _field(record, spec) for name, spec in label["fields"].items()})
    return rows


def _text(selector):
    return " ".join(selector.xpath(".//text()").getall())


def _field(record, spec):
    text = " ".join(record.xpath(f"string({spec['xpath']})").get("").split())
    found = re.search(spec.get("pattern", ".+"), text)
    return found and found[found.re.groups and 1]


def learn_and_extract(html, rules, url=None):
    page = parse_page(html, url)
    return learn([page], rules).extract(page)


def cpu_seconds(work):
    # These remember whole texts, and a page that is read again would have nothing new.
    for module in (amounts, money, naming, quantities):
        for function in vars(module).values():
            if hasattr(function, "cache_info") and function.cache_info().maxsize == TEXTS_KEPT:
                function.cache_clear()
    # Each job pays for its own garbage, and for no other's.
    gc.collect()
    gc.freeze()
    start = time.process_time()
    work()
    gc.collect()
    return time.process_time() - start


def against_parsel(rounds, rules_of):
    times = {"parsel": [], "stored wrapper": [], "learning": [], "learning and extracting": []}
    for listing in listings():
        rules = rules_of(listing)
        stored = parse_wrapper(str(learn([listing.html], rules, listing.url)), rules)
        jobs = [
            partial(scrape_by_hand, listing),
            partial(stored.extract, listing.html, listing.url),
            partial(learn, [listing.html], rules, listing.url),
            partial(learn_and_extract, listing.html, rules, listing.url),
        ]
        for column, job in zip(times.values(), jobs, strict=True):
            column.append(min(cpu_seconds(job) for _ in range(rounds)))
    peer = times["parsel"]
    for name, column in times.items():
        ratios = [own / other for own, other in zip(column, peer, strict=True)]
        print(
            f"{name:24} {1000 * sum(column) / len(column):6.1f} ms a page "
            f"{sum(column) / sum(peer):5.2f}x in all {median(ratios):5.2f}x on the median page"
        )


def widths():
    """Time learning as a table gets more columns, and as a page gets more kinds of sibling."""
    for count in (50, 200, 800):
        head = "".join(f"<th>Head {n}" for n in range(count))
        rows = ("".join(f"<td>w{r}x{n} £{r + n}" for n in range(count)) for r in range(20))
        html = layouts.site(f"<table><tr>{head}{''.join(f'<tr>{row}' for row in rows)}</table>")
        plain = cpu_seconds(partial(learn, [html], layouts.RULES))
        wide = cpu_seconds(partial(learn, [html], layouts.RULES, all_columns=True))
        print(f"{count:7,} columns: learning {plain:6.3f} s, with all columns {wide:6.3f} s")
    for count in (500, 2000):
        line = '<p class="{0}">Some <b>bold</b> and <i>slanted</i> words on <a href="/{0}">{0}</a>'
        names = ("".join(chr(97 + int(digit)) for digit in f"{n:04}") for n in range(count))
        html = layouts.site("".join(map(line.format, names)))
        learning = cpu_seconds(partial(learn, [html], layouts.RULES))
        print(f"{count:7,} siblings, each with its own class: learning {learning:6.3f} s")


def growth(most):
    for count in (most // 100, most // 10, most):
        html = layouts.site(layouts.cards(layouts.flats(count)))
        learning = cpu_seconds(partial(learn, [html], layouts.RULES))
        wrapper = learn([html], layouts.RULES)
        running = cpu_seconds(partial(wrapper.extract, html))
        found = len(wrapper.extract(html))
        print(f"{found:7,} records: learning {learning:6.3f} s, stored wrapper {running:6.3f} s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="runs a page; the quickest counts")
    parser.add_argument("--records", type=int, default=10_000, help="on the largest page")
    arguments = parser.parse_args()
    print("With the corpus's own regexps:")
    against_parsel(arguments.rounds, lambda listing: listing.rules)
    print("With the shipped sets, which give more attributes than the scraper does:")
    against_parsel(arguments.rounds, lambda listing: shipped_rules(listing.label["domain"]))
    widths()
    growth(arguments.records)
