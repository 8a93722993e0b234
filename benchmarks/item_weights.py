"""Fit the weights that tell an item's page from a list's, and cross-validate them over sites.

Run: python -m benchmarks.item_weights
"""

import zlib
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from tests.support import layouts, shops
from tests.support.adverts import ADVERTS
from tests.support.items import REMOVALS, labelled_items, without_markup
from tests.support.redesigns import OTHER_RESULTS, as_saved
from tests.support.storefronts import STOREFRONTS
from tests.support.tables import labelled_pages, shipped_rules
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper import learn, learner
from uwm.wrapper.items.kind import ItemSignals, measure
from uwm.wrapper.items.layout import item_layout

# A list with few records or none is rarer than a full one, and a made-up page counts for less.
LISTS = {"as saved": 4.0, "two left": 1.0, "none left": 0.3}
MADE_UP = 0.25
AGAINST = ("strength", "listed", "searched")
# So few pages cannot settle every weight, so each is drawn towards what it is expected to be.
EXPECTED = {"stated": 5.0, "priced": 2.0, "action": 2.0, "offered": 2.0, "searched": 2.0}
SHRINKAGE = 1.0
FOLDS = 5


class Case(NamedTuple):
    name: str
    site: str
    group: str
    is_item: bool
    importance: float
    signals: ItemSignals | None


class MeasuredError(Exception):
    """Ends learning as soon as the page's signals are known."""


def signals_of(page, rules):
    """Return a page's signals, even if its list is so plain that learning would not ask."""
    found = []

    def note(page, regions, score):
        found.append(measure(item_layout(page), regions, score))
        raise MeasuredError

    with (
        patch.multiple(learner, is_item=note, rules_out_item=lambda *_: False),
        suppress(MeasuredError),
    ):
        learn([page], rules)
    return found[0]


def real_cases():
    for item in labelled_items():
        for group, removals in REMOVALS.items():
            signals = signals_of(item.page(removals), item.rules)
            yield Case(item.label["id"], item.label["site"], group, True, 1.0, signals)
    for each in labelled_pages():
        rules = shipped_rules(each.label["domain"])
        for group in LISTS if each.label.get("records") else ["as saved"]:
            _, page = each.changed(OTHER_RESULTS.get(group, as_saved))
            if group == "two left":
                without_markup(page.root)
            yield Case(each.name, each.site, group, False, LISTS[group], signals_of(page, rules))


def made_up_cases():
    products = load_rules("products")
    items = {name: (each.page, products) for name, each in STOREFRONTS.items()}
    items |= {name: (each.page, load_rules(each.rules)) for name, each in ADVERTS.items()}
    lists = {name: (shops.site_page(main, "Lamps"), products) for name, main in shops.LISTS.items()}
    lists |= {name: (html, layouts.RULES) for name, html in layouts.NOT_LISTINGS.items()}
    del lists["article"]
    for pages, importance in ((items, MADE_UP), (lists, 12 * MADE_UP)):
        for name, (html, rules) in pages.items():
            for path in ("a/b", "c/1234567"):
                signals = signals_of(parse_page(html, f"https://site.example/{path}"), rules)
                yield Case(name, name, "made up", pages is items, importance, signals)


def fit(cases):
    """Return the weights and the threshold of a logistic regression, each with its proper sign."""
    cases = [case for case in cases if case.signals]
    signs = np.array([-1 if name in AGAINST else 1 for name in ItemSignals._fields] + [-1])
    x = np.array([[*case.signals, 1] for case in cases]) * signs
    y, importance = np.array([(case.is_item, case.importance) for case in cases]).T
    expected = np.array([EXPECTED.get(name, 1.0) for name in ItemSignals._fields] + [4.5])
    weights, step = np.zeros(len(signs)), np.zeros(len(signs))
    for _ in range(4000):
        errors = importance * (1 / (1 + np.exp(-x @ weights)) - y)
        step = 0.95 * step + (x.T @ errors + SHRINKAGE * (weights - expected)) / importance.sum()
        weights = np.maximum(weights - 0.2 * step, 0)
    return weights * signs


def is_right(case, weights):
    return bool(case.signals and np.dot([*case.signals, 1], weights) > 0) == case.is_item


def report(cases):
    *weights, bias = fit(cases)
    print(ItemSignals(*(round(float(each), 1) for each in weights)), f"threshold {-bias:.1f}")
    folds = {case: zlib.crc32(case.site.encode()) % FOLDS for case in cases}
    fitted = [fit([case for case in cases if folds[case] != fold]) for fold in range(FOLDS)]
    groups = defaultdict(list)
    for case in cases:
        groups["item" if case.is_item else "list", case.group].append(case)
    for (kind, group), own in groups.items():
        wrong = [case.name for case in own if not is_right(case, fitted[folds[case]])]
        print(f"{kind}, {group}: {len(own) - len(wrong)} of {len(own)} unseen", wrong)


if __name__ == "__main__":
    report([*real_cases(), *made_up_cases()])
