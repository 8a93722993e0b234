"""What `extract_article` finds in a page, and what it leaves missing."""

import json
import socket
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.newspaper import page, paragraphs, section
from uwm.errors import InputError
from uwm.news import Article, extract_article

HEADLINE = "Council backs rent control after a long debate"
STORY = paragraphs("rents", 5)
LEAD = "Rents in the borough may rise by three per cent a year at most."


def article(top="", head="", inside="", after="", headline=HEADLINE, url=None, **options):
    first, *rest = (f"<p>{paragraph}</p>" for paragraph in STORY)
    text = "".join([first, rest[0], inside, *rest[1:]])
    body = f"<article><h1>{headline}</h1>{top}<div class=text>{text}</div></article>{after}"
    return extract_article(page(body, head, f"{HEADLINE} | The Courier", **options), url)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def json_ld(**members):
    data = json.dumps({"@type": "NewsArticle", **members})
    return f'<script type="application/ld+json">{data}</script>'


def test_a_page_with_everything(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)  # Any request would fail the test.
    found = article(
        top=f'<p class="standfirst">{LEAD}</p><p>By Ann Lee and Bo Chan</p>'
        '<figure><img src="/hall.jpg"><figcaption>The hall. Photo by Cy Dow</figcaption></figure>',
        head=json_ld(datePublished="2024-05-03T18:19:08+02:00") + '<link rel=canonical href="/rc">',
        url="https://courier.example/rc?utm_source=mail",
        attributes='lang="en-GB"',
    )
    assert found.is_article
    assert (found.title, found.lead, found.language) == (HEADLINE, LEAD, "en")
    assert found.text.endswith("\n".join(STORY))
    assert found.published.isoformat() == "2024-05-03T18:19:08+02:00"
    assert found.authors == ["Ann Lee", "Bo Chan"]
    assert found.image == "https://courier.example/hall.jpg"
    assert found.link == "https://courier.example/rc"


TEASER = (
    '<aside><h3><a href="/x">Harbour to close</a></h3><p class="author">Di Ek</p>'
    '<time datetime="2023-02-01">1 February 2023</time><img src="/x.jpg" width="600"></aside>'
)
COMMENT = (
    '<div id="comments"><div class="comment"><span class="author">Al Fox</span> '
    '<time datetime="2023-02-02T10:00:00Z">2 February 2023</time><p>Well said.</p></div></div>'
)


@pytest.mark.parametrize(
    "decoys",
    [
        {},
        {"after": "<footer>© 2021 The Courier. Website by Ed Gray</footer>"},
        {"after": "<footer>Terms last revised 4 March 2021</footer>"},
        {"after": TEASER},
        {"after": COMMENT},
        {"inside": "<p>On 5 May 1999 a plan drawn up by Ed Gray was lost by seven votes.</p>"},
        {"top": '<img src="/uploads/2020/05/03/share.png" width="16">'},
        {"head": meta("og:image", "https://courier.example/static/logo.png")},
        {"head": meta("og:description", HEADLINE)},
        {"head": meta("article:author", "https://www.facebook.com/courier")},
        {"head": meta("article:modified_time", "2024-05-03T18:19:08+02:00")},
        {"head": meta("og:site_name", "The Courier") + '<meta name=author content="The Courier">'},
        {"head": json_ld(datePublished="0001-01-01T00:00:00Z", author={"name": ""})},
        {"head": json_ld(datePublished="1970-01-01T00:00:00Z", author=None)},
        {"head": json_ld(datePublished="2024")},
        {"url": "https://courier.example/2024/05/council-backs-rent-control"},
    ],
    ids=str,
)
def test_what_a_page_does_not_give_is_missing(decoys):
    found = article(attributes="", **decoys)
    assert (found.is_article, found.title) == (True, HEADLINE)
    assert (found.lead, found.published, found.image, found.language) == (None,) * 4
    assert found.authors == []


def test_a_page_with_nothing_gives_nothing():
    assert extract_article("<html><body><div></div></body></html>") == Article()


@pytest.mark.parametrize(
    ("language", "shown", "expected"),
    [
        ("en", "May 3, 2024", "2024-05-03"),
        ("en", "Published 3rd May 2024 at 6:19 pm", "2024-05-03T18:19:00"),
        ("en", "Fri, 03 May 2024 18:19:08 +0200", "2024-05-03T18:19:08+02:00"),
        ("en", "May 3, 2024 12:05 AM EDT", "2024-05-03T00:05:00-04:00"),
        ("en", "May 3, 2024 18:19 IST", "2024-05-03T18:19:00"),
        ("en-US", "05/03/2024", "2024-05-03"),
        ("en-GB", "03/05/2024", "2024-05-03"),
        ("de", "03.05.2024, 18:19 Uhr", "2024-05-03T18:19:00"),
        ("es", "3 de mayo de 2024", "2024-05-03"),
        ("fr", "Publié le 3 mai 2024 à 18h19", "2024-05-03T18:19:00"),
        ("ru", "3 мая 2024", "2024-05-03"),
        ("ja", "2024年5月3日 18:19", "2024-05-03T18:19:00"),
        ("en", '<time datetime="2024-05-03T18:19Z">Yesterday</time>', "2024-05-03T18:19:00+00:00"),
    ],
)
def test_a_time_is_as_precise_as_the_page_gives_it(language, shown, expected):
    found = article(f"<div>{shown}</div>", attributes=f'lang="{language}"')
    assert found.published.isoformat() == expected


