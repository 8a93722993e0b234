"""Ways to describe an element's place in its record, the most lasting and readable first."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from uwm.page import Element
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.notation import KEYWORDS, NAME
from uwm.wrapper.fields.position import Part, Place, Step
from uwm.wrapper.fields.region import Region

_TELLING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "address", "time", "ins"})
_PLAIN_VALUE = re.compile(r"[A-Za-z][A-Za-z_ -]{1,40}")
_CLASS = re.compile(r"[\w-]+")
# Build tools make up names like css-1x2y3z, sc-bdVaJa and Card_price__a8Fz1 anew for each release.
_GENERATED = re.compile(r"\d[a-zA-Z]|\d{3}|[a-zA-Z]\d\d|^_|^(?:css|sc|jsx)-|[A-Z][a-z]?[A-Z]")
# These say how an element looks, and change with the design or the record's state.
_STYLING = hints.words(
    "col row flex grid block inline text font bold clearfix left right center active first last "
    "odd even m mt mb ml mr mx my p pt pb pl pr px py w h xs sm md lg xl items justify relative "
    "absolute truncate overflow group gap bg break line hover rounded grow shrink border shadow "
    "container wrapper lazy lazyload lazyloaded loaded"
)
_ANCESTORS = 4  # levels up at which a landmark is looked for
_CLASSES = 3  # tried for each element


def descriptions(
    region: Region, element: Element | None, part: Part | None, name: str
) -> Iterator[Place]:
    """Yield places that lead to `element`, though perhaps to others too. `name` is the rule's."""
    lineage = region.lineage(element)
    if not lineage:
        yield Place((), part)
        return
    seen: set[tuple[Step, ...]] = set()
    for paths in (_named, _plain, _counted):
        places = [Place(steps) for steps in paths(region, lineage, name) if steps not in seen]
        seen.update(place.steps for place in places)
        broad = []
        for place in places:
            if len(list(islice(place.select(region), 2))) > 1:
                broad.append(place)
            else:
                yield place._replace(part=part)
        yield from (place._replace(part=part) for place in broad)


def _named(region: Region, lineage: list[Element], name: str) -> Iterator[tuple[Step, ...]]:
    """Yield paths by meaningful tags, attributes and classes."""
    element, *above = lineage
    own = _landmarks(region, element, name)
    yield from ((step,) for step in own)
    for ancestor in above[:-1][:_ANCESTORS]:
        for landmark in _landmarks(region, ancestor, name):
            yield landmark, (own[0] if own else Step(_tag(element)))


def _plain(region: Region, lineage: list[Element], name: str) -> Iterator[tuple[Step, ...]]:
    """Yield paths by tags alone, then by classes that are made up or about looks."""
    path = tuple(Step(_tag(element), is_child=True) for element in reversed(lineage))
    for start in range(len(path) - 1, -1, -1)[:3]:
        if start < len(path) - 1 or path[start].tag not in ("div", "span"):
            yield (path[start]._replace(is_child=False), *path[start + 1 :])
    for level, element in enumerate(lineage[:2]):
        for class_name in _classes(element.get("class", ""), name)[1]:
            yield (Step(_tag(element), (class_name,)), *path[len(path) - level :])


def _counted(region: Region, lineage: list[Element], name: str) -> Iterator[tuple[Step, ...]]:
    """Yield paths that count siblings: from the nearest landmark, and from the record."""
    for from_end in (False, True):
        steps: tuple[Step, ...] = ()
        for element in lineage:
            if steps:
                yield from ((mark, *steps) for mark in _landmarks(region, element, name)[:1])
            namesakes = region.namesakes(element)
            number = namesakes.index(element) + 1
            if from_end and not steps:
                number -= len(namesakes) + 1
            counted = len(namesakes) > 1 or not steps
            steps = (Step(_tag(element), number=number if counted else 0, is_child=True), *steps)
            if len(steps) <= 3:
                yield (steps[0]._replace(is_child=False), *steps[1:])
        yield steps


def _landmarks(region: Region, element: Element, name: str) -> list[Step]:
    """Return tests of the element that mean something to a person."""
    tag = _tag(element)
    steps = [Step(tag)] if tag in _TELLING_TAGS else []
    steps += [
        Step(tag, attributes=((attribute, value),))
        for attribute, value in element.items()
        if hints.NAMING_ATTRIBUTE.match(attribute)
        and NAME.fullmatch(attribute)
        and _PLAIN_VALUE.fullmatch(value)
    ]
    steps += [Step(tag, (c,)) for c in _classes(element.get("class", ""), name)[0]]
    if tag == "td":
        steps.append(Step(tag, number=region.namesakes(element).index(element) + 1))
    return steps


@lru_cache(maxsize=1024)
def _classes(attribute: str, name: str) -> tuple[list[str], list[str]]:
    """Return the best of the meaningful classes, and of the others."""
    meaningful: list[str] = []
    others: list[str] = []
    for class_name in filter(_CLASS.fullmatch, attribute.split()):
        styling = class_name.partition("-")[0] in _STYLING
        (others if styling or _GENERATED.search(class_name) else meaningful).append(class_name)
    for classes in (meaningful, others):
        classes.sort(key=lambda c: hints.words(c).isdisjoint(hints.words(name)))
    return meaningful[:_CLASSES], others[: 2 * _CLASSES]


def _tag(element: Element) -> str:
    tag = str(element.tag)
    return tag if NAME.fullmatch(tag) and tag not in KEYWORDS else "*"
