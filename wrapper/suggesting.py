"""Which of some rule sets fits a page best."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from urllib.parse import unquote

from uwm.ontology import Datatype, Rule, Rules, load_rules
from uwm.ontology.rule_sets import shipped_rule_sets
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.page.classes import markup_names
from uwm.page.embedded import linked_data
from uwm.wrapper.fields import Region
from uwm.wrapper.learner import learn
from uwm.wrapper.records.outline import share, spread

_SAMPLE = 12  # records
_ENOUGH = 0.35  # points
_UNUSED = 0.1  # points off for each value or topic that a set expects and the page lacks
# What a page of such things calls itself. It counts for any set that has this attribute.
_TOPICS = {
    "salary": re.compile(
        r"\bjob(?:s|posting)?\b|career|vacan[ct]|stellen|emploi|empleo|\bvagas|lavoro|vacature|prac[ae]\b"
        r"|ваканс|робота|работа|وظائف|求人|招聘|职位|職缺|채용"
    ),
    "mileage": re.compile(
        r"\bcars?\b|vehicle|gebrauchtw|voiture|coches|carros|\bautos?\b|авто|سيارات|中古車|二手车"
    ),
    "beds": re.compile(
        r"apartment|\bflats\b|propert(?:y|ies)|real.?estate|\bhomes\b|\bhouses\b|wohnung|immobil"
        r"|inmueble|im[oó]ve|woning|mieszka|квартир|недвижим|عقار|賃貸|二手房"
    ),
}
# Only a shop has one, and the names in its markup are English in every country.
_CART = re.compile(r"(?<![a-z])(?:cart|basket)(?![a-z])|[a-z](?:Cart|Basket)(?![a-z])")
_FEED_ROOTS = ("rss", "feed", "rdf:rdf", "urlset", "sitemapindex")


def is_feed(page: Page) -> bool:
    """Whether the page is a feed or a sitemap, which lead to articles and are no list of cells."""
    return page.data is None and any(top.tag in _FEED_ROOTS for top in page.root.iterfind("*/*"))


def suggest_rule_set(
    page: Page, candidates: Mapping[str, Rules] | None = None, timeout: float = MATCH_SECONDS
) -> str | None:
    """Return the name of the rules that best fit a page's records, or None if none do.

    The candidates are the shipped sets unless others are given. The earlier one wins a tie.
    """
    if candidates is None:
        candidates = {name: load_rules(name) for name in shipped_rule_sets()}
    topics = _topics(page)
    scores = {name: _fit(page, rules, topics, timeout) for name, rules in candidates.items()}
    return max((n for n in scores if scores[n] >= _ENOUGH), key=scores.__getitem__, default=None)


def _fit(page: Page, rules: Rules, topics: Mapping[str, float], timeout: float) -> float:
    """Return about a point for each value that the records have, and for naming the topic."""
    wrapper = learn([page], rules, timeout=timeout)
    if not (rows := wrapper.extract(page, timeout=timeout)):
        return 0
    regions = spread(wrapper.regions(page), _SAMPLE)
    names = [" ".join(map(markup_names, region.iter())) for region in regions]
    points = []
    for rule in rules:
        filled = share([row[rule.name] not in (None, False) for row in rows])
        if rule.datatype is Datatype.MONEY:
            # Any sum would do for any `money` rule, so its name has to count too.
            points.append(0.5 * filled + 0.5 * _named(rule, regions, names))
        elif rule.datatype is Datatype.QUANTITY:
            # A number that never varies, as on a page with one record, may be a chance match.
            varies = len({row[rule.name] for row in rows} - {None}) > 1
            points.append(-_UNUSED if filled <= 0.3 else filled if varies else filled / 4)
        elif not (rule.datatype.is_structural or rule.extra):
            # Something like a year or a postcode turns up in most kinds of list.
            points.append(_UNUSED * filled)
    sums = [rule.name for rule in rules if rule.datatype is Datatype.MONEY]
    if sums and all(row[name] is None for row in rows for name in sums):
        points = [min(each, _UNUSED) for each in points]  # Trails have miles too, but no price.
    return sum(points) + sum(topics.get(rule.name, 0) for rule in rules)


def _named(rule: Rule, regions: Sequence[Region], names: Sequence[str]) -> float:
    pairs = zip(regions, names, strict=True)
    return fmean([rule.is_named_by(f"{each} {region.text[:500]}") for region, each in pairs] or [0])


def _topics(page: Page) -> dict[str, float]:
    """Return the points that the page's own words give to a set with each attribute."""
    heading, has_cart = unquote(page.url or "").replace("_", " "), False
    if page.data is None:
        titles = ("".join(map(str, e.itertext()))[:200] for e in page.root.iter("title", "h1"))
        types = (str(thing.get("@type")) for thing in linked_data(page))
        heading = " ".join([heading, *titles, *types])
        has_cart = any(_CART.search(markup_names(element)) for element in page.root.iter())
    points = {name: 1 if it.search(heading.lower()) else -_UNUSED for name, it in _TOPICS.items()}
    return points | {"sold_out": 0.5 * has_cart}
