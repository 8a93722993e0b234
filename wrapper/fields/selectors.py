"""Selectors, which say where in a record a column lies. They are written much as in CSS."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeVar

from uwm.page import Element, visible_text
from uwm.wrapper.fields.region import Region

T = TypeVar("T")

NAME = re.compile(r"[^\W\d][\w-]*")
ATTRIBUTE = re.compile(r"[^\W\d][\w:-]*")
CLASS = re.compile(r"[\w-]+")
KEYWORDS = ("anywhere", "except", "nowhere", "record")

PARTS = {
    "text": ("", "number"),
    "tail": ("",),
    "line": ("number",),
    "alt": ("",),
    "attr": ("text",),
    "link": ("",),
    "image": ("",),
    "after": ("text",),
    "before": ("text",),
    "split": ("text, number",),
    "match": ("number",),
    "number": ("number",),
    "nth": ("number",),
}
"""The kinds of part, and the arguments that each may take."""


class Part(NamedTuple):
    """A step from an element to less than all its text, such as one line of it."""

    kind: str
    number: int = 0
    """Counts from 1, or back from -1."""
    text: str = ""

    def __str__(self) -> str:
        arguments = [quoted(self.text)] if self.text else []
        arguments += [str(self.number)] if self.number else []
        return f"::{self.kind}({', '.join(arguments)})" if arguments else f"::{self.kind}"


class AttributeTest(NamedTuple):
    """`[name]`, `[name=value]`, or `[name*=value]` for a value that is only part of it."""

    name: str
    value: str = ""
    is_partial: bool = False

    def __str__(self) -> str:
        value = self.value if CLASS.fullmatch(self.value) else quoted(self.value)
        return f"[{self.name}{'*' * self.is_partial}={value}]" if self.value else f"[{self.name}]"


class Step(NamedTuple):
    """A test of one element."""

    tag: str = "*"
    classes: tuple[str, ...] = ()
    attributes: tuple[AttributeTest, ...] = ()
    rank: int = 0
    """Its rank among the siblings with its tag: from 1, or back from -1. 0 is any."""
    combinator: str = ""
    """How it lies to the previous step's element: within it, directly within (>), or next (+)."""
    has: "Step | None" = None
    contains: str = ""

    def __str__(self) -> str:
        tests = "".join([*(f".{name}" for name in self.classes), *map(str, self.attributes)])
        tag = "" if self.tag == "*" and tests else self.tag
        tests += f":has({self.has})" if self.has else ""
        tests += f":contains({quoted(self.contains)})" if self.contains else ""
        tests += f":{self.rank}" if self.rank else ""
        return f"{self.combinator} {tag}{tests}".lstrip()


class Selector(NamedTuple):
    """Some elements of a record, and a part of each. With no steps, the record itself."""

    steps: tuple[Step, ...] = ()
    parts: tuple[Part, ...] = ()

    def __str__(self) -> str:
        return (" ".join(map(str, self.steps)) or "record") + "".join(map(str, self.parts))


@dataclass(frozen=True)
class Position:
    """Where an attribute lies. The first of `selectors` that gives a value wins."""

    selectors: tuple[Selector, ...] = ()
    anywhere: bool = True
    """Whether a record in which they select nothing is searched all over."""
    excepted: tuple[Selector, ...] = ()
    """What that search passes over, such as the postage."""

    def __str__(self) -> str:
        words = [str(selector) for selector in self.selectors]
        if self.anywhere:
            excepted = ", ".join(map(str, self.excepted))
            words.append(f"anywhere except {excepted}" if excepted else "anywhere")
        return ", ".join(words) or "nowhere"


Select = Callable[[Region], Iterable[Element | None]]
"""Gives a record's selected elements in page order. None stands for the whole record."""

_Filter = Callable[[Iterable[Element], Region], Iterable[Element]]


@lru_cache(maxsize=2048)
def compile_selector(selector: Selector) -> Select:
    """Return the function that runs a selector's steps."""
    if not selector.steps:
        return lambda _: (None,)
    first, *later = selector.steps
    select = _first_step(first)
    for step in later:
        select = _later_step(select, step)
    for part in selector.parts:
        if part.kind == "nth":
            return lambda region: nth(select(region), part.number)
    return select


def nth(items: Iterable[T], number: int) -> list[T]:
    """Return a list of just the item with this number, from 1 or back from -1, if there is one."""
    if number > 0:
        return list(islice(items, number - 1, number))
    return list(items)[::-1][-number - 1 : -number]


def _first_step(step: Step) -> Callable[[Region], Iterable[Element]]:
    tag, keep = step.tag, _filter(step)
    if step.combinator:
        return lambda region: keep((e for e in region.elements if tag in ("*", e.tag)), region)
    if step.rank:
        keep = _filter(step._replace(rank=0))
        return lambda region: keep(region.ranked(tag, step.rank), region)
    if step == Step(tag):
        return lambda region: region.iter(tag)
    if step != Step(tag, step.classes[:1]):
        return lambda region: keep(region.iter(tag), region)
    [name] = step.classes

    # Most steps are a tag with one class, so this spares them the general test.
    def with_class(region: Region) -> Iterator[Element]:
        for each in region.iter(tag):
            classes = each.get("class")
            if classes and name in classes and (name == classes or name in classes.split()):
                yield each

    return with_class


def _later_step(
    select: Callable[[Region], Iterable[Element]], step: Step
) -> Callable[[Region], Iterable[Element]]:
    tag, keep = step.tag, _filter(step)

    def children(region: Region) -> Iterator[Element]:
        for outer in select(region):
            yield from outer.iterchildren(tag)

    def neighbours(region: Region) -> Iterator[Element]:
        for before in select(region):
            after = before.getnext()
            is_inside = before.getparent() is not region.parent or after in region.elements
            if after is not None and is_inside and tag in ("*", after.tag):
                yield after

    def descendants(region: Region) -> Iterator[Element]:
        seen = set()
        for outer in select(region):
            if outer not in seen:
                for inner in outer.iterdescendants(tag):
                    if inner not in seen:
                        seen.add(inner)
                        yield inner

    reach = {">": children, "+": neighbours, "": descendants}[step.combinator]
    return lambda region: keep(reach(region), region)


def _filter(step: Step) -> _Filter:
    """Return the function that keeps those that pass, of elements that have the step's tag."""
    if not (step.classes or step.attributes or step.rank or step.has or step.contains):
        return lambda elements, _: elements
    # Most elements fail on their first class or attribute, so that test is made quick.
    name, hint = ("class", step.classes[0]) if step.classes else ("class", "")
    if step.attributes and not hint:
        name, hint = step.attributes[0][:2]
    return lambda elements, region: (
        each for each in elements if hint in each.get(name, "") and _passes(each, step, region)
    )


def _passes(element: Element, step: Step, region: Region) -> bool:
    for name in step.classes:
        if name not in element.get("class", "").split():
            return False
    for name, value, is_partial in step.attributes:
        found = element.get(name)
        if found is None or (value and (value not in found if is_partial else value != found)):
            return False
    if step.rank and step.rank not in region.ranks(element):
        return False
    inner = step.has
    if inner and not any(_passes(e, inner, region) for e in element.iterdescendants(inner.tag)):
        return False
    return not step.contains or step.contains in visible_text(element)


def quoted(text: str) -> str:
    """Return a text in quotes, as a wrapper file has it."""
    # A site chooses these texts, and the file is shown on terminals.
    return json.dumps(text, ensure_ascii=not text.isprintable())
