from tests.support.articles import labels, run_uwm, score

# Just under what docs/benchmarks.md reports.
FLOORS = {
    "body": 0.974,
    "title": 0.89,
    "lead": 0.90,
    "date": 0.935,
    "authors": 0.89,
    "image": 0.96,
    "article": 0.98,
}


def test_the_figures_on_real_pages_hold():
    figures = score(labels(), run_uwm(labels()))
    assert {name: figures[name] for name in FLOORS if figures[name] < FLOORS[name]} == {}
