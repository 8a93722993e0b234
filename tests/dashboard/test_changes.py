"""Changing sources and alerts through the dashboard's forms, and who may."""

import json

import pytest
import urllib3
from lxml import html

from tests.support.newspaper import Newspaper, rss, xml
from tests.support.site import Response

FLATS = "<h1>To let</h1><ul>{}</ul>".format(
    "".join(
        f'<li class="flat"><a href="/flats/{number}">Flat in {street} Street</a> '
        f'<b class="price">£{300 + 10 * number} pw</b> <i>{number + 1} bedrooms</i> '
        f'<span class="floor">{floor} floor</span></li>'
        for number, (street, floor) in enumerate(
            [("High", "ground"), ("Mill", "first"), ("Park", "second"), ("West", "top")]
        )
    )
)
CHANGES = [
    "previews",
    "previews/1",
    *(f"sources/paper/{action}" for action in ["edit", "crawl", "pause", "resume", "remove"]),
    "new-alert",
    "alerts/a",
    *(f"alerts/a/{action}" for action in ["test", "pause", "resume", "remove"]),
]


def text(page, selector):
    return " ".join(" ".join(each.text_content() for each in page.cssselect(selector)).split())


def refusal(response):
    assert response.status == 400
    return text(html.fromstring(response.data), "[role=alert]")


def test_every_change_needs_the_admin_token_and_a_form_of_ours(new_dashboard):
    dashboard = new_dashboard(dashboard='token = "sesame"').start()
    signed_in = urllib3.request("GET", dashboard.admin_link, redirect=False)
    cookie = signed_in.headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "let-me-in" not in cookie + signed_in.headers["Location"]
    session = {"Cookie": cookie.partition(";")[0]}
    [csrf] = set(dashboard.page(headers=session).xpath("//input[@name='csrf']/@value"))
    reader = {"Authorization": "Bearer sesame"}
    assert csrf not in dashboard.get(headers=reader).data.decode()
    for path in CHANGES:
        assert dashboard.post(path, {}, csrf=csrf).status == 401
        for headers, sent in [
            (reader, csrf),
            (session, ""),
            (urllib3.make_headers(basic_auth="me:let-me-in"), ""),
            (session | {"Sec-Fetch-Site": "same-site"}, csrf),
        ]:
            assert dashboard.post(path, headers, csrf=sent).status == 403, path
    assert not any(status.requested for status in dashboard.store.sources.status())
    assert dashboard.post("sources/paper/crawl", session, csrf=csrf).status == 303
    assert any(status.requested for status in dashboard.store.sources.status())


def test_signing_in_with_the_form(dashboard):
    assert dashboard.post("sign-in", {}, token="guess").status == 403
    assert dashboard.get(token="guess").status == 403
    assert "Set-Cookie" in dashboard.post("sign-in", {}, token=" let-me-in\n").headers


def test_a_source_is_previewed_taught_saved_edited_paused_and_removed(dashboard, site):
    site.routes["/flats"] = FLATS
    store, form = dashboard.store, {"url": site.url("/flats"), "rules": "real-estate"}
    begun = dashboard.post("previews", url=form["url"])
    path = begun.headers["Location"]
    assert "real-estate (suggested)" in text(dashboard.follow(begun), "[name=rules] [selected]")
    taught = dashboard.post(path, action="teach", value="first floor", new_name="Which floor")
    assert text(dashboard.follow(taught), "#table td:first-child").startswith("ground floor first")
    absent = dashboard.post(path, action="teach", value="frist floor", new_name="level")
    assert "first floor" in refusal(absent)
    assert "paper" in refusal(dashboard.post(path, action="save", name="paper", **form))
    assert len(store.settings.sources) == 2

    dashboard.follow(dashboard.post(path, action="save", name="own", details="on", **form))
    source = store.settings.source("own")
    assert (source.examples, source.details) == ({"which_floor": "first floor"}, True)
    assert site.paths.count("/flats") == 1

    path = dashboard.post("sources/own/edit").headers["Location"]
    dashboard.follow(dashboard.post(path, action="forget", attribute="which_floor"))
    dashboard.follow(dashboard.post(path, action="save", name="own", every="2h", **form))
    source = store.settings.source("own")
    assert (source.examples, source.details, source.every.seconds) == ({}, False, 7200)

    dashboard.follow(dashboard.post("sources/own/pause"))
    assert store.settings.source("own").paused
    assert "own" not in text(dashboard.follow(dashboard.post("sources/own/remove")), "td.name")
    assert "settings file" in refusal(dashboard.post("sources/paper/remove"))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Response("Gone", 404), "copy its whole address"),
        (Response("No robots", 403), "does not evade"),
        ("<h1>About us</h1><p>We let flats.</p>", "finds no list"),
    ],
)
def test_a_page_that_gives_nothing_says_what_to_try(dashboard, site, answer, message):
    site.routes["/"] = answer
    page = dashboard.follow(dashboard.post("previews", url=site.url()))
    assert message in text(page, "[role=alert]")


def test_a_feed_is_offered_as_news(dashboard, site):
    site.routes["/feed"] = xml(rss(Newspaper(site).publish(1, 2, 3)))
    begun = dashboard.follow(dashboard.post("previews", url=site.url("/feed")))
    assert text(begun, "[name=rules] [selected]") == "news articles"


def test_a_remote_dashboard_reaches_no_private_address(new_dashboard, site):
    dashboard = new_dashboard(dashboard='token = "sesame"').start()
    begun = dashboard.post("previews", url=site.url())
    assert "private" in text(dashboard.follow(begun), "[role=alert]")
    saved = dashboard.post(begun.headers["Location"], action="save", url=site.url())
    notify = site.url("/hook").replace("http", "json")
    for response in [saved, dashboard.post("new-alert", action="test", notify=notify)]:
        assert "private" in refusal(response)
    assert site.requests == []


def test_an_alert_is_tested_saved_edited_and_removed_and_its_address_never_shown(dashboard, site):
    site.routes["/s3cret-topic"] = "ok"
    form = {"name": "cheap", "query": "flats where price < 400", "on": ["new"]}
    notify = site.url("/s3cret-topic").replace("http", "json")
    answers = [dashboard.post("new-alert", action="test", notify=notify, **form)]
    assert "UWM" in json.dumps(json.loads(site.requests[0].body))
    assert dashboard.store.settings.alerts == ()

    answers.append(dashboard.post("new-alert", notify=notify, **form | {"query": "flats where x"}))
    assert "no attribute x" in refusal(answers[-1])
    dashboard.follow(dashboard.post("new-alert", notify=notify, **form))
    dashboard.follow(dashboard.post("alerts/cheap", **form | {"on": ["new", "gone"]}))
    [alert] = dashboard.store.settings.alerts
    assert (alert.on, alert.notify[0].get_secret_value()) == (("new", "gone"), notify)

    answers += [dashboard.post("alerts/cheap/test"), dashboard.get("alerts/cheap", dashboard.admin)]
    assert len(site.requests) == 2
    assert not any(b"s3cret-topic" in answer.data for answer in answers)
    assert "paused" in text(dashboard.follow(dashboard.post("alerts/cheap/pause")), ".badge")
    dashboard.follow(dashboard.post("alerts/cheap/remove"))
    assert dashboard.store.settings.alerts == ()
