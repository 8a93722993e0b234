"""What the names in a start tag are: chosen by a person, about looks, or made up by a tool."""

import re
from functools import lru_cache

from uwm.page.parsing import Element

NAMING_ATTRIBUTE = re.compile(
    r"itemprop|data-(?:test|qa|e2e|aut[o-]|mark|role|comp|tn-|(?:at|cy|name|field|parameter)$)"
)
"""Attributes in which sites name the parts of their templates, mostly for their own tests."""
FILLERS = frozenset(
    {"name", "text", "txt", "value", "number", "amount", "link", "title", "label", "info", "item"}
    | {"wrap", "wrapper", "container", "content", "inner", "root", "main", "block", "box"}
)
"""Words in names that do not say what an element is about."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
_PART = re.compile(r"[^\W_]+")
_RANDOM = re.compile(
    r".*\d{2}.*|.*\d[a-zA-Z].*|(?=.{5,8}$).*(?:[b-df-hj-np-tv-xz]{5}|[A-Z][a-z]?[A-Z]|[A-Z]$).*"
)
_TOOL_PREFIX = re.compile(r"(?:css|sc|jsx|jss|svelte|ng|emotion|astro|data-v)-|_ng")
_LOOKS_OR_STATE = re.compile(
    r".*[\d:\[/].*|.{1,2}|-?[mpwh][trblxy]?-.*|(?:is|has|text|bg|flex|border|justify|items|col)-.*"
    r"|.*(?:odd|even|first|last|active|selected|premium|featured|sponsored|new|sale|stock|loaded)"
    r"|flex|grid|block|relative|border|clearfix|clear|left|right|container|wrapper|row|col|group",
    re.IGNORECASE,
)
_UTILITY = re.compile(r"[:\[/]|^-?[a-z]{1,2}(?:-[a-z]{2})?-[\d.]+$|^(?:grid|place|items|justify)-")
_SHORTEST_STEM = 4  # letters


@lru_cache(maxsize=4096)
def is_generated(name: str) -> bool:
    """Whether a build tool or a counter made it: `css-1x2y3z`, `Card_price__a8Fz1`, `post-1234`.

    Such a name changes with the site's next release, or from one record to the next.
    """
    return bool(_TOOL_PREFIX.match(name)) or any(map(_RANDOM.fullmatch, _PART.findall(name)))


@lru_cache(maxsize=4096)
def lasting_stem(name: str) -> str:
    """Return the start that a person chose for a generated name, as `Card_price__`, or nothing."""
    random = next((part for part in _PART.finditer(name) if _RANDOM.fullmatch(part[0])), None)
    if random is None or _TOOL_PREFIX.match(name):
        return ""
    stem = name[: random.start()] or re.sub(r"\d+$", "", name)
    return stem if sum(map(str.isalpha, stem)) >= _SHORTEST_STEM and stem != name else ""


@lru_cache(maxsize=4096)
def is_styling(name: str) -> bool:
    """Whether a class says how an element looks or what state it is in, not what it holds."""
    return _LOOKS_OR_STATE.fullmatch(name) is not None


@lru_cache(maxsize=4096)
def name_words(names: str) -> tuple[str, ...]:
    """Split identifiers into lower-case words: `oldPrice` has `old` and `price`."""
    return tuple(word.lower() for word in _WORD.findall(names))


def markup_names(element: Element) -> str:
    """Return its classes, its id and the values of its naming attributes, with spaces between."""
    return " ".join([value for name, value in element.items() if _is_naming(name)])


@lru_cache(maxsize=4096)
def own_words(names: str) -> str:
    """Return what some names say of their own element, with bars between the names.

    Of `card__price--old` that is `price old`, and of `Price_value__a8Fz1` it is `price`.
    """
    return " | ".join(filter(None, map(_own_words, names.split())))


@lru_cache(maxsize=8192)
def _own_words(name: str) -> str:
    if _TOOL_PREFIX.match(name) or _UTILITY.search(name):
        return ""
    lasting = lasting_stem(name) or name
    if lasting == name and is_generated(name):
        # The `Km` of `xKm3Fz` is chance.
        return " ".join([word for word in name_words(name) if len(word) >= _SHORTEST_STEM])
    is_module = lasting != name and lasting.endswith(("__", "--"))
    element, _, modifier = (lasting, "", "") if is_module else lasting.partition("--")
    levels = [name_words(each) for each in re.split("_+|--" if is_module else "__", element)]
    own = next((words for words in reversed(levels) if not FILLERS.issuperset(words)), ())
    return " ".join((*(own or name_words(element)), *name_words(modifier)))


@lru_cache(maxsize=4096)
def _is_naming(attribute: str) -> bool:
    return attribute in ("class", "id") or NAMING_ATTRIBUTE.match(attribute) is not None
