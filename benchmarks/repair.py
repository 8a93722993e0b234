"""How often a stored wrapper comes through a change to its page, by itself or by repair.

Run: python -m benchmarks.repair [--only NAME] [--verbose]
"""

import argparse
from collections import defaultdict
from statistics import mean

from tests.support.listings import listings
from tests.support.redesigns import OTHER_RESULTS, REDESIGNS, as_saved
from uwm.wrapper import learn, read_listing


def stored_values(rows):
    """Return what the store compares: a change in a record's text alone is no change."""
    return sorted(repr([value for name, value in row.items() if name != "text"]) for row in rows)


def outcomes(listing, other_results=OTHER_RESULTS):
    """Yield each change's name with whether the records, and their values, came through."""
    _, before = listing.changed(as_saved)
    wrapper = learn([before], listing.rules)
    known = wrapper.extract(before)
    for name, change in REDESIGNS.items():
        specimen, page = listing.changed(change)
        reading = read_listing(page, listing.rules, wrapper, before)
        same = not reading.trouble and stored_values(reading.rows) == stored_values(known)
        yield name, same or specimen.f1([row["text"] for row in reading.rows]) == 1, same
    for name, change in other_results.items():
        specimen, page = listing.changed(change)
        reading = read_listing(page, listing.rules, wrapper, before)
        exact = specimen.f1([row["text"] for row in reading.rows]) == 1
        unchanged = set(stored_values(reading.rows)) <= set(stored_values(known))
        yield name, exact, unchanged and not reading.learned and not reading.trouble


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only pages whose name starts with this")
    parser.add_argument("--verbose", action="store_true", help="name each failure")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for listing in listings(arguments.only):
        for name, records, values in outcomes(listing) if listing.label.get("records") else ():
            results[name].append((records, values))
            if arguments.verbose and not (records and values):
                print(f"{listing.name}, {name}: {'values' if records else 'records'}")
    print(f"{'change':22} right records  no spurious change")
    for name, pairs in results.items():
        records, values = map(mean, zip(*pairs, strict=True))
        print(f"{name:22} {records:13.3f} {values:19.3f}")
