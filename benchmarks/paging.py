"""How often the next page of a labelled listing page is found, or rightly not found, and how fast.

Run: python -m benchmarks.paging [--only NAME]
"""

import argparse
import time

from tests.support.listings import listings, scorer
from uwm.page import parse_page
from uwm.page.paging import ListPage, PageRequest, find_next, next_page


def by_rel_alone(page):
    """The baseline: follow `rel=next` and nothing else."""
    return page.link(page.root.xpath("string(//*[@rel='next']/@href)"))


def by_link(page):
    """The labels name only links, so an address that a button holds counts as none."""
    step = find_next(ListPage(page, PageRequest(page.url)))
    is_link = (
        step and step.requests and (step.control is None or page.link(step.control.get("href")))
    )
    return step.requests[0].url if is_link else None


def share_right(find=by_link, only=""):
    right = [
        scorer().next_is_right(each.label, each.html, find(parse_page(each.html, each.url)))
        for each in listings(only)
    ]
    return sum(right) / len(right)


def cost_over_parsing(only=""):
    saved = listings(only)
    start = time.process_time()
    pages = [parse_page(each.html, each.url) for each in saved]
    parsed = time.process_time()
    for page in pages:
        next_page(page)
    return (time.process_time() - parsed) / (parsed - start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only pages whose name starts with this")
    only = parser.parse_args().only
    print(f"CPU time: {cost_over_parsing(only):.2f} times that of parsing the page")
    print(f"next: {share_right(only=only):.3f}")
    print(f"next, by rel=next alone: {share_right(by_rel_alone, only):.3f}")
