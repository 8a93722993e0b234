"""Choosing a key for each rule: by an example, by values read before, by name, or by content."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, count

from uwm.ontology import Datatype, Rule, Rules
from uwm.ontology.naming import plain_words
from uwm.ontology.relations import NAME, money_attributes
from uwm.page.data import Data
from uwm.wrapper.json import words
from uwm.wrapper.json.columns import Content, KeyColumn, key_columns
from uwm.wrapper.json.keys import ANYWHERE, Key, Term, key_at, paths_of
from uwm.wrapper.json.named import (
    currency_key,
    money_key,
    named_column,
    own_words,
    period_key,
    unnamed_sum,
)
from uwm.wrapper.json.paths import KeyPath
from uwm.wrapper.json.reading import TEXT, KeyReader
from uwm.wrapper.json.structure import LONG_TEXT, RecordStructure, best_of
from uwm.wrapper.json.teaching import Wanted, reproducing
from uwm.wrapper.records.outline import spread

_SAMPLE = 24
_SHORT = 120  # characters; a longer text is prose, and a number in it may be anything


class KeyChooser:
    """Chooses among the columns of one list."""

    def __init__(
        self,
        records: Sequence[Data],
        reader: KeyReader,
        rules: Rules,
        list_name: str = "",
        heads: Sequence[str] = (),
        included: Sequence[Data] = (),
    ) -> None:
        """`rules` are all the domain's. `included` are records that the sample has to hold."""
        self._reader = reader
        self._main_sum = next(iter(money_attributes(rules)), None)
        self._sample = [*_sample(records), *included]
        self._structure = RecordStructure(key_columns(self._sample, heads), reader.page, list_name)

    @property
    def columns(self) -> Sequence[KeyColumn]:
        """All the columns."""
        return self._structure.columns

    def keys(self, rules: Rules, wanted: Mapping[str, Wanted] | None = None) -> dict[str, Key]:
        """Return a key for each rule, for a sum's currency and period, and for the text."""
        keys: dict[str, Key] = {}
        with_sum = money_attributes(rules)
        locale = self._reader.page_locale
        for rule in rules:
            if rule.datatype is Datatype.TEXT:
                continue
            key = self._guess(rule)
            if wanted and wanted.get(rule.name) and rule.datatype is not Datatype.BOOLEAN:
                key = self.reproducing(rule, wanted[rule.name]) or key
            if key or rule.datatype is not Datatype.BOOLEAN:
                keys[rule.name] = key
            if rule.name in with_sum and (column := self.column_of(key)):
                for name, find in zip(with_sum[rule.name], (currency_key, period_key), strict=True):
                    before = wanted.get(name, ()) if wanted and name else ()
                    if name and (found := find(column, self.columns, locale) or _fixed(before)):
                        keys[name] = found
        shown = [r for r in rules if r.datatype not in (Datatype.LINK, Datatype.IMAGE)]
        said = (keys.get(rule.name, ()) for rule in shown if rule.datatype.is_text)
        first = [path for key in (self._structure.title_key(), *said) for path in paths_of(key)]
        text = self._structure.text_key(first)
        for rule in rules if wanted else ():
            if rule.datatype is Datatype.TEXT and wanted and wanted.get(rule.name):
                text = tuple(dict.fromkeys((*self.reproducing(rule, wanted[rule.name]), *text)))
        return keys | {TEXT: text}

    def reproducing(self, rule: Rule, wanted: Wanted) -> Key:
        """Return the key that gives most of the wanted values, if one gives over half of them."""
        return reproducing(rule, wanted, self._guess(rule), self._structure, self._reader)

    def others(self, taken: Iterable[Key], names: Iterable[str]) -> dict[str, Key]:
        """Return the columns that differ among records and from the `taken`, each with a name."""
        paths = {path for key in taken if key and len(key[0].parts) == 1 for path in paths_of(key)}
        seen = {tuple(column.values) for column in self.columns if column.path in paths}
        used = set(names)
        found = {}
        for column in self.columns:
            is_plain = not column.is_one_of_many or len(column.path) <= 3
            says = column.texts and (column.variety or column.filled < 1 or len(self._sample) < 3)
            if says and is_plain and tuple(column.values) not in seen:
                seen.add(tuple(column.values))
                used.add(name := _column_name(column, used))
                found[name] = key_at(column.path)
        return found

    def column_of(self, key: Key) -> KeyColumn | None:
        """Return the column that a key falls back on."""
        return self._by_path.get(paths[-1]) if (paths := paths_of(key)) else None

    @cached_property
    def _by_path(self) -> dict[KeyPath, KeyColumn]:
        return {column.path: column for column in self.columns}

    def _guess(self, rule: Rule) -> Key:
        structure = self._structure
        if rule.datatype is Datatype.TITLE:
            return structure.title_key()
        if rule.datatype is Datatype.TEXT:
            return structure.text_key(paths_of(structure.title_key()))
        if rule.datatype.is_structural:
            found = structure.link if rule.datatype is Datatype.LINK else structure.image
            return structure.key_of(found.column) if found else ()
        if rule.datatype is Datatype.BOOLEAN:
            return key_at(*[c.path for c in self.columns if self._says(rule, c)][:1])
        found = named_column(rule, structure)
        # A sum with no name can only be the main one, and never a deposit or a fee.
        is_main = rule.datatype is not Datatype.MONEY or rule.name == self._main_sum
        if is_main and rule.datatype is Datatype.MONEY:
            found = found or unnamed_sum(structure)
        if found and rule.datatype is Datatype.MONEY:
            key = money_key(rule, found.column, structure, self._reader.page_locale)
        else:
            key = structure.key_of(found.column) if found else ()
        if is_main and rule.is_searchable and not self._gives_values(rule, key):
            shown = best_of(self.columns, lambda column: self._matches(rule, column))
            is_null = found and not found.column.texts
            key = (key if is_null else ()) + (key_at(shown.column.path) if shown else ())
        return key or ((ANYWHERE,) if rule.pattern else ())

    def _says(self, rule: Rule, column: KeyColumn) -> bool:
        """Whether a key is a boolean rule's flag, such as `isRemote`."""
        if column.content not in (Content.FLAG, Content.NOTHING) or not column.names:
            return False
        spoken = [w for w in words.key_words(column.names[-1]) if w not in ("is", "ha")]
        found = rule.find(text := " ".join(spoken), timeout=self._reader.timeout)
        return spoken == [*words.key_words(rule.name)] or any(
            each.end - each.start == len(text) for each in found
        )

    def _gives_values(self, rule: Rule, key: Key) -> bool:
        values = self._reader.columns(rule, key, self._sample)[rule.name] if key else []
        return any(value is not None for value in values)

    def _matches(self, rule: Rule, column: KeyColumn) -> float:
        """Score a column whose key says nothing by what it shows, such as `3 beds` or `€ 950`."""
        # A vehicle's year is that of its registration, and no other date says anything of it.
        is_date = column.content is Content.MOMENT and "registration" in column.words
        is_shown = column.content in (Content.WORDS, Content.CODE) and column.length <= _SHORT
        if not (is_shown or is_date) or column.words & LONG_TEXT:
            return 0
        aside = words.OTHER_VALUE | words.ABOUT_VALUE | words.MACHINERY | words.SECOND_BEST
        if (
            self._structure.qualifiers(column) & aside - {"key", "type"} - own_words(rule)
            and not is_date
        ):
            return 0
        tried = spread(column.texts, 8)
        found = [(rule.find(text, timeout=self._reader.timeout), text) for text in tried]
        taken = [(each[0].end - each[0].start) / len(text) for each, text in found if each]
        share = len(taken) / len(tried) * column.filled
        if share < 0.3 or (len(column.texts) > 4 and not column.variety and rule.pattern is None):
            return 0
        return 2 * share + sum(taken) / len(taken) + column.variety / 2


