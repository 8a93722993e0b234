from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.flats import flat
from uwm.store import Outcome, State, Subscription

EVERYTHING = "(kappa (?t ?p ?l) (flats :title ?t :price ?p :link ?l))"


def every_page(dashboard):
    source = f"sources/{quote(dashboard.source.name, safe='')}"
    records = [f"relations/flats/{row['_record']}" for row in dashboard.store.history.rows("flats")]
    paths = ["", source, f"{source}/page", "relations", "relations/flats", "subscriptions"]
    paths += ["alerts", "sign-in"]
    return [*map(dashboard.address, paths + records), dashboard.address("query", q=EVERYTHING)]


def test_a_mistake_is_selected_in_the_editor_and_can_be_put_right(dashboard, tab):
    dashboard.store.load("flats", [flat(1, title="🏠")])
    tab.goto(dashboard.address("query"))
    editor = tab.get_by_label("Query")
    editor.fill('\n(kappa (?p)\n  (flats :title "🏠" :prise ?p))')
    with tab.expect_navigation():
        editor.press("Control+Enter")
    expect(tab.get_by_role("alert")).to_contain_text("Did you mean price?")
    expect(tab.locator("mark")).to_have_text(":prise")
    expect(editor).to_be_focused()
    tab.keyboard.type(":price")
    tab.get_by_role("button", name="Run").click()
    expect(tab.locator("#result td")).to_have_text(["250"])
    tab.get_by_text("SQL").click()
    expect(tab.locator("details.card pre")).to_contain_text("SELECT")


def test_live_mode_shows_what_comes_and_goes_and_outlasts_a_restart(new_dashboard, tab):
    dashboard = new_dashboard(dashboard='token = "sesame"').start()
    dashboard.store.load("flats", [flat(1), flat(2)])
    tab.goto(dashboard.address("query", q=EVERYTHING).replace("//", "//me:sesame@"))
    tab.get_by_label("Live").check()
    dashboard.store.load("flats", [flat(2), flat(3)], replace=True)
    expect(tab.locator("tr.added td:first-child")).to_have_text(["Flat 3"])
    expect(tab.locator("tr.removed td:first-child")).to_have_text(["Flat 1"])

    dashboard.stop()
    expect(tab.locator("output")).to_contain_text("does not answer")
    dashboard.store.load("flats", [flat(4)])
    dashboard.start()
    expect(tab.locator("#result td:first-child")).to_have_text([f"Flat {n}" for n in [3, 4, 1, 2]])


def test_live_mode_watches_the_query_as_it_was_edited(dashboard, tab):
    dashboard.store.load("flats", [flat(1), flat(2, price=900.0)])
    tab.goto(dashboard.address("query", q="flats where price > 500"))
    tab.get_by_label("Query").fill("flats where price < 500")
    with tab.expect_navigation():
        tab.get_by_label("Live").check()
    dashboard.store.load("flats", [flat(3), flat(4, price=900.0)])
    expect(tab.locator("#result td:first-child")).to_have_text(["Flat 3", "Flat 1"])


def test_the_boxed_page_opens_at_its_first_record(dashboard, tab):
    dashboard.crawl([250, 300, 350], above='<div style="height: 5000px">Menu</div>')
    tab.goto(every_page(dashboard)[1])
    tab.locator("iframe").scroll_into_view_if_needed()
    expect(tab.frame_locator("iframe").locator("[data-uwm-record]").first).to_be_in_viewport()


def test_another_site_cannot_make_the_admins_browser_change_anything(dashboard, tab, site):
    tab.goto(dashboard.admin_link)
    target = dashboard.address("sources/paper/crawl")
    site.routes["/"] = f'<form method="post" action="{target}"><button>Win</button></form>'
    tab.goto(site.url())
    tab.get_by_role("button").click()
    expect(tab.get_by_role("alert")).to_contain_text("not from this page")
    assert [status.requested for status in dashboard.store.sources.status()] == [None, None]


def test_a_site_can_run_and_load_nothing(dashboard, tab, site):
    trap = site.url("/trap")
    hostile = (
        f"\"'><script>console.log('ran')</script><img src='{trap}' onerror=\"console.log('ran')\">"
        f"<iframe src='{trap}'></iframe><link rel=stylesheet href='{trap}'>"
        f"<style>@import '{trap}'; body {{ background: u\\72l('{trap}') }}</style>"
        f"<meta http-equiv=refresh content='0; url={trap}'>"
    )
    store = dashboard.store
    dashboard.crawl([250, 300, 350], extra=hostile)
    store.load("flats", [flat(1, title=hostile, link="javascript:console.log('ran')")])
    store.finish_crawl(dashboard.source, Outcome(State.FAILED, hostile))
    store.subscriptions.save(Subscription(hostile, hostile, hostile))
    said = []
    tab.on("console", lambda message: said.append(message.text))
    for address in [*every_page(dashboard), dashboard.address("query", q=f"</textarea>{hostile}")]:
        assert tab.goto(address).ok
        for frame in tab.frames:
            assert frame.locator("body script, [onerror], [href^='javascript']").count() == 0
    expect(tab.get_by_label("Query")).to_have_value(f"</textarea>{hostile}")
    assert "ran" not in said
    assert site.requests == []


def test_a_scraped_page_has_no_part_in_our_origin(dashboard, tab):
    dashboard.crawl([250, 300, 350])
    tab.goto(every_page(dashboard)[2])
    assert tab.evaluate("window.origin") == "null"


@pytest.mark.parametrize("width", [320, 1280])
def test_every_page_fits_the_screen_and_comes_from_us_alone(dashboard, tab, width):
    dashboard.crawl([250, 300, 350])
    dashboard.store.load("flats", [flat("long" * 100)])
    dashboard.store.finish_crawl(dashboard.source, Outcome(State.FAILED, "long" * 100))
    dashboard.store.subscriptions.save(Subscription("long" * 30, "", "long" * 100))
    tab.set_viewport_size({"width": width, "height": 800})
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", complaints.append)
    tab.goto(dashboard.admin_link)
    for address in [*every_page(dashboard), dashboard.address("new-alert")]:
        tab.goto(address)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, address
    assert all(address.startswith(dashboard.url) for address in requests)
    assert complaints == []
