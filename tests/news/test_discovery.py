"""Finding a site's articles: which are fetched, in what order, and what is stored."""

import asyncio
import gzip
from datetime import timedelta

import pytest

from tests.support.newspaper import (
    SITEMAP_XMLNS,
    day_of,
    feed_link,
    paragraphs,
    rss,
    section,
    sitemap_index,
    story,
    title_of,
    urlset,
    xml,
)
from tests.support.site import Response
from tests.support.watching import redirect
from uwm.crawl.news import crawl_news
from uwm.errors import InputError


def stored(result):
    return [int(row["title"].split()[4]) for row in result.articles()]


def test_an_article_is_stored_with_all_its_fields(paper, site, store_url):
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(1)))
    result = crawl_news(site.url(), store=store_url, delay="0s")
    (row,) = result.articles()
    assert (result.state, result.reason, result.added) == ("ok", None, 1)
    assert row["link"] == site.url("/story/1")
    assert row["title"] == title_of(1)
    assert row["text"] == "\n".join(paragraphs(1))
    assert (row["published"], row["authors"]) == (day_of(1), "Ann Lee; Bo Chan")
    assert (row["language"], row["lead"], row["image"]) == ("en", None, None)


@pytest.mark.parametrize(
    ("discover", "expected"),
    [
        ("rss", [1]),
        ("sitemap", [2]),
        ("recursive", [3]),
        ("auto", [2, 1]),
        (["rss", "recursive"], [3, 1]),
    ],
)
def test_each_way_of_discovery_finds_its_own(paper, site, crawl, discover, expected):
    paper.routes["/news.rss"] = xml(rss(paper.publish(1)))
    paper.routes["/map.xml"] = xml(urlset(paper.publish(2)))
    paper.routes["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
    paper.routes["/"] = section(paper.publish(3), feed_link("/news.rss"))
    assert stored(crawl(discover=discover)) == expected


def test_a_feed_may_be_given_directly(paper, crawl):
    paper.publish(1, 2)
    paper.routes["/atom"] = xml(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/story/2"/>'
        '<link href="/story/1"/><updated>2024-03-01T09:30:00Z</updated></entry></feed>'
    )
    assert stored(crawl("/atom")) == [1]


def test_an_undeclared_feed_is_looked_for_at_the_usual_addresses(paper, crawl):
    paper.routes["/feed"] = xml(rss(paper.publish(1)))
    result = crawl()
    assert (stored(result), result.reason) == ([1], None)


def test_indexes_gzip_text_and_news_sitemaps_are_read(paper, site, crawl):
    paper.publish(3)
    paper.routes["/a.xml.gz"] = Response(gzip.compress(urlset(paper.publish(1)).encode()))
    paper.routes["/b.txt"] = "\ufeff" + "\r\n".join(paper.publish(2, 4))
    paper.routes["/news.xml"] = xml(
        f'<urlset {SITEMAP_XMLNS} xmlns:n="http://www.google.com/schemas/sitemap-news/0.9" '
        f'xmlns:i="http://www.google.com/schemas/sitemap-image/1.1"><url>'
        f"<i:image><i:loc>{site.url('/photo')}</i:loc></i:image><loc>{site.url('/story/3')}</loc>"
        f"<n:news><n:publication_date>2024-03-03</n:publication_date></n:news></url></urlset>"
    )
    maps = ["/a.xml.gz", "/b.txt", "/news.xml", "/sitemap.xml"]  # The last is the index itself.
    paper.routes["/sitemap.xml"] = xml(sitemap_index(dict.fromkeys(map(site.url, maps))))
    assert stored(crawl()) == [4, 3, 2, 1]
    assert "/photo" not in site.paths


def test_auto_falls_back_to_links_when_the_sitemap_lists_no_article(paper, site, crawl):
    paper.routes["/"] = section(["/local"])
    paper.routes["/local"] = section(paper.publish(1))
    paper.routes["/about"] = section([])
    paper.routes["/sitemap.xml"] = xml(urlset({site.url("/about"): None}))
    assert stored(crawl()) == [1]
    paper.routes["/local"] = section(paper.publish(1, 2))
    assert stored(crawl()) == [2, 1]


def test_links_are_followed_to_the_depth_and_through_every_page_of_a_list(paper, site, crawl):
    for number in range(1, 7):
        following = f'<a rel="next" href="/page/{number + 1}">Next</a>' * (number < 6)
        paper.routes[f"/page/{number}"] = section(paper.publish(number), more=following)
    paper.routes["/"] = section(["/page/1", "/a", "/report.pdf", "mailto:desk@example.org"])
    paper.routes["/a"], paper.routes["/b"] = section(["/b"]), section(paper.publish(9))
    assert stored(crawl(discover="recursive", depth=2)) == [6, 5, 4, 3, 2, 1]
    assert "/report.pdf" not in site.paths

    paper.fetched()
    crawl(discover="recursive", depth=2)
    assert "/page/3" not in site.paths, "a list that has nothing new is not paged through"
    assert paper.fetched() == []


def test_the_newest_come_first_whichever_sitemap_lists_them(paper, site, crawl):
    paper.routes["/a.xml"] = xml(urlset(paper.publish(1, 5, 3)))
    paper.routes["/b.xml"] = xml(urlset(paper.publish(2, 6, 4)))
    paper.routes["/sitemap.xml"] = xml(
        sitemap_index({site.url("/a.xml"): None, site.url("/b.xml"): None})
    )
    assert stored(crawl(max_pages=2)) == [6, 5]
    assert stored(crawl(max_pages=3)) == [6, 5, 4, 3, 2]
    assert sorted(paper.fetched()) == [2, 3, 4, 5, 6]


def test_a_range_of_dates_limits_what_is_fetched(paper, site, crawl):
    paper.routes["/new.xml"] = xml(urlset(paper.publish(*range(1, 9))))
    paper.routes["/sitemap.xml"] = xml(
        sitemap_index(
            {
                site.url("/new.xml"): day_of(8),
                site.url("/old.xml"): day_of(-100),
                site.url("/sitemap-2024-07.xml"): None,
            }
        )
    )
    assert stored(crawl(since="2024-03-03", until="2024-03-05")) == [5, 4, 3]
    assert not {"/old.xml", "/sitemap-2024-07.xml"} & set(site.paths)
    assert sorted(paper.fetched()) == [3, 4, 5]


def test_a_page_with_no_listed_date_is_judged_by_its_own_and_only_once(paper, site, crawl):
    listed = dict.fromkeys([*paper.publish(1, 5), site.url("/2019/05/03/old")])
    paper.routes["/sitemap.xml"] = xml(urlset(listed))
    assert stored(crawl(since="2024-03-03")) == [5]
    assert "/2019/05/03/old" not in site.paths
    paper.fetched()
    crawl(since="2024-03-02")
    assert paper.fetched() == []
    assert stored(crawl(since="2024-03-01")) == [5, 1]


def test_a_later_crawl_fetches_only_what_is_new_or_modified(paper, site, crawl):
    listed = paper.publish(1, 2, 3)
    paper.routes["/sitemap.xml"] = xml(urlset(listed))
    crawl()
    paper.fetched()
    again = crawl()
    assert (again.state, again.reason, again.added, paper.fetched()) == ("ok", None, 0, [])

    listed |= paper.publish(4) | {site.url("/story/2"): day_of(2) + timedelta(hours=1)}
    paper.routes["/story/2"] = story(2, more="<p>The mayor has since resigned.</p>")
    paper.routes["/sitemap.xml"] = xml(urlset(listed))
    result = crawl()
    assert (sorted(paper.fetched()), result.added, result.changed) == ([2, 4], 1, 1)
    assert stored(result) == [4, 3, 2, 1]


def test_old_sitemaps_are_not_fetched_again_unless_a_page_of_theirs_is_owed(paper, site, crawl):
    for number in range(1, 7):
        paper.routes[f"/{number}.xml"] = xml(urlset(paper.publish(number)))
    index = {site.url(f"/{number}.xml"): day_of(number) for number in range(1, 7)}
    paper.routes["/sitemap.xml"] = xml(sitemap_index(index))
    paper.routes["/story/1"] = Response(status=500)
    assert "1 error status" in crawl().reason

    paper.publish(1)
    paper.fetched()
    assert stored(crawl()) == [6, 5, 4, 3, 2, 1]
    assert not {"/2.xml", "/3.xml"} & set(site.paths)


def test_a_feed_is_asked_whether_it_changed(paper, site, crawl):
    feed = xml(rss(paper.publish(1)), ETag='"v1"')
    paper.routes["/"] = section(paper.publish(2), feed_link("/feed"))
    paper.routes["/feed"] = lambda r: Response(status=304) if r.headers["If-None-Match"] else feed
    crawl()
    result = crawl()
    asked = [r.headers["If-None-Match"] for r in site.requests if r.path == "/feed"]
    assert (asked, result.state, stored(result)) == ([None, '"v1"'], "ok", [1])


def test_links_that_only_an_article_has_are_not_lost_between_crawls(paper, crawl):
    paper.routes["/"] = section(["/story/1"])
    for number in (1, 2, 3):
        paper.routes[f"/story/{number}"] = story(number, links=[f"/story/{number + 1}"])
    for _ in range(3):
        result = crawl(discover="recursive", max_pages=1)
    assert (stored(result), paper.fetched()) == ([3, 2, 1], [1, 2, 3])


def test_one_article_under_several_addresses_is_stored_once(paper, site, crawl):
    canonical = f'<link rel="canonical" href="{site.url("/story/1")}">'
    paper.routes["/story/1"] = story(1, canonical)
    paper.routes["/amp/1"] = story(1, canonical, "<p>Read this on the full site.</p>")
    paper.routes["/print/1"] = story(1)
    paper.routes["/s/1"] = redirect("/story/1")
    paths = ["/amp/1", "/story/1?utm_source=feed", "/story/1#comments", "/print/1", "/s/1"]
    for count in range(1, len(paths) + 1):
        paper.routes["/sitemap.xml"] = xml(urlset(dict.fromkeys(map(site.url, paths[:count]))))
        result = crawl()
    assert [row["link"] for row in result.articles()] == [site.url("/story/1")]


@pytest.mark.parametrize("canonical", ["/", "/news", "https://elsewhere.example/story"])
def test_a_canonical_address_that_every_page_claims_merges_nothing(paper, crawl, canonical):
    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(1, 2, 3)))
    for number in (1, 2, 3):
        paper.routes[f"/story/{number}"] = story(number, f'<link rel=canonical href="{canonical}">')
    assert stored(crawl()) == [3, 2, 1]


def test_parameters_that_the_source_ignores_make_no_new_address(paper, site, crawl):
    paper.publish(1)
    for view in ("a", "b"):
        paper.routes["/sitemap.xml"] = xml(urlset({site.url(f"/story/1?ref={view}"): None}))
        crawl(ignore_params="ref")
    assert paper.fetched() == [1]


def test_the_call_works_inside_an_event_loop(paper, crawl):
    async def in_a_notebook():
        return crawl()

    paper.routes["/sitemap.xml"] = xml(urlset(paper.publish(1)))
    assert asyncio.run(in_a_notebook()).added == 1


def test_a_misspelt_option_is_refused_with_the_nearest(crawl):
    with pytest.raises(InputError, match="max_pages"):
        crawl(maxpages=3)
