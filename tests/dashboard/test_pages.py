import csv
import io
from urllib.parse import quote

import pytest

from tests.support.flats import flat
from tests.support.site import Response
from uwm.store import Listing, Outcome, SavedPage, State, Subscription

CHEAP = "(kappa (?price) (and (flats :price ?price) (< ?price 300)))"


def texts(page, selector):
    return [" ".join(found.text_content().split()) for found in page.cssselect(selector)]


def link(page, selector):
    return page.cssselect(selector)[0].get("href")


def source_path(dashboard):
    return f"sources/{quote(dashboard.source.name, safe='')}"


@pytest.mark.parametrize("filled", [False, True])
def test_every_link_leads_somewhere(new_dashboard, store_url, filled):
    dashboard = new_dashboard(store_url=store_url).start()
    if filled:
        dashboard.crawl([250, 300, 350])
        dashboard.crawl([240, 300, 350], "card")
    seen, waiting = set(), {"/"}
    while waiting:
        seen.add(path := waiting.pop())
        if path.startswith(("/feed", "/static", "/download")):
            assert dashboard.get(path).status == 200
            continue
        page = dashboard.page(path)
        assert not page.cssselect("[role=alert]"), path
        for address in page.xpath("//@href | //@src"):
            if address.startswith(("/", "?")):
                address = address.partition("#")[0]
                waiting.add(address if address[0] == "/" else path.partition("?")[0] + address)
        waiting -= seen
    assert {"/relations/flats", "/subscriptions", f"/{source_path(dashboard)}"} < seen


def test_a_source_in_trouble_comes_first_with_its_reason(dashboard):
    dashboard.crawl([250, 300, 350])
    paper = dashboard.settings.source("paper")
    dashboard.store.finish_crawl(paper, Outcome(State.BLOCKED, "robots.txt forbids it"))
    page = dashboard.page()
    assert texts(page, "td.name a") == ["paper", "north/{1} é"]
    assert texts(page, "td.state > *") == ["blocked", "robots.txt forbids it", "ok"]
    assert texts(page, "td.records") == ["0", "3"]
    assert len(page.cssselect("svg .mark.blocked")) == 1


def test_a_wrapper_is_shown_with_its_versions_and_its_page(dashboard):
    dashboard.crawl([250, 300, 350])
    dashboard.crawl([250, 300, 350], "card")
    page = dashboard.page(source_path(dashboard))
    stored = dashboard.store.sources.wrapper(dashboard.source.name)
    assert page.cssselect("pre.grammar")[0].text_content().strip() == stored.text.strip()
    assert [line[:9] for line in texts(page, "summary")] == ["Version 2", "Version 1"]
    assert "card" in " ".join(texts(page, "pre .added"))
    boxed = dashboard.page(page.cssselect("iframe")[0].get("src").partition("#")[0])
    assert len(boxed.cssselect("[data-uwm-record]")) == 3


def test_a_pinned_wrapper_that_is_broken_says_where(new_dashboard, tmp_path):
    (tmp_path / "north.wrapper").write_text("%uwm 1\n%recrod A\nA -> any\n")
    dashboard = new_dashboard(source='wrapper = "north.wrapper"').start()
    assert "line 2" in texts(dashboard.page(source_path(dashboard)), ".notice")[0]


def test_rows_are_sorted_and_paged(dashboard):
    dashboard.store.load("flats", [flat(number, price=float(number)) for number in range(120)])

    def prices(page):
        return [int(price) for price in texts(page, "td:nth-child(2)")]

    first = dashboard.page("relations/flats", sort="-price")
    assert prices(first) == list(range(119, 69, -1))
    assert prices(dashboard.page("relations/flats" + link(first, "[rel=next]")))[0] == 69
    assert prices(dashboard.page("relations/flats", sort="price", page="999"))[0] == 100
    assert prices(dashboard.page("relations/flats", sort="price", page="x"))[0] == 0
    assert link(first, "td.link a") == "https://example.org/flats/119"


def test_a_records_history_outlives_it(dashboard):
    for price in [300.0, None, 280.0]:
        dashboard.store.load("flats", [flat(1, price=price)])
    path = link(dashboard.page("relations/flats"), "a.history")
    dashboard.store.load("flats", [], replace=True)
    page = dashboard.page(path)
    assert texts(page, "td:last-child") == ["280", "–", "300"]
    assert [title.rpartition(" ")[2] for title in texts(page, ".mark")] == ["300", "280"]
    assert texts(page, ".badge") == ["removed"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("relations/flat", "Did you mean flats?"),
        ("relations/flats?sort=prise", "Did you mean price?"),
        ("relations/flats/0a", "no such record"),
        ("no/such/path", "no such page"),
        ("sources/papr", "Did you mean paper?"),
    ],
)
def test_what_does_not_exist(dashboard, path, message):
    response = dashboard.get(path)
    assert response.status == 404
    assert message in response.data.decode()


def test_subscriptions_show_how_far_behind_they_are(dashboard):
    store = dashboard.store
    first, second, _, last = (store.load("flats", [flat(n)]).revision for n in range(4))
    for owner, revision in [("ann@x", last), ("bo@x", first), ("cy@x", None)]:
        store.subscriptions.save(Subscription(owner, "", CHEAP, revision))
    store.subscriptions.advance({}, through=second)
    page = dashboard.page("subscriptions")
    assert texts(page, "td.name") == ["cy@x", "bo@x", "ann@x"]
    assert texts(page, ".badge") == ["first result due", "2 revisions", "up to date"]
    assert texts(page, "td.query") == [CHEAP] * 3


