import asyncio
import itertools
import threading
import time
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from tests.support.newspaper import story, warc
from tests.support.processes import start_uwm, uwm, wait_for
from tests.support.site import Response
from tests.support.watching import RULES, Lettings, flat, listed, prices, trickle, write_settings
from uwm.crawl import scheduled_crawls
from uwm.crawl.schedule.queue import open_queue, queue_crawl
from uwm.service.manage import Manager
from uwm.store import open_store

_WORKERS = "[crawl]\nworkers = true"


@pytest.fixture
def start_worker(tmp_path):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(start_uwm("worker", cwd=tmp_path))


@asynccontextmanager
async def serving(folder, sources, postgres):
    """Queue the sources as `uwm serve` does, and give the store."""
    settings = write_settings(folder, sources, postgres.new_database(), _WORKERS)
    with open_store(settings) as store:
        async with scheduled_crawls(settings):
            yield store


async def until(condition, what):
    await asyncio.to_thread(wait_for, condition, what, 90)


def test_a_worker_needs_postgresql(tmp_path):
    write_settings(tmp_path, [])
    assert "PostgreSQL" in uwm("worker", cwd=tmp_path, expect=2).stderr


async def test_one_host_is_crawled_by_one_worker_at_a_time(tmp_path, site, postgres, start_worker):
    visits = []

    def slowly(page):
        def answer(_request):
            start = time.monotonic()
            time.sleep(0.3)
            visits.append((start, time.monotonic()))
            return page

        return answer

    lists = [Lettings(site, 4, path=f"/list{number}") for number in range(4)]
    for each in lists:
        each.overrides[1] = slowly(each.page(1))
    sources = [{"name": each.path, "url": each.url, "every": "1ms"} for each in lists]
    async with serving(tmp_path, sources, postgres) as store:
        workers = [start_worker(), start_worker()]
        await until(lambda: all("ready" in worker.output for worker in workers), "the workers")
        wanted = len(visits) + 8
        await until(lambda: len(visits) >= wanted, "two rounds")
        assert {status.state for status in store.sources.status()} == {"ok"}
        assert [worker.stop() for worker in workers] == [0, 0]
    assert all(one[1] <= next_one[0] for one, next_one in itertools.pairwise(sorted(visits)))


async def test_workers_follow_the_store_and_the_file(
    tmp_path, site, lettings, postgres, start_worker
):
    async with serving(tmp_path, [], postgres) as store:
        worker = start_worker()
        await until(lambda: "ready" in worker.output, "the worker")
        manager = Manager(store)
        keys = {"name": "added", "url": lettings.url, "relation": "flats", "delay": "0s"}
        await asyncio.to_thread(manager.add_source, keys)
        await until(lambda: prices(store) == listed(lettings), "the added source")

        await asyncio.to_thread(manager.pause_source, "added")
        rules = RULES + "number n = Flat {\\d+}"
        write_settings(tmp_path, [], store.settings.store.url, _WORKERS, rules)
        await until(lambda: "edited settings" in worker.output, "the worker to see the new rule")
        await asyncio.to_thread(manager.crawl_now, "added")
        await until(lambda: "12 changed" in worker.output, "the crawl that was asked for")


@pytest.mark.parametrize("version", ["02.05", "03.01.00_50"])
async def test_the_tables_of_an_older_procrastinate_are_migrated(tmp_path, postgres, version):
    url = postgres.new_database()
    settings = write_settings(tmp_path, [{"name": "a", "url": "http://a.invalid/"}], url, _WORKERS)
    with psycopg.connect(url, autocommit=True) as database:
        for migration in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql")):
            if migration.name[: len(version)] <= version:
                database.execute(migration.read_bytes())
        database.execute(
            "INSERT INTO procrastinate_jobs (queue_name, task_name) VALUES ('q', 'old')"
        )
    for _ in range(2):
        async with open_queue(settings) as app:
            await queue_crawl(app, settings.sources[0])
            jobs = await app.job_manager.list_jobs_async()
    assert [job.task_name for job in jobs] == ["old", "uwm.crawl"]


def test_warc_files_spread_over_the_workers(tmp_path, site, postgres, start_worker):
    # A worker reads one file at a time, so only two workers can pass this together.
    both = threading.Barrier(2, timeout=90)

    def archive(request):
        number = int(request.path.partition("=")[2])
        both.wait()
        return Response(warc({f"https://courier.example/{number}": story(number)}))

    site.routes["/warc"] = archive
    settings = write_settings(tmp_path, [], postgres.new_database(), _WORKERS)
    workers = [start_worker(), start_worker()]
    uwm("crawl", "--warc", site.url("/warc?n=1"), "--warc", site.url("/warc?n=2"), cwd=tmp_path)
    for worker in workers:
        worker.wait_for_line(": ok,", timeout=90)
    with open_store(settings) as store:
        assert store.history.count("articles") == 2


async def test_work_goes_on_after_a_worker_and_the_database_are_killed(
    tmp_path, site, lettings, postgres, start_worker
):
    lettings.overrides[3] = trickle
    source = {"name": "lettings", "url": lettings.url, "every": "500ms", "timeout": "200s"}
    async with serving(tmp_path, [source], postgres) as store:
        first = start_worker()
        await until(lambda: "/flats?page=3" in site.paths, "the first worker to reach page 3")
        second = start_worker()
        first.kill()
        lettings.overrides.clear()
        await until(lambda: prices(store) == listed(lettings), "the job to be taken over")
        assert "taking over" in second.output

        postgres.kill()
        try:
            await until(lambda: "waiting for the database" in second.output, "the outage to show")
        finally:
            postgres.start()
        lettings.flats.append(flat(13))
        await until(lambda: prices(store) == listed(lettings), "a crawl after the restart")
        assert second.stop() == 0
        assert "Traceback" not in second.output
