"""Finding the key that gives wanted values: a user's example, or what a site gave before."""

from collections.abc import Iterator, Sequence
from itertools import product

from uwm.ontology import Datatype, Rule, Value
from uwm.ontology.naming import plain_words
from uwm.page.data import Data
from uwm.wrapper.json.columns import Content, KeyColumn
from uwm.wrapper.json.keys import Key, Scaled, Term, TermPart, key_at, texts
from uwm.wrapper.json.reading import KeyReader
from uwm.wrapper.json.structure import RecordStructure

Wanted = Sequence[tuple[Data, Value]]
"""Records, each with the value that an attribute should have in it."""

_COMPARED = 4  # records from which a pattern is drawn
_MOST_PARTS = 40
_FORMS = ("1234", "1,234", "1.234", "1 234", "1234.00", "1,234.00", "1234,00", "1.234,00")


def reproducing(
    rule: Rule, wanted: Wanted, guess: Key, structure: RecordStructure, reader: KeyReader
) -> Key:
    """Return the key that gives most of the wanted values, if one gives over half of them."""
    records = [record for record, _ in wanted]
    values = [value for _, value in wanted]

    def hits(key: Key) -> float:
        return sum(map(_agreement, reader.columns(rule, key, records)[rule.name], values))

    best: Key = ()
    most = len(values) / 2
    for key in _possible(rule, wanted, guess, structure):
        if (count := hits(key)) > most:
            best, most = key, count
        if most > 0.95 * len(values):
            break
    if best and rule.datatype is Datatype.TITLE:
        # A site may show another name, such as a translation, for the records that have one.
        partial = (c for c in structure.columns if c.is_for_people and c.filled < 1)
        return max((best, *(key_at(column.path) + best for column in partial)), key=hits)
    return best


def _agreement(read: Value, wanted: Value) -> float:
    """People type spaces, case and punctuation otherwise than a site does."""
    if isinstance(read, str) and isinstance(wanted, str) and read != wanted:
        return 0.9 * bool(letters(read) and letters(read) == letters(wanted))
    return read == wanted


def letters(text: str) -> str:
    """Return the letters and digits of a text, in lower case."""
    return plain_words(text).replace(" ", "")


def _possible(rule: Rule, wanted: Wanted, guess: Key, structure: RecordStructure) -> Iterator[Key]:
    columns = [column for column in structure.columns if column.texts]
    # One example may fit several columns. The fullest that varies is the likeliest.
    columns.sort(key=lambda c: (c.is_one_of_many, -round(c.filled, 1), not c.variety))
    yield guess
    yield from (structure.key_of(column) for column in columns)
    if rule.datatype is Datatype.MONEY:
        yield from ((Term((Scaled(c.path, 100),)),) for c in columns if c.content is Content.NUMBER)
    lists = (column.path for column in columns if any(", " in text for text in column.texts))
    yield from (key_at((*path, at)) for path in lists for at in range(5))
    is_address = rule.datatype in (Datatype.LINK, Datatype.IMAGE)
    # If the records hold addresses and those have changed, the old ones may lead nowhere.
    has_moved = is_address and guess and len(wanted) > 1
    if rule.datatype.is_text and rule.pattern is None and not has_moved:
        for start in range(0, min(len(wanted), 3 * _COMPARED), _COMPARED):
            parts = _pattern(wanted[start : start + _COMPARED], columns)
            fixed = "".join(part for part in parts if isinstance(part, str))
            # From one record, words that no key holds cannot be told to be the same in all.
            if parts and (is_address or len(wanted) > 1 or not letters(fixed)):
                is_join = all(part == " " for part in parts if isinstance(part, str))
                yield (Term(tuple(p for p in parts if not (is_join and p == " "))),)


def _pattern(wanted: Wanted, columns: Sequence[KeyColumn]) -> list[TermPart]:
    """Spell the wanted texts as values of columns with fixed text between, as `"/flat/" + id`."""
    records = [record for record, _ in wanted]
    rests = [str(value) for _, value in wanted]
    varied = [column for column in columns if column.variety]
    options: list[TermPart] = [column.path for column in varied]
    numbers = [column.path for column in varied if column.content is Content.NUMBER]
    options += [Scaled(path, *form) for path in numbers for form in product((1, 100), _FORMS)]
    cells = {part: texts(Term((part,)).read(records)) for part in options}
    whole = {path: [*map(str, each)] for path, each in cells.items() if all(each)}
    parts: list[TermPart] = []
    previous = " "
    while any(rests) and len(parts) <= _MOST_PARTS:
        fitting = [path for path, each in whole.items() if all(map(str.startswith, rests, each))]
        path = max(fitting, key=lambda path: sum(map(len, whole[path])), default=None)
        if path is not None and (len(wanted) > 1 or _is_whole(whole[path][0], previous, rests[0])):
            parts.append(path)
            rests = [rest[len(cell) :] for rest, cell in zip(rests, whole[path], strict=True)]
        elif len({rest[:1] for rest in rests}) == 1:
            previous, rests = rests[0][0], [rest[1:] for rest in rests]
            if parts and isinstance(parts[-1], str):
                parts[-1] += previous
            else:
                parts.append(previous)
        else:
            return []
    return [] if any(rests) or all(isinstance(part, str) for part in parts) else parts


def _is_whole(cell: str, previous: str, rest: str) -> bool:
    return not previous.isalnum() and not rest[len(cell) : len(cell) + 1].isalnum()