def test_the_console_counts_all_rows_and_pages_through_them(dashboard):
    dashboard.store.load("flats", [flat(number, price=float(number)) for number in range(400)])
    page = dashboard.page("query", q=CHEAP)
    assert texts(page, "#result h3")[0].startswith("300 rows")
    assert texts(page, "#result td") == [str(price) for price in range(200)]
    rest = dashboard.page("query" + link(page, "[rel=next]"))
    assert texts(rest, "#result td") == [str(price) for price in range(200, 300)]
    assert "SELECT" in texts(page, "details.card pre")[0]


def test_a_query_may_be_as_long_as_the_limit(dashboard):
    def alerts(letters):
        query = f'(kappa (?t) (and (flats ?t) (contains ?t "{"é" * letters}")))'
        return texts(dashboard.page("query", q=query), "[role=alert]")

    assert alerts(15_900) == []
    assert "limits.query_size" in alerts(16_100)[0]


def test_any_page_of_a_long_relation_is_a_click_away(dashboard):
    dashboard.store.load("flats", [flat(number) for number in range(1000)])
    page = dashboard.page("relations/flats", page="10")
    assert texts(page, ".pager a[aria-label]") == ["1", "8", "9", "10", "11", "12", "20"]
    assert page.cssselect(".pager input[name=page]")[0].get("max") == "20"


def test_controls_make_a_short_query_whose_rows_are_shown_and_downloaded(new_dashboard, store_url):
    dashboard = new_dashboard(store_url=store_url).start()
    rows = [flat(n, price=100.0 * n, garden=n != 2, beds=n % 4 or None) for n in range(1, 7)]
    dashboard.store.load("flats", [*rows, flat(7, title='=A "b"', garden=True, beds=9.0)])
    controls = {"max.price": "450", "is.garden": "yes", "has.title": "", "min.beds": ""}
    page = dashboard.page("relations/flats", sort="-beds", **controls)
    assert texts(page, "a.query") == ["flats where price <= 450 and garden"]
    assert texts(page, "td.title") == ['=A "b"', "Flat 3", "Flat 1", "Flat 4"]
    assert texts(dashboard.page(link(page, "a.history")), "h1") == ['=A "b"']

    as_csv, as_json = (dashboard.get(each.get("href")) for each in page.cssselect("[download]"))
    assert [row["price"] for row in as_json.json()] == [250, 100, 300, 400]
    table = csv.DictReader(io.StringIO(as_csv.data.decode("utf-8-sig")))
    assert [row["title"] for row in table] == ['\'=A "b"', "Flat 1", "Flat 3", "Flat 4"]
    assert len(dashboard.get("download", q="flats", **{"as": "json"}).json()) == 7

    quoted = dashboard.page("relations/flats", **{"has.title": 'a "B'})
    assert texts(quoted, "td.title") == ['=A "b"']
    injected = dashboard.page("relations/flats", **{"max.price": "1 or garden"})
    assert "number" in texts(injected, "[role=alert]")[0]


def test_trouble_is_shown_with_its_page_and_the_last_good_one_with_its_date(dashboard):
    dashboard.crawl([250, 300, 350])
    outcome = Outcome(State.BLOCKED, "A captcha. Try `uwm crawl <b>` later.")
    captcha = SavedPage(dashboard.source.url, "<h1>Are you human?</h1>")
    dashboard.store.commit_listing(dashboard.source, Listing(outcome, [], trouble_page=captcha))
    page = dashboard.page(source_path(dashboard))
    assert texts(page, ".notice code") == ["uwm crawl <b>"]
    assert texts(dashboard.page(page.cssselect("#trouble iframe")[0].get("src")), "h1") == [
        "Are you human?"
    ]
    saved = dashboard.store.sources.last_page(dashboard.source.name).saved
    assert f"{saved:%Y-%m-%d}" in texts(page, "#wrapper h3")[0]
    dashboard.crawl([250, 300, 350])
    assert not dashboard.page(source_path(dashboard)).cssselect("#trouble iframe")


def test_pictures_come_through_us_and_only_from_where_a_crawl_may_go(dashboard, site):
    gif = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"
    site.routes["/a.gif"] = Response(gif, headers={"Content-Type": "image/gif"})
    site.routes["/b.svg"] = Response(b"<svg/>", headers={"Content-Type": "image/svg+xml"})
    news = dashboard.post("previews", url=site.url("/a.gif"))
    path = news.headers["Location"]
    dashboard.follow(dashboard.post(path, action="save", url=site.url(), rules="news", name="own"))
    stories = [
        {"title": name, "link": site.url(f"/{name}"), "image": site.url(f"/{name}")}
        for name in ["a.gif", "b.svg"]
    ]
    dashboard.store.commit_articles(dashboard.store.settings.source("own"), stories, {})
    dashboard.store.load("articles", [stories[0] | {"title": "loaded"}])
    page = dashboard.page("relations/articles", sort="title")
    got = [dashboard.get(image.get("src")).data for image in page.cssselect("td img")]
    stand_in = dashboard.get("static/no-picture.svg").data
    assert got == [gif, stand_in, stand_in]
