"""How right the records and their values are on the labelled listing pages.

Run: python -m benchmarks.listings [--only NAME] [--verbose]
"""

import argparse
import json

from tests.support.listings import listings, scorer
from uwm.page import parse_page
from uwm.wrapper import learn


def score(listing):
    page = parse_page(listing.html, listing.url)
    return scorer().score_page(
        listing.label, listing.html, learn([page], listing.rules).extract(page)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only pages whose name starts with this")
    parser.add_argument("--verbose", action="store_true", help="name each page with a mistake")
    arguments = parser.parse_args()
    scores = [score(listing) for listing in listings(arguments.only)]
    for each in scores if arguments.verbose else ():
        if (
            wrong := {name: round(f1, 2) for name, f1 in each.cells.items() if f1 < 1}
            or each.records < 1
        ):
            print(f"{each.name}: {each.right} of {each.wanted} in {each.given} rows", wrong)
    print(json.dumps(scorer().summary(scores)))
