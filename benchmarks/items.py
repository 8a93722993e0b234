"""How right a page about one item is read, and whether any page of a list is taken for one.

Run: python -m benchmarks.items
"""

from benchmarks.cells import shortfalls
from tests.support.items import item_figures
from tests.support.tables import labelled_pages, scorer, shipped_rules
from uwm.wrapper import learn

if __name__ == "__main__":
    figures = item_figures()
    for name, page in figures.items():
        if short := shortfalls(page):
            print(f"{name:34}", *short)
    print("items", scorer().summary(list(figures.values())))
    lists = labelled_pages()
    mistaken = [
        each.name
        for each in lists
        if learn([each.html], shipped_rules(each.label["domain"]), each.url).kind == "item"
    ]
    print(f"lists taken for an item: {len(mistaken)} of {len(lists)}", *mistaken)
