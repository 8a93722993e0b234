"""News crawls of sites that misbehave, and crawls that are cut short."""

import gzip
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.newspaper import (
    feed_link,
    page,
    rss,
    section,
    sitemap_index,
    story,
    urlset,
    xml,
)
from tests.support.processes import start_uwm, uwm, wait_for
from tests.support.site import Response, Site
from uwm.config.loading import make_settings
from uwm.store import open_store


def count_articles(folder):
    with open_store(make_settings({}, folder)) as store:
        return store.history.count("articles")


def test_a_stalled_feed_holds_up_nothing_and_is_reported(paper, site, crawl, tmp_path):
    released = threading.Event()
    paper.routes["/"] = section([], feed_link("/slow.rss"))
    paper.routes["/slow.rss"] = lambda _: released.wait(100) and Response(status=504)
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(1, 2)))
    count_articles(tmp_path)
    with ThreadPoolExecutor() as thread:
        running = thread.submit(crawl)
        try:
            wait_for(lambda: count_articles(tmp_path) == 2, "articles while the crawl runs")
            assert not running.done()
        finally:
            released.set()
    assert running.result().state == "ok"
    assert f"{site.url('/slow.rss')} answered 504" in running.result().reason


@pytest.mark.parametrize(
    ("spoil", "kept", "said"),
    [
        (lambda good: good[: good.rindex("<loc>")], 2, "is malformed (line 1"),
        (lambda good: page("<h1>Sorry</h1>"), 1, "neither a feed nor a sitemap"),
        (lambda good: "", 1, "neither a feed nor a sitemap"),
        (lambda good: b"\x1f\x8b" + good.encode(), 1, "damaged gzip"),
        (lambda good: gzip.compress(good.encode() + b" " * 52_428_800), 1, "sitemap_size"),
    ],
    ids=["cut off", "an error page", "empty", "damaged", "too big"],
)
def test_a_bad_sitemap_costs_only_itself(paper, site, crawl, spoil, kept, said):
    paper.routes["/good.xml"] = xml(urlset(paper.publish(1)))
    paper.routes["/bad.xml"] = Response(spoil(urlset(paper.publish(2, 3))))
    paper.routes["/sitemap.xml"] = xml(
        sitemap_index({site.url("/bad.xml"): None, site.url("/good.xml"): None})
    )
    result = crawl()
    assert (result.state, result.added) == ("ok", kept)
    assert site.url("/bad.xml") in result.reason
    assert said in result.reason


def test_what_a_malformed_feed_lists_is_still_used(paper, site, crawl):
    paper.routes["/"] = section([], feed_link("/feed"))
    paper.routes["/feed"] = xml(rss(paper.publish(1, 2)).replace("Item", "Fish & chips"))
    result = crawl()
    assert result.added == 2
    assert f"{site.url('/feed')} is malformed" in result.reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sitemap_may_have_a_byte_order_mark(paper, crawl, encoding):
    paper.routes["/sitemap.xml"] = Response(urlset(paper.publish(1)).encode(encoding))
    assert (crawl().added, crawl().reason) == (1, None)


def test_a_bare_ampersand_in_a_sitemap_stays_in_the_address(paper, site, crawl):
    paper.routes["/read?a=1&b=2"] = story(1)
    paper.routes["/sitemap.xml"] = "\n\n" + xml(urlset({site.url("/read?a=1&b=2"): None})).body
    assert [row["link"] for row in crawl().articles()] == [site.url("/read?a=1&b=2")]


def test_a_sitemap_cannot_pull_in_a_local_file(paper, site, crawl, tmp_path):
    (tmp_path / "private").write_text("private-words")
    doctype = f'<!DOCTYPE urlset [<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    paper.routes["/sitemap.xml"] = xml(doctype + urlset({site.url("/x/&file;"): None}))
    assert "private-words" not in crawl().reason + " ".join(site.paths)


def test_a_crawl_that_stores_nothing_says_what_it_tried_and_dropped(paper, site, crawl):
    paper.routes["/tags"] = section([])
    paper.routes["/data"] = Response("{}", headers={"Content-Type": "application/json"})
    with Site() as other:
        listed = [*map(site.url, ["/tags", "/gone", "/data"]), other.url("/story/1")]
        paper.routes["/sitemap.xml"] = xml(urlset(dict.fromkeys(listed) | paper.publish(1)))
        result = crawl(since="2024-06-01", discover=["rss", "sitemap"])
    assert (result.state, other.paths) == ("empty", [])
    for words in [
        f"{site.url('/sitemap.xml')} (5 addresses)",
        f"{site.url('/feed')} (not found)",
        f"1 not an article (such as {site.url('/tags')})",
        "1 not found",
        "1 unreadable",
        "1 off the site",
        "1 outside the dates",
    ]:
        assert words in result.reason


@pytest.mark.parametrize(
    ("routes", "state", "said"),
    [
        ({"/": Response(status=403)}, "blocked", "403"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "blocked", "robots.txt"),
        ({"/": page("<p>Are you a robot?</p>")}, "blocked", "captcha"),
        ({"/": Response(status=500)}, "failed", "500"),
    ],
)
def test_a_site_that_keeps_us_out_is_reported(paper, crawl, routes, state, said):
    paper.routes.update(routes)
    result = crawl()
    assert result.state == state
    assert said in result.reason


def test_sitemaps_are_used_although_the_home_page_fails(paper, crawl):
    paper.routes["/"] = Response(status=500)
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(1)))
    assert crawl().added == 1


def test_a_crawl_gives_up_on_a_site_that_refuses_every_article(paper, crawl):
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(*range(60))))
    paper.routes.update({f"/story/{number}": Response(status=403) for number in range(60)})
    assert crawl().state == "blocked"
    assert len(paper.fetched()) < 30


def test_a_missing_page_is_asked_for_twice_and_then_left_alone(paper, site, crawl):
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(1) | {site.url("/story/2"): None}))
    states = [crawl().state for _ in range(3)]
    assert (sorted(paper.fetched()), states) == ([1, 2, 2], ["ok"] * 3)


def test_a_killed_crawl_goes_on_where_it_stopped(paper, site, tmp_path):
    released = threading.Event()
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(*range(1, 13))))
    for number in range(1, 5):
        paper.routes[f"/story/{number}"] = lambda _, n=number: released.wait(100) and story(n)
    command = ["crawl", "--news", site.url(), "--delay", "0s"]
    count_articles(tmp_path)
    with start_uwm(*command, cwd=tmp_path) as crawler:
        wait_for(lambda: count_articles(tmp_path) == 8, "the eight newest articles")
        crawler.kill()
    released.set()
    paper.fetched()

    assert "4 new" in uwm(*command, cwd=tmp_path).stderr
    assert (sorted(paper.fetched()), count_articles(tmp_path)) == ([1, 2, 3, 4], 12)


def test_a_sitemap_may_be_as_large_as_its_protocol_allows(paper, crawl):
    text = urlset(paper.publish(1)).encode()
    padding = (b"<!--" + b" " * 1017 + b"-->") * 51_199
    whole = text.replace(b"<url>", padding + b"<url>").ljust(52_428_800)
    paper.routes["/sitemap.xml"] = Response(gzip.compress(whole, 1))
    result = crawl()
    assert (result.added, result.reason) == (1, None)


def test_every_member_of_a_gzip_file_is_read(paper, crawl):
    text = urlset(paper.publish(1, 2, 3)).encode()
    paper.routes["/sitemap.xml"] = Response(gzip.compress(text[:150]) + gzip.compress(text[150:]))
    result = crawl()
    assert (result.added, result.reason) == (3, None)
