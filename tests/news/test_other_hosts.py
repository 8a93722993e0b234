"""Feeds that are kept on another host, such as a feed service, or that lead to one."""

import pytest

from tests.support.newspaper import Newspaper, feed_link, rss, section, story, urlset, xml
from tests.support.site import Response, Site
from uwm.crawl.news import crawl_news


@pytest.fixture
def service():
    with Site(host="127.0.0.2") as other:
        yield other


def test_a_feed_that_the_user_names_leads_to_its_articles(paper, service, tmp_path):
    service.routes["/courier"] = xml(rss(paper.publish(1, 2)))
    result = crawl_news(service.url("/courier"), store=f"sqlite:///{tmp_path}/uwm.db", delay="0s")
    assert (result.state, result.added) == ("ok", 2)


@pytest.mark.parametrize("way", ["declared", "linked", "redirected"])
def test_so_does_a_feed_that_the_site_names(paper, service, crawl, way):
    feed = service.url("/courier/feed")
    service.routes["/courier/feed"] = xml(rss(paper.publish(1, 2)))
    paper.routes["/rss"] = Response(status=301, headers={"Location": feed})
    paper.routes["/"] = {
        "declared": section([], feed_link(feed)),
        "linked": section([feed]),
        "redirected": section([], feed_link("/rss")),
    }[way]
    assert crawl(discover=["rss"]).added == 2


def test_the_address_of_a_feed_may_redirect_to_a_service(paper, service, crawl):
    service.routes["/courier"] = xml(rss(paper.publish(1)))
    paper.routes["/rss"] = Response(status=301, headers={"Location": service.url("/courier")})
    assert crawl("/rss").added == 1


def test_the_address_of_a_page_may_not(paper, service, crawl):
    service.routes["/parked"] = story(1)
    paper.routes["/"] = Response(status=301, headers={"Location": service.url("/parked")})
    result = crawl()
    assert (result.state, result.added) == ("failed", 0)


def test_each_host_s_robots_txt_is_obeyed(paper, service, crawl):
    other = Newspaper(service)
    service.routes["/robots.txt"] = "User-agent: *\nDisallow: /story/3"
    paper.routes["/"] = section([], feed_link("/feed"))
    paper.routes["/feed"] = xml(rss(paper.publish(1) | other.publish(2, 3)))
    assert crawl().added == 2
    assert other.fetched() == [2]


def test_sitemaps_links_and_other_people_s_feeds_stay_on_the_site(paper, site, service, crawl):
    theirs = Newspaper(service).publish(1)
    service.routes["/feed"] = xml(rss(theirs))
    paper.routes["/sitemap.xml"] = xml(urlset(theirs))
    paper.routes["/feed"] = xml(rss(paper.publish(2)))
    paper.routes["/"] = section([*theirs, service.url("/feed"), site.url("/feed")])
    assert crawl(discover=["rss", "sitemap", "recursive"]).added == 1
    assert service.paths == []
