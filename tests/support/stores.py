"""Small stores with the relation `flats`, for tests of the store and of what builds on it."""

from uwm.config.loading import make_settings
from uwm.store import Listing, Outcome, State

RULES = """\
title title
number price = £{[0-9,.]+}
boolean garden
date listed = {[0-9]+-[0-9]+-[0-9]+}
image image
text text
"""


def settings_for(url, folder, rules=RULES, store=None, **source):
    """Return settings with the listing sources `north` and `south` and the news source `paper`."""
    (folder / "flats.rules").write_text(rules, encoding="utf-8")
    listings = [
        {"name": name, "relation": "flats", "url": f"https://{name}.example/", **source}
        for name in ["north", "south"]
    ]
    tables = {
        "store": {"url": url, **(store or {})},
        "relation": [{"name": "flats", "rules": ["flats.rules"]}],
        "source": [
            *listings,
            {"name": "paper", "relation": "articles", "url": "https://p.example/"},
        ],
    }
    return make_settings(tables, folder)


def flat(number, price=None, query="", **values):
    link = f"https://north.example/flats/{number}{query}"
    return {"title": f"Flat {number}", "price": price or 100 + number, "link": link, **values}


def listing(records, state="ok", complete=True, started=None, reason=None, **extras):
    outcome = Outcome(State(state), reason, **({"started": started} if started else {}))
    return Listing(outcome, records, complete, **extras)


def counts(commit):
    return commit.added, commit.changed, commit.removed


def column(store, name, relation="flats", revision=None):
    """Return one attribute of every row, sorted."""
    return sorted(row[name] for row in store.history.rows(relation, revision))
