"""A position: the places in a record where an attribute is looked for, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from uwm.page import Element
from uwm.wrapper.fields.region import Region

T = TypeVar("T")


class Part(NamedTuple):
    """Less than a whole element: its own text, its `alt`, one line, or one match of the rule."""

    kind: Literal["text", "alt", "line", "match"]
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

    def among(self, elements: Iterable[Element], region: Region) -> Iterator[Element]:
        """Yield those that pass, of elements that have the step's tag."""
        # Most elements fail on their first class or attribute, so that test is made quick.
        name, hint = ("class", self.classes[0]) if self.classes else ("", "")
        if self.attributes and not hint:
            name, hint = self.attributes[0][0], self.attributes[0][1] or ""
        for element in elements:
            if (not hint or hint in element.get(name, "")) and self._accepts(element, region):
                yield element

    def _accepts(self, element: Element, region: Region) -> bool:
        for name in self.classes:
            if name not in element.get("class", "").split():
                return False
        for name, value in self.attributes:
            found = element.get(name)
            if found is None or (value and found != value):
                return False
        return not self.number or region.is_nth(element, self.number)


class Place(NamedTuple):
    """Elements of a record, chosen as by a CSS selector. With no steps, the record itself."""

    steps: tuple[Step, ...] = ()
    part: Part | None = None

    def __str__(self) -> str:
        return f"{' '.join(map(str, self.steps)) or 'record'}{self.part or ''}"

    def select(self, region: Region) -> Iterator[Element | None]:
        """Yield the elements in page order. None stands for the whole record."""
        if not self.steps:
            return iter([None])
        first = self.steps[0]
        if first.is_child:
            tops = [top for top in region.elements if first.tag in ("*", top.tag)]
            reached = first.among(tops, region)
        else:
            reached = first.among(region.iter(first.tag), region)
        for step in self.steps[1:]:
            reached = step.among(_below(reached, step), region)
        return reached


def _below(elements: Iterable[Element], step: Step) -> Iterator[Element]:
    seen = set()
    for outer in elements:
        if step.is_child:
            yield from outer.iterchildren(step.tag)
        else:
            for inner in outer.iterdescendants(step.tag):
                if inner not in seen:
                    seen.add(inner)
                    yield inner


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
