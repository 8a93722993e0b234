"""A position: the places in a record where an attribute is looked for, in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from uwm.page import Element
from uwm.wrapper.fields.region import Region

T = TypeVar("T")


class Part(NamedTuple):
    """Less than a whole element: its own text, one of its lines, or one match of the rule."""

    kind: Literal["text", "line", "match"]
    number: int = 0
    """Counts from 1, or back from -1."""

    def __str__(self) -> str:
        return f"::{self.kind}({self.number})" if self.number else f"::{self.kind}"


class Step(NamedTuple):
    """A test of one element."""

    tag: str = "*"
    classes: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str | None], ...] = ()
    number: int = 0
    """Its rank among the siblings with its tag: from 1, or back from -1. 0 is any."""
    is_child: bool = False
    """Whether it lies directly in the previous step's element, or else directly in the record."""

    def __str__(self) -> str:
        tests = [f".{name}" for name in self.classes]
        tests += [f"[{name}={_quoted(v)}]" if v else f"[{name}]" for name, v in self.attributes]
        tag = "" if self.tag == "*" and tests else self.tag
        number = f":{self.number}" if self.number else ""
        return f"{'> ' if self.is_child else ''}{tag}{''.join(tests)}{number}"

    def accepts(self, element: Element, region: Region) -> bool:
        """Whether the element passes, leaving aside what is around it."""
        for name in self.classes:
            classes = element.get("class")
            if not classes or name not in classes or name not in classes.split():
                return False
        for name, value in self.attributes:
            found = element.get(name)
            if found is None or (value and found != value):
                return False
        if self.tag != "*" and element.tag != self.tag:
            return False
        return not self.number or nth(region.namesakes(element), self.number) == [element]


class Place(NamedTuple):
    """Elements of a record, chosen as by a CSS selector. With no steps, the record itself."""

    steps: tuple[Step, ...] = ()
    part: Part | None = None

    def __str__(self) -> str:
        return f"{' '.join(map(str, self.steps)) or 'record'}{self.part or ''}"

    def select(self, region: Region) -> Iterator[Element | None]:
        """Yield the elements in page order. None stands for the whole record."""
        if not self.steps:
            yield None
            return
        last = self.steps[-1]
        alone = len(self.steps) == 1 and not last.is_child
        hint = last.classes[0] if last.classes else ""
        for top in region.elements:
            for element in top.iter(last.tag):
                # Most elements fail this, and it saves them a call.
                if hint and hint not in element.get("class", ""):
                    continue
                if last.accepts(element, region) and (alone or self._follows(element, region)):
                    yield element

    def _follows(self, element: Element, region: Region) -> bool:
        """Whether the earlier steps lead to an element that passes the last."""
        lineage = region.lineage(element)
        reached = [0]
        for step, later in zip(self.steps[-2::-1], self.steps[::-1], strict=False):
            above = range(reached[0] + 1, len(lineage))
            reached = [
                level
                for level in above
                if (not later.is_child or level - 1 in reached)
                and step.accepts(lineage[level], region)
            ]
            if not reached:
                return False
        return not self.steps[0].is_child or reached[-1] == len(lineage) - 1


@dataclass(frozen=True)
class Position:
    """Where an attribute lies. The first of `places` that gives a value wins."""

    places: tuple[Place, ...] = ()
    anywhere: bool = True
    """Whether a record that has none of the places is searched all over."""
    excepted: tuple[Place, ...] = ()
    """What that search passes over, such as the postage."""

    def __str__(self) -> str:
        words = [str(place) for place in self.places]
        if self.anywhere:
            excepted = ", ".join(map(str, self.excepted))
            words.append(f"anywhere except {excepted}" if excepted else "anywhere")
        return ", ".join(words) or "nowhere"


def nth(items: list[T], number: int) -> list[T]:
    """Return a list of just the item with this number, from 1 or back from -1, if there is one."""
    index = number - 1 if number > 0 else len(items) + number
    return items[index : index + 1] if index >= 0 else []


def _quoted(value: str) -> str:
    return value if value.replace("-", "").replace("_", "").isalnum() else f'"{value}"'
