import os
import pty
import subprocess
import time

import pytest

from tests.support.newspaper import Newspaper, section, story, warc
from tests.support.processes import UWM, uwm, uwm_rows
from tests.support.site import Response
from tests.support.watching import write_settings
from uwm.store import open_store


def test_crawl_and_status(tmp_path, site, lettings):
    site.routes["/closed"] = Response(status=403)
    urls = {"lettings": lettings.url, "closed": site.url("/closed"), "later": site.url("/later")}
    write_settings(tmp_path, [{"name": name, "url": url} for name, url in urls.items()])

    done = uwm("crawl", "lettings", "closed", "--max-pages", 2, cwd=tmp_path, expect=1)
    assert done.stdout == ""
    closed, stored = sorted(done.stderr.splitlines())
    assert closed.startswith("closed: blocked, 0 pages")
    assert stored.startswith("lettings: ok, 2 pages, 8 records (8 new, 0 changed, 0 retired).")

    rows = uwm_rows("status", cwd=tmp_path)
    assert [(row["source"], row["state"], row["records"]) for row in rows] == [
        ("lettings", "ok", 8),
        ("closed", "blocked", 0),
        ("later", "new", 0),
    ]
    assert (rows[0]["wrapper_version"], rows[0]["added"]) == (1, 8)
    assert rows[0]["next_crawl"] > rows[0]["last_success"]
    assert "403" in rows[1]["reason"]
    assert rows[1]["last_success"] is None


def test_status_shows_paused_and_removed_sources(tmp_path, site, lettings):
    sources = [{"name": name, "url": f"{lettings.url}?{name}"} for name in ("resting", "old")]
    open_store(write_settings(tmp_path, sources)).close()
    write_settings(tmp_path, [{**sources[0], "paused": True}])
    assert "resting: paused" in uwm("crawl", cwd=tmp_path).stderr
    assert site.requests == []
    rows = uwm_rows("status", cwd=tmp_path)
    assert [(row["source"], row["state"], row["paused"], row["next_crawl"]) for row in rows] == [
        ("resting", "new", True, None),
        ("old", "removed", False, None),
    ]


def test_progress_shows_on_a_terminal(tmp_path, site, lettings):
    lettings.overrides[3] = lambda _: time.sleep(1.5) or lettings.page(3)
    site.routes["/flat/2"] = lambda _: time.sleep(1.5) or Response(status=404)
    write_settings(tmp_path, [{"name": "[flats]", "url": lettings.url, "details": True}])
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*UWM, "crawl"], cwd=tmp_path, stderr=terminal, env=environment):
        shown = b""
        while b"retired" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"[flats]: 2 pages, 8 records" in shown
    assert b"1 of 12 detail pages" in shown


def test_news_needs_no_settings_file(tmp_path, site):
    Newspaper(site).publish(1, 2, 3)
    site.routes["/"] = section(["/story/1", "/story/2", "/story/3"])
    done = uwm("crawl", "--news", site.url(), "--delay", "0s", cwd=tmp_path)
    assert "3 new" in done.stderr
    assert (tmp_path / "uwm.db").exists()


def test_warc_files_are_filtered_by_host(tmp_path):
    pages = {"https://courier.example/1": story(1), "https://other.example/2": story(2)}
    (tmp_path / "news.warc").write_bytes(warc(pages))
    done = uwm("crawl", "--warc", "news.warc", "--host", "courier.example", cwd=tmp_path)
    assert "1 new" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["letings"], "Did you mean lettings?"),
        (["--delay", "soon"], "expected a duration"),
        (["--warc", "absent.warc"], "no file absent.warc"),
        (["lettings", "--warc", "uwm.toml"], "source of flats"),
    ],
)
def test_refuses_bad_arguments(tmp_path, lettings, site, arguments, words):
    write_settings(tmp_path, [{"name": "lettings", "url": lettings.url}])
    assert words in uwm("crawl", *arguments, cwd=tmp_path, expect=2).stderr
    assert site.requests == []
