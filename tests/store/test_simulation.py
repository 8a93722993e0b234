"""A short run of what `benchmarks/watching.py` measures."""

import pytest

from tests.support.simulated_site import HABITS, LINKS
from tests.support.simulation import simulate


@pytest.mark.parametrize(
    ("seed", "links", "habits"),
    [(seed, links, None) for seed, links in enumerate(LINKS, 6)]
    + [(1, "session in the path", HABITS)],
)
async def test_a_subscriber_is_told_what_happened_and_nothing_else(tmp_path, seed, links, habits):
    score = await simulate(tmp_path, seed, crawls=10, links=links, habits=habits)

    assert [fault for fault in score.faults if not fault.is_early] == []
    assert score.visits > 150
    assert score.changes > 32
