"""Records that change while their list is being read.

In a list sorted by price, a flat that gets dearer is met twice, with two prices. That looks just
like one link that covers two records, until the earlier page is read again.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from uwm.crawl.listing.completeness import telling_values
from uwm.ontology import Rules, Value

# Any more, and links that cover several records are the site's habit, as in a cinema's programme.
_MOST_PAGES = 3


def suspects(
    lists: Mapping[str, Sequence[Mapping[str, Value]]], rules: Rules
) -> dict[str, set[Value]]:
    """Return the links that a later page shows with other values, by the earlier page's address."""
    last = {row["link"]: (url, row) for url, rows in lists.items() for row in rows}
    found = defaultdict(set)
    for url, rows in lists.items():
        for row in rows:
            last_url, last_row = last[row["link"]]
            is_met_again = row["link"] and last_url != url
            if is_met_again and telling_values(last_row, rules) != telling_values(row, rules):
                found[url].add(row["link"])
    return found if len(found) <= _MOST_PAGES else {}
