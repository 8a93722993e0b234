"""Leaves out the news of an item that another source has already brought."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from uwm.kif import QueryLimitError
from uwm.ontology import Datatype, Relation, Value
from uwm.service.alerts.events import RecordEvent, RecordQuery, Values

_Key = tuple[Value, ...]


def without_duplicates(
    events: Sequence[RecordEvent], query: RecordQuery, same: Sequence[str] | None, revision: int
) -> list[RecordEvent]:
    """Return the events to tell, in their order. When in doubt, an event is told.

    Only records of the result count as brought, since the others were never told. Records pair off
    one to one, so a source's second "Studio, £300" is news even if another source has one.
    """
    item = _ItemKey(query.relation, same)
    wanted = {item.key(event.values) for event in events} - {None}
    if not wanted:
        return list(events)
    try:
        result = query.result(revision, item.names)
    except QueryLimitError:
        return list(events)
    untold = {event.record for event in events}
    alike = (record for record, values in result.items() if item.key(values) in wanted)
    known: dict[_Key | None, list[Values]] = defaultdict(list)
    for values in query.values(set(alike) - untold, revision).values():
        known[item.key(values)].append(values)
    gone: dict[_Key | None, list[Values]] = defaultdict(list)
    kept = []
    for event in events:
        key = item.key(event.values)
        others = known[key] + gone[key] if event.kind == "gone" else known[key]
        if key is None or not _is_brought(event, others):
            kept.append(event)
        if key is not None:
            (gone if event.kind == "gone" else known)[key].append(event.values)
    return kept


class _ItemKey:
    """What two records of one item have in common."""

    def __init__(self, relation: Relation, same: Sequence[str] | None) -> None:
        attributes = relation.attributes
        titles = [name for name in attributes if attributes[name] is Datatype.TITLE]
        numbers = [name for name in attributes if attributes[name] is Datatype.NUMBER]
        self.names = list(dict.fromkeys(titles + numbers if same is None else same))
        # Each group must have a value, since two missing values show nothing.
        self._needed = [titles, numbers or titles] if same is None else [[n] for n in same] or [[]]

    def key(self, values: Values) -> _Key | None:
        """Return None if the record has too little to be taken for another."""
        plain = {name: _plain(values[name]) for name in self.names}
        if all(any(plain[name] is not None for name in group) for group in self._needed):
            return tuple(plain.values())
        return None


def _plain(value: Value) -> Value:
    """Sites differ in letter case, spacing and punctuation."""
    if not isinstance(value, str):
        return value
    text = unicodedata.normalize("NFKC", value).casefold()
    return " ".join(re.sub(r"[,;:!|()\"“”–—·•-]|\.(?!\w)", " ", text).split()) or None


def _is_brought(event: RecordEvent, others: Iterable[Values]) -> bool:
    def agrees(other: Values) -> bool:
        changed = () if event.kind == "gone" else event.before
        currencies = [name for name in other if name.endswith("_currency") and other[name]]
        return all(_plain(other[name]) == _plain(event.values[name]) for name in changed) and all(
            event.values[name] in (None, other[name]) for name in currencies
        )

    counts = Counter(other["source"] for other in others if agrees(other))
    own = counts.pop(event.source, 0)
    return max(counts.values(), default=0) > own
