"""`details = true`, and sources that are about one item."""

import itertools

import pytest

from tests.support.site import Response, Site
from tests.support.watching import RULES, cards, flat, framed, listed, redirect

DETAIL_RULES = RULES + 'text text\nquantity area = "m²"\nboolean garden = "garden"\n'


def page_of(each):
    number = int(each["href"].rpartition("/")[2])
    outside = "a walled garden" if number % 2 else "a small balcony"
    words = f"This bright flat on the {number}th floor has {outside}, and is let from next month. "
    return framed(
        f"""<p class="rent">£{each["price"]}</p><p>Area: {40 + number} m²</p>
        <div class="description"><p>{words * 2}</p></div>""",
        each["title"],
    )


@pytest.fixture
def detailed(site, lettings, watch):
    """A Watcher of six flats, each with a page of its own."""
    del lettings.flats[6:]

    def answer(request):
        return page_of(next(each for each in lettings.flats if each["href"] == request.path))

    site.routes |= {f"/flat/{number}": answer for number in range(20)}
    return watch(details=True, rules_text=DETAIL_RULES, retire_after=1)


def areas(watcher):
    return {row["title"]: row["area"] for row in watcher.store.history.rows("flats")}


def fetched(site):
    paths = [path for path in site.paths if "/flat/" in path]
    site.requests.clear()
    return paths


async def test_each_page_is_fetched_once_and_committed_with_its_row(detailed, lettings, site):
    crawl = await detailed.crawl()
    assert (crawl.reason, crawl.pages, crawl.added) == (None, 2, 6)
    rows = sorted(detailed.store.history.rows("flats"), key=lambda row: row["title"])
    assert [(row["area"], row["garden"]) for row in rows[:2]] == [(41, True), (42, False)]
    assert "walled garden" in rows[0]["text"]
    assert "1 bed" in rows[3]["text"]
    assert len(fetched(site)) == 6

    revision = detailed.store.revision()
    await detailed.crawl()
    assert (fetched(site), detailed.store.revision()) == ([], revision)

    lettings.flats[2]["price"] = 99
    lettings.flats.append(flat(7))
    crawl = await detailed.crawl()
    assert (crawl.added, crawl.changed, fetched(site)) == (1, 1, ["/flat/3", "/flat/7"])
    assert detailed.prices == listed(lettings)
    assert None not in areas(detailed).values()


async def test_pages_are_fetched_within_the_delay(detailed, watch, lettings, site):
    del lettings.flats[4:]
    await watch(details=True, rules_text=DETAIL_RULES, delay="100ms").crawl()
    assert len(site.requests) == 6
    assert all(b.time - a.time >= 0.1 for a, b in itertools.pairwise(site.requests))


async def test_a_page_that_fails_delays_its_row_by_one_crawl(detailed, lettings, site):
    good, site.routes["/flat/2"] = site.routes["/flat/2"], Response(status=500)
    crawl = await detailed.crawl()
    assert (crawl.state, crawl.added) == ("ok", 5)
    assert "1 detail page was not read" in crawl.reason
    assert "/flat/2 answered 500" in crawl.reason
    await detailed.crawl()
    assert areas(detailed)[flat(2)["title"]] is None
    site.routes["/flat/2"] = good
    assert (await detailed.crawl()).reason is None
    assert areas(detailed)[flat(2)["title"]] == 42


async def test_a_stored_row_never_waits_for_its_page(detailed, watch, lettings, site):
    await watch(rules_text=DETAIL_RULES).crawl()
    site.routes["/flat/1"] = Response(status=500)
    assert (await detailed.crawl()).removed == 0
    lettings.flats[2]["price"], site.routes["/flat/3"] = 99, Response(status=500)
    await detailed.crawl()
    assert detailed.prices == listed(lettings)
    assert areas(detailed)[flat(3)["title"]] == 43


async def test_a_record_that_one_crawl_misses_keeps_its_details(detailed, lettings, site):
    await detailed.crawl()
    lettings.overrides[2] = Response(status=500)
    await detailed.crawl()
    lettings.overrides.clear()
    fetched(site)
    assert ((await detailed.crawl()).changed, fetched(site)) == (0, [])


async def test_a_session_id_in_each_link_fetches_nothing_again(detailed, lettings, site):
    for token in ["a1b2c3d4e5f6", "f9e8d7c6b5a4"]:
        site.routes |= {f"/s/{token}{each['href']}": page_of(each) for each in lettings.flats}
        lettings.layout = lambda flats, t=token: cards(flats).replace("/flat/", f"/s/{t}/flat/")
        fetched(site)
        await detailed.crawl()
    assert fetched(site) == []
    assert None not in areas(detailed).values()


async def test_a_site_that_asks_us_to_wait_is_left_alone(detailed, site):
    site.routes["/flat/2"] = Response(status=429, headers={"Retry-After": 3600})
    assert (await detailed.crawl()).added == 1
    assert fetched(site) == ["/flat/1", "/flat/2"]
    assert detailed.status.not_before


@pytest.mark.usefixtures("pretend_internet")
async def test_links_to_other_sites_and_private_addresses_are_refused(
    detailed, watch, lettings, site, names, tmp_path
):
    names.update({"www.example.com": site.host, "inside.example.com": "127.0.0.2"})
    lettings.url = f"http://www.example.com:{site.port}/flats"
    with Site({"/": "Other"}) as other, Site({"/": "In"}, "127.0.0.2", site.port) as inside:
        site.routes["/flat/1"] = redirect(f"http://inside.example.com:{site.port}/")
        lettings.flats[1]["href"] = other.url("/flat/2")
        watcher = watch(details=True, rules_text=DETAIL_RULES)
        crawl = await watcher.crawl()
    assert (inside.requests, other.requests) == ([], [])
    assert (crawl.state, crawl.added) == ("ok", 6)
    assert "2 detail pages were not read: inside.example.com has a private address" in crawl.reason


async def test_a_source_on_one_item_is_a_price_watch(detailed, watch, lettings, site):
    lettings.url = site.url("/flat/1")
    watcher = watch(rules_text=DETAIL_RULES, retire_after=1)
    assert (await watcher.crawl()).added == 1
    lettings.flats[0]["price"] = 250
    crawl = await watcher.crawl()
    assert (crawl.added, crawl.changed, crawl.complete) == (0, 1, True)

    for other in [framed("<p>Something went wrong.</p>", "Error"), lettings.page(1)]:
        site.routes["/flat/1"] = other
        assert (await watcher.crawl()).state == "failed"
        assert watcher.prices == {flat(1)["title"]: 250}
