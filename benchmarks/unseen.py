"""Fit the weights that rank candidate records, and cross-validate them over sites.

Each page is scored by weights that were fitted without any page of its site: as it was saved,
redesigned, and with fewer records. Run: python -m benchmarks.unseen [--folds N] [--verbose]
"""

import argparse
import json
from collections import defaultdict
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.listings import score
from tests.support.cards import templates
from tests.support.layouts import LAYOUTS, NOT_LISTINGS, RULES, flats, site
from tests.support.listings import listings, recent_listings, scorer
from tests.support.redesigns import OTHER_RESULTS, REDESIGNS, TRAPS, as_saved
from uwm.page import parse_page
from uwm.wrapper import learn
from uwm.wrapper.records import ranking
from uwm.wrapper.records.membership import settle
from uwm.wrapper.records.outline import Outline
from uwm.wrapper.records.ranking import Evidence, Signals

CHANGES = {"as saved": as_saved, **REDESIGNS, **TRAPS, **OTHER_RESULTS}
# An emptied page with no word of it, or a lone record, is rarer than the page as it was saved.
IMPORTANCE = defaultdict(lambda: 1.0, {"as saved": 4.0, "none left": 0.5})
MADE_UP = 2.0
SHRINKAGE = 2e-4


class Choice(NamedTuple):
    """One page's options. The last is to find no records, and has a column of its own."""

    signals: np.ndarray
    f1: np.ndarray
    importance: float


def changes_of(listing):
    return CHANGES if listing.label.get("records") else {"as saved": as_saved}


def choice(specimen, page, rules, importance):
    evidence = Evidence(outline := Outline([page]), rules, timeout=10)
    signals, f1 = [], []
    for candidate in ranking.rank(evidence, thorough=True):
        records = settle(candidate.members, outline, evidence.cues)
        signals.append([*candidate.signals, 0])
        f1.append(specimen.f1([" ".join(outline.texts_of(record)) for record in records]))
    signals.append([0] * len(Signals._fields) + [1])
    return Choice(np.array(signals), np.array([*f1, specimen.f1([])]), importance)


def real_choices(listing):
    for name, change in changes_of(listing).items():
        found = choice(*listing.changed(change), listing.rules, IMPORTANCE[name])
        yield found
        if name in ("as saved", *TRAPS):
            yield without(found, "rules")
        if name == "as saved":
            yield without(found, "rules", "figures")


def without(found, *names):
    """Return a page's options as if it were read with no rules, or had no digits."""
    signals = found.signals.copy()
    signals[:, [Signals._fields.index(name) for name in names]] = 0
    return Choice(signals, found.f1, found.importance / 2)


def made_up_choices():
    """Few real pages lack digits or links, and the weights must not come to count on that."""
    for template in templates():
        specimen, _ = template.render()
        yield choice(specimen, specimen.page, template.rules, MADE_UP)
    plain = [(site(layout(flats(count))), count) for layout in LAYOUTS for count in (2, 12)]
    for html, count in [*plain, *((html, 0) for html in NOT_LISTINGS.values())]:
        yield choice(Names(flats(count)), parse_page(html), RULES, MADE_UP)


class Names(NamedTuple):
    """Scores texts by the made-up flats that they should each name."""

    flats: list

    def f1(self, texts):
        named = [[flat for flat in self.flats if flat.name in text] for text in texts]
        right = {each[0] for each in named if len(each) == 1}
        return scorer().f1(len(right), len(texts), len(self.flats))


def fit(examples, steps=1500):
    """Return the weights and threshold under which a softmax most likely picks right options."""
    examples = [each for each in examples if each.f1.max() > 0.5]
    signals = np.vstack([each.signals for each in examples])
    merit = np.concatenate([(each.f1 / each.f1.max()) ** 10 for each in examples])
    page = np.repeat(np.arange(len(examples)), [len(each.f1) for each in examples])
    importance = np.array([each.importance for each in examples])
    importance = (importance / importance.sum())[page]
    weights, speed, scale = np.zeros((3, signals.shape[1]))
    is_signal = np.arange(len(weights)) < len(weights) - 1
    for _ in range(steps):  # Adam
        odds = np.exp(signals @ weights)
        chosen, right = (each / np.bincount(page, each)[page] for each in (odds, odds * merit))
        slope = (importance * (chosen - right)) @ signals + SHRINKAGE * weights * is_signal
        speed, scale = 0.9 * speed + 0.1 * slope, 0.99 * scale + 0.01 * slope**2
        weights -= 0.05 * speed / (np.sqrt(scale) + 1e-9)
    return Signals(*weights[:-1].round(2).tolist()), round(float(weights[-1]), 2)


def learned_f1(listing, change):
    specimen, page = listing.changed(change)
    return specimen.f1([region.text for region in learn([page], listing.rules).regions(page)])


def cross_validate(examples, made_up, folds, verbose):
    sites = sorted({listing.site for listing, _ in examples})
    scores, by_change = [], defaultdict(list)
    for fold in range(folds):
        held = sites[fold::folds]
        rest = [c for one, each in examples if one.site not in held for c in each]
        weights, threshold = fit(rest + made_up)
        with patch.multiple(ranking, WEIGHTS=weights, THRESHOLD=threshold):
            for listing in (one for one, _ in examples if one.site in held):
                scores.append(score(listing))
                for name, change in changes_of(listing).items():
                    by_change[name].append(f1 := learned_f1(listing, change))
                    if verbose and f1 < 1:
                        print(f"{listing.name}:{name} {f1:.2f}")
    print(json.dumps(scorer().summary(scores)))
    print(f"{'learned afresh from':22} records  exact_pages")
    for name, f1s in by_change.items():
        print(f"{name:22} {mean(f1s):7.3f} {mean(f1 == 1 for f1 in f1s):12.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--verbose", action="store_true", help="name each page with a mistake")
    arguments = parser.parse_args()
    examples = [
        (listing, list(real_choices(listing))) for listing in listings() + recent_listings()
    ]
    made_up = list(made_up_choices())
    cross_validate(examples, made_up, arguments.folds, arguments.verbose)
    print("fitted on all sites:", *fit([c for _, each in examples for c in each] + made_up))
