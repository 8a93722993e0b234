"""False and missed changes over many crawls of simulated sites, for each 10,000 record visits.

python -m benchmarks.watching [--sites 48] [--crawls 60] [--first-seed 0] [--verbose]
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.simulation import simulate


async def measure(options):
    visits = changes = 0
    faults, events = Counter(), Counter()
    for seed in range(options.first_seed, options.first_seed + options.sites):
        with tempfile.TemporaryDirectory() as folder:
            score = await simulate(Path(folder), seed, options.crawls)
        visits, changes = visits + score.visits, changes + score.changes
        events += score.events
        faults.update((fault.kind, fault.is_early) for fault in score.faults)
        for fault in (f for f in score.faults if options.verbose and not f.is_early):
            print(f"seed {seed}, crawl {fault.crawl}, {fault.kind}: {fault.what}", flush=True)
    print(f"{options.sites} sites, {visits:,} record visits, {changes:,} true changes told")
    print(", ".join(f"{name} {count}" for name, count in sorted(events.items())))
    for kind in "false", "missed":
        early, later = faults[kind, True], faults[kind, False]
        print(
            f"{kind}: {later / visits * 10_000:.2f} per 10,000 visits ({later} in all, "
            f"and {early} more in the first two crawls of a habit)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=48)
    parser.add_argument("--crawls", type=int, default=60, help="of each site")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each later fault")
    asyncio.run(measure(parser.parse_args()))


if __name__ == "__main__":
    main()
