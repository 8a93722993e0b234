"""The text of an alert's messages, written to be read on a phone."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime

import regex
from babel.numbers import format_currency

from uwm.errors import InputError, suggest
from uwm.formats.cells import as_text, printable
from uwm.ontology import Datatype, Relation, Rule, Value, money_attributes
from uwm.ontology.relations import ARTICLES, RECORD_ATTRIBUTES, SOURCES
from uwm.service.alerts.events import RecordEvent, Values
from uwm.store import SourceStatus

_PLACEHOLDER = re.compile(r"\{([A-Za-z][A-Za-z0-9_]*)\}")
_CURRENCY_SIGN = regex.compile(r"(?<=\\)\$|(?!\$)\p{Sc}")
_TITLE_LENGTH, _FACT_LENGTH, _SENTENCE_LENGTH, _VALUE_LENGTH = 120, 60, 200, 2000
_MOST_FACTS = 6


class Wording:
    """How one alert speaks of its relation's records."""

    def __init__(self, relation: Relation, template: str | None) -> None:
        """Raise InputError if the template names something unknown."""
        self._relation = relation
        self._template = template
        self._money = money_attributes(relation.rules)
        self._signs = {rule.name: sign for rule in relation.rules if (sign := _sign_in(rule))}
        self._parts_of_money = {name for names in self._money.values() for name in names}
        known = [*relation.attributes, *(f"old_{name}" for name in relation.attributes)]
        for name in _PLACEHOLDER.findall(template or ""):
            if name.lower() not in (*known, "event", "changes", "summary"):
                hint = suggest(name, [*relation.attributes, "event", "changes", "summary"])
                raise InputError(f"The template names {{{name}}}, which is unknown. {hint}")

    def describe(self, event: RecordEvent) -> str:
        """Return a few lines about one record."""
        if self._template:
            return self._fill(self._template, event).strip() or self._title(event.values)
        facts = [*self._changes(event), *self._facts(event)]
        label = "No longer matches: " if event.before else "Gone: "
        lines = [
            (label if event.kind == "gone" else "") + self._title(event.values),
            " · ".join(facts[: max(_MOST_FACTS, len(event.before))]),
            self._first(event.values, Datatype.LINK, _VALUE_LENGTH),
        ]
        return "\n".join(filter(None, lines)) or f"A record of {event.source}"

    def picture(self, event: RecordEvent) -> str | None:
        """Return the address of the record's picture, if it has one."""
        return self._first(event.values, Datatype.IMAGE, _VALUE_LENGTH) or None

    def _fill(self, template: str, event: RecordEvent) -> str:
        old = {**event.values, **event.before}
        names = {
            "event": event.kind,
            "changes": " · ".join(self._changes(event)),
            "summary": " · ".join([*self._changes(event), *self._facts(event)]),
            **{f"old_{name}": one_line(value) for name, value in old.items()},
            **{name: one_line(value) for name, value in event.values.items()},
        }
        return _PLACEHOLDER.sub(lambda found: names[found[1].lower()], template)

    def _title(self, values: Values) -> str:
        if self._relation.name == SOURCES.name:
            return one_line(values["source"])
        title = self._first(values, Datatype.TITLE, _TITLE_LENGTH)
        return title or self._first(values, Datatype.TEXT, _TITLE_LENGTH)

    def _first(self, values: Values, datatype: Datatype, length: int) -> str:
        names = (name for name, kind in self._relation.attributes.items() if kind is datatype)
        return next((one_line(values[name], length) for name in names if values[name]), "")

    def _changes(self, event: RecordEvent) -> Iterator[str]:
        old = {**event.values, **event.before}
        shown = [name for name in self._relation.attributes if name in event.before]
        shown += [name for name, parts in self._money.items() if set(parts) & event.before.keys()]
        for name in dict.fromkeys(shown):
            if name in self._parts_of_money:
                continue
            if self._relation.attributes[name] in (Datatype.TEXT, Datatype.IMAGE):
                yield f"{name} changed"
                continue
            was, now = self._value(name, old), self._value(name, event.values)
            period = self._period(name, event.values)
            if self._period(name, old) != period:
                was += self._period(name, old)
            yield f"{self._label(name, event.values)}{was} → {now}{period}"

    def _facts(self, event: RecordEvent) -> Iterator[str]:
        values = event.values
        if self._relation.name == SOURCES.name:
            names = [name for name in ("state", "reason") if name not in event.before]
            yield from (one_line(values[name], _SENTENCE_LENGTH) for name in names if values[name])
            return
        if self._relation.name == ARTICLES.name:
            yield from filter(None, [one_line(values["lead"], _SENTENCE_LENGTH)])
            return
        told = {*event.before, *self._parts_of_money, *RECORD_ATTRIBUTES}
        told |= {name for name, parts in self._money.items() if set(parts) & event.before.keys()}
        for name, datatype in self._relation.attributes.items():
            value = values[name]
            if name in told or datatype.is_structural or value is None or value is False:
                continue
            text = self._value(name, values)
            if value is True:
                yield _words(name)
            elif datatype is Datatype.STRING:
                yield text
            elif datatype is Datatype.NUMBER and re.search("[^su]s$", name) and text[0].isdigit():
                yield f"{text} {_words(name).removesuffix('s' if value == 1 else '')}"
            else:
                yield f"{self._label(name, values)}{text}{self._period(name, values)}"

    def _label(self, name: str, values: Values) -> str:
        """A record's first amount of money needs no name."""
        amounts = [each for each in self._relation.attributes if each in self._money | self._signs]
        is_plain = amounts[:1] == [name] and (name in self._signs or self._currency(name, values))
        return "" if is_plain and values[name] is not None else f"{_words(name)} "

    def _value(self, name: str, values: Values) -> str:
        match value := values[name]:
            case None:
                return "none"
            case bool():
                return "yes" if value else "no"
            case datetime():
                return f"{value.day} {value:%b %Y}"
            case str():
                return one_line(value, _FACT_LENGTH)
        if currency := self._currency(name, values):
            is_whole = value == round(value)
            pattern = "¤#,##0" if is_whole else "¤#,##0.00##"
            text = format_currency(value, currency, pattern, "en", currency_digits=False)
            return re.sub(r"(?<=[A-Za-z])(?=\d)", " ", text)
        if name in self._signs or name in self._money:
            return f"{self._signs.get(name, '')}{value:,.2f}".removesuffix(".00")
        # A year has no separator.
        return f"{value:,.10g}" if 10_000 <= abs(value) < 1e10 else as_text(value)

    def _currency(self, name: str, values: Values) -> str:
        return _part_of_money(values, self._money.get(name, (None, None))[0])

    def _period(self, name: str, values: Values) -> str:
        period = _part_of_money(values, self._money.get(name, (None, None))[1])
        return period and f" {'an' if period == 'hour' else 'a'} {period}"


