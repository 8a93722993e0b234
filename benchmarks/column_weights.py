"""Fits what each feature of a column is worth, and says how often the right column then wins.

Run: python -m benchmarks.column_weights [--write] [--without-held-out]

Each attribute of each labelled page or made-up card is one choice among columns. The weights
maximise the likelihood of the right choices under a softmax. Each keeps the sign that is given
below, and is drawn towards 1 or -1 and kept from 0, so that no one page settles a rare feature.
"""

import argparse
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.support.cards import templates
from tests.support.cards.traps import traps
from tests.support.cards.world import world_templates
from tests.support.redesigns import rename_classes
from tests.support.tables import is_held_out, labelled_pages, scorer, shipped_rules
from uwm.ontology.rules import MATCH_SECONDS
from uwm.wrapper.fields import Region, weights
from uwm.wrapper.fields.attributes import sample_of
from uwm.wrapper.fields.cells import Context
from uwm.wrapper.fields.choosing import Chooser, model_of
from uwm.wrapper.fields.columns import Grid
from uwm.wrapper.fields.reading import has_position, reader_for

_VALUE_FOR = "common pure varied alone labelled named named_around first"
_VALUE_AGAINST = "prose excluded misnamed upper doubtful hidden unwritten box repeat contradicted"
SIGNS = {
    "title": (
        "common varied reworded letters echoed linked repeated_link heading top_heading first_link "
        "named called_name bold",
        "dated odd_length labelled side_link misnamed late lines composite fragment hidden "
        "unwritten other_rule firm people priced",
    ),
    "link": (
        "common linked repeated_link titled on_title pictured first",
        "side_link action in_page scripted",
    ),
    "image": ("common varied linked first", "decoration"),
    "money": (
        f"{_VALUE_FOR} prominent reduced",
        f"{_VALUE_AGAINST} former undercut dwarfed before_tax unsigned",
    ),
    "value": (_VALUE_FOR, _VALUE_AGAINST),
    "column": (
        "label markup icon outer address in_text has_place places logo after_title last_word "
        "before_title byline legal_form maker common varied letters",
        "bias other_rule is_label lower_case odd_length box part in_phrase is_title hidden button "
        "several named_otherwise labelled_otherwise is_place figures recurring",
    ),
}
PULL = 0.25  # towards the sign, for each unit of distance squared
LEAST = 0.3
STEPS, FOLDS = 600, 5
UNLABELLED = 0.3  # A label that lacks a named column is weak evidence that the page lacks it.
RENAMED = 0.5


class Case(NamedTuple):
    """One choice: each column's features, and which columns are right. None is, if it has none."""

    site: str
    features: list[dict]
    right: list[bool]
    weight: float = 1.0


def cases_of(site, page, regions, rules, truth, absence=0):
    """Yield the kind of attribute and the case for each attribute that the rows in `truth` have.

    `absence` is the weight of a case in which a named column is not among them.
    """
    sample = sample_of(regions)
    rows = [truth[regions.index(region)] for region in sample]
    context = Context(regions, page, None, MATCH_SECONDS)
    chooser = Chooser(Grid(sample, context.labels), rules, context)
    for rule in sorted(filter(has_position, rules), key=lambda rule: rule.name != "title"):
        reader = reader_for(rule, context)
        wanted = [
            row.get(rule.name, row.get("rooms") if rule.name == "beds" else None) for row in rows
        ]
        kind, options = model_of(reader), chooser.options(reader)
        marks = [_f1(chooser.filled(option, reader), reader, wanted) for option in options]
        best = max(marks, default=0)
        right = [mark >= max(0.9 * best, 0.4) for mark in marks]
        features = [option.features for option in options]
        if kind == "title":
            chooser.title = [
                o.column for o, is_right in zip(options, right, strict=True) if is_right
            ][:1]
        if kind == "column" and options and (absence or any(wanted)):
            weight = 1 if any(wanted) else absence
            yield (
                kind,
                Case(
                    site,
                    [*(each | {"bias": 1} for each in features), {}],
                    [*right, not any(right)],
                    weight,
                ),
            )
        elif any(right) and not all(right):
            yield kind, Case(site, features, right)


def _f1(option, reader, wanted):
    values = reader.values(list(option.cells.values()))[reader.rule.name]
    same = scorer().same if reader.rule.name not in ("link", "image") else _same_address
    right = sum(
        same(wanted[index], value) for index, value in zip(option.cells, values, strict=True)
    )
    return 2 * right / (len(values) + sum(each is not None for each in wanted) or 1)


def _same_address(truth, got):
    return bool(truth and got) and scorer().listings.leads_to(got, truth)


def _regions(specimen):
    return [Region(nodes[0].getparent(), _with_texts(nodes)) for nodes in specimen.records]


def _with_texts(nodes):
    tails = [part for node in nodes for part in (node, node.tail or "")]
    return tuple(tails if len(nodes) > 1 else nodes)


