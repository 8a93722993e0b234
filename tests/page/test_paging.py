from urllib.parse import unquote

import pytest

from uwm.page import parse_page
from uwm.page.paging import ListPage, PageRequest, find_extent, next_page

FIRST = "https://homes.example/flats/list"


def following(body, url=FIRST):
    page = parse_page(f"<html><body><h1>Flats</h1>{body}</body></html>", url)
    link = next_page(page)
    return link and link.removeprefix(FIRST)


@pytest.mark.parametrize(
    "label",
    [
        "Next",
        "next 100 postings",
        "Nächste Seite »",
        "Suivant",
        "Następna",
        "Далее",
        "下一页",
        "次へ",
    ],
)
def test_a_word_for_next(label):
    assert following(f'<a href="/help">Help</a> <a href="?c=x7">{label}</a>') == "?c=x7"


@pytest.mark.parametrize(
    "link",
    [
        '<link rel="next" href="?page=2">',
        '<a href="?page=2">›</a>',
        '<a href="?page=2">»</a>',
        '<a href="?page=2">Show more</a>',
        '<button data-url="?page=2">Load more flats</button>',
        '<ul class="pages"><li><a href="?page=2">« Starší články</a></li></ul>',
        '<a href="?page=2" aria-label="Go to next page"><svg></svg></a>',
        '<a href="?page=2"><i class="fa fa-angle-right"></i></a>',
        '<a href="?page=2"><img src="/i/next.gif"></a>',
        '<div class="pager"><b>1-20</b> <a href="?page=2">21-40</a></div>',
    ],
)
def test_signs_and_icons(link):
    assert following(link) == "?page=2"


def pager(current, last, parameter=lambda n: f"?o={(n - 1) * 20}", mark="<b>{}</b>"):
    cells = [
        mark.format(n) if n == current else f'<a href="{parameter(n)}">{n}</a>'
        for n in range(1, last + 1)
    ]
    return "<ul>" + "".join(f"<li>{cell}</li>" for cell in cells) + "</ul>"


@pytest.mark.parametrize("mark", ["<b>{}</b>", '<a href="#" aria-current="page">{}</a>'])
def test_a_numbered_pager_leads_on_until_its_last_page(mark):
    assert following(pager(1, 4, mark=mark)) == "?o=20"
    assert following(pager(3, 4, mark=mark), f"{FIRST}?o=40") == "?o=60"
    assert following(pager(4, 4, mark=mark), f"{FIRST}?o=60") is None


def test_pages_counted_from_zero():
    assert following(pager(1, 4, lambda n: f"?page={n - 1}")) == "?page=1"


def test_the_last_page_is_not_the_next():
    links = '<a href="?page=2">›</a> <a href="?page=9">»</a>'
    assert following(f'<nav class="pagination">{links}</nav>') == "?page=2"


@pytest.mark.parametrize(
    "body",
    [
        '<li class="disabled"><a href="?page=2">Next</a></li>',
        '<a href="list">Next</a>',
        '<a href="#slide2">Next</a>',
        '<a href="javascript:go(2)">Next</a>',
        '<a href="file:///etc/hosts">Next</a>',
        '<a href="https://elsewhere.example/?page=2">Next</a>',
        '<a href="/brands/next">Next</a>',
        "".join(f'<p>Flat {n} <a href="flat-{n}">Next &gt;</a></p>' for n in "abc"),
        "".join(f'<p><a href="/p/{n}">Lamp {n}</a> £2{n}</p>' for n in range(1, 4)),
        '<a href="delivery">Next day delivery</a>',
        '<div class="carousel"><a href="photo-b">Next</a></div>',
        '<a class="next" href="?mini=2026-06" title="Go to next month">»</a>',
        '<a href="?page=2&amp;more=filters">More filters and options for you</a>',
        '<form method="post" class="pager"><button name="page" value="2">Next</button></form>',
        '<p>Buses: 49 <a href="/bus/50/">50</a> <a href="/bus/51/">51</a></p>',
    ],
)
def test_links_that_do_not_page(body):
    assert following(body) is None


@pytest.mark.parametrize(
    "link",
    [
        '<a rel="prev" href="?page=2"><i class="icon-arrow-right"></i></a>',
        '<a class="next" href="?limit=all">Show all</a>',
    ],
)
def test_the_last_page_does_not_lead_back(link):
    assert following(f'<div class="pager">{link}<b>3</b></div>', f"{FIRST}?page=3") is None


@pytest.mark.parametrize(
    ("text", "has_more"),
    [
        ("Showing 1–10 of 1,240 flats", True),
        ("1 bis 10 von 24", True),
        ("10 résultats sur 1 240", True),
        ("240件中 1～10件", True),
        ("Página 1 de 4", True),
        ("1 - 10 of 10", False),
        ("Photo 3 of 12", None),
        ("Open 10/12/2026", None),
    ],
)
def test_what_a_page_says_of_its_length(text, has_more):
    listed = ListPage(parse_page(f"<p>{text}</p>", FIRST), PageRequest(FIRST), count=10)
    extent = find_extent(listed)
    assert (extent and extent.has_more) is has_more


def test_a_parameter_changes_within_json_within_an_address():
    request = PageRequest(FIRST + '?q=a+b&variables={"page":1,"town":"York"}')
    [page] = [each for each in request.parameters() if each.name == "page"]
    following = request.with_parameter(page._replace(value=2))
    assert unquote(following.url) == FIRST + '?q=a+b&variables={"page":2,"town":"York"}'
