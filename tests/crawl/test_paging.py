import pytest

from tests.support.site import Response
from tests.support.watching import flat, framed, listed, redirect


async def test_reads_every_page_once(watch, lettings, site, store_url):
    watcher = watch(store_url=store_url)
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason, crawl.pages, crawl.added) == ("ok", None, 3, 12)
    assert watcher.prices == listed(lettings)
    assert site.paths == ["/robots.txt", "/flats", "/flats?page=2", "/flats?page=3"]
    assert watcher.status.wrapper_version == 1


@pytest.mark.parametrize(
    ("past_the_end", "count"),
    [
        (lambda lettings: lettings.page(3, next_href="/flats?page=5"), 12),
        (lambda lettings: lettings.page(1), 12),
        (lambda lettings: redirect("/flats"), 12),
        (lambda lettings: lettings.page(4, next_href="/flats?page=5"), 12),
        (lambda lettings: Response(status=404), 10),
        (lambda lettings: "<h1>Nothing here</h1>", 10),
    ],
    ids=["last again", "first again", "redirect", "empty list", "404", "other page"],
)
async def test_finds_the_end_where_every_page_offers_a_next(watcher, lettings, past_the_end, count):
    lettings.flats = [flat(number) for number in range(2, count + 2)]
    lettings.overrides = {3: lettings.page(3, "/flats?page=4"), 4: past_the_end(lettings)}
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason) == ("ok", None)
    assert crawl.pages <= 4
    assert watcher.prices == listed(lettings)


async def test_the_usual_page_around_an_empty_list_retires_nothing(watcher, lettings):
    lettings.overrides[3] = framed("<p>Die Suche ist gerade nicht erreichbar.</p>")
    crawl = await watcher.crawl(times=3)
    assert "Page 3" in crawl.reason
    assert watcher.prices == listed(lettings)


@pytest.mark.parametrize("count", [10, 6, 2])
async def test_a_list_that_always_offers_a_next_may_shrink(watcher, lettings, count):
    lettings.flats = lettings.flats[:count]
    lettings.overrides = {n: lettings.page(n, f"/flats?page={n + 1}") for n in range(1, 5)}
    assert (await watcher.crawl()).reason is None
    assert watcher.prices == listed(lettings)


async def test_a_narrower_search_is_not_measured_by_the_one_before(watcher, watch, lettings, site):
    del lettings.flats[8:]
    lettings.overrides = {n: lettings.page(n, f"/flats?page={n + 1}") for n in range(1, 4)}
    lettings.url += "?town=Leeds"
    narrower = watch(retire_after=1)
    assert (await narrower.crawl()).complete
    assert narrower.prices == listed(lettings)


async def test_stops_at_a_loop(watcher, lettings):
    lettings.overrides[3] = lettings.page(3, next_href="/flats?page=2")
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason, crawl.pages) == ("ok", None, 3)


async def test_stops_at_a_repeat_whose_links_differ_by_view(watcher, lettings):
    def same_flats(request):
        view = [{**each, "href": f"{each['href']}?v={request.time}"} for each in lettings.flats[8:]]
        onward = int(request.path.partition("page=")[2]) + 1
        return framed(lettings.layout(view) + f'<a rel="next" href="/flats?page={onward}">Next</a>')

    lettings.overrides = dict.fromkeys(range(3, 101), same_flats)
    assert (await watcher.crawl()).pages == 4


async def test_a_crawl_cut_short_by_max_pages_says_so_and_retires_nothing(watcher, watch, lettings):
    short = watch(max_pages=2, retire_after=1)
    crawl = await short.crawl(times=2)
    assert (crawl.state, crawl.pages) == ("ok", 2)
    assert "max_pages" in crawl.reason
    assert short.prices == listed(lettings)


async def test_a_list_of_exactly_max_pages_is_complete(watch):
    assert (await watch(max_pages=3).crawl()).reason is None


async def test_unchanged_pages_are_not_sent_again(watch, lettings, site):
    sent = []

    def conditional(number):
        def answer(request):
            page = lettings.page(number)
            if request.headers["If-None-Match"] == f'"{hash(page)}"':
                return Response(status=304)
            sent.append(number)
            return Response(page, headers={"ETag": f'"{hash(page)}"'})

        return answer

    lettings.overrides = {number: conditional(number) for number in (1, 2, 3)}
    watcher = watch(retire_after=1)
    await watcher.crawl(times=3)
    lettings.flats[5]["price"] = 99
    crawl = await watcher.crawl()
    assert sent == [1, 2, 3, 2]
    assert (crawl.pages, crawl.changed, crawl.removed) == (3, 1, 0)
    assert watcher.prices == listed(lettings)


def always_next(lettings, past_the_end):
    def page(number):
        if (number - 1) * lettings.per_page >= len(lettings.flats):
            return past_the_end
        return lettings.page(number, f"/flats?page={number + 1}")

    lettings.per_page, lettings.flats = 10, [flat(number) for number in range(30)]
    lettings.overrides = {n: lambda _, n=n: page(n) for n in range(1, 5)}


@pytest.mark.parametrize("count", [18, 20, 9])
@pytest.mark.parametrize(
    "past_the_end", [framed("<p>That is all.</p>"), Response(status=404)], ids=["empty", "404"]
)
async def test_a_site_whose_habit_is_to_offer_a_next_loses_records_in_two_crawls(
    watch, lettings, past_the_end, count
):
    always_next(lettings, past_the_end)
    watcher = watch()
    await watcher.crawl()
    del lettings.flats[count:]
    assert [(await watcher.crawl()).removed for _ in range(2)] == [0, 30 - count]


async def test_an_outage_on_such_a_site_is_not_its_usual_end(watch, lettings):
    always_next(lettings, framed("<p>That is all.</p>"))
    watcher = watch(retire_after=1)
    await watcher.crawl()
    lettings.overrides[3] = framed("<p>Our search is down for now.</p>")
    assert "Page 3" in (await watcher.crawl(times=2)).reason
    assert watcher.prices == listed(lettings)


async def test_between_full_crawls_the_first_page_with_nothing_new_is_the_last(
    watch, lettings, store_url
):
    watcher = watch(full_every="1h", retire_after=1, store_url=store_url)
    assert (await watcher.crawl()).complete
    gone = lettings.flats.pop()
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason, crawl.pages, crawl.complete) == ("ok", None, 1, False)
    lettings.flats.insert(0, flat(13))
    lettings.flats[5]["price"] = 99
    crawl = await watcher.crawl()
    assert (crawl.pages, crawl.added, crawl.changed) == (3, 1, 1)

    lettings.flats.append(gone)
    del lettings.flats[2]
    assert (await watcher.crawl()).removed == 0
    assert (await watch(full_every="1ms", retire_after=1, store_url=store_url).crawl()).complete
    assert watcher.prices == listed(lettings)


async def test_the_crawl_after_a_failed_one_is_full(watch, lettings):
    watcher = watch(full_every="1h")
    await watcher.crawl()
    lettings.flats[:0] = [flat(number) for number in range(13, 19)]
    lettings.overrides[2] = Response(status=500)
    await watcher.crawl()
    lettings.overrides.clear()
    await watcher.crawl()
    assert watcher.prices == listed(lettings)
