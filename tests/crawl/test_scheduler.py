import asyncio
import os
import re
import signal
import sys
from pathlib import Path

import pytest

from tests.support.processes import Process, wait_for
from tests.support.site import Response
from tests.support.watching import Lettings, flat, listed, prices, trickle, write_settings
from uwm.crawl.schedule.scheduler import crawl_when_due
from uwm.store import open_store

# What `uwm serve` does with the scheduler, without an XMPP server to wait for.
_HOST = """
import asyncio, sys
from uwm.config import load_settings
from uwm.config.logs import start_logging
from uwm.crawl import scheduled_crawls

async def main():
    settings = load_settings()
    start_logging(settings)
    async with scheduled_crawls(settings):
        print("scrapy" in sys.modules, flush=True)
        await asyncio.sleep(200)

asyncio.run(main())
"""


def children(host):
    return [int(pid) for pid in re.findall(r"runs as process (\d+)", host.output)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


async def schedule(store, seconds=0.1):
    """Run the scheduler as a newly started `serve` would, and let its crawls end."""
    await asyncio.gather(*await crawl_when_due(store, seconds))


async def test_the_schedule_outlasts_a_restart(tmp_path, site):
    sources = [
        {"name": every, "url": Lettings(site, 4, path=f"/{every}").url, "every": every}
        for every in ["1ms", "1h", "never"]
    ]
    settings = write_settings(tmp_path, sources)
    for _ in range(2):
        with open_store(settings) as store:
            await schedule(store)
    assert [site.paths.count(path) for path in ["/1ms", "/1h", "/never"]] == [2, 1, 0]


async def test_a_long_retry_after_puts_off_the_next_crawl(tmp_path, site):
    site.routes["/"] = Response(status=429, headers={"Retry-After": 3600})
    settings = write_settings(tmp_path, [{"name": "busy", "url": site.url(), "every": "1ms"}])
    with open_store(settings) as store:
        await schedule(store)
        await schedule(store)
        assert store.sources.status()[0].state == "blocked"
    assert site.paths.count("/") == 1


async def test_a_source_that_somebody_else_is_crawling_is_left_alone(tmp_path, site, lettings):
    settings = write_settings(tmp_path, [{"name": "lettings", "url": lettings.url}])
    with open_store(settings) as store, open_store(settings) as other:
        lock = other.crawl_lock("lettings")
        assert lock.acquire()
        await schedule(store)
    assert site.requests == []


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_scheduler_from_start_to_death(tmp_path, site, lettings):
    site.routes["/stalls"] = trickle
    sources = [
        {"name": "stalls", "url": site.url("/stalls"), "timeout": "200s"},
        {"name": "lettings", "url": lettings.url, "every": "200ms"},
    ]
    settings = write_settings(tmp_path, sources)
    with open_store(settings) as store, Process([sys.executable, "-c", _HOST], tmp_path) as host:
        host.wait_for_line("lettings: ok, 3 pages, 12 records (12 new")
        assert host.stdout == ["False"], "Scrapy was imported into the agent's process"
        lettings.flats.append(flat(13))
        wait_for(lambda: prices(store) == listed(lettings), "a crawl beside the one that stalls")
        assert site.paths.count("/stalls") == 1

        os.kill(children(host)[0], signal.SIGKILL)
        wait_for(lambda: len(children(host)) == 2, "a new scheduler")
        lettings.flats.append(flat(14))
        wait_for(lambda: prices(store) == listed(lettings), "a crawl by the new scheduler")

        host.kill()
        wait_for(lambda: not is_running(children(host)[1]), "the scheduler to end with its parent")
