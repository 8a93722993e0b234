"""From an empty folder to a message, in a browser, on a real portal's page."""

import gzip
import json
import re

from playwright.sync_api import expect

from tests.support.needs import shared
from tests.support.processes import free_port, start_uwm, wait_for


def test_from_an_address_to_an_alert(tmp_path, tab, site):
    saved = shared("cells") / "recent" / "pages" / "property-buyrentkenya.html.gz"
    # Its links and pictures lead to loopback too, so that nothing is asked of the real site.
    page = gzip.decompress(saved.read_bytes()).decode()
    page = re.sub(r"(https?:)?//[\w-]+(\.[\w-]+)+", site.url(""), page)
    # Only this page of the list was saved, so its pager must lead nowhere.
    page = re.sub(r'href="[^"]*[?&;]page=[^"]*"', "", page)
    site.routes |= {"/flats": page, "/phone": "ok"}
    ports = {"UWM_XMPP_PORT": str(free_port()), "UWM_DASHBOARD_PORT": str(free_port())}
    hosts = set()
    tab.on("request", lambda request: hosts.add(request.url.split("/")[2]))

    def messages():
        return [json.loads(each.body) for each in site.requests if each.path == "/phone"]

    with start_uwm("serve", cwd=tmp_path, env=ports) as serve:
        tab.goto(re.search(r"http\S+token=\S+", serve.wait_for_line("token="))[0])
        tab.keyboard.type(site.url("/flats"))
        tab.keyboard.press("Enter")
        expect(tab.get_by_label("What it lists")).to_have_value("real-estate")

        tab.frame_locator("iframe").get_by_text("3 Bathrooms").first.click()
        tab.get_by_label("name a new column").fill("baths")
        tab.keyboard.press("Enter")
        expect(tab.locator("#table th").first).to_have_text("baths")
        tab.get_by_role("button", name="Save and watch").click()

        tab.get_by_role("link", name="See the rows").click()
        tab.get_by_label("price to").fill("8000000")
        expect(tab.locator("a.query")).to_contain_text("where price <= 8000000")
        tab.get_by_role("link", name="Alert me").click()
        tab.get_by_label("Notify").fill(site.url("/phone").replace("http", "json"))
        tab.get_by_role("button", name="Send a test").click()
        expect(tab.get_by_role("status")).to_contain_text("was sent")
        tab.get_by_role("button", name="Save alert").click()
        expect(tab.locator("#alerts .badge")).to_have_text("ok")

        site.routes["/flats"] = page.replace("KSh 9,000,000", "KSh 7,900,000")
        tab.get_by_role("link", name="Sources").click()
        tab.locator("td.name a").click()
        tab.get_by_role("button", name="Crawl now").click()
        wait_for(lambda: len(messages()) > 1, "the alert")
        expect(tab.locator("#crawls tbody tr")).to_have_count(2)

    _, drop = messages()
    assert re.search(r"9,000,000 → \D*7,900,000", drop["message"]), drop
    assert "3 Bed Apartment with En Suite in Kileleshwa" in drop["message"]
    assert hosts == {f"127.0.0.1:{ports['UWM_DASHBOARD_PORT']}"}
