"""How often a stored wrapper comes through a change to its page, by itself or by repair.

Run: python -m benchmarks.repair [--only NAME] [--verbose]
"""

import argparse
from collections import defaultdict
from statistics import mean
from typing import NamedTuple

from tests.support.listings import listings, scorer
from tests.support.redesigns import OTHER_RESULTS, REDESIGNS, as_saved, drop_scripts
from uwm.wrapper import learn, read_listing


def stored_values(rows):
    """Return what the store compares: a change in a record's text alone is no change."""
    return sorted(repr([value for name, value in row.items() if name != "text"]) for row in rows)


class Trial(NamedTuple):
    """How a stored wrapper fared with one change to one page."""

    change: str
    exact: bool
    """Whether the records are the labelled ones, and no others."""
    unchanged: bool
    """Whether a subscriber would hear of nothing that did not happen."""
    cells: dict
    """After a redesign, the F1 of each attribute by the labels."""


def trials(listing, other_results=OTHER_RESULTS):
    yield from _trials(listing, as_saved, REDESIGNS)
    if other_results:
        yield from _trials(listing, drop_scripts, other_results)


def _trials(listing, start, changes):
    _, before = listing.changed(start)
    wrapper = learn([before], listing.rules)
    known = stored_values(wrapper.extract(before))
    for name, change in changes.items():
        specimen, page = listing.changed(change)
        reading = read_listing(page, listing.rules, wrapper, before)
        exact = specimen.f1([row["text"] for row in reading.rows]) == 1
        values = stored_values(reading.rows)
        if name in REDESIGNS:
            same = values == known
            cells = scorer().score_page(listing.label, listing.html, reading.rows).cells
        else:
            same, cells = {*values} <= {*known} and not reading.learned, {}
        yield Trial(name, exact, same and not reading.trouble, cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only pages whose name starts with this")
    parser.add_argument("--verbose", action="store_true", help="name each failure")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for listing in listings(arguments.only):
        for trial in trials(listing) if listing.label.get("records") else ():
            results[trial.change].append(trial)
            if arguments.verbose and not (trial.exact and trial.unchanged):
                faults = "records " * (not trial.exact) + "changed" * (not trial.unchanged)
                print(f"{listing.name}, {trial.change}: {faults}", flush=True)
    print(f"{'change':22} right records  no spurious change  cells")
    for name, each in results.items():
        exact, unchanged = mean(t.exact for t in each), mean(t.unchanged for t in each)
        cells = [f1 for trial in each for f1 in trial.cells.values()]
        print(f"{name:22} {exact:13.3f} {unchanged:19.3f}", f"{mean(cells):6.3f}" if cells else "")
