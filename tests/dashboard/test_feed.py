import feedparser
import pytest
import urllib3
from lxml import etree

from tests.support.flats import flat
from tests.support.site import Response

ATOM = {None: "http://www.w3.org/2005/Atom"}
CHEAP = "(kappa (?t ?price ?l) (and (flats :title ?t :price ?price :link ?l) (< ?price 300)))"


def entries(dashboard, query=CHEAP):
    response = dashboard.get("feed", q=query)
    assert response.headers["Content-Type"].startswith("application/atom+xml")
    return etree.fromstring(response.data).findall("entry", ATOM)


def each(entries, name):
    return [entry.findtext(name, namespaces=ATOM) for entry in entries]


def test_entries_are_dated_by_when_they_entered_the_answer(new_dashboard, store_url):
    dashboard = new_dashboard(store_url=store_url).start()
    store = dashboard.store
    store.load("flats", [flat(1, price=400.0)])
    revisions = [store.load("flats", [flat(number)]).revision for number in [3, 2, 4]]
    before = entries(dashboard)
    revisions.append(store.load("flats", [flat(1, price=290.0)]).revision)
    store.load("flats", [flat(3, beds=2.0), flat(5, price=900.0)])

    after = entries(dashboard)
    assert each(after, "title") == [
        "Changed: Flat 1 · price 400 → 290",
        "Flat 4 · price 250",
        "Flat 2 · price 250",
        "Flat 3 · price 250",
    ]
    times = [store.history.time_of(revision) for revision in reversed(revisions)]
    assert each(after, "updated") == [time.isoformat().replace("+00:00", "Z") for time in times]
    assert after[0].find("link", ATOM).get("href") == "https://example.org/flats/1"
    assert each(after, "id")[1:] == each(before, "id")
    assert len(set(each(after, "id"))) == 4


def test_a_long_answer_keeps_its_newest_tuples(dashboard):
    dashboard.store.load("flats", [flat(number) for number in range(600)])
    dashboard.store.load("flats", [flat("new")])
    titles = each(entries(dashboard), "title")
    assert (len(titles), titles[0]) == (500, "Flat new · price 250")


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("(cardinality (setofall ?t (flats ?t)))", "cardinality 1"),
        ("(exists (?t) (flats ?t))", "holds true"),
        ("(setofall ?l (flats :link ?l))", "example.org/flats/1"),
        ("(setofall ?name (attribute 'flats 1 ?name))", "title"),
    ],
)
def test_any_query_is_a_feed(dashboard, query, title):
    dashboard.store.load("flats", [flat(1)])
    assert each(entries(dashboard, query), "title") == [title]


def test_a_sites_text_stays_text(dashboard):
    dashboard.store.load("flats", [flat(1, title="<script>\x01]]>", link="javascript:x()")])
    [entry] = entries(dashboard)
    assert each([entry], "title")[0].startswith("<script>\ufffd]]>")
    assert entry.find(".//{*}script") is entry.find("link", ATOM) is None


def test_a_mistake_is_no_feed(dashboard):
    response = dashboard.get("feed", q="(kappa (?t) (flat ?t))")
    assert response.status == 400
    assert b"Did you mean flats?" in response.data


def test_an_entry_links_to_its_record_and_never_to_a_picture(dashboard):
    story = {"title": "Rents fall", "link": "https://paper.example/1", "text": "Long story."}
    dashboard.store.load("articles", [story | {"image": "https://paper.example/1.jpg"}])
    for query in ["articles", "(kappa (?i ?t ?l) (articles :image ?i :title ?t :link ?l))"]:
        [entry] = entries(dashboard, query)
        assert entry.find("link", ATOM).get("href") == story["link"]
        assert each([entry], "title") == ["Rents fall"]
    [entry] = entries(dashboard, "(kappa (?i ?t) (articles :image ?i :title ?t))")
    assert entry.find("link", ATOM) is None


@pytest.mark.parametrize(
    "told",
    [
        {"Host": "uwm.example", "X-Forwarded-Proto": "https"},
        {"X-Forwarded-Host": "uwm.example", "X-Forwarded-Proto": "https"},
        {"Forwarded": "host=uwm.example;proto=https"},
    ],
)
def test_a_feed_reader_with_the_token_is_served_through_a_proxy(new_dashboard, site, told):
    dashboard = new_dashboard(dashboard='token = "sesame"').start()
    dashboard.store.load("flats", [flat(1)])

    def proxy(request):
        headers = {"Authorization": request.headers.get("Authorization", ""), **told}
        answer = dashboard.get(request.path, headers)
        passed = ["Content-Type", "WWW-Authenticate"]
        kept = {name: answer.headers[name] for name in passed if name in answer.headers}
        return Response(answer.data, answer.status, kept)

    site.routes["/feed"] = proxy
    address = site.url("/feed?q=flats")
    assert feedparser.parse(address).status == 401
    feed = feedparser.parse(address, request_headers=urllib3.make_headers(basic_auth="me:sesame"))
    assert [entry.link for entry in feed.entries] == ["https://example.org/flats/1"]
    assert [link.href for link in feed.feed.links] == [
        "https://uwm.example/feed?q=flats",
        "https://uwm.example/query?q=flats",
    ]
