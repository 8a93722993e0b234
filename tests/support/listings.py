"""The labelled listing pages kept beside the checkout, and their scorer."""

import importlib.util
import sys
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from lxml import etree

from tests.support import needs
from uwm.ontology import load_rules
from uwm.page import Page, parse_page


@cache
def scorer():
    """Return the corpus's own score.py as a module."""
    spec = importlib.util.spec_from_file_location("score", needs.shared("listings") / "score.py")
    sys.modules["score"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def domain_rules(domain):
    return load_rules(needs.shared("listings") / "rules" / f"{domain}.rules")


@dataclass(frozen=True)
class Listing:
    """One saved page and its label."""

    label: dict
    html: bytes

    @property
    def name(self):
        return self.label["id"]

    @property
    def url(self):
        return self.label["url"]

    @property
    def rules(self):
        return domain_rules(self.label["domain"])

    @property
    def site(self):
        """The name that all pages of one site share, whatever their subdomain or country."""
        return max(urlsplit(self.url).hostname.split("."), key=len)

    def specimen(self):
        """Return a fresh tree of the page, to be edited."""
        page = parse_page(self.html, self.url, self.label["encoding"])
        return Specimen(page, self._select(page, "records"), self._select(page, "optional"))

    def changed(self, change):
        """Return the Specimen after a change, and the same page as a crawl would receive it."""
        specimen = self.specimen()
        change(specimen)
        html = etree.tostring(specimen.page.root, method="html", encoding="unicode")
        return specimen, parse_page(html, self.url)

    def _select(self, page, which):
        heads = page.root.xpath(self.label[which]) if self.label.get(which) else []
        rests = [head.xpath(self.label.get("rest") or "*[false()]") for head in heads]
        return [
            [head, *(node for node in rest if not isinstance(node, str))]
            for head, rest in zip(heads, rests, strict=True)
        ]


@dataclass
class Specimen:
    """A page with the elements of each true record, and of each row that counts neither way."""

    page: Page
    records: list
    optional: list

    def f1(self, texts):
        """Return the scorer's `records` measure for the texts of some extracted records."""
        true, extra = _pair(self.records, texts)
        _, extra = _pair(self.optional, extra)
        return scorer().f1(true, true + len(extra), len(self.records))


def listings(only=""):
    """Return the pages whose names start with `only`."""
    return [Listing(*page) for page in scorer().pages(needs.shared("listings"), only)]


def recent_listings(only=""):
    """Return the same of the newer pages, which are labelled in the same way."""
    return [Listing(*page) for page in scorer().pages(needs.shared("cells") / "recent", only)]


def _pair(records, texts):
    """Return how many records have a text, and the texts that are left."""
    score = scorer()
    wanted = [score.text_of(_with_tails(record)) for record in records]
    left = [text or "" for text in texts]
    # Pairing by likeness is quadratic, and most texts are the same but for their spaces.
    squeezed = [text.replace(" ", "") for text in left]
    unpaired = []
    for text in wanted:
        if (key := text.replace(" ", "")) in squeezed:
            at = squeezed.index(key)
            del left[at], squeezed[at]
        else:
            unpaired.append({"text": text})
    taken = set(score.pair_up(unpaired, [{"text": text} for text in left]).values())
    paired = len(wanted) - len(unpaired) + len(taken)
    return paired, [text for at, text in enumerate(left) if at not in taken]


def _with_tails(record):
    if len(record) == 1:
        return record
    return [part for node in record for part in (node, node.tail or "")]
