"""Which finder serves which rule."""

from collections.abc import Mapping

from uwm.ontology import Datatype, Rule, Rules
from uwm.page import Element
from uwm.wrapper.fields.finder import Finder
from uwm.wrapper.fields.images import ImageFinder
from uwm.wrapper.fields.links import LinkFinder
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.titles import TitleFinder
from uwm.wrapper.fields.values import ValueFinder


def positioned(rules: Rules) -> list[Rule]:
    """Return the rules that have a position. Titles come first, since they help to find links."""
    kept = [rule for rule in rules if rule.datatype not in (Datatype.TEXT, Datatype.BOOLEAN)]
    return sorted(kept, key=lambda rule: rule.datatype is not Datatype.TITLE)


def finder_for(rule: Rule, titles: Mapping[Region, Element | None], timeout: float) -> Finder:
    """Return the finder for a rule's datatype."""
    match rule.datatype:
        case Datatype.TITLE:
            return TitleFinder()
        case Datatype.LINK:
            return LinkFinder(titles)
        case Datatype.IMAGE:
            return ImageFinder()
        case _:
            return ValueFinder(rule, timeout)
