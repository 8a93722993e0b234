"""WARC files as input."""

import asyncio
import gzip
import sys

import brotli
import pytest

from tests.support.newspaper import section, story, title_of, warc
from tests.support.site import Response
from uwm.config.loading import make_settings
from uwm.crawl.news import import_warc
from uwm.store import open_store

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PAGES = {
    "https://www.courier.example/1": story(1),
    "https://local.courier.example/5": story(5),
    "https://courier.example/9": story(9),
    "https://courier.example/tags": section([]),
    "https://notcourier.example/2": story(2),
}


@pytest.fixture
def load(tmp_path):
    """Import a file's bytes, or what is at an address. Return the outcome and the stored rows."""

    def run(content, hosts=(), **options):
        if isinstance(content, bytes):
            (tmp_path / "news.warc").write_bytes(content)
            content = str(tmp_path / "news.warc")
        table = {"name": "archive", "relation": "articles", "url": "https://courier.example"}
        settings = make_settings({"source": [table | options]}, tmp_path)
        with open_store(settings) as store:
            outcome = asyncio.run(import_warc(content, settings.sources[0], settings, store, hosts))
            return outcome, list(store.history.rows("articles", order_by="published"))

    return run


def titles(rows):
    return [row["title"] for row in rows]


@pytest.mark.parametrize("packed", [True, False])
def test_the_articles_of_every_host_are_stored_once(load, packed):
    load(warc(PAGES, packed))
    outcome, rows = load(warc(PAGES, packed))
    assert titles(rows) == list(map(title_of, [1, 2, 5, 9]))
    assert (outcome.state, outcome.pages) == ("ok", 0)


def test_host_and_dates_filter(load):
    _, rows = load(warc(PAGES), ["Courier.example"], since="2024-03-02", until="2024-03-08")
    assert titles(rows) == [title_of(5)]


def test_an_import_that_stores_nothing_says_why(load):
    gone = warc({"https://courier.example/0": story(0)}, status="404 Not Found")
    outcome, _ = load(warc(PAGES) + gone, ["courier.example"], since="2024-05-01")
    assert outcome.state == "empty"
    for words in ["4 outside the dates", "1 on another host", "1 a redirect or an error page"]:
        assert words in outcome.reason


def test_a_later_capture_updates_an_article_and_an_earlier_one_does_not(load):
    for captured, news in [("04-01", "first"), ("04-03", "latest"), ("04-02", "stale")]:
        html = story(1, more=f"<p>This is the {news} version of the report.</p>")
        _, (row,) = load(warc({"https://courier.example/1": html}, captured=f"2024-{captured}"))
    assert "latest version" in row["text"]


@pytest.mark.parametrize(("coding", "library"), [("gzip", gzip), ("br", brotli), ("zstd", zstd)])
def test_a_body_is_unpacked_and_decoded_as_its_headers_say(load, coding, library):
    body = library.compress(story(1, more="<p>Жители против этого плана.</p>").encode("koi8-r"))
    headers = {"Content-Encoding": coding, "Content-Type": "text/html; charset=koi8-r"}
    _, (row,) = load(warc({"https://courier.example/1": body}, **headers))
    assert row["text"].endswith("Жители против этого плана.")


def test_whatever_is_left_out_is_counted(load):
    whole = warc({"https://courier.example/1": story(1)})
    truncated = warc({"https://courier.example/2": story(2)}, marks={"WARC-Truncated": "length"})
    damaged = warc({"https://courier.example/3": b"\xff" * 99}, **{"Content-Encoding": "br"})
    json = warc({"https://courier.example/4": '{"title": "Rents"}'})
    outcome, rows = load(whole + truncated + damaged + json)
    assert (outcome.state, titles(rows)) == ("ok", [title_of(1)])
    assert "1 truncated by its crawler" in outcome.reason
    assert "2 unreadable" in outcome.reason


def test_a_file_is_streamed_from_an_address(load, site):
    site.routes["/news.warc.gz"] = Response(warc(PAGES))
    assert len(load(site.url("/news.warc.gz"))[1]) == 4


@pytest.mark.parametrize("packed", [True, False])
def test_a_file_that_is_cut_off_keeps_what_came_before_and_says_so(load, packed):
    outcome, rows = load(warc(PAGES, packed)[:-150])
    assert (outcome.state, len(rows)) == ("failed", 3)
    assert "is cut off" in outcome.reason


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"<html>\n<p>Hello</p>", "is not a WARC file"), ("absent.warc", "No such file")],
)
def test_what_is_no_warc_file_is_refused(load, content, said):
    outcome, _ = load(content)
    assert outcome.state == "failed"
    assert said in outcome.reason