def test_the_most_precise_of_agreeing_times_wins():
    head = json_ld(datePublished="2024-05-03") + meta("date", "2024-05-03T23:30:00-07:00")
    assert article(head=head).published.isoformat() == "2024-05-03T23:30:00-07:00"


def test_two_sources_outweigh_one():
    head = json_ld(datePublished="2020-01-01")
    found = article("<div>3 May 2024</div>", head, url="https://courier.example/2024/05/03/rents")
    assert found.published == date(2024, 5, 3)


@pytest.mark.parametrize(
    ("top", "head"),
    [
        ("<p>By Ann Lee and Bo Chan, Housing Correspondents</p>", ""),
        ("<div>Von Ann Lee und Bo Chan | 03.05.2024</div>", ""),
        ('<div><a rel="author" href="/a">Ann Lee</a> <a href="/author/bo">Bo Chan</a></div>', ""),
        ("", json_ld(author=[{"name": "Ann Lee"}, "By Bo Chan", {"name": "ANN LEE"}])),
        ("", json_ld(author={"@id": "#us"}, mainEntity={"@id": "#us", "name": "Ann Lee, Bo Chan"})),
        ('<b itemprop="author"><i itemprop="name">Ann Lee &amp; Bo Chan</i> writes</b>', ""),
    ],
)
def test_authors_are_names_alone(top, head):
    assert article(top, head).authors == ["Ann Lee", "Bo Chan"]


def test_a_title_has_neither_the_site_nor_a_kicker():
    assert article(headline=f'<span class="kicker">Housing</span> {HEADLINE}').title == HEADLINE
    assert article(headline="").title == HEADLINE


def test_a_description_that_is_cut_short_is_completed_from_the_page():
    assert article(head=meta("og:description", STORY[0][:90] + "…")).lead == STORY[0]


def test_broken_json_ld_still_gives_its_date():
    head = json_ld(headline="A [quote]", datePublished="2024-05-03").replace("[quote]", '"quote"')
    assert article(head=head).published == date(2024, 5, 3)


def test_the_text_has_no_captions_teasers_or_comments():
    inside = (
        '<div class="caption">The town hall, where the council met, seen from the river.</div>'
        '<p><a href="/x">Read more: the harbour is to close for the whole of the winter</a></p>'
    )
    comment = COMMENT.replace("Well said.", paragraphs("comment")[0])
    assert article(inside=inside, after=TEASER + comment).text == "\n".join(STORY)


ARTICLE_ADDRESS = "https://courier.example/2024/05/council-backs-rent-control"
TEASERS = "".join(
    f'<article><h2><a href="/{n}">{HEADLINE} {n}</a></h2>'
    f"<time>3 May 2024</time><p>{text}</p></article>"
    for n, text in enumerate(paragraphs("teasers", 8))
)
DESCRIPTION = "".join(f"<p>{paragraph}</p>" for paragraph in STORY)


@pytest.mark.parametrize("url", [None, ARTICLE_ADDRESS])
@pytest.mark.parametrize(
    "html",
    [
        section(f"/story/{number}" for number in range(30)),
        page(
            f"<h1>All our stories about housing and rents</h1>{TEASERS}", meta("og:type", "article")
        ),
        page(
            "<h1>Oak desk with three drawers and brass handles</h1><div>£249.00</div>"
            f"<button>Add to basket</button><div>{DESCRIPTION}</div>"
        ),
        page("<h1>Sorry, we could not find that page for you</h1>", json_ld()),
    ],
    ids=["section", "tag", "shop", "error"],
)
def test_other_pages_are_no_articles_whatever_their_address(html, url):
    assert not extract_article(html, url).is_article


@pytest.mark.parametrize("path", ["/x", "/?p=7", "/topics/rents"])
def test_an_article_is_one_whatever_its_address(path):
    found = article("<p>By Ann Lee, 3 May 2024</p>", url=f"https://courier.example{path}")
    assert found.is_article


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-8"])
def test_bytes_are_read_also_if_they_were_saved_again_as_utf_8(encoding):
    html = page("<h1>Größere Mieten in Köln</h1>", '<meta charset="windows-1252">', title="")
    assert extract_article(html.encode(encoding)).title == "Größere Mieten in Köln"


def test_what_is_no_page_is_refused():
    with pytest.raises(InputError, match="PDF"):
        extract_article(b"%PDF-1.7")


MEMBERS = st.sampled_from(
    ["@type", "@id", "@graph", "author", "name", "image", "url", "headline", "datePublished"]
)
TEXTS = st.text(max_size=12) | st.sampled_from(
    [
        "Article",
        "http://[",
        "2024-13-45",
        "9999-12-31T23:59-23:59",
        "31.02.2024 25:61 +99",
        "\ud800",
    ]
)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(MEMBERS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(MEMBERS, VALUES), TEXTS)
def test_odd_metadata_never_costs_the_text(members, odd):
    names = ["og:url", "og:image", "og:title", "og:site_name", "article:published_time", "author"]
    head = json_ld(**members) + "".join(meta(name, odd.replace('"', "")) for name in names)
    assert article(head=head).text == "\n".join(STORY)
