"""From a real listing page, through a crawl, to an agent in another process."""

import asyncio

from tests.support.listings import listings, scorer
from tests.support.needs import shared
from tests.support.service import Service
from tests.support.site import Response
from uwm.kif import read_question
from uwm.kif.replies import read_reply

QUERY = "(kappa (?link ?price) (homes :link ?link :price ?price))"


def prices(body):
    return sorted(price for _, price in read_reply(read_question(QUERY), body).added)


async def test_a_real_pages_tuples_reach_a_subscriber_and_answer_a_query(site, tmp_path):
    (listing,) = listings("property-pararius")
    true_prices = sorted(row["price"] for row in scorer().true_rows(listing.label, listing.html))
    site.routes["/"] = Response(listing.html)
    watched = f"""
        [[relation]]
        name = "homes"
        rules = ['{shared("listings") / "rules" / "property.rules"}']
        [[source]]
        name = "agent"
        relation = "homes"
        url = "{site.url()}"
        every = "never"
        max_pages = 1
    """
    with Service(tmp_path, extra=watched) as service:
        await asyncio.to_thread(service.start)
        async with service.outsider() as outsider:
            assert (await outsider.ask(QUERY, "subscribe"))["performative"] == "agree"
            assert prices((await outsider.hear()).body) == []

            await asyncio.to_thread(service.run, "crawl")

            assert prices((await outsider.hear()).body) == true_prices
            assert prices((await outsider.ask(QUERY, "query-ref")).body) == true_prices
    assert len(true_prices) > 10
