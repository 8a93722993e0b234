"""How many slow sources 4 workers finish in the time that 1 is given.

    python -m benchmarks.workers [--seconds 30] [--latency 3]

Each source is a site of its own on loopback, takes `latency` seconds to answer, and is always due.
The count starts once every worker is at work.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from tests.support.postgres import Postgres
from tests.support.processes import start_uwm
from tests.support.site import Site
from tests.support.watching import Lettings, write_settings
from uwm.crawl import scheduled_crawls
from uwm.store import open_store

AT_A_TIME = 4
SOURCES = 48
LEAST_GAIN = 3


def slow_source(stack, number, latency):
    lettings = Lettings(stack.enter_context(Site()), count=10, per_page=10)

    def answer(_request):
        time.sleep(latency)
        return lettings.page(1)

    lettings.overrides[1] = answer
    return {"name": f"site{number}", "url": lettings.url, "every": "1s"}


async def crawls_finished(workers, sources, store_url, options):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        crawl = f"[crawl]\nworkers = true\nconcurrency = {AT_A_TIME}"
        settings = write_settings(Path(folder), sources, store_url, crawl)
        store = stack.enter_context(open_store(settings))
        async with scheduled_crawls(settings):
            started = [stack.enter_context(start_uwm("worker", cwd=folder)) for _ in range(workers)]
            for worker in started:
                await asyncio.to_thread(worker.wait_for_line, ": ok,")
            start = datetime.now(UTC)
            await asyncio.sleep(options.seconds)
            end = datetime.now(UTC)
        crawls = [crawl for source in sources for crawl in store.sources.crawls(source["name"])]
    return sum(crawl.state == "ok" and start < crawl.finished <= end for crawl in crawls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--latency", type=float, default=3)
    options = parser.parse_args()
    finished = {}
    with Postgres() as postgres, ExitStack() as stack:
        sources = [slow_source(stack, number, options.latency) for number in range(SOURCES)]
        for workers in (1, 4):
            count = asyncio.run(crawls_finished(workers, sources, postgres.new_database(), options))
            finished[workers] = count
            print(f"workers: {workers}, crawls finished in {options.seconds:g} s: {count}")
    gain = finished[4] / finished[1]
    print(f"gain: {gain:.2f} (target: at least {LEAST_GAIN})")
    return 0 if gain >= LEAST_GAIN else 1


if __name__ == "__main__":
    sys.exit(main())
