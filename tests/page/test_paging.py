import pytest

from uwm.page import parse_page
from uwm.page.paging import next_page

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
        '<a href="delivery">Next day delivery</a>',
        '<div class="carousel"><a href="photo-b">Next</a></div>',
        '<p>Buses: 49 <a href="/bus/50/">50</a> <a href="/bus/51/">51</a></p>',
    ],
)
def test_links_that_do_not_page(body):
    assert following(body) is None
