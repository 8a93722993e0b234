"""What counts as news from one crawl to the next, and what does not."""

import random

import pytest

from tests.support.site import Response
from tests.support.watching import cards, flat, framed, listed


def renamed(flats):
    html = cards(flats)
    for old, new in {"card": "x9f", "rent": "k2", "size": "q7", "results": "z1"}.items():
        html = html.replace(f'"{old}"', f'"{new}"')
    return html


def wrapped(flats):
    html = cards(flats).replace("<h3>", "<section><header><h3>").replace("</h3>", "</h3></header>")
    return f"<div><div>{html.replace('bed</span>', 'bed</span></section>')}</div></div>"


def table(flats):
    row = '<tr><td>{beds} bed</td><td><a href="{href}">{title}</a></td><td>£{price}</td></tr>'
    head = "<tr><th>Size</th><th>Address</th><th>Rent</th></tr>"
    return f"<table>{head}{''.join(row.format(**each) for each in flats)}</table>"


async def test_order_tracking_and_notation_are_no_news(watcher, lettings):
    lettings.flats[0]["price"] = "2879.20"
    await watcher.crawl()
    revision = watcher.store.revision()
    lettings.flats[0]["price"] = "2,879.2"
    for view in range(2):
        random.Random(view).shuffle(lettings.flats)
        for place, each in enumerate(lettings.flats):
            path = each["href"].partition("?")[0]
            each["href"] = f"{path}?utm_source=mail{view}&position={place}&refId=r{view}x{place}"
        await watcher.crawl()
    assert watcher.store.revision() == revision


async def test_a_new_price_changes_the_record(watcher, lettings):
    lettings.flats[6]["price"] = 250
    crawl = await watcher.crawl()
    assert (crawl.added, crawl.changed, crawl.removed) == (0, 1, 0)
    assert watcher.prices == listed(lettings)


async def test_a_record_is_retired_by_the_second_crawl_that_lacks_it(watch, lettings):
    watcher = watch()
    await watcher.crawl()
    del lettings.flats[4]
    assert [(await watcher.crawl()).removed for _ in range(2)] == [0, 1]
    assert watcher.prices == listed(lettings)


@pytest.mark.parametrize("direction", [1, -1], ids=["seen twice", "missed"])
async def test_a_record_that_moves_during_a_crawl_is_neither_lost_nor_doubled(
    watch, lettings, direction
):
    def shift(_request):
        lettings.flats = lettings.flats[-direction:] + lettings.flats[:-direction]
        return lettings.page(2)

    watcher = watch()
    await watcher.crawl()
    revision = watcher.store.revision()
    lettings.overrides[2] = shift
    await watcher.crawl()
    lettings.overrides.clear()
    await watcher.crawl(times=2)
    assert watcher.prices == listed(lettings)
    assert not watcher.changed_since(revision)


async def test_a_record_that_moves_because_its_price_rose_is_not_doubled(watch, lettings):
    def after_a_rise(_request):
        lettings.flats.append({**lettings.flats.pop(0), "price": 999})
        return lettings.page(2)

    watcher = watch()
    await watcher.crawl()
    lettings.overrides[2] = after_a_rise
    crawl = await watcher.crawl()
    assert (crawl.added, crawl.changed, crawl.removed) == (0, 1, 0)
    assert watcher.prices == listed(lettings)


async def test_one_link_may_cover_records_on_several_pages(watch, lettings):
    lettings.flats[11]["href"] = lettings.flats[0]["href"]
    watcher = watch()
    await watcher.crawl()
    assert watcher.prices == listed(lettings)


async def test_records_are_known_by_their_link_even_if_no_rule_asks_for_it(
    watch, tmp_path, lettings
):
    watcher = watch(rules_text="title title\nnumber price = £{[0-9]+}")
    await watcher.crawl()
    lettings.flats[0]["price"] = 99
    crawl = await watcher.crawl()
    assert (crawl.added, crawl.changed) == (0, 1)
    assert all("/flat/" in row["link"] for row in watcher.store.history.rows("flats"))


async def test_a_new_rule_is_filled_by_the_next_crawl(watch):
    await watch(rules_text="title title\nnumber price = £{[0-9]+}").crawl()
    watcher = watch()
    assert (await watcher.crawl()).added == 0
    assert {row["beds"] for row in watcher.store.history.rows("flats")} == {1, 2, 3, 4}
    assert watcher.store.sources.wrapper("lettings").reason == "more columns were found"


async def test_a_rule_can_be_taken_out(watcher, watch, lettings):
    fewer = watch(rules_text="title title\nnumber price = £{[0-9]+}")
    assert (await fewer.crawl()).state == "ok"
    assert fewer.prices == listed(lettings)


@pytest.mark.parametrize("layout", [renamed, wrapped, table])
async def test_a_redesign_is_no_news(watcher, lettings, layout):
    revision = watcher.store.revision()
    lettings.layout = layout
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason) == ("ok", None)
    assert not watcher.changed_since(revision)
    version = watcher.status.wrapper_version
    lettings.flats.append(flat(13))
    await watcher.crawl()
    assert watcher.prices == listed(lettings)
    assert watcher.status.wrapper_version == version


