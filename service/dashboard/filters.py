"""A relation's filter controls, and the short query that they make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from uwm.kif.syntax import print_value
from uwm.ontology import Datatype, Relation

_BOUNDS = {"min": ">=", "max": "<="}
_MAIN = (Datatype.NUMBER, Datatype.TEXT)
_MORE = (Datatype.TITLE, Datatype.STRING, Datatype.BOOLEAN, Datatype.DATE)


@dataclass(frozen=True)
class Filter:
    """What the controls hold. A control is named by its test and its attribute: `max.price`."""

    relation: Relation
    values: Mapping[str, str]

    @classmethod
    def asked(cls, relation: Relation, parameters: Mapping[str, str]) -> "Filter":
        """Return the filter in an address's parameters."""
        controls = (
            f"{test}.{name}"
            for name, datatype in relation.attributes.items()
            for test in _tests_of(datatype)
        )
        given = {control: parameters.get(control, "").strip() for control in controls}
        return cls(relation, {control: value for control, value in given.items() if value})

    @property
    def query(self) -> str:
        """The short query."""
        conditions = " and ".join(self._conditions())
        return f"{self.relation.name} where {conditions}" if conditions else self.relation.name

    @property
    def main_controls(self) -> dict[str, Datatype]:
        """The attributes whose controls are always in view."""
        return self._attributes_of(_MAIN)

    @property
    def more_controls(self) -> dict[str, Datatype]:
        """The attributes whose controls are folded away until one of them is used."""
        return self._attributes_of(_MORE)

    @property
    def uses_more(self) -> bool:
        return any(control.partition(".")[2] in self.more_controls for control in self.values)

    def _attributes_of(self, datatypes: tuple[Datatype, ...]) -> dict[str, Datatype]:
        attributes = self.relation.attributes.items()
        return {name: datatype for name, datatype in attributes if datatype in datatypes}

    def _conditions(self) -> Iterator[str]:
        for control, value in self.values.items():
            test, _, name = control.partition(".")
            if test == "is":
                yield name if value == "yes" else f"not {name}"
            elif test == "has":
                yield f"{name} contains {print_value(value)}"
            elif test == "lacks":
                yield f"not {name} contains {print_value(value)}"
            elif self.relation.attributes[name] is Datatype.DATE:
                moment = f"{value}T23:59:59" if test == "max" else value
                yield f"{name} {_BOUNDS[test]} {print_value(moment)}"
            else:
                yield f"{name} {_BOUNDS[test]} {_number(value)}"


def _tests_of(datatype: Datatype) -> tuple[str, ...]:
    if datatype.is_text:
        return ("has", "lacks")
    return ("is",) if datatype is Datatype.BOOLEAN else tuple(_BOUNDS)


def _number(typed: str) -> str:
    """Anything but a number stays text, so that it is refused and cannot add to the query."""
    try:
        return print_value(float(typed))
    except (ValueError, OverflowError):
        return print_value(typed)
