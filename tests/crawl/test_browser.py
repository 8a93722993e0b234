import json

import pytest

from tests.support import needs
from tests.support.processes import uwm, uwm_rows
from tests.support.site import Response, Site
from tests.support.watching import RULES, cards, framed, listed, redirect
from uwm.crawl.single import render_page
from uwm.page import visible_text

_SHELL = framed("""<div id="app"></div><img src="/logo.png"><script src="/app.js"></script>""")
_SCRIPT = """
fetch('/api' + location.search).then(answer => answer.json()).then(page => setTimeout(() => {
    document.getElementById('app').innerHTML = page.html;
}, 100));
"""


@pytest.fixture(autouse=True)
def _chromium():
    needs.program("chromium")


@pytest.fixture
def scripted(site, lettings):
    """Let `lettings` build its two pages in JavaScript."""

    def api(request):
        page = lettings.page(int(request.path.partition("page=")[2] or 1))
        content = page.partition("</h1>")[2].partition("</main>")[0]
        return Response(json.dumps({"html": content}), headers={"Content-Type": "application/json"})

    lettings.per_page = 6
    lettings.overrides = {1: _SHELL, 2: _SHELL}
    site.routes["/app.js"] = Response(_SCRIPT, headers={"Content-Type": "text/javascript"})
    site.routes["/api"] = api
    return lettings


async def test_crawls_a_list_that_scripts_build(scripted, watch, site):
    assert "render = true" in (await watch().crawl()).reason
    site.requests.clear()

    watcher = watch(render=True, retire_after=1)
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.pages) == ("ok", 2)
    assert watcher.prices == listed(scripted)
    assert all(request.headers["User-Agent"].startswith("uwm/") for request in site.requests)
    assert site.paths.count("/flats") == 1
    assert "/logo.png" not in site.paths

    site.routes["/api?page=2"] = Response(status=500)
    crawl = await watcher.crawl()
    assert (crawl.state, crawl.removed) == ("failed", 0)
    assert "/api?page=2 answered 500" in crawl.reason


def test_extract_renders_on_request(scripted, tmp_path):
    (tmp_path / "flats.rules").write_text(RULES, encoding="utf-8")
    command = ["extract", scripted.url, "--rules", tmp_path / "flats.rules"]
    assert "--render" in uwm(*command).stderr
    rows = uwm_rows(*command, "--render")
    assert [row["price"] for row in rows] == [each["price"] for each in scripted.flats[:6]]


@pytest.mark.usefixtures("pretend_internet", "names")
def test_the_browser_reaches_no_private_address(site):
    with Site({"/": "Inside"}, host="127.0.0.2") as inside:
        site.routes["/bounce"] = redirect(inside.url())
        site.routes["/data"] = "Outside"
        html = f"""<body><iframe src="{inside.url()}"></iframe><img src="{inside.url()}">
        <script src="{inside.url()}"></script><script>
        for (const url of ['{inside.url()}', '/bounce', '/data'])
            fetch(url).then(answer => answer.text()).then(text => document.body.append(text));
        new WebSocket('ws://{inside.host}:{inside.port}/');
        navigator.sendBeacon('{inside.url()}');
        window.open('{inside.url()}');
        </script>"""
        page = render_page(html.encode(), site.url())
    assert visible_text(page.root) == "Outside"
    assert "/bounce" in site.paths
    assert inside.requests == []


@pytest.mark.usefixtures("names")
def test_renders_a_saved_page_that_has_no_address():
    page = render_page("<body><script>document.write('£' + 6 * 7)</script>".encode())
    assert (visible_text(page.root), page.url) == ("£42", None)


_LOAD_MORE = """<script>
let page = 1, ended = false;
async function more() {
    const answer = await fetch('/more?page=' + ++page);
    const html = answer.ok ? await answer.text() : '';
    document.querySelector('.results').insertAdjacentHTML('beforeend', html);
    if (page === 3) { ended = true; document.querySelector('main > button')?.remove(); }
}
</script>"""


@pytest.fixture
def growing(site, lettings):
    """Let a script add the pages of `lettings` to its first."""

    def more(request):
        start = 4 * (int(request.path.partition("=")[2]) - 1)
        return cards(lettings.flats[start : start + 4]).partition(">")[2].removesuffix("</div>")

    site.routes["/more"] = more
    return lambda foot: framed(cards(lettings.flats[:4]) + foot + _LOAD_MORE)


async def test_clicks_the_lists_own_button(growing, watch, lettings, site):
    filters = """<aside><button onclick="fetch('/filters')">Show more</button></aside>"""
    reloads = '<meta http-equiv="refresh" content="1">'
    button = '<button onclick="setTimeout(more, page == 2 ? 1200 : 0)">Show more</button>'
    site.routes["/flats"] = growing(button + filters + reloads)
    watcher = watch(render=True, retire_after=1)
    crawl = await watcher.crawl()
    assert (crawl.reason, crawl.pages, crawl.complete) == (None, 3, True)
    assert watcher.prices == listed(lettings)
    assert site.paths == ["/robots.txt", "/flats", "/more?page=2", "/more?page=3"]

    site.routes["/more?page=3"] = Response(status=403)
    crawl = await watcher.crawl()
    assert (crawl.complete, crawl.removed) == (False, 0)
    assert "/more?page=3 answered 403" in crawl.reason


async def test_scrolls_to_the_end(growing, watch, lettings, site):
    site.routes["/flats"] = growing("""<style>.card { height: 400px }</style>
    <div id="foot"></div><div style="height: 3000px"></div><script>
    new IntersectionObserver(([foot]) => foot.isIntersecting && !ended && more()).observe(foot);
    </script>""")
    watcher = watch(render=True)
    assert (await watcher.crawl()).complete
    assert watcher.prices == listed(lettings)


async def test_scrolls_a_list_that_holds_only_the_records_in_view(watch, lettings, site):
    each = [cards([one]).partition(">")[2].removesuffix("</div>") for one in lettings.flats]
    site.routes["/flats"] = framed(f"""<style>.card {{ height: 300px }}</style>
    <div class="results" style="height: 3600px; box-sizing: border-box"></div><script>
    const cards = {json.dumps(each)}, list = document.querySelector('.results');
    (onscroll = () => {{
        const first = Math.min(Math.floor(scrollY / 300), 7);
        list.style.paddingTop = 300 * first + 'px';
        list.innerHTML = cards.slice(first, first + 5).join('');
    }})();
    </script>""")
    watcher = watch(render=True)
    assert (await watcher.crawl()).complete
    assert watcher.prices == listed(lettings)
