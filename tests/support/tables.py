"""The tables that the shipped rule sets give on the labelled listing pages, scored in process."""

import importlib.util
import sys
import zlib
from functools import cache

from tests.support import needs
from tests.support.listings import listings, recent_listings
from uwm.errors import InputError
from uwm.ontology import load_rules
from uwm.page import parse_page
from uwm.wrapper import learn


@cache
def scorer():
    """Return the corpus's own score.py as a module, less the cost of comparing a text twice."""
    spec = importlib.util.spec_from_file_location("cells", needs.shared("cells") / "score.py")
    sys.modules["cells"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.listings.trigrams = cache(module.listings.trigrams)
    module.alike = cache(module.alike)
    pair_up = module.listings.pair_up

    @cache
    def pair_texts(*sides):
        return _pair_equals_first(pair_up, *sides)

    module.listings.pair_up = lambda *sides: pair_texts(
        *(tuple(row.get("text") or "" for row in rows) for rows in sides)
    )
    return module


def _pair_equals_first(pair_up, truth, got):
    """Pairing by likeness is quadratic, and most texts are the same but for their spaces."""
    free = {}
    for j, text in enumerate(got):
        free.setdefault(text.replace(" ", ""), []).append(j)
    pairs = {
        i: js.pop(0) for i, text in enumerate(truth) if (js := free.get(text.replace(" ", "")))
    }
    left = [i for i in range(len(truth)) if i not in pairs]
    others = sorted(j for js in free.values() for j in js)
    rest = pair_up([{"text": truth[i]} for i in left], [{"text": got[j]} for j in others])
    return pairs | {left[i]: others[j] for i, j in rest.items()}


@cache
def shipped_rules(domain):
    """Return the shipped rules for a label's domain, or the default ones if it has none."""
    name = scorer().RULE_SETS.get(domain)
    return load_rules(name) if name else load_rules()


def labelled_pages(only=""):
    """Return the listing pages whose names start with `only`, old and recent."""
    return [*listings(only), *recent_listings(only)]


def is_held_out(listing):
    """Whether a page's site is in the quarter that the features were not written for."""
    return zlib.crc32(listing.site.encode()) % 4 == 0


def score(listing):
    """Return the scorer's figures for one page."""
    page = parse_page(listing.html, listing.url)
    rules = shipped_rules(listing.label["domain"])

    def extract(*flags):
        examples = dict(flag.split("=", 2)[1:] for flag in flags if flag != "--all")
        try:
            wrapper = learn([page], rules, examples=examples, all_columns="--all" in flags)
        except InputError:
            return [{}]  # a wrong row, so that a refusal is not taken for "no records"
        return wrapper.extract(page)

    return scorer().score_list(listing.label, listing.html, extract)