def _fixed(wanted: Wanted) -> Key:
    """A page shows a currency or period with every sum, but its JSON may take one for granted."""
    values = {value for _, value in wanted}
    return (Term((str(values.pop()),)),) if len(values) == 1 and len(wanted) > 1 else ()


def _column_name(column: KeyColumn, used: set[str]) -> str:
    """Name a column by its last key that says something, and by earlier ones if that is taken."""
    spoken = [plain_words(words.BOUNDARY.sub(" ", name)).split() for name in column.names]
    said = [each for each in spoken if not words.WRAPPING.issuperset(each)] or spoken
    if len(said) > 1 and said[-1] in (["name"], ["id"], ["url"], ["title"], ["code"], ["type"]):
        said[-2:] = [said[-2] + said[-1]]
    tails = ("_".join(w for each in said[at:] for w in each) for at in reversed(range(len(said))))
    names = [name for name in tails if NAME.fullmatch(name)] or ["column"]
    numbered = (f"{names[0]}_{number}" for number in count(2))
    return next(name for name in chain(names, numbered) if name not in used)


def _sample(records: Sequence[Data]) -> list[Data]:
    """Return a fair sample, and one record for each key that it lacks, such as a rare salary."""
    sample = list(spread(records, _SAMPLE))
    seen = {key for record in sample for key in _filled_keys(record)}
    for record in spread(records, 20 * _SAMPLE):
        if len(sample) < 2 * _SAMPLE and not seen.issuperset(keys := _filled_keys(record)):
            sample.append(record)
            seen.update(keys)
    return sample


def _filled_keys(record: Data) -> list[str]:
    return [key for key, value in record.items() if value] if type(record) is dict else []
