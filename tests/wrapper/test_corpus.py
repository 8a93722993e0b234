from statistics import mean

from benchmarks.listings import score
from benchmarks.repair import trials
from tests.support.listings import listings, recent_listings, scorer
from tests.support.tables import labelled_pages
from uwm.ontology import load_rules
from uwm.wrapper import learn

# Just under what docs/benchmarks.md reports, so that one spoiled page shows.
FLOORS = {"records": 0.98, "exact_pages": 0.95, "title": 0.98, "link": 0.98, "values": 0.98}


def test_the_figures_on_real_pages_hold():
    figures = scorer().summary([score(listing) for listing in listings()])
    assert {name: figures[name] for name in FLOORS if figures[name] < FLOORS[name]} == {}


def test_the_records_of_newer_pages_are_found():
    specimens = [(listing.specimen(), listing.rules) for listing in recent_listings()]
    rows = [learn([each.page], rules).extract(each.page) for each, rules in specimens]
    scores = [
        each.f1([row["text"] for row in found])
        for (each, _), found in zip(specimens, rows, strict=True)
    ]
    assert mean(scores) >= 0.97


def test_a_page_with_many_sums_gives_one_wrapper_every_time():
    [listing] = labelled_pages("products-nykaa")
    pages = [listing.specimen().page for _ in range(12)]
    assert len({str(learn([page], load_rules("products"))) for page in pages}) == 1


def test_real_pages_come_through_redesigns():
    pages = [listing for listing in listings() if listing.label.get("records")]
    results = [each for listing in pages for each in trials(listing, other_results={})]
    assert mean(each.exact for each in results) >= 0.9
    assert mean(each.unchanged for each in results) >= 0.9
