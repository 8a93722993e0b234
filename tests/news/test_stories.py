"""Stories that a site spreads over several pages."""

import pytest

from tests.support.newspaper import day_of, page, paragraphs, section, title_of, urlset, xml
from tests.support.site import Response

ADDRESSES = {
    "query": ["/rents", "/rents?page=2", "/rents?page=3"],
    "folder": ["/2024/03/rents/", "/2024/03/rents/2/", "/2024/03/rents/3/"],
    "word": ["/rents", "/rents/seite-2", "/rents/seite-3"],
    "suffix": ["/a/rents.html", "/a/rents-2.html", "/a/rents-3.html"],
    "numbered first": ["/a/4711_1.html", "/a/4711_2.html", "/a/4711_3.html"],
}
QUERY = ADDRESSES["query"]
STANDFIRST = "Tenants and owners met for the third time this year, and again they did not agree."


def part(number, addresses, text=None, matter=1):
    """Return one page of a story. Each has the headline, the standfirst and a pager."""
    body = "".join(f"<p>{p}</p>" for p in (STANDFIRST, *(text or paragraphs(f"part {number}"))))
    pager = " ".join(
        f"<b>{n}</b>" if n == number else f'<a href="{address}">{n}</a>'
        for n, address in enumerate(addresses, 1)
    )
    return page(
        f'<article><h1>{title_of(matter)}</h1><p class="byline">By Ann Lee</p>'
        f'<div>{body}</div><div class="pages">{pager}</div></article>',
        f'<meta property="article:published_time" content="{day_of(matter).isoformat()}">',
        title_of(matter),
    )


def publish(paper, addresses, listed):
    paper.routes.update({a: part(n, addresses) for n, a in enumerate(addresses, 1)})
    paper.routes["/sitemap.xml"] = xml(urlset(dict.fromkeys(map(paper.site.url, listed))))


def assert_holds(article, *numbers):
    told = [p for p in article["text"].split("\n") if p != STANDFIRST]
    assert told == [p for number in numbers for p in paragraphs(f"part {number}")]
    assert article["text"].count(STANDFIRST) <= 1


@pytest.mark.parametrize("addresses", ADDRESSES.values(), ids=ADDRESSES)
def test_a_story_in_several_pages_is_stored_whole(paper, site, crawl, addresses):
    publish(paper, addresses, listed=addresses[:1])
    (article,) = crawl().articles()
    assert_holds(article, 1, 2, 3)
    assert article["link"] == site.url(addresses[0])


@pytest.mark.parametrize("listed", [QUERY, QUERY[::-1], QUERY[1:2]], ids=["all", "reversed", "2"])
def test_it_is_stored_once_whichever_pages_are_listed(paper, site, crawl, listed):
    publish(paper, QUERY, listed)
    (article,) = crawl().articles()
    assert_holds(article, 1, 2, 3)
    assert article["link"] == site.url("/rents")
    site.requests.clear()
    assert crawl().added == 0
    assert not set(site.paths) & set(QUERY)


def test_following_links_stores_it_once(paper, crawl):
    publish(paper, QUERY, listed=[])
    paper.routes["/"] = section(["/rents"])
    (article,) = crawl(discover=["recursive"], depth=3).articles()
    assert_holds(article, 1, 2, 3)


def test_the_story_with_the_next_number_is_another_story(paper, site, crawl):
    addresses = ["/story/1", "/story/2"]
    for number, address in enumerate(addresses, 1):
        html = part(number, addresses, matter=number)
        paper.routes[address] = html.replace('<a href="/story/2"', '<a rel="next" href="/story/2"')
    paper.routes["/sitemap.xml"] = xml(urlset(dict.fromkeys(map(site.url, addresses))))
    first, second = sorted(crawl().articles(), key=lambda article: article["title"])
    assert_holds(first, 1)
    assert_holds(second, 2)


def test_a_page_of_comments_under_the_same_story_adds_nothing(paper, site, crawl):
    publish(paper, QUERY, listed=QUERY[:1])
    paper.routes[QUERY[1]] = part(2, QUERY, text=paragraphs("part 1"))
    (article,) = crawl().articles()
    assert_holds(article, 1)
    assert QUERY[2] not in site.paths


def test_a_story_waits_for_a_page_that_fails_once(paper, crawl):
    publish(paper, QUERY, listed=QUERY[:1])
    good, paper.routes[QUERY[2]] = paper.routes[QUERY[2]], Response(status=500)
    assert crawl().added == 0
    paper.routes[QUERY[2]] = good
    (article,) = crawl().articles()
    assert_holds(article, 1, 2, 3)


@pytest.mark.parametrize(("status", "crawls"), [(404, 1), (500, 2)])
def test_a_story_is_kept_without_a_page_that_stays_away(paper, site, crawl, status, crawls):
    publish(paper, QUERY, listed=QUERY[:1])
    paper.routes[QUERY[2]] = Response(status=status)
    result = [crawl() for _ in range(crawls)][-1]
    (article,) = result.articles()
    assert_holds(article, 1, 2)
    assert f"The story at {site.url('/rents')} lacks a page" in result.reason
