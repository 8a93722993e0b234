"""Lists that go on by a button or a form, and those that go on out of reach."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.site import Response
from tests.support.watching import Watcher, cards, framed, listed


def number_in(request, name="page"):
    fields = parse_qs(request.body or urlsplit(request.path).query)
    return int(fields.get(name, ["1"])[0])


def part(lettings, number):
    return lettings.flats[4 * (number - 1) : 4 * number]


def bare_cards(flats):
    return cards(flats).removeprefix('<div class="results">').removesuffix("</div>")


async def reads_all_and_retires(watcher, lettings):
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.reason, crawl.pages, crawl.complete) == ("ok", None, 3, True)
    assert watcher.prices == listed(lettings)
    del lettings.flats[5]
    crawl = await watcher.crawl()
    assert (crawl.added, crawl.changed, crawl.removed, crawl.wrapper_version) == (0, 0, 1, 1)


@pytest.mark.parametrize(
    "control",
    [
        '<a class="more" href="/flats?page={}">Load more flats</a>',
        '<button data-url="/flats?page={}">Mehr laden</button>',
        '<button class="js-load-more" data-href="/flats" data-next-page="{}">+</button>',
        "<button onclick=\"location.href='?page={}'\">Show more</button>",
        '<form><input type="hidden" name="page" value="{}"><button>Next</button></form>',
        '<form method="post"><button name="page" value="{}">Load more</button></form>',
    ],
    ids=["link", "data-url", "data-page", "onclick", "GET form", "POST form"],
)
async def test_a_control_that_leads_to_a_whole_page(watch, lettings, site, control):
    def answer(request):
        number = number_in(request)
        more = control.format(number + 1) if part(lettings, number + 1) else ""
        return framed(cards(part(lettings, number)) + more)

    site.routes["/flats"] = answer
    await reads_all_and_retires(watch(retire_after=1), lettings)


@pytest.mark.parametrize("kind", ["with its button", "bare", "in JSON", "htmx"])
async def test_a_button_that_loads_a_part_of_a_page(watch, lettings, site, kind):
    button = '<button data-url="/more?page={}">Load more</button>'
    if kind == "htmx":
        button = '<div hx-get="/more?page={}" hx-trigger="revealed"></div>'

    def more(request):
        number = number_in(request)
        assert request.headers["X-Requested-With"] == "XMLHttpRequest"
        html, has_more = bare_cards(part(lettings, number)), bool(part(lettings, number + 1))
        if kind == "in JSON":
            return json.dumps({"html": html, "has_more": has_more})
        return html + (button.format(number + 1) if has_more and kind != "bare" else "")

    site.routes["/flats"] = lambda _: framed(cards(part(lettings, 1)) + button.format(2))
    site.routes["/more"] = more
    await reads_all_and_retires(watch(retire_after=1), lettings)


@pytest.mark.parametrize("foot", ["<button>Next</button>", "<p>Flats found: {}</p>"])
async def test_a_page_number_in_the_sources_address_is_raised(tmp_path, lettings, site, foot):
    def answer(request):
        number = number_in(request)
        more = foot.format(len(lettings.flats)) if part(lettings, number + 1) else ""
        return framed(cards(part(lettings, number)) + more)

    site.routes["/flats"] = answer
    with Watcher(tmp_path, site.url("/flats?page=1"), retire_after=1) as watcher:
        await reads_all_and_retires(watcher, lettings)
        site.routes["/flats"] = framed(cards(part(lettings, 1)) + foot.format(11))
        crawl = await watcher.crawl()
        assert (crawl.state, crawl.complete, crawl.removed) == ("ok", False, 0)
        assert "render = true" in crawl.reason


async def test_a_page_that_grows(watch, lettings, site):
    def answer(request):
        shown = 4 * number_in(request, "show")
        more = f'<a href="?show={shown // 4 + 1}">Show more</a>' * (shown < len(lettings.flats))
        return framed(cards(lettings.flats[:shown]) + more)

    site.routes["/flats"] = answer
    await reads_all_and_retires(watch(retire_after=1), lettings)


async def test_an_aspnet_grid(watch, lettings, site):
    def answer(request):
        sent = {name: value for name, [value] in parse_qs(request.body).items()}
        number = int(sent.get("__EVENTARGUMENT", "Page$1")[5:])
        if number > 1:
            assert sent == {
                "__VIEWSTATE": f"a+b/{number - 1}==",
                "__EVENTTARGET": "ctl00$grid",
                "__EVENTARGUMENT": f"Page${number}",
                "town": "Leeds",
            }
        cells = "".join(
            f"<td><span>{n}</span></td>"
            if n == number
            else f"<td><a href=\"javascript:__doPostBack('ctl00$grid','Page${n}')\">{n}</a></td>"
            for n in (1, 2, 3)
        )
        return framed(f"""<form method="post" action="./flats">
        <input type="hidden" name="__VIEWSTATE" value="a+b/{number}==">
        <input type="hidden" name="__EVENTTARGET"><input type="checkbox" name="pets">
        <select name="town"><option>York<option selected>Leeds</select>
        <input type="submit" name="go" value="Search">
        {cards(part(lettings, number))}<table><tr>{cells}</tr></table></form>""")

    site.routes["/flats"] = answer
    await reads_all_and_retires(watch(retire_after=1), lettings)


@pytest.mark.parametrize(
    ("foot", "words"),
    [
        ("<button>Load more</button>", "“Load more”. Set `render = true`"),
        ('<a href="javascript:go(2)">Next</a>', "“Next”"),
        ("<p>Showing <b>4</b> of <b>240</b> flats</p>", "“4 of 240”"),
        ("<h2>1,240 flats to rent</h2>", "“1,240 flats to rent”"),
        ("<div><b>«</b><button>1</button><button>2</button><b>»</b></div>", "“2”"),
        ("<div><span>Show more results</span></div>", "“Show more results”"),
        ("<p>Seite 1 von 3</p>", "“Seite 1 von 3”"),
        ('<button data-url="/flats?page=9">Load more</button>', "adds nothing"),
        ('<button data-url="http://127.0.0.2:1/?page=2">Load more</button>', "“Load more”"),
    ],
)
async def test_a_list_that_goes_on_out_of_reach_retires_nothing(
    watcher, lettings, site, foot, words
):
    site.routes["/flats"] = framed(cards(lettings.flats[:4]) + foot)
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.complete) == ("ok", False)
    assert words in crawl.reason
    assert watcher.prices == listed(lettings)


@pytest.mark.parametrize(
    ("head", "foot"),
    [
        ("<ul><li>Leeds</li><li><button>Show more</button></li></ul>", ""),
        ("<p>Bedrooms: <button>1</button><button>2</button><button>3</button></p>", ""),
        ("", '<div>More flats</div><a href="/sales"><span>View more</span></a>'),
        ("", "<button disabled>Load more</button>"),
        ("", '<button style="display: none">Load more</button>'),
        ("", "<p>Showing 4 of 4</p><button>Load more</button>"),
        ("", "<p>Rated 4 out of 5 by our tenants</p>"),
        ("", '<a href="/news">More news</a>'),
        ("", '<div class="carousel"><button>Next</button></div>'),
        ("", '<form method="post"><input name="mail" type="email"><button>Sign up</button></form>'),
    ],
)
async def test_other_buttons_and_numbers_leave_a_list_complete(watch, lettings, site, head, foot):
    site.routes["/flats"] = framed(head + cards(lettings.flats[:4]) + foot)
    crawl = await watch().crawl()
    assert (crawl.reason, crawl.complete) == (None, True)
    assert site.paths == ["/robots.txt", "/flats"]


async def test_a_part_that_fails_retires_nothing(watcher, lettings, site):
    button = '<button data-url="/more?page=2">Load more</button>'
    site.routes["/flats"] = framed(cards(lettings.flats[:4]) + button)
    for answer in (Response(status=500), Response(status=404), Response("")):
        site.routes["/more"] = answer
        assert not (await watcher.crawl()).complete
    assert watcher.prices == listed(lettings)
