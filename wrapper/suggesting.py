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
from uwm.wrapper.fields import Region
from uwm.wrapper.learner import learn
from uwm.wrapper.records.outline import share, spread

_SAMPLE = 12  # records
_ENOUGH = 0.35  # points
_UNUSED = 0.1  # points off for each value or topic that a set expects and the page lacks
# What a page of such things calls itself. It counts for any set that has this attribute.
_TOPICS = {
    "salary": re.compile(
        r"\bjobs?\b|career|vacan[ct]|stellen|emploi|empleo|\bvagas|lavoro|vacature|prac[ae]\b"
        r"|ваканс|робота|работа|وظائف|求人|招聘|职位|職缺|채용"
    ),
    "mileage": re.compile(
        r"\bcars?\b|vehicle|gebrauchtw|voiture|coches|carros|\bautos?\b|авто|سيارات|中古車|二手车"
    ),
    "beds": re.compile(
        r"apartment|\bflats\b|propert(?:y|ies)|real.estate|\bhomes\b|\bhouses\b|wohnung|immobil"
        r"|inmueble|im[oó]ve|woning|mieszka|квартир|недвижим|عقار|賃貸|二手房"
    ),
}


def suggest_rule_set(
    page: Page, candidates: Mapping[str, Rules] | None = None, timeout: float = MATCH_SECONDS
) -> str | None:
    """Return the name of the rules that best fit a page's records, or None if none do.

    The candidates are the shipped sets unless others are given. The earlier one wins a tie.
    """
    if candidates is None:
        candidates = {name: load_rules(name) for name in shipped_rule_sets()}
    scores = {name: _fit(page, rules, timeout) for name, rules in candidates.items()}
    return max((n for n in scores if scores[n] >= _ENOUGH), key=scores.__getitem__, default=None)


def _fit(page: Page, rules: Rules, timeout: float) -> float:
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
            points.append(filled if filled > 0.3 else -_UNUSED)
        elif not (rule.datatype.is_structural or rule.extra):
            # Something like a year or a postcode turns up in most kinds of list.
            points.append(_UNUSED * filled)
    heading = _heading(page)
    topics = [_TOPICS[rule.name] for rule in rules if rule.name in _TOPICS]
    sums = [rule.name for rule in rules if rule.datatype is Datatype.MONEY]
    if sums and all(row[name] is None for row in rows for name in sums):
        points = [min(each, _UNUSED) for each in points]  # Trails have miles too, but no price.
    return sum(points) + sum(1 if topic.search(heading) else -_UNUSED for topic in topics)


def _named(rule: Rule, regions: Sequence[Region], names: Sequence[str]) -> float:
    pairs = zip(regions, names, strict=True)
    return fmean([rule.is_named_by(f"{each} {region.text[:500]}") for region, each in pairs] or [0])


def _heading(page: Page) -> str:
    titles = page.root.iter("title", "h1") if page.data is None else ()
    texts = ("".join(map(str, each.itertext()))[:200] for each in titles)
    return " ".join([unquote(page.url or "").replace("_", " "), *texts]).lower()
