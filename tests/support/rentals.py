"""A store with the paper's relation `rentals`, for tests and benchmarks of queries."""

from contextlib import contextmanager

from uwm.config.loading import make_settings
from uwm.store import open_store
from uwm.store.answers import Answers

RULES = """\
number price = £{[0-9,]+}
number beds = {[0-9]+} bed
string pcode = [A-Z]+[0-9]+
boolean garden
boolean parking
"""


def rentals_settings(url, folder, **limits):
    (folder / "rentals.rules").write_text(RULES, encoding="utf-8")
    relations = [{"name": "rentals", "rules": ["rentals.rules"]}]
    return make_settings({"store": {"url": url}, "relation": relations, "limits": limits}, folder)


@contextmanager
def open_answers(url, folder, **limits):
    settings = rentals_settings(url, folder, **limits)
    with open_store(settings) as store:
        yield Answers(store, settings.limits)


def rental(number, price, beds=1, pcode="SW6", **more):
    link = f"https://example.org/flats/{number}"
    return {"link": link, "price": price, "beds": beds, "pcode": pcode, **more}
