"""Made-up listing pages, one for each way in which real sites set out their records."""

from typing import NamedTuple

from uwm.ontology import parse_rules

RULES = parse_rules("title title\nlink link\ntext text\nnumber price = £{[0-9,]+}")

_STREETS = ["Abbey Road", "Brick Lane", "Cable Street", "Dean Yard", "Elm Park", "Fleet Walk"]
_KINDS = ["Bright studio", "Quiet maisonette", "Large family house", "Loft", "Garden flat"]
_NOTES = ["Newly painted", "Close to the river", "No agency fees", "Pets are welcome here"]


class Flat(NamedTuple):
    number: int
    name: str
    price: int
    note: str

    @property
    def a(self):
        return f'<a href="/flat/{self.number}">{self.name}</a>'


def flats(count, start=0):
    """Return flats that all differ, and are the same on every call."""
    return [
        Flat(1000 + n, f"{_KINDS[n % 5]} at {n + 1} {_STREETS[n % 6]}", 200 + 7 * n, _NOTES[n % 4])
        for n in range(start, start + count)
    ]


def each(template, items):
    return "".join(template.format(f=item) for item in items)


def site(content):
    """Put content in a page whose menu, filters and carousel outnumber it and have prices too."""
    menu = "".join(f'<li><a href="/area/{n}">Flats in district {n}</a></li>' for n in range(30))
    filters = "".join(
        f'<li><a href="?max={n}00">Up to £{n}00</a> <span>({n * 3})</span></li>'
        for n in range(1, 15)
    )
    viewed = each('<div class="mini">{f.a}<b>£{f.price}</b></div>', flats(8, start=500))
    return f"""<html><head><title>Flats to rent</title></head><body>
<header><a href="/">Lettings</a><nav><ul>{menu}</ul></nav></header>
<div class="page"><aside><h3>Price</h3><ul>{filters}</ul></aside>
<main><h1>Flats to rent</h1>{content}</main></div>
<section class="carousel"><h3>Others also viewed</h3>{viewed}</section>
<footer><p>© Lettings Ltd</p><a href="/terms">Terms</a> <a href="/help">Help</a></footer>
</body></html>"""


CARD = '<div class="card"><h2>{f.a}</h2><span class="price">£{f.price}</span><p>{f.note}</p></div>'
_ROW = "<tr><td>{f.a}</td><td>£{f.price}</td><td>{f.note}</td></tr>"
_PLAIN_ROW = "<tr><td>{f.name}</td><td>£{f.price}</td><td>{f.note}</td></tr>"


def _chunks(items, size):
    return [items[at : at + size] for at in range(0, len(items), size)]


def cards(items):
    return f'<div class="results">{each(CARD, items)}</div>'


def table(items):
    return f"<table><tr><th>Flat</th><th>Rent</th><th>Notes</th></tr>{each(_ROW, items)}</table>"


def table_with_a_heading_like_its_rows(items):
    heading = "<tr><td>Flat</td><td>Rent</td><td>Notes</td></tr>"
    return f"<table>{heading}{each(_PLAIN_ROW, items)}</table>"


def plain_list(items):
    return f"<ul>{each('<li>{f.name}, £{f.price} a week. {f.note}.</li>', items)}</ul>"


def whole_card_links(items):
    card = '<a class="tile" href="/flat/{f.number}"><h3>{f.name}</h3><span>£{f.price}</span></a>'
    return f'<div id="found">{each(card, items)}</div>'


def grid(items):
    rows = "".join(f'<div class="row">{each(CARD, row)}</div>' for row in _chunks(items, 3))
    return f'<div class="results">{rows}</div>'


def grid_of_cells(items):
    cell = "<td>{f.a}<br><b>£{f.price}</b><br>{f.note}</td>"
    return f"<table>{''.join(f'<tr>{each(cell, row)}</tr>' for row in _chunks(items, 3))}</table>"


def days(items):
    return "".join(
        f'<section class="day"><h2>Added on {n + 1} May</h2>{cards(day)}</section>'
        for n, day in enumerate([items[:1], items[1:5], items[5:]])
        if day
    )


def headings_between(items):
    parts = (f"<h3>Zone {n + 1}</h3>{each(CARD, part)}" for n, part in enumerate(_chunks(items, 4)))
    return f'<div class="results">{"".join(parts)}</div>'


