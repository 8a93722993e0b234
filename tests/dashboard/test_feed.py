import pytest
from lxml import etree

from tests.support.flats import flat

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
        "Flat 1 · price 290",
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