def _true_rows(listing):
    score, label = scorer(), listing.label
    rows = score.listings.true_rows(label, listing.html)
    records = score.listings.parse(label, listing.html)[0].xpath(label["records"])
    scaled = []
    for row, record in zip(rows, records, strict=True):
        for name, spec in label.get("columns", {}).items():
            row.setdefault(name, score.listings.true_value(record, "", spec, ""))
        numbers = {n: spec for n, spec in label["fields"].items() if n in score.NUMBERS}
        scaled.append(row | {n: score.true_number(record, n, spec) for n, spec in numbers.items()})
    return rows, scaled


def all_cases(with_held_out):
    """Return the cases of each kind of attribute."""
    found = []
    for listing in labelled_pages():
        if listing.label.get("records") and (with_held_out or not is_held_out(listing)):
            specimen, (rows, scaled) = listing.specimen(), _true_rows(listing)
            given = listing.site, specimen.page, _regions(specimen)
            found += cases_of(
                *given,
                shipped_rules(listing.label["domain"]),
                scaled,
                UNLABELLED * bool(listing.label.get("columns")),
            )
            found += cases_of(*given, tuple(r for r in listing.rules if r.pattern), rows)
            # Ever more sites have no readable class names, and the other features must then serve.
            rename_classes(specimen)
            unnamed = cases_of(*given, shipped_rules(listing.label["domain"]), scaled)
            found += [(kind, case._replace(weight=RENAMED)) for kind, case in unnamed]
    for template in world_templates():
        page, regions, rows = template.render()
        found += cases_of(template.name, page, regions, template.rules, rows, absence=1)
    for template in templates():
        specimen, rows = template.render()
        given = template.name, specimen.page, _regions(specimen)
        found += cases_of(*given, template.rules, rows)
        named = tuple(rule for rule in shipped_rules(template.domain) if rule.datatype.is_named)
        found += cases_of(*given, named, rows)
    for trap in traps():
        found += cases_of(*trap)
    cases = defaultdict(list)
    for kind, case in found:
        cases[kind].append(case)
    return cases


def fit(kind, cases):
    """Return the weights of one kind of attribute."""
    positive, negative = (names.split() for names in SIGNS[kind])
    names, signs = positive + negative, np.array([1.0] * len(positive) + [-1.0] * len(negative))
    unknown = {name for case in cases for each in case.features for name in each} - {*names}
    if unknown - {"former", "prominent", "before_tax", "unsigned"}:
        raise SystemExit(f"SIGNS lacks the {kind} features {sorted(unknown)}")
    table = np.array(
        [[each.get(n, 0) for n in names] for case in cases for each in case.features], float
    )
    right = np.array([each for case in cases for each in case.right])
    sizes = [len(case.right) for case in cases]
    owner, starts = np.repeat(range(len(cases)), sizes), np.cumsum([0, *sizes[:-1]])
    importance = np.array([case.weight for case in cases])[owner]
    fitted, velocity = signs.copy(), np.zeros(len(names))
    for _ in range(STEPS):
        scores = table @ fitted
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner]) + 1e-12
        chosen = odds / np.add.reduceat(odds, starts)[owner]
        wanted = odds * right / np.add.reduceat(odds * right, starts)[owner]
        slope = table.T @ (importance * (wanted - chosen)) - 2 * PULL * (fitted - signs)
        velocity = 0.9 * velocity + slope / (10 + len(cases) / 2)
        fitted = signs * np.maximum(signs * (fitted + velocity), LEAST)
    return {name: round(float(weight), 1) for name, weight in zip(names, fitted, strict=True)}


def is_won(case, fitted):
    scores = [sum(fitted.get(n, 0) * v for n, v in each.items()) for each in case.features]
    return case.right[scores.index(max(scores))]


def cross_validated(kind, cases):
    """Return how many cases are won by weights that were fitted on other sites."""
    won = 0
    for fold in range(FOLDS):
        is_tested = [zlib.crc32(case.site.encode()) % FOLDS == fold for case in cases]
        fitted = fit(
            kind, [case for case, tested in zip(cases, is_tested, strict=True) if not tested]
        )
        won += sum(is_won(c, fitted) for c, tested in zip(cases, is_tested, strict=True) if tested)
    return won


def write(fitted):
    lines = [f'"""{weights.__doc__}"""', "", "WEIGHTS: dict[str, dict[str, float]] = {"]
    for kind, each in fitted.items():
        lines += [
            f'    "{kind}": {{',
            *(f'        "{n}": {w},' for n, w in each.items() if w),
            "    },",
        ]
    Path(weights.__file__).write_text("\n".join([*lines, "}", ""]), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite wrapper/fields/weights.py")
    parser.add_argument(
        "--without-held-out", action="store_true", help="leave out a quarter of the sites"
    )
    arguments = parser.parse_args()
    cases, fitted = all_cases(not arguments.without_held_out), {}
    for kind in SIGNS:
        fitted[kind] = fit(kind, cases[kind])
        lost = [case.site for case in cases[kind] if not is_won(case, fitted[kind])]
        count, elsewhere = len(cases[kind]), cross_validated(kind, cases[kind])
        print(
            f"{kind}: {count - len(lost)} of {count}, and {elsewhere} on other sites. Lost:",
            *lost,
        )
    if arguments.write:
        write(fitted)