def describe_trouble(status: SourceStatus) -> str:
    """Return the news that a source has gone wrong."""
    state = "has failed" if status.state == "failed" else f"is {status.state}"
    reason = one_line(status.reason, _SENTENCE_LENGTH).replace("`", "")
    return "\n".join(filter(None, [f"The source {status.source} {state}.", reason]))


def describe_recovery(status: SourceStatus) -> str:
    """Return the news that a source works again."""
    return f"The source {status.source} has recovered, and is ok again."


def describe_tuple(row: Mapping[str, Value]) -> str:
    """Return a row of a result that is not made of records."""
    return ", ".join(f"{name}: {one_line(value) or '-'}" for name, value in row.items())


def one_line(value: Value, length: int = _VALUE_LENGTH) -> str:
    """Return a value as text, in which a site's line break cannot forge another entry."""
    text = " ".join(printable(as_text(value)).split())
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def _part_of_money(values: Values, name: str | None) -> str:
    return one_line(values.get(name or ""), _FACT_LENGTH)


def _sign_in(rule: Rule) -> str | None:
    """A rule such as `number price = £{[0-9]+}` says what its currency is."""
    if rule.datatype is not Datatype.NUMBER or rule.pattern is None:
        return None
    signs = set(_CURRENCY_SIGN.findall(rule.pattern.pattern))
    return signs.pop() if len(signs) == 1 else None


def _words(name: str) -> str:
    return name.replace("_", " ")
