"""How right a page about one item is read, and whether any page of a list is taken for one.

The pages are also read with their best evidence removed, as many sites lack it.
Run: python -m benchmarks.items [--saved]
"""

import argparse

from benchmarks.cells import shortfalls
from tests.support.items import REMOVALS, labelled_items
from tests.support.tables import labelled_pages, scorer, shipped_rules
from uwm.wrapper import learn


def report(name):
    figures = {item.label["id"]: item.figures(REMOVALS[name]) for item in labelled_items()}
    for page, own in figures.items():
        if short := shortfalls(own):
            print(f"  {page:32}", *short)
    print(name, scorer().summary(list(figures.values())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--saved", action="store_true", help="remove nothing")
    for each in ["as saved"] if parser.parse_args().saved else REMOVALS:
        report(each)
    lists = labelled_pages()
    mistaken = [
        each.name
        for each in lists
        if learn([each.html], shipped_rules(each.label["domain"]), each.url).kind == "item"
    ]
    print(f"lists taken for an item: {len(mistaken)} of {len(lists)}", *mistaken)
