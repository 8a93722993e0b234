"""Lists in JSON, and the ways in which APIs page them."""

import json
import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.site import Response
from tests.support.watching import Watcher, listed

RULES = "title title\nlink link\nmoney price\nquantity beds"


def records(flats):
    return [
        {"title": each["title"], "url": each["href"], "price": each["price"], "beds": each["beds"]}
        for each in flats
    ]


def serve(site, lettings, start_of, paging):
    """`start_of` finds the offset that was sent, and `paging` gives the fields beside the list."""

    def answer(request):
        is_json = request.body.startswith("{")
        sent = dict(parse_qsl(urlsplit(request.path).query))
        sent |= json.loads(request.body) if is_json else parse_qsl(request.body)
        start, total = start_of(sent), len(lettings.flats)
        data = {"results": records(lettings.flats[start : start + 4]), **paging(start + 4, total)}
        link = data.pop("Link", None)
        return Response(json.dumps(data), headers={"Link": link} if link else {})

    site.routes["/api"] = answer


def by(name, page_size=1, first=0):
    return lambda sent: (int(str(sent.get(name, first)).lstrip("c")) - first) * page_size


@pytest.fixture
def watch_api(tmp_path, site):
    return lambda query="", **keys: Watcher(
        tmp_path, site.url("/api" + query), rules_text=RULES, retire_after=1, **keys
    )


_POST = {"method": "POST"}
_GRAPHQL = '{"query": "query($from: String) { flats(after: $from) { title } }"}'
_WAYS = {
    "address": ("", {}, by("s"), lambda n, total: {"links": {"next": f"?s={n}" * (n < total)}}),
    "header": (
        "",
        {},
        by("s"),
        lambda n, total: {"Link": f'</api?s={n}>; rel="next"' * (n < total)},
    ),
    "token": ("", {}, by("pageToken"), lambda n, total: {"nextPageToken": f"c{n}" * (n < total)}),
    "endless cursor": ("", {}, by("cursor"), lambda n, total: {"meta": {"next_cursor": f"c{n}"}}),
    "bare page": ("?page=1", {}, by("page", 4, 1), lambda n, total: {}),
    "pages from 0": ("?page=0", {}, by("page", 4), lambda n, total: {"totalPages": 3}),
    "unsent page": ("", {}, by("page", 4, 1), lambda n, _: {"currentPage": n // 4, "pages": 3}),
    "unsent offset": ("", {}, by("offset"), lambda n, total: {"total": total}),
    "prefixed keys": (
        "",
        {},
        by("s"),
        lambda n, total: {"hydra:view": {"hydra:next": f"?s={n}"} if n < total else {}},
    ),
    "brackets": ("?paging[size]=4", {}, by("paging[page]", 4, 1), lambda n, _: {"pageCount": 3}),
    "a total of pages": (
        "?index=0",
        {},
        by("index"),
        lambda n, total: {"pagination": {"total": 3, "next": str(n) if n < total else None}},
    ),
    "a total before filtering": (
        "?start=0",
        {},
        by("start"),
        lambda n, total: {"recordsTotal": 500, "recordsFiltered": total},
    ),
    "a range": (
        "?_from=0&_to=3",
        {},
        lambda sent: int(sent["_to"]) - 3 if int(sent["_to"]) > int(sent["_from"]) else 99,
        lambda n, total: {},
    ),
    "offset in JSON": (
        "",
        {**_POST, "body": '{"q": "flat", "offset": 0}'},
        by("offset"),
        lambda n, total: {"total": total},
    ),
    "page in a form": (
        "",
        {**_POST, "body": "q=flat&page=1"},
        by("page", 4, 1),
        lambda n, total: {"hasMore": n < total},
    ),
    "GraphQL": (
        "",
        {**_POST, "body": _GRAPHQL},
        lambda sent: by("from")(sent.get("variables", {})),
        lambda n, total: {"pageInfo": {"endCursor": f"c{n}", "hasNextPage": n < total}},
    ),
}


@pytest.mark.parametrize(("query", "keys", "start_of", "paging"), _WAYS.values(), ids=_WAYS)
async def test_follows_an_api_to_its_end(watch_api, site, lettings, query, keys, start_of, paging):
    serve(site, lettings, start_of, paging)
    with watch_api(query, **keys) as watcher:
        crawl = await watcher.crawl()
        assert (crawl.state, crawl.reason, crawl.pages) == ("ok", None, 3)
        assert watcher.prices == listed(lettings)
        del lettings.flats[5]
        assert (await watcher.crawl()).removed == 1


@pytest.mark.parametrize(
    ("count", "past_the_end", "is_end"),
    [
        (12, Response('{"ok": true, "results": null}'), True),
        (12, Response('{"ok": false, "results": null}'), False),
        (11, Response(status=500), True),
        (12, Response(status=500), False),
    ],
    ids=["null", "null with an error", "500 after a short page", "500 after a full page"],
)
async def test_what_an_api_answers_past_its_end(
    watch_api, site, lettings, count, past_the_end, is_end
):
    del lettings.flats[count:]
    serve(site, lettings, by("page", 4, 1), lambda n, total: {"ok": True})
    site.routes["/api?page=4"] = past_the_end
    with watch_api("?page=1") as watcher:
        crawl = await watcher.crawl()
        assert (crawl.state, crawl.complete) == ("ok" if is_end else "failed", is_end)
        assert watcher.prices == listed(lettings)


@pytest.mark.parametrize(
    ("start_of", "paging", "words"),
    [
        (lambda _: 0, lambda n, total: {"next_cursor": "same"}, "never ends"),
        (
            lambda _: 0,
            lambda n, total: {"cursor": f"c{time.time_ns()}"},
            "never",
        ),
        (lambda _: 0, lambda n, total: {"total": total}, "12 records"),
        (lambda sent: 99 * len(sent), lambda n, total: {"cursor": "c", "hasMore": True}, "more"),
        (by("s"), lambda n, total: {"next": "http://127.0.0.2:1/api?s=4"}, "not on the site"),
    ],
    ids=["same cursor", "new cursors", "unknown parameter", "empty too soon", "another site"],
)
async def test_paging_that_goes_nowhere_retires_nothing(
    watch_api, site, lettings, start_of, paging, words
):
    serve(site, lettings, by("offset"), lambda n, total: {"total": total})
    with watch_api() as watcher:
        await watcher.crawl()
        serve(site, lettings, start_of, paging)
        site.requests.clear()
        crawl = await watcher.crawl()
        assert words in crawl.reason
        assert len(site.requests) <= 6  # robots.txt, the first page and four guesses
        assert watcher.prices == listed(lettings)


@pytest.mark.parametrize("query", ["", "?offset=8"], ids=["first page", "last page"])
@pytest.mark.parametrize(
    "bad",
    ['{"results": [{"title": "Fl', '{"error": {"message": "Try later"}}', '{"ok": 1}', "[" * 9999],
    ids=["cut off", "error", "no list", "deep"],
)
async def test_bad_json_retires_nothing(watch_api, site, lettings, query, bad):
    serve(site, lettings, by("offset"), lambda n, total: {"total": total})
    with watch_api() as watcher:
        await watcher.crawl()
        good = site.routes["/api"]
        site.routes["/api"] = lambda asked: bad if asked.path == f"/api{query}" else good(asked)
        crawl = await watcher.crawl()
        assert (crawl.state, crawl.wrapper_version) == ("failed", 1)
        assert site.url("/api") in crawl.reason
        assert "UWM itself" not in crawl.reason
        assert watcher.store.sources.trouble_page("lettings").html == bad
        assert watcher.prices == listed(lettings)
