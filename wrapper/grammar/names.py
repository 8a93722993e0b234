"""The conditions that a grammar could put on a start tag, and what each costs in bits.

A name that a person chose is cheap. One that a build tool made up is dear, as any random string
is, and it will change with the site's next release; so the shortest grammar avoids it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from uwm.wrapper.grammar.symbols import Attribute
from uwm.wrapper.records.cues import Marks, marks_of_names
from uwm.wrapper.records.outline import Node

CHOSEN = 8.0
INCIDENTAL = 20.0
GENERATED = 48.0

_PART = re.compile(r"[^\W_]+")
_RANDOM = re.compile(
    r".*\d{2}.*|.*\d[a-zA-Z].*|(?=.{5,8}$).*(?:[b-df-hj-np-tv-xz]{5}|[A-Z][a-z]?[A-Z]|[A-Z]$).*"
)
_MADE_BY_TOOL = re.compile(r"(?:css|sc|jsx|jss|svelte|ng|emotion|astro|data-v)-|_ng")
_LOOKS_OR_STATE = re.compile(
    r".*[\d:\[/].*|.{1,2}|-?[mpwh][trblxy]?-.*|(?:is|has|text|bg|flex|border|justify|items|col)-.*"
    r"|.*(?:odd|even|first|last|active|selected|premium|featured|sponsored|new|sale|stock|loaded)"
    r"|flex|grid|block|relative|border|clearfix|clear|left|right|container|wrapper|row|col|group",
    re.IGNORECASE,
)
_NAMING_ATTRIBUTE = re.compile(r"id|role|item(?:type|prop)|data-(?:test|qa|cy|auto|name|comp).*")
_UNTELLING = frozenset({"class", "style", "href", "src", "title", "alt", "onclick"})
_LONGEST = 60


def conditions(node: Node) -> dict[Attribute, float]:
    """Return each condition that a node's start tag meets, with its cost."""
    found = dict(_class_conditions(node.classes))
    for name, value in node.element.items():
        found.update(_attribute_conditions(name, value if len(value) <= _LONGEST else ""))
    return found


@lru_cache(maxsize=4096)
def _class_conditions(classes: str) -> tuple[tuple[Attribute, float], ...]:
    # People write an element's own name first, and its looks and state after it.
    return tuple(
        (attribute, cost + min(at, 4) / 2)
        for at, word in enumerate(classes.split())
        for attribute, cost in _named("class", word)
    )


@lru_cache(maxsize=4096)
def _attribute_conditions(name: str, value: str) -> tuple[tuple[Attribute, float], ...]:
    if name in _UNTELLING:
        return () if name != "href" else ((Attribute(name), CHOSEN),)
    if _MADE_BY_TOOL.match(name):
        return ((Attribute(name), GENERATED),)
    is_naming = _NAMING_ATTRIBUTE.fullmatch(name)
    is_key = name.startswith("data-") and name.endswith("id") and not is_naming
    found = [(Attribute(name), CHOSEN + 4 if is_key or name == "itemscope" else INCIDENTAL + 2)]
    if value := value.strip():
        extra = 1 if is_naming else INCIDENTAL - CHOSEN + 4
        found += [(attribute, cost + extra) for attribute, cost in _named(name, value)]
    return tuple(found)


def _named(name: str, value: str) -> Iterator[tuple[Attribute, float]]:
    """Yield the name itself and, if it ends in a hash or a number, the stem that will last."""
    random = next((part for part in _PART.finditer(value) if _RANDOM.fullmatch(part[0])), None)
    if _MADE_BY_TOOL.match(value):
        yield Attribute(name, value), GENERATED
    elif random is None:
        yield Attribute(name, value), _cost(value)
    else:
        yield Attribute(name, value), GENERATED
        stem = value[: random.start()] or re.sub(r"\d+$", "", value)
        if sum(map(str.isalpha, stem)) >= 4 and stem != value:
            yield Attribute(name, stem, is_prefix=True), _cost(stem) + 4


def _cost(word: str) -> float:
    if _LOOKS_OR_STATE.fullmatch(word):
        return INCIDENTAL
    return CHOSEN - 3 * (Marks.RECORD in marks_of_names(word))
