"""The labelled pages about one item that are kept beside the checkout, scored in process."""

import gzip
import json
import re
import zlib
from typing import NamedTuple

from lxml import etree

from tests.support import needs
from tests.support.tables import scorer, shipped_rules
from uwm.page import parse_page
from uwm.wrapper import learn, parse_wrapper


def without_markup(root):
    """Remove schema.org, Open Graph and the data in scripts."""
    etree.strip_elements(root, "script", "meta", with_tail=False)
    etree.strip_attributes(root, "itemprop", "itemscope", "itemtype")


def without_names(root):
    """Replace classes and ids with generated ones, but for those that hide."""
    etree.strip_elements(root, "style", with_tail=False)
    for element in root.iter():
        for key, names in element.items():
            if key in ("class", "id"):
                element.set(key, " ".join(map(_generated, names.split())))
            elif re.fullmatch(r"data-[\w-]+", key):
                del element.attrib[key]


def _generated(name):
    return name if re.search("hid|sr-only|d-none", name) else f"css-{zlib.crc32(name.encode()):x}"


def without_landmarks(root):
    """Leave no tag that tells the title, the menus or the main part."""
    for element in root.iter("h1", "nav", "header", "footer", "main", "aside", "article"):
        element.tag = "div"


REMOVALS = {
    "as saved": (),
    "no markup": (without_markup,),
    "no markup or names": (without_markup, without_names),
    "no markup or landmarks": (without_markup, without_landmarks),
}


class LabelledItem(NamedTuple):
    label: dict
    html: bytes

    @property
    def rules(self):
        return shipped_rules(self.label["domain"])

    def page(self, removals=()):
        page = parse_page(self.html, self.label["url"])
        for remove in removals:
            remove(page.root)
        return page

    def figures(self, removals=()):
        """Score the row that a learned wrapper gives once it has been through its file."""
        page = self.page(removals)
        unaided = learn([page], self.rules)

        def extract(*flags):
            is_told = flags and unaided.kind != "item"
            wrapper = learn([page], self.rules, item=True) if is_told else unaided
            return parse_wrapper(str(wrapper), self.rules).extract(page)

        return scorer().score_item(self.label, self.html, extract)


def labelled_items():
    folder = needs.shared("cells") / "items"
    return [
        LabelledItem(
            json.loads(path.read_bytes()),
            gzip.decompress(next(folder.glob(f"pages/{path.stem}.*")).read_bytes()),
        )
        for path in sorted(folder.glob("labels/*.json"))
    ]
