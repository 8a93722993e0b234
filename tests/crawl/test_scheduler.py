import asyncio
import logging
import os
import re
import signal
import sys
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.postgres import Postgres
from tests.support.processes import Process, wait_for
from tests.support.site import Response
from tests.support.watching import RULES, Lettings, flat, listed, prices, trickle, write_settings
from uwm.config import load_settings
from uwm.crawl import run_scheduler
from uwm.crawl.schedule.scheduler import crawl_when_due
from uwm.service.manage import Manager
from uwm.store import Outcome, State, open_store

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

class LikeSpadesOnWindows(asyncio.SelectorEventLoop):
    async def _make_subprocess_transport(self, *_, **__):
        raise NotImplementedError

with asyncio.Runner(loop_factory=LikeSpadesOnWindows) as runner:
    runner.run(main())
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


@asynccontextmanager
async def scheduling(store):
    task = asyncio.create_task(crawl_when_due(store, 200))
    try:
        yield
    finally:
        task.cancel()


async def until(condition, what):
    await asyncio.to_thread(wait_for, condition, what, 90)


async def test_follows_edits_of_the_file_the_rules_and_the_store(
    tmp_path, site, lettings, store_url
):
    added = Lettings(site, 4, path="/added")
    added.flats = [flat(number) for number in range(20, 24)]
    with open_store(write_settings(tmp_path, [], store_url)) as store:
        async with scheduling(store):
            source = {"name": "lettings", "url": lettings.url, "every": "100ms"}
            write_settings(
                tmp_path, [source], store_url, rules_text=RULES + "number n = Flat {\\d+}"
            )
            await until(lambda: prices(store) == listed(lettings), "the file's source")
            assert {row["n"] for row in store.history.rows("flats")} == set(range(1, 13))

            with open_store(load_settings(tmp_path / "uwm.toml")) as other:
                keys = {"url": added.url, "relation": "flats", "delay": "0s"}
                await asyncio.to_thread(Manager(other).add_source, keys)
            await until(lambda: len(prices(store)) == 16, "the store's source")


async def test_a_paused_source_is_crawled_only_on_request(tmp_path, site, lettings):
    settings = write_settings(tmp_path, [{"name": "lettings", "url": lettings.url, "paused": True}])
    with open_store(settings) as store, open_store(settings) as other:
        await schedule(store)
        assert site.requests == []
        other.sources.request_crawl("lettings")
        await schedule(store)
        await schedule(store)
        assert site.paths.count("/flats") == 1


async def test_a_running_crawl_shows_in_the_store(tmp_path, lettings):
    settings = write_settings(tmp_path, [{"name": "lettings", "url": lettings.url}])
    with open_store(settings) as store, open_store(settings) as other:

        def when_seen(_request):
            wait_for(lambda: other.sources.progress()["lettings"].records == 8, "the progress")
            return lettings.page(3)

        lettings.overrides[3] = when_seen
        await schedule(store)
        assert (prices(store), other.sources.progress()) == (listed(lettings), {})


async def test_a_crawl_under_a_wrong_clock_does_not_stop_the_schedule(watch, lettings, site):
    watcher = watch(every="1h")
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    outcome = Outcome(State.FAILED, "Tomorrow's", started=tomorrow, not_before=tomorrow)
    watcher.store.finish_crawl(watcher.settings.sources[0], outcome)
    await schedule(watcher.store)
    await schedule(watcher.store)
    assert site.paths.count("/flats") == 1
    watcher.store.finish_crawl(watcher.settings.sources[0], outcome)
    assert (await watcher.crawl()).state == "ok"


async def test_a_scheduler_that_cannot_start_says_so_and_tries_again(watch, monkeypatch, caplog):
    monkeypatch.setattr("uwm.crawl.schedule.supervisor._CHILD", ["/no/such/python"])
    task = asyncio.create_task(run_scheduler(watch().store))
    with caplog.at_level(logging.ERROR):
        await until(lambda: caplog.text.count("could not be started") > 1, "a second try")
    task.cancel()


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


def test_a_scheduler_that_starts_during_an_outage_waits_for_the_database(tmp_path, lettings):
    with Postgres() as postgres:
        sources = [{"name": "lettings", "url": lettings.url, "every": "1h"}]
        write_settings(tmp_path, sources, postgres.new_database())
        postgres.stop()
        with Process([sys.executable, "-c", _HOST], tmp_path) as host:
            host.wait_for_line("Waiting for the store")
            postgres.start()
            host.wait_for_line("lettings: ok")
            assert len(children(host)) == 1
