"""Recognises stored records whose identity has changed: a moved link, or a value without a link.

Two listings that really differ must never be merged. So a record is paired only on evidence that
fits no other, and is otherwise taken to be new.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import product, zip_longest
from operator import itemgetter

from uwm.ontology import Datatype
from uwm.store.records.identity import Identity, are_siblings
from uwm.store.records.links import SplitUrl, has_digit
from uwm.store.records.values import Record

MOST_NAMESAKES = 50
"""A record is compared with no more than this many that have its title or values."""

_Mark = Callable[[Record], Hashable]
_Pair = tuple[Hashable, Hashable]


class _Side:
    """The stored records or those of the crawl: all of them, and those that are not yet paired."""

    def __init__(
        self, records: Mapping[Hashable, Record], single: Iterable[Hashable], identity: Identity
    ) -> None:
        self.records = records
        self.single = {name: records[name] for name in single}
        self._identity = identity

    def unique(self, mark: _Mark) -> dict[Hashable, Hashable]:
        """Return the single records, by a mark that no other record has."""
        marks = {name: marked for name, record in self.single.items() if (marked := mark(record))}
        counts = Counter(map(mark, self.records.values())) if marks else Counter()
        return {marked: name for name, marked in marks.items() if counts[marked] == 1}

    def grouped(self, mark: _Mark) -> dict[Hashable, list[Hashable]]:
        """Return the single records by their marks, in the order of their pictures and texts."""
        groups, identity = defaultdict(list), self._identity
        for name, record in sorted(
            self.single.items(),
            key=lambda item: (identity.picture_files(item[1]), identity.text(item[1])),
        ):
            if marked := mark(record):
                groups[marked].append(name)
        return groups

    def tokens(self, name: Hashable) -> set[str]:
        link = self._identity.link(self.records[name])
        return link.tokens() if link else set()

    @cached_property
    def token_counts(self) -> Counter[str]:
        return Counter(token for name in self.records for token in self.tokens(name))

    def own_tokens(self) -> dict[str, Hashable]:
        """Return the single records, by each token that is in no other record's link."""
        tokens = ((token, name) for name in self.single for token in self.tokens(name))
        return {token: name for token, name in tokens if self.token_counts[token] == 1}


