"""How right the table is with the shipped rule sets: values, currency, named and taught columns.

Run: python -m benchmarks.cells [--only PREFIX] [--verbose]
"""

import argparse

from tests.support.tables import is_held_out, labelled_pages, score, scorer


def shortfalls(figures):
    return [
        f"{measure}{':' * bool(name)}{name}={figure:.2f}"
        for measure, name, figure in figures
        if measure != "width" and figure != (measure != "misread")
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only pages whose names start with this")
    parser.add_argument("--verbose", action="store_true", help="name what falls short on each page")
    arguments = parser.parse_args()
    pages = labelled_pages(arguments.only)
    scored = [(listing, score(listing)) for listing in pages]
    for listing, figures in scored if arguments.verbose else ():
        print(f"{listing.name:34}", *shortfalls(figures))
    print("all", scorer().summary([figures for _, figures in scored]))
    print("held out", scorer().summary([figures for page, figures in scored if is_held_out(page)]))
