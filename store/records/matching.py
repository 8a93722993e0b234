"""Matches the records of a crawl with the stored ones.

Both sides get their identity afresh each time. So a new key, a new rule or a newly found per-view
parameter changes how records are compared, and yet no record seems to come or go.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace

from uwm.store.records.copies import Copies, find_promoted, group_copies
from uwm.store.records.identity import Habits, Identity
from uwm.store.records.pairing import Pairing
from uwm.store.records.values import Record, digest


@dataclass
class Matching:
    """The outcome, by record id. Stored records that appear nowhere here are unchanged."""

    habits: Habits
    added: dict[str, Record] = field(default_factory=dict)
    changed: dict[str, Record] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    repeats: int = 0
    """How many of the crawl's records were plain repeats of another."""


def match(
    source: str,
    stored: Mapping[str, Record],
    seen: Collection[Record],
    identity: Identity,
    missed: Collection[str] = (),
) -> Matching:
    """Compare a source's `stored` records, by id, with those `seen` in a crawl.

    `missed` has the ids of those that the last crawl lacked.
    """
    found = _match(source, stored, seen, identity, missed)
    if found.added and found.habits.noise != identity.habits.noise:
        # What this crawl has taught may show that some of its records are not new.
        habits = replace(identity.habits, noise=found.habits.noise)
        return _match(source, stored, seen, replace(identity, habits=habits), missed)
    return found


def _match(
    source: str,
    stored: Mapping[str, Record],
    seen: Collection[Record],
    identity: Identity,
    missed: Collection[str],
) -> Matching:
    identity = identity.adapted(stored.values(), seen)
    known: dict[Hashable, list[str]] = defaultdict(list)
    for record_id, record in stored.items():
        known[identity.of(record)].append(record_id)
    copies = group_copies(seen, identity)
    repeats = sum(
        max(0, sum(not identity.is_labelled(copy) for copy in found) - 1)
        for found in copies.values()
        if len(found) > 1
    )
    ids = {
        name: _likeliest(known[name], stored, found, identity)
        for name, found in copies.items()
        if name in known
    }
    if len(ids) < len(copies):
        ids = _recognise(stored, copies, ids, identity, missed)

    pairs = [(stored[ids[name]], _pick(copies[name], identity)) for name in ids if name in copies]
    identity = identity.taught(pairs)
    result = Matching(identity.habits, absent=stored.keys() - ids.values(), repeats=repeats)
    for name, found in copies.items():
        if name not in ids:
            result.added[_free_id(digest(source, name), stored)] = _pick(found, identity)
        elif not _is_unchanged(old := stored[ids[name]], found, identity):
            result.changed[ids[name]] = identity.updated(old, _pick(found, identity))
    return result


def _recognise(
    stored: Mapping[str, Record],
    copies: Copies,
    ids: Mapping[Hashable, str],
    identity: Identity,
    missed: Collection[str],
) -> dict[Hashable, str]:
    """Return the ids of more of the seen records, and take promoted copies out of `copies`."""
    seen = {name: _pick(found, identity) for name, found in copies.items()}
    promoted = find_promoted(seen, stored, identity, ids)
    found: dict[Hashable, str] = {}
    unmatched = stored.keys() - ids.values()
    for name, original in promoted.items():
        copy = seen.pop(name)
        del copies[name]
        if original in unmatched:
            unmatched.remove(str(original))
            found[name], old = str(original), stored[str(original)]
            # With its original out of sight, only the copy can show a new price.
            copies[name] = [{**old, **{key: copy[key] for key in identity.conflicts(old, copy)}}]
    known = {name: record_id for name, record_id in ids.items() if name in seen}
    # Records that are on their way out would make those that took their place look ambiguous.
    recent: dict[Hashable, Record] = {key: old for key, old in stored.items() if key not in missed}
    every: dict[Hashable, Record] = {
        **recent,
        **{key: stored[key] for key in missed if key in stored},
    }
    keeps_ids = False
    for candidates in [recent, every] if missed else [recent]:
        pairing = Pairing(identity, candidates, seen, known, len(recent))
        pairing.keeps_ids = keeps_ids
        known |= {name: str(record_id) for name, record_id in pairing.run().items()}
        keeps_ids = pairing.keeps_ids
    return found | known


def _likeliest(
    ids: list[str], stored: Mapping[str, Record], copies: list[Record], identity: Identity
) -> str:
    """Of the stored records with one identity, choose one that is unchanged if there is one."""
    if len(ids) == 1:
        return ids[0]
    return min(ids, key=lambda each: (not _is_unchanged(stored[each], copies, identity), each))


def _is_unchanged(old: Record, copies: list[Record], identity: Identity) -> bool:
    """A promoted copy often shows less than its original, which has not lost the rest."""
    if len(copies) == 1 and not identity.differ(old, copies[0]):
        return True
    if plain := [copy for copy in copies if not identity.is_labelled(copy)]:
        return any(not identity.differ(old, copy) for copy in plain)
    if identity.is_labelled(old):
        return any(not identity.differ(old, copy) for copy in copies)
    return any(not identity.conflicts(old, copy) for copy in copies)


def _pick(copies: list[Record], identity: Identity) -> Record:
    """Choose the plainest and fullest copy of a record, in a way that their order cannot sway."""
    if len(copies) == 1:
        return copies[0]
    return min(
        copies,
        key=lambda copy: (identity.is_labelled(copy), list(copy.values()).count(None), repr(copy)),
    )


def _free_id(record_id: str, taken: Collection[str]) -> str:
    """An id comes from the first identity that a record had, which another may have by now."""
    while record_id in taken:
        record_id = digest(record_id)
    return record_id
