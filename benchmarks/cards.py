"""How right the attributes are on made-up cards, each written around a trap of real sites.

Run: python -m benchmarks.cards [--verbose] [--shipped]
"""

import argparse
from collections import defaultdict
from statistics import mean

from tests.support.cards import templates
from tests.support.tables import shipped_rules
from uwm.wrapper import learn


def measure(verbose=False, shipped=False):
    """Return the share of templates whose records are all found, and of right cells."""
    marks = defaultdict(list)
    for template in templates():
        specimen, wanted = template.render()
        rules = shipped_rules(template.domain) if shipped else template.rules
        rows = learn([specimen.page], rules).extract(specimen.page)
        is_exact = specimen.f1([row["text"] for row in rows]) == 1
        marks["exact_pages"].append(is_exact)
        for name in wanted[0]:
            key = "beds" if shipped and name == "rooms" else name
            if all(rule.name != key for rule in rules):
                continue
            found = [row.get(key) for row in rows] if is_exact else ["no record"] * len(wanted)
            pairs = list(zip(found, (row[name] for row in wanted), strict=True))
            marks[name if name in ("title", "link") else "values"] += [a == b for a, b in pairs]
            if verbose and (wrong := [(a, b) for a, b in pairs if a != b]):
                print(f"{template.domain}, {template.name}: {len(wrong)} {name}, as {wrong[0]}")
    return {name: round(mean(each), 3) for name, each in marks.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="name each mistake")
    parser.add_argument("--shipped", action="store_true", help="use the shipped rule sets")
    print(measure(**vars(parser.parse_args())))
