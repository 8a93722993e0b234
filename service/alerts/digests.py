"""What an alert has to say about a span of revisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from uwm.config import Alert
from uwm.errors import InputError, suggest
from uwm.kif.replies import Row
from uwm.ontology.relations import SOURCES
from uwm.service.alerts.duplicates import without_duplicates
from uwm.service.alerts.events import RecordEvent, RecordQuery
from uwm.service.alerts.wording import (
    Wording,
    describe_recovery,
    describe_trouble,
    describe_tuple,
    one_line,
)
from uwm.store import State
from uwm.store.answers import Answers

MOST_ENTRIES = 20

_TROUBLE = (State.EMPTY, State.BLOCKED, State.FAILED)
_KINDS = ("new", "changed", "gone")


@dataclass(frozen=True)
class Digest:
    """One message, before it is split for a service."""

    title: str
    entries: Sequence[str]
    total: int
    """How many entries there would be with no cap."""
    picture: dict[str, str] = field(default_factory=dict)
    """The `url` of a picture to attach, and the `source` whose page names it."""


class AlertQuery:
    """An alert that has been checked against the relations. Calls block."""

    def __init__(self, alert: Alert, answers: Answers) -> None:
        """Raise InputError if its query, `same` or `template` does not fit the relations."""
        self.alert = alert
        self._answers = answers
        self._query = answers.check(alert.query)
        self._records = RecordQuery.of(answers.store, self._query)
        self._wording = Wording(self._records.relation, alert.template) if self._records else None
        if self._records is None and (alert.same or alert.template):
            raise InputError(
                "same and template need a query for one relation's records, "
                "such as: rentals where price < 400"
            )
        attributes = self._records.relation.attributes if self._records else {}
        for name in alert.same or ():
            if name not in attributes:
                raise InputError(
                    f"same names {name}, which is unknown. {suggest(name, attributes)}"
                )

    @property
    def relations(self) -> frozenset[str]:
        """The relations that the query reads."""
        return self._query.relations

    def news(self, since: int, until: int) -> Digest | None:
        """Return the digest of the changes between two revisions, if any is worth telling."""
        if self._records:
            return self._about_records(self._records, since, until)
        return self._about_tuples(since, until)

    def trouble(self, told: Sequence[str]) -> tuple[Digest | None, list[str]]:
        """Return the news of sources that went wrong or recovered, and those now in trouble.

        `told` names the sources whose trouble has been told.
        """
        relations = self.relations - {SOURCES.name}
        statuses = [s for s in self._answers.store.sources.status() if s.relation in relations]
        wrong = [each for each in statuses if each.state in _TROUBLE and each.source not in told]
        well = [each for each in statuses if each.state is State.OK and each.source in told]
        still = [each for each in statuses if each.state is not State.OK and each.source in told]
        names = [each.source for each in wrong + still]
        entries = [*map(describe_trouble, wrong), *map(describe_recovery, well)]
        if not entries:
            return None, names
        subject = (wrong + well)[0].source if len(entries) == 1 else f"{len(entries):,} sources"
        verb = "trouble with" if wrong else "recovery of"
        title = one_line(f"{self.alert.name}: {verb} {subject}")
        return Digest(title, entries[:MOST_ENTRIES], len(entries)), names

    def _about_records(self, records: RecordQuery, since: int, until: int) -> Digest | None:
        assert self._wording is not None
        events = [each for each in records.events(since, until) if each.kinds & {*self.alert.on}]
        events.sort(key=_order)
        if events and records.relation.name != SOURCES.name:
            events = without_duplicates(events, records, self.alert.same, until)
        if not events:
            return None
        counts = Counter(map(_shown_kind, events))
        summary = ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS if counts[kind])
        entries = [self._wording.describe(event) for event in events[:MOST_ENTRIES]]
        url = self.alert.pictures and len(events) == 1 and self._wording.picture(events[0])
        picture = {"url": url, "source": events[0].source} if url else {}
        return Digest(f"{self.alert.name}: {summary}", entries, len(events), picture)

    def _about_tuples(self, since: int, until: int) -> Digest | None:
        old, new = (self._answers.answer(self._query, at).rows for at in (since, until))
        added, removed = self._described(new, set(old)), self._described(old, set(new))
        if not self._query.kind.is_set:
            entries = [f"{old} → {new}" for old, new in zip(removed, added, strict=True)]
        else:
            entries = [f"New: {row}" for row in added if {"new", "changed"} & {*self.alert.on}]
            entries += [f"Gone: {row}" for row in removed if "gone" in self.alert.on]
        if not entries:
            return None
        return Digest(f"{self.alert.name}: changed", entries[:MOST_ENTRIES], len(entries))

    def _described(self, rows: Sequence[Row], but: set[Row]) -> list[str]:
        columns = self._query.columns
        if len(columns) == 1 and not self._query.kind.is_set:
            return [one_line(row[0]) or "none" for row in rows if row not in but]
        return [describe_tuple(dict(zip(columns, r, strict=True))) for r in rows if r not in but]


def _shown_kind(event: RecordEvent) -> str:
    return "changed" if "changed" in event.kinds else event.kind


def _order(event: RecordEvent) -> tuple[object, ...]:
    """New records come first, and the earliest of two that are one item is the one told."""
    values = event.values
    return _KINDS.index(_shown_kind(event)), values["first_seen"], str(values["link"]), event.record
