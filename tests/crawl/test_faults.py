"""After each fault the store is whole, and nothing has been wrongly retired."""

import gzip
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.processes import UWM, start_uwm, wait_for
from tests.support.site import Response, Site
from tests.support.watching import flat, listed, redirect, trickle

_BOMB = Response(gzip.compress(bytes(30_000_000), 1), headers={"Content-Encoding": "gzip"})


def is_whole(folder):
    with closing(sqlite3.connect(folder / "uwm.db")) as database:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize(
    ("third", "state", "words"),
    [
        (Response(status=500), "failed", "500"),
        (Response(status=404), "failed", "404"),
        (Response(status=403), "blocked", "403"),
        ("<title>Error</title><p>Please try again.</p>", "failed", "no records"),
        (Response([b"<html>"], headers={"Content-Length": 999}), "failed", "connection broke"),
        (trickle, "failed", "took over 2 s"),
        (_BOMB, "failed", "20 MB"),
        (redirect("file:///no/such/file"), "failed", "not http"),
    ],
    ids=["500", "404", "403", "error as 200", "cut off", "trickle", "bomb", "file"],
)
async def test_a_page_3_that_fails(watcher, watch, lettings, third, state, words):
    watcher = watch(retire_after=1, timeout="2s" if third is trickle else "30s")
    lettings.overrides[3] = third
    lettings.flats[0]["price"] = 99
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.changed, crawl.removed) == (state, 1, 0)
    assert "Page 3" in crawl.reason
    assert words in crawl.reason
    assert watcher.prices == listed(lettings)


@pytest.mark.parametrize("way", ["redirect", "link"])
async def test_a_list_that_leads_off_the_site(watcher, lettings, way):
    with Site({"/flats": lettings.page(3)}) as other:
        away = other.url("/flats?page=3")
        lettings.overrides = (
            {3: redirect(away)} if way == "redirect" else {2: lettings.page(2, away)}
        )
        crawl = await watcher.crawl()
    assert other.requests == []
    assert away in crawl.reason
    assert watcher.prices == listed(lettings)


async def test_a_file_link_is_not_followed(watcher, lettings, tmp_path):
    before = listed(lettings)
    lettings.flats[8] = flat(99)
    (tmp_path / "local.html").write_text(lettings.page(3), encoding="utf-8")
    lettings.overrides[2] = lettings.page(2, (tmp_path / "local.html").as_uri())
    crawl = await watcher.crawl()
    assert "file:" in crawl.reason
    assert watcher.prices == before


@pytest.mark.parametrize(("actual", "claimed"), [("utf-8", "iso-8859-1"), ("cp1252", "utf-8")])
async def test_a_wrong_charset_header(watch, lettings, actual, claimed):
    for each in lettings.flats:
        each["title"] += " près du café"
    watcher = watch(retire_after=1)
    await watcher.crawl()
    headers = {"Content-Type": f"text/html; charset={claimed}"}
    lettings.overrides = {
        n: Response(lettings.page(n).encode(actual), 200, headers) for n in (1, 2, 3)
    }
    crawl = await watcher.crawl()
    assert (crawl.added, crawl.removed, crawl.records) == (0, 0, 12)
    assert None not in watcher.prices.values()

    corrected = watch(encoding=actual)
    assert (await corrected.crawl()).state == "ok"
    assert corrected.prices == listed(lettings)


async def test_sigkill_in_the_middle_of_a_crawl(watch, lettings, site, tmp_path, store_url):
    watcher = watch(store_url=store_url, retire_after=1)
    await watcher.crawl()
    revision = watcher.store.revision()
    lettings.flats[0]["price"] = 99
    lettings.overrides[3] = trickle
    with start_uwm("crawl", cwd=tmp_path) as crawl:
        wait_for(lambda: site.paths.count("/flats?page=3") == 2, "the crawl to reach page 3")
        crawl.kill()
    assert watcher.store.revision() == revision

    lettings.overrides.clear()
    assert (await watcher.crawl()).changed == 1
    assert watcher.prices == listed(lettings)


async def test_a_full_disk(watcher, lettings, tmp_path):
    before = watcher.prices
    lettings.per_page = 500
    lettings.flats = [flat(number) for number in range(100, 3100)]
    # Writes past this size fail as they do on a full disk, and it takes no mount to arrange.
    most = max(file.stat().st_size for file in tmp_path.glob("uwm.db*")) + 50_000
    done = subprocess.run(
        [*UWM, "crawl"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
    )
    assert done.returncode == 1
    assert "disk" in done.stderr
    assert "Traceback" not in done.stderr
    assert is_whole(tmp_path)
    assert watcher.prices == before
    assert (watcher.status.state, "disk" in watcher.status.reason) == ("failed", True)

    await watcher.crawl()
    assert watcher.prices == listed(lettings)