async def test_layouts_that_alternate_use_their_wrappers_again(watcher, lettings):
    crawls = []
    for lettings.layout in [table, cards, table, table]:
        crawls.append(await watcher.crawl())
    assert [crawl.wrapper_version for crawl in crawls] == [2, 1, 2, 2]
    assert [crawl.repaired for crawl in crawls] == [True, True, True, False]
    assert watcher.store.sources.last_page("lettings").records == 4


async def test_an_example_teaches_a_column_that_outlasts_its_record(watch, lettings):
    def with_agents(flats):
        agent = '<i class="by">Agent {}</i></div>'
        parts = [cards([each])[21:-12] + agent.format(each["href"][6:]) for each in flats]
        return f'<div class="results">{"".join(parts)}</div>'

    lettings.layout = with_agents
    watcher = watch(examples={"agent": "Agent 2"}, retire_after=1)
    await watcher.crawl()
    lettings.flats[1] = flat(13)
    assert (await watcher.crawl()).state == "ok"
    agents = {row["agent"] for row in watcher.store.history.rows("flats")}
    assert agents == {f"Agent {number}" for number in range(1, 14) if number != 2}


async def test_a_pinned_wrapper_is_reported_and_not_replaced(watcher, watch, lettings, tmp_path):
    (tmp_path / "pinned").write_text(watcher.store.sources.wrapper("lettings").text, "utf-8")
    pinned = watch(wrapper="pinned", retire_after=1)
    assert (await pinned.crawl()).state == "ok"
    lettings.layout = table
    crawl = await pinned.crawl()
    assert crawl.state == "failed"
    assert "wrapper" in crawl.reason
    assert pinned.prices == listed(lettings)
    assert pinned.status.wrapper_version == 1


_HELP = "".join(
    f'<li><h3><a href="/help/{topic}">How to {topic}</a></h3><p>Read how to {topic}.</p></li>'
    for topic in ["search", "register", "complain", "advertise", "pay"]
)


@pytest.mark.parametrize(
    ("page", "states", "words"),
    [
        (Response("No entry", 403), {"blocked"}, "403"),
        ('<h1>One moment</h1><div class="g-recaptcha"></div>', {"blocked"}, "captcha"),
        (framed(f"<p>Are you a robot?</p><ul>{_HELP}</ul>", "Check"), {"blocked"}, "captcha"),
        (Response("Oops", 500), {"failed"}, "500"),
        (
            framed(f"<p>Sorry, that went wrong.</p><ul>{_HELP}</ul>", "Sorry"),
            {"empty", "failed"},
            "",
        ),
        (framed("<p>No flats match your search.</p>"), {"empty"}, "No records"),
        (Response(b""), {"failed"}, "empty"),
        ('{"error": "moved"}', {"failed"}, "JSON"),
        ('<div id="root"></div><script src="/app.js"></script>', {"empty"}, "render = true"),
    ],
    ids=[
        "403",
        "captcha",
        "captcha and a list",
        "500",
        "error",
        "no results",
        "blank",
        "json",
        "js",
    ],
)
async def test_a_bad_page_keeps_the_wrapper_and_the_table(watcher, lettings, page, states, words):
    success = watcher.status.last_success
    lettings.overrides[1] = page
    await watcher.crawl(times=2)
    status = watcher.status
    assert status.state in states
    assert words in status.reason
    if sent := getattr(page, "body", page):
        assert watcher.store.sources.trouble_page("lettings").html == sent
    assert (status.wrapper_version, status.records, status.last_success) == (1, 12, success)
    assert watcher.prices == listed(lettings)

    lettings.overrides.clear()
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason, crawl.added, crawl.changed) == ("ok", None, 0, 0)


async def test_no_wrapper_is_learned_from_a_block_page(watch, lettings):
    lettings.overrides[1] = framed(f"<ul>{_HELP}</ul>", "Access denied")
    watcher = watch()
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.records, watcher.status.wrapper_version) == ("blocked", 0, None)


async def test_a_wrapper_of_the_wrong_list_can_be_learned_afresh(watch, lettings):
    lettings.overrides[1] = framed(f"<ul>{_HELP}</ul>")
    watcher = watch(retire_after=1)
    assert (await watcher.crawl()).records == 5
    lettings.overrides.clear()
    lettings.layout = lambda flats: f"{cards(flats)}<aside><ul>{_HELP}</ul></aside>"
    await watcher.crawl(relearn=True)
    assert watcher.prices == listed(lettings)
    assert "--relearn" in watcher.store.sources.wrapper("lettings").reason


async def test_robots_txt_blocks_the_source(watcher, site):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /flats"
    await watcher.crawl()
    [health] = watcher.store.history.rows("sources")
    assert (health["state"], health["records"]) == ("blocked", 12)
    assert "robots.txt" in health["reason"]


async def test_a_captcha_in_a_form_is_no_block(watch, lettings):
    lettings.layout = lambda flats: cards(flats) + '<form><div class="g-recaptcha"></div></form>'
    assert (await watch().crawl(times=2)).state == "ok"
