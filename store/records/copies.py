"""Finds the records that a list shows more than once: as repeats, or as promoted copies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping

from uwm.store.records.identity import Identity, are_siblings
from uwm.store.records.links import SplitUrl, has_digit
from uwm.store.records.pairing import MOST_NAMESAKES, usual_shape
from uwm.store.records.values import Record

Copies = dict[Hashable, list[Record]]
"""A crawl's records, by identity."""


def group_copies(seen: Collection[Record], identity: Identity) -> Copies:
    """Group a crawl's records by identity."""
    copies: Copies = defaultdict(list)
    firsts: dict[Hashable, Record] = {}
    for record in seen:
        name = identity.of(record)
        # Two pages may give one record two ages, and then only its picture shows that it is one.
        if name[0] == "values" and (pictures := identity.picture_files(record)):
            values = (identity.compared(record, each) for each in identity.telling)
            first = firsts.setdefault((identity.link(record), pictures, *values), record)
            name = (
                name if first is record or identity.are_two(first, record) else identity.of(first)
            )
        copies[name].append(record)
    return copies


def find_promoted(
    seen: Mapping[Hashable, Record],
    stored: Mapping[str, Record],
    identity: Identity,
) -> dict[Hashable, Hashable]:
    """Return the original of each record that repeats another's values under an unusual link.

    The original is in this crawl, or else it is stored.
    """
    links = {name: identity.link(record) for name, record in seen.items()}
    usual = usual_shape(links.values())
    folders = Counter(link.folder() for link in links.values() if link)

    def is_usual(link: SplitUrl | None) -> bool:
        return bool(link and link.shape() == usual)

    def is_copy(link: SplitUrl | None, original: SplitUrl) -> bool:
        if link is None or not (is_usual(link) or are_siblings(link, original)):
            return True
        # As /featured/12 is of /flats/12.
        ids = [{*filter(has_digit, each.tokens())} for each in (link, original)]
        return (
            bool(ids[0])
            and ids[0] == ids[1]
            and folders[link.folder()] < folders[original.folder()]
        )

    odd = [
        name
        for name in (seen if usual else ())
        if not ((link := links[name]) and is_usual(link) and folders[link.folder()] > len(seen) / 2)
        and identity.of(seen[name])[0] != "key"
    ]
    # After a move of all links, a record that no crawl has met since still has its old one.
    former = {link.shape() for record in stored.values() if odd and (link := identity.link(record))}
    former -= {link.shape() for link in links.values() if link}
    if len(odd) > len(seen) / 5:
        former.clear()  # So many are no adverts, but have moved to a second kind of link.
    by_title: dict[Hashable, list[tuple[Hashable, Record, SplitUrl]]] = defaultdict(list)
    for name, record in [*seen.items(), *stored.items()] if odd else ():
        link, title = identity.link(record), identity.title(record)
        if link and title and (is_usual(link) or (name in stored and link.shape() in former)):
            by_title[title].append((name, record, link))

    def pictures(record: Record) -> Hashable:
        return tuple(identity.compared(record, name) for name in identity.pictures if record[name])

    uses = Counter(map(pictures, stored.values() if odd else ()))

    def agree(copy: Record, original: Record) -> bool:
        """With a picture that is the original's alone, a copy may be out of step with it."""
        own = pictures(original)
        is_pictured = bool(own) and own == pictures(copy) and uses[own] == 1
        is_other = not identity.is_labelled(copy) and identity.shows_else(copy, original)
        return is_pictured or not (is_other or identity.conflicts(copy, original))

    originals = {}
    for name in odd:
        for original, record, link in by_title[identity.title(seen[name])][:MOST_NAMESAKES]:
            if is_copy(links[name], link) and agree(seen[name], record):
                originals[name] = original
                break
    return originals
