import json

from tests.support.site import Site
from tests.support.watching import Lettings, Watcher, cards, listed

RULES = "title title\nlink link\nmoney price\nquantity beds\ntext text"


def in_a_script(flats):
    homes = [
        {"id": each["href"].rpartition("/")[2], "heading": each["title"]}
        | {"rentPence": 100 * each["price"], "bedrooms": each["beds"]}
        for each in flats
    ]
    return f'<div id="app"></div><script>window.__STATE__ = {json.dumps({"homes": homes})}</script>'


async def test_a_list_that_moves_into_a_script_and_back_causes_no_change(tmp_path):
    with Site() as site:
        lettings = Lettings(site, count=12, per_page=6)
        with Watcher(tmp_path, lettings.url, rules_text=RULES, retire_after=1) as watcher:
            await watcher.crawl()
            revision = watcher.store.revision()
            for layout in (in_a_script, cards, in_a_script):
                lettings.layout = layout
                assert (await watcher.crawl(times=2)).state == "ok"
                assert not watcher.changed_since(revision)
            lettings.flats[7]["price"] -= 20
            await watcher.crawl()
            assert watcher.changed_since(revision)
            assert watcher.prices == listed(lettings)