def adverts_between(items):
    advert = '<div class="card"><span>Advertisement</span><a href="//ads.test/go">Loans</a></div>'
    parts = (each(CARD, part) for part in _chunks(items, 4))
    pager = '<div class="card"><a href="?page=1">1</a> <a href="?page=2">2</a></div>'
    return f'<div class="results">{advert.join(parts)}{pager}</div>'


def featured_first(items):
    featured = (
        '<article class="featured"><img src="/{f.number}.jpg"><em>Featured</em>'
        '<h2>{f.a}</h2><span class="price">£{f.price}</span><p>{f.note}</p></article>'
    )
    count = len(items) // 6
    return f'<div class="results">{each(featured, items[:count])}{each(CARD, items[count:])}</div>'


def twice_for_phones(items):
    small = '<li class="brief">{f.a} <i>£{f.price}</i></li>'
    return f'{cards(items)}<ul class="phone-only">{each(small, items)}</ul>'


def twice_alike(items):
    return (
        f'<div class="wide">{each(CARD, items)}</div><div class="narrow">{each(CARD, items)}</div>'
    )


def definition_list(items):
    return f"<dl>{each('<dt>{f.a}</dt><dd>£{f.price}. {f.note}</dd>', items)}</dl>"


def two_rows_each(items):
    rows = "<tr><td>{f.a}</td></tr><tr><td>£{f.price} a week. {f.note}</td></tr>"
    return f"<table>{each(rows, items)}</table>"


def headings_and_paragraphs(items):
    parts = each("<h3>{f.a}</h3><p>{f.note}</p><p>£{f.price} a week</p>", items)
    return f"<div id='list'><p>All rents include bills.</p>{parts}</div>"


def lines_between_breaks(items):
    return f"<div id='list'>{each('{f.name}: £{f.price} a week. {f.note}.<br>', items)}</div>"


def linked_lines(items):
    return f"<div id='list'>{each('£{f.price} {f.a} ({f.note})<br>', items)}</div>"


def blocks_between_rules(items):
    block = "<b>{f.name}</b><br>£{f.price} a week<br>{f.note}<hr>"
    return f"<div id='list'>{each(block, items)}</div>"


def cards_with_lists_inside(items):
    card = (
        '<div class="card"><h2>{f.a}</h2><b>£{f.price}</b><ul>'
        '<li><a href="/tag/a{f.number}">{f.note}</a> <i>checked</i></li>'
        '<li><a href="/tag/b{f.number}">Station in {f.number} m</a> <i>on foot</i></li>'
        '<li><a href="/tag/c{f.number}">Band {f.price}</a> <i>council tax</i></li></ul></div>'
    )
    return f'<div class="results">{each(card, items)}</div>'


LAYOUTS = [
    cards,
    table,
    table_with_a_heading_like_its_rows,
    plain_list,
    whole_card_links,
    grid,
    grid_of_cells,
    days,
    headings_between,
    adverts_between,
    featured_first,
    twice_for_phones,
    twice_alike,
    definition_list,
    two_rows_each,
    headings_and_paragraphs,
    lines_between_breaks,
    linked_lines,
    blocks_between_rules,
    cards_with_lists_inside,
]

_PROSE = (
    "The council met on Tuesday to discuss the new bridge, which has been planned for years.",
    "Residents on both banks said that they had not been asked, and that traffic would grow.",
    "A spokesman answered that the plans had been on show in the library since last spring.",
    "The vote was put off until the autumn, when a report on the cost is due to be published.",
)
NOT_LISTINGS = {
    "no results": site('<div class="results"><p>No flats match your search.</p></div>'),
    "only furniture": site(""),
    "error": site("<h2>Something went wrong</h2><p>Please try again in a few minutes.</p>"),
    "article": site(f"<article>{''.join(f'<p>{line}</p>' for line in _PROSE)}</article>"),
    "block": (
        "<html><body><div><h1>Access denied</h1><p>We think that you are a robot, because:</p><ul>"
        "<li>you browse very quickly</li><li>your browser refuses cookies</li>"
        "<li>JavaScript is turned off</li></ul><p>Reference 18.4f2.1700</p></div></body></html>"
    ),
    "bare": "<html><body><p>Nothing to see here.</p></body></html>",
}
