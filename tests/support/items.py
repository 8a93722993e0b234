"""The labelled pages about one item that are kept beside the checkout, scored in process."""

import gzip
import json

from tests.support import needs
from tests.support.tables import scorer, shipped_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper


def item_figures():
    """Return the scorer's figures for each page by its name, through the wrapper's file."""
    folder = needs.shared("cells") / "items"
    labels = [json.loads(path.read_bytes()) for path in sorted(folder.glob("labels/*.json"))]
    return {
        label["id"]: _figures(label, next(folder.glob(f"pages/{label['id']}.*")))
        for label in labels
    }


def _figures(label, path):
    html, rules = gzip.decompress(path.read_bytes()), shipped_rules(label["domain"])
    page = parse_page(html, label["url"])
    unaided = learn([page], rules)

    def extract(*flags):
        is_told = flags and unaided.kind != "item"
        wrapper = learn([page], rules, item=True) if is_told else unaided
        return parse_wrapper(str(wrapper), rules).extract(page)

    return scorer().score_item(label, html, extract)
