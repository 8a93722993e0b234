"""Two lettings sites with the same kind of facts in very different markup, and a phone."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from html import escape
from typing import NamedTuple

from aiohttp import web


class Home(NamedTuple):
    title: str
    price: int
    beds: int
    pcode: str
    notes: str
    agent: str
    old_price: int | None = None

    @property
    def path(self) -> str:
        return f"/homes/{self.title.lower().replace(' ', '-')}"


TABLE_HOMES = (
    Home("Studio off Gloucester Road", 250, 1, "SW7", "Third floor, with a lift.", "Pike & Sons"),
    Home("Terrace by Parsons Green", 390, 3, "SW6", "Long garden facing south.", "Fulham Lets"),
    Home("Loft on Mare Street", 310, 1, "E8", "Former print works.", "East End Keys"),
    Home("Mews house in Ennismore", 720, 3, "SW7", "Quiet street, own garage.", "Pike & Sons"),
)
CARD_HOMES = (
    Home("Flat near Bishops Park", 340, 2, "SW6", "Off-street parking.", "Riverside Homes", 420),
    Home("Villa facing Clissold Park", 980, 6, "N16", "Walled garden and parking.", "Northfield"),
    Home("Maisonette in Camberwell", 280, 2, "SE5", "Newly painted throughout.", "South Bank Lets"),
    Home("Wharf flat at Sands End", 560, 2, "SW6", "Balcony over the river.", "Riverside Homes"),
)
NEW_HOME = Home(
    "Townhouse on Hurlingham Road", 1450, 7, "SW6", "Garden on two levels.", "Northfield"
)


def table_page(homes: Sequence[Home]) -> str:
    """A page as they were written in 2004."""
    rows = "".join(
        f'<tr valign="top"><td>{home.pcode}</td>'
        f'<td><a href="{home.path}"><b>{home.title}</b></a><br>{home.notes}</td>'
        f'<td align="center">{home.beds} bed</td><td align="right">£{home.price:,} pw</td>'
        f"<td><i>{escape(home.agent)}</i></td></tr>"
        for home in homes
    )
    return (
        '<html><head><title>Old Town Lettings</title></head><body bgcolor="linen">'
        '<h2>FLATS AND HOUSES</h2><p>No fees on rents under £300!</p><table border="1">'
        f"<tr><th>Area</th><th>Property</th><th>Size</th><th>Rent</th><th></th></tr>{rows}</table>"
        '<hr noshade><a href="/contact">Contact us</a></body></html>'
    )


def card_page(homes: Sequence[Home]) -> str:
    """A page as they are written today, with prices in its menu and a struck-out one."""
    menu = "".join(f'<li><a href="/?max={top}">Under £{top}</a></li>' for top in (300, 500, 900))
    cards = "".join(
        f'<article class="card"><h3><a href="{home.path}">{home.title}</a></h3><div class="rent">'
        + (f"<del>£{home.old_price}</del> " if home.old_price else "")
        + f"<strong><span>£</span>{home.price:,}</strong> a week</div>"
        f"<p>{home.beds} bedrooms, London {home.pcode}. {home.notes}</p>"
        f"<small>{home.agent}</small></article>"
        for home in homes
    )
    return (
        '<!doctype html><html lang="en-GB"><head><title>Brightmove</title></head><body>'
        f'<nav><ul>{menu}</ul></nav><main class="results">{cards}</main></body></html>'
    )


@asynccontextmanager
async def serve_site(
    page: Callable[[Sequence[Home]], str], homes: list[Home]
) -> AsyncIterator[str]:
    """Serve the page of `homes`, as they are at each request, on loopback. Give its address."""

    async def show(_: web.Request) -> web.Response:
        return web.Response(text=page(homes), content_type="text/html")

    async with _serving(web.get("/", show)) as place:
        yield f"http://{place}/"


@asynccontextmanager
async def serve_phone(messages: asyncio.Queue[str]) -> AsyncIterator[str]:
    """Stand in for a notification service, and give its Apprise address."""

    async def receive(request: web.Request) -> web.Response:
        sent = await request.json()
        messages.put_nowait(f"{sent['title']}\n{sent['message']}")
        return web.Response()

    async with _serving(web.post("/", receive)) as place:
        yield f"json://{place}/"


@asynccontextmanager
async def _serving(route: web.RouteDef) -> AsyncIterator[str]:
    application = web.Application()
    application.add_routes([route])
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
