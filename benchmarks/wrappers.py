"""CPU time of wrappers against a hand-written parsel scraper, and how it grows with a page.

Run: python -m benchmarks.wrappers [--rounds N] [--records N]
"""

import argparse
import re
import resource
import time
from functools import partial
from statistics import median

from parsel import Selector
from w3lib.encoding import html_to_unicode

from tests.support import layouts
from tests.support.listings import listings
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper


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
    start = time.process_time()
    work()
    return time.process_time() - start


def against_parsel(rounds):
    times = {"parsel": [], "stored wrapper": [], "learning": [], "learning and extracting": []}
    for listing in listings():
        stored = parse_wrapper(str(learn([listing.html], listing.rules)), listing.rules)
        jobs = [
            partial(scrape_by_hand, listing),
            partial(stored.extract, listing.html, listing.url),
            partial(learn, [listing.html], listing.rules, listing.url),
            partial(learn_and_extract, listing.html, listing.rules, listing.url),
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
    against_parsel(arguments.rounds)
    growth(arguments.records)
