from tests.support.articles import labels, run_uwm, score

# Just under what docs/benchmarks.md reports.
FLOORS = {
    "body": 0.965,
    "title": 0.84,
    "lead": 0.78,
    "date": 0.93,
    "authors": 0.84,
    "image": 0.87,
    "article": 0.95,
}


def test_the_figures_on_real_pages_hold():
    figures = score(labels(), run_uwm(labels()))
    assert {name: figures[name] for name in FLOORS if figures[name] < FLOORS[name]} == {}
