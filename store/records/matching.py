"""Pairs the records of a crawl with the stored ones.

Both sides get their identity afresh each time. So a new key, a new rule or a newly found per-view
parameter changes how records are compared, and yet no record seems to come or go.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field

from uwm.store.records.identity import Identity
from uwm.store.records.values import Record, digest


@dataclass
class Matching:
    """The outcome, by record id. Stored records that appear nowhere here are unchanged."""

    added: dict[str, Record] = field(default_factory=dict)
    changed: dict[str, Record] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)


def match(
    source: str, stored: Mapping[str, Record], seen: Collection[Record], identity: Identity
) -> Matching:
    """Compare a source's `stored` records, by id, with those `seen` in a crawl."""
    unmatched: dict[Hashable, list[str]] = defaultdict(list)
    for record_id, record in stored.items():
        unmatched[identity.of(record)].append(record_id)
    copies: dict[Hashable, list[Record]] = defaultdict(list)
    for record in seen:
        copies[identity.of(record)].append(record)

    result = Matching(absent=set(stored))
    strangers = {name: found for name, found in copies.items() if name not in unmatched}
    for name, found in copies.items():
        if name not in strangers:
            _settle(result, stored, unmatched.pop(name), found, identity)

    # A rule that is new gives values that no stored record has, and those must not count.
    blank = {name: None for name in identity.attributes if _is_unused(name, stored.values())}
    for name, found in strangers.items():
        if unmatched and (ids := unmatched.pop(identity.of({**found[0], **blank}), None)):
            _settle(result, stored, ids, found, identity)
        else:
            result.added[_free_id(digest(source, name), stored)] = _pick(found)
    return result


def _settle(
    result: Matching,
    stored: Mapping[str, Record],
    ids: list[str],
    copies: list[Record],
    identity: Identity,
) -> None:
    """Take one of the stored records as seen, and if possible one that is unchanged."""
    for record_id in sorted(ids):
        if any(not identity.differ(stored[record_id], copy) for copy in copies):
            break
    else:
        result.changed[record_id] = identity.updated(stored[record_id], _pick(copies))
    result.absent.remove(record_id)


def _pick(copies: list[Record]) -> Record:
    """Choose the fullest copy of a record, in a way that their order cannot sway."""
    if len(copies) == 1:
        return copies[0]
    return min(copies, key=lambda copy: (list(copy.values()).count(None), repr(copy)))


def _is_unused(name: str, records: Collection[Record]) -> bool:
    return all(record[name] is None for record in records)


def _free_id(record_id: str, taken: Collection[str]) -> str:
    """An id comes from the first identity that a record had, which another may have by now."""
    while record_id in taken:
        record_id = digest(record_id)
    return record_id