class Pairing:
    """Tries each kind of evidence in turn, the strongest first."""

    def __init__(
        self,
        identity: Identity,
        stored: Mapping[Hashable, Record],
        seen: Mapping[Hashable, Record],
        matched: Mapping[Hashable, Hashable],
        expected: int,
    ) -> None:
        """`matched` gives the stored record of each seen one whose identity is known.

        `expected` is how many of the stored records the last crawl saw.
        """
        self._identity = identity
        self._old = _Side(stored, sorted(stored.keys() - matched.values(), key=str), identity)
        self._new = _Side(seen, [name for name in seen if name not in matched], identity)
        self._most = max(1.0, min(expected or len(stored), len(seen)) / 2)
        self._pairs: dict[Hashable, Hashable] = {}
        self._matched = dict(matched)
        self.keeps_ids = False
        """Whether most links have moved and kept their ids, so that other ids are other records."""

    def run(self) -> dict[Hashable, Hashable]:
        """Return the stored record of each seen one that could be recognised."""
        for step in (self._by_equal_values, self._by_id, self._by_content, self._by_likeness):
            if self._old.single and self._new.single:
                step()
        return self._pairs

    def _join(self, pairs: Iterable[_Pair]) -> None:
        for old, new in list(pairs):
            if old in self._old.single and new in self._new.single:
                del self._old.single[old], self._new.single[new]
                self._pairs[new] = old

    def _twins(self, mark: _Mark) -> list[_Pair]:
        after = self._new.unique(mark)
        before = self._old.unique(mark) if after else {}
        return [(old, after[marked]) for marked, old in before.items() if marked in after]

    def _records(self, pair: _Pair) -> tuple[Record, Record]:
        return self._old.records[pair[0]], self._new.records[pair[1]]

    def _is(self, kind: str, record: Record) -> bool:
        return self._identity.of(record)[0] == kind

    def _by_equal_values(self) -> None:
        """Records with no link of their own that differ only in a time, or in a new value."""
        identity = self._identity
        unused = {
            name: None
            for name in identity.telling
            if all(record[name] is None for record in self._old.records.values())
        }

        def mark(record: Record) -> Hashable:
            values = identity.values({**record, **unused})
            return values and self._is("values", record) and (identity.link(record), values)

        self._join_nearest(lambda each: mark(each) and (mark(each), identity.words(each)))
        self._join_nearest(mark)

    def _join_nearest(self, mark: _Mark) -> None:
        """Among the records with one mark, pair those that show most nearly the same."""
        identity = self._identity

        def may_be_one(old: Record, new: Record) -> bool:
            is_other = identity.is_look_alike(old) and identity.shows_else(old, new)
            return not (is_other or identity.conflicts(old, new))

        def distance(pair: _Pair) -> int:
            old, new = (
                {*identity.text(record).split(), *identity.picture_files(record)}
                for record in self._records(pair)
            )
            return len(old ^ new)

        before, after = self._old.grouped(mark), self._new.grouped(mark)
        for marked, news in after.items():
            for at in range(0, len(news), MOST_NAMESAKES):
                part = slice(at, at + MOST_NAMESAKES)
                pairs = product(before.get(marked, [])[part], news[part])
                fitting = [pair for pair in pairs if may_be_one(*self._records(pair))]
                self._join(sorted(fitting, key=distance))

    def _by_id(self) -> None:
        """Links that share an id: after a redesign, in a new session, or with a new slug."""
        before, after = self._old.own_tokens(), self._new.own_tokens()
        shared: dict[_Pair, str] = {}
        for token in sorted(before.keys() & after.keys(), key=lambda t: (has_digit(t), len(t), t)):
            if not any(
                self._is("key", each) for each in self._records((before[token], after[token]))
            ):
                shared[before[token], after[token]] = token
        alike = [pair for pair in shared if self._are_alike(*self._records(pair))]
        fitting = [pair for pair in shared if not self._has_another_id(pair, shared[pair])]
        sure = [pair for pair in fitting if self._are_alike(*self._records(pair))]
        retitled = [pair for pair in fitting if self._is_retitled(*self._records(pair))]
        if len({*sure, *retitled}) > self._most:
            self._join([*sure, *fitting])
            self.keeps_ids = True
        elif len(alike) > self._most:
            self._join(alike)  # Each link has a token of its own as well.
        else:
            self._join(
                pair
                for pair in sure
                if (has_digit(shared[pair]) or self._has_moved(pair))
                and not self._is_renumbered(pair)
            )

    def _has_another_id(self, pair: _Pair, shared: str) -> bool:
        """Whether each link has a number that the other lacks, and that may be its true id."""
        old, new = self._old.tokens(pair[0]), self._new.tokens(pair[1])

        def has_id(tokens: set[str], side: _Side) -> bool:
            return any(
                len(token) >= len(shared) or side.token_counts[token] == 1 or not shared.isdigit()
                for token in filter(has_digit, tokens)
                if side.token_counts[token] <= max(2, len(side.records) / 10)
            )

        return has_id(old - new, self._old) and has_id(new - old, self._new)

    def _is_renumbered(self, pair: _Pair) -> bool:
        """Whether two links of one kind have different numbers in one place, such as two years."""
        old, new = map(self._identity.link, self._records(pair))
        if not (old and new and old.shape() == new.shape()):
            return False
        texts = zip(old.parts().values(), new.parts().values(), strict=True)
        return any(one != other and one.isdigit() and other.isdigit() for one, other in texts)

    def _has_moved(self, pair: _Pair) -> bool:
        old, new = map(self._identity.link, self._records(pair))
        return not (old and new and (old == new or are_siblings(old, new)))

    def _are_alike(self, old: Record, new: Record) -> bool:
        titles = self._identity.title(old), self._identity.title(new)
        if None in titles:
            return bool(self._identity.values(old)) and not self._identity.conflicts(old, new)
        one, other = (set(str(title).casefold().replace(",", " ").split()) for title in titles)
        return one <= other or other <= one or len(one & other) >= len(one | other) * 3 / 4

    def _is_retitled(self, old: Record, new: Record) -> bool:
        """Whether two records have the same numbers, and at least one. It counts only in bulk."""
        kinds = self._identity.attributes
        numbers = [name for name in kinds if kinds[name] is Datatype.NUMBER and old[name]]
        has_both = any(new[name] for name in numbers)
        return has_both and not self._identity.conflicts(old, new, numbers)

    def _by_content(self) -> None:
        """The same values under another link, where all links have changed or its kind has."""
        if self.keeps_ids:
            return
        identity = self._identity
        twins = [
            pair
            for pair in self._twins(
                lambda each: not self._is("key", each) and identity.values(each)
            )
            if not identity.conflicts(*self._records(pair))
        ]
        pictured = self._twins(
            lambda each: not self._is("key", each) and identity.picture_files(each)
        )
        retitled = [pair for pair in pictured if self._is_retitled(*self._records(pair))]
        if len({*twins, *retitled}) > self._most:
            self._join([*twins, *retitled])
            self._join(self._similar(lambda _: True))
            return
        links = (identity.link(record) for record in self._new.records.values())
        usual = usual_shape(links) if twins else None
        for pair in twins:
            link = identity.link(self._records(pair)[1])
            is_usual = (link.shape() if link else ()) == usual
            if is_usual and self._has_moved(pair) and identity.title(self._records(pair)[1]):
                self._join([pair])

    def _by_likeness(self) -> None:
        """Records that no link tells apart, and in which a value has changed or was corrected."""
        identity = self._identity
        titles = defaultdict(set)
        for record in self._new.records.values():
            titles[identity.link(record)].add(identity.title(record))

        def lacks_link(record: Record) -> bool:
            # A link with one title and several records is a film's showings, which come and go.
            link = identity.link(record)
            return self._is("values", record) and (not link or len(titles[link]) > 1)

        def text(record: Record) -> Hashable:
            return (words := identity.text(record)) and (identity.link(record), words)

        # The site shows what it showed before, so it is UWM that reads it differently.
        self._join(self._twins(text))
        if any(map(lacks_link, self._new.single.values())):
            self._join(self._similar(lacks_link))

    def _similar(self, is_wanted: Callable[[Record], bool]) -> Iterator[_Pair]:
        """Yield the pairs that have one name and few differences, or differ only in a number."""
        known = (self._matched | self._pairs).items()
        pairs = [self._records((old, new)) for new, old in known if old in self._old.records]
        identity = self._identity.taught(pairs)

        def twins(mark: _Mark) -> list[_Pair]:
            return self._twins(lambda record: is_wanted(record) and mark(record))

        def all_but(name: str) -> _Mark:
            return lambda record: identity.values({**record, name: None})

        if name_of := self._naming():
            is_text_steady = sum(identity.says_else(*pair) for pair in pairs) <= len(pairs) / 2
            differences = {}
            for pair in twins(name_of):
                old, new = self._records(pair)
                found = identity.conflicts(old, new, [*identity.telling, *identity.pictures])
                says_else = is_text_steady and identity.says_else(old, new)
                differences[pair] = {*found, *(identity.texts[:1] if says_else else ())}
            # What differs in many records at once has been corrected, or changes with each view.
            counts = Counter(name for found in differences.values() for name in found)
            usual = {name for name, count in counts.items() if count > max(1, self._most / 2)}
            yield from (pair for pair, found in differences.items() if len(found - usual) <= 1)
        for pair in twins(identity.picture_files):
            records = self._records(pair)
            if self._are_alike(*records) and not identity.says_else(*records):
                yield pair
        for name in identity.telling:
            found_pairs = [
                pair
                for pair in twins(all_but(name))
                if {*identity.conflicts(*self._records(pair))} <= {name}
            ]
            if len(found_pairs) > max(2, self._most):
                yield from found_pairs
            elif identity.attributes[name] is Datatype.NUMBER:
                found_pairs += twins(partial(_all_shown_but, identity, name))
                yield from (p for p in found_pairs if _is_repriced(identity, *self._records(p)))

    def _naming(self) -> _Mark | None:
        """Return what names a record in this list: its title, or else a string that few share."""
        identity, records = self._identity, self._old.records.values()
        strings = [name for name, kind in identity.attributes.items() if kind is Datatype.STRING]
        marks: list[tuple[_Mark, float]] = [(identity.title, 0.5)]
        marks += [(itemgetter(name), 0.9) for name in strings if name not in identity.added]
        for mark, share in marks:
            counts = Counter(filter(None, map(mark, records)))
            if sum(count == 1 for count in counts.values()) > len(records) * share:
                return mark
        return None


def _all_shown_but(identity: Identity, name: str, record: Record) -> Hashable:
    """Return all that a record shows but one number, which tells apart records of one title."""
    digits = f"{record[name] or 0:.0f}"
    numbers = identity.numbers(record)
    others = [each for each in numbers if not re.sub(r"\D", "", each).startswith(digits)]
    values = identity.values({**record, name: None})
    return values, identity.words(record), identity.picture_files(record), *others


def _is_repriced(identity: Identity, old: Record, new: Record) -> bool:
    """Whether all that two records show is the same, but for one number."""
    numbers = zip_longest(identity.numbers(old), identity.numbers(new))
    return (
        bool(identity.title(old) or identity.words(old))
        and not identity.conflicts(old, new, identity.pictures)
        and identity.words(old) == identity.words(new)
        and len({each for each in numbers if each[0] != each[1]}) <= 1
    )


def usual_shape(links: Iterable[SplitUrl | None]) -> Hashable:
    """Return the shape that most of the links have, if any. A missing link has the shape ()."""
    shapes = Counter(link.shape() if link else () for link in links)
    return next((shape for shape, count in shapes.items() if count > shapes.total() / 2), None)
