from datetime import UTC, datetime

import pytest

from tests.support.rentals import open_answers, rental

RENTALS = [
    rental(1, 250.0, 1.0, "SW7", garden=False),
    rental(2, 390.0, 3.0, "SW6", garden=True),
    rental(3, 340.0, 2.0, "sw6", garden=False),
    rental(4, 340.0, 2.0, "Straße", garden=True),
    rental(5, None, 6.0, None),
]
ARTICLES = [
    {"link": "https://example.org/old", "published": datetime(2025, 12, 31, 23, tzinfo=UTC)},
    {"link": "https://example.org/new", "published": datetime(2026, 1, 1, 9, tzinfo=UTC)},
]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def five_rentals(request, tmp_path_factory):
    """`Answers` over a store that no test writes to, once for each database."""
    url = "sqlite:///uwm.db"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    with open_answers(url, tmp_path_factory.mktemp("rentals")) as answers:
        answers.store.load("rentals", RENTALS)
        answers.store.load("articles", ARTICLES)
        yield answers
