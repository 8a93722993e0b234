"""Running keys over JSON records, to give rows."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.currencies import currency_code
from uwm.ontology.locales import PageLocale, page_locale
from uwm.ontology.money import read_money
from uwm.ontology.numbers import READS_TWO_WAYS
from uwm.ontology.relations import attributes_of, money_attributes
from uwm.ontology.units import period_named
from uwm.page import Page
from uwm.page.data import Data
from uwm.wrapper.fields import read_texts
from uwm.wrapper.json.columns import PLAIN_NUMBER
from uwm.wrapper.json.keys import ANYWHERE, Key, Scalar, Term, texts
from uwm.wrapper.json.searching import worth_searching
from uwm.wrapper.json.words import key_words

Row = dict[str, Value]
TEXT = "text"
"""The key that booleans and `anywhere` search. A wrapper has it even if no rule is a `text`."""

_SET = frozenset({True, "true", "1"})
_EPOCH_SECONDS = range(10**8, 10**10)


class KeyReader(NamedTuple):
    """Reads the records of one page. `locale` and `timeout` are as for `Wrapper.extract`."""

    page: Page
    locale: str | None
    timeout: float

    @property
    def page_locale(self) -> PageLocale:
        """How the page writes numbers and currencies."""
        return page_locale(self.locale, self.page.language, self.page.url)

    def rows(self, records: Sequence[Data], rules: Rules, keys: Mapping[str, Key]) -> list[Row]:
        """Return a row for each record."""
        searches = any(
            rule.datatype in (Datatype.TEXT, Datatype.BOOLEAN)
            or ANYWHERE in keys.get(rule.name, ())
            for rule in rules
        )
        text = texts(_first_of(keys.get(TEXT, ()) if searches else (), records))
        columns: dict[str, Sequence[Value]] = {}
        for rule in rules:
            if rule.datatype is Datatype.TEXT and (rule.name == TEXT or rule.name not in keys):
                columns[rule.name] = text
            else:
                columns |= self.columns(rule, keys.get(rule.name, ()), records, text)
        for name, (currency, period) in money_attributes(rules).items():
            for attribute, read in ((currency, currency_of), (period, period_of)):
                if attribute and attribute in keys:
                    stated = texts(_first_of(keys[attribute], records))
                    cells = zip(columns[name], stated, columns[attribute], strict=True)
                    meanings = {word: word and read(word, self.page_locale) for word in {*stated}}
                    columns[attribute] = [
                        None if amount is None else meanings[word] or written
                        for amount, word, written in cells
                    ]
        names = list(attributes_of(rules))
        ordered = zip(*(columns[name] for name in names), strict=True)
        return list(map(dict, map(zip, repeat(names), ordered)))

    def columns(
        self, rule: Rule, key: Key, records: Sequence[Data], text: Sequence[str | None] = ()
    ) -> dict[str, Sequence[Value]]:
        """Return a rule's value in each record, and those of its currency and period."""
        text = text or [None] * len(records)
        if rule.datatype is Datatype.BOOLEAN:
            return {rule.name: self._flags(rule, _first_of(key, records), text)}
        if not key:
            return {name: [None] * len(records) for name in attributes_of((rule,))}
        found = self._typed(rule, _cells(key[0], records, text))
        for term in key[1:]:
            if lacking := [at for at, value in enumerate(found[rule.name]) if value is None]:
                cells = _cells(term, [records[at] for at in lacking], [text[at] for at in lacking])
                for name, values in self._typed(rule, cells).items():
                    for at, value in zip(lacking, values, strict=True):
                        found[name][at] = value
        return dict(found)

    def _flags(self, rule: Rule, cells: list[Scalar], text: Sequence[str | None]) -> list[Value]:
        """A flag is set by its key, or by a match in the text, where `PART_TIME` is two words."""
        flags: list[Value] = list(map(_SET.__contains__, cells))
        for column in (texts(cells), text) if any(cells) else (text,):
            for at in worth_searching(rule, column):
                written = column[at] or ""
                forms = {written, written.replace("_", " ")}
                flags[at] = flags[at] or any(rule.find(f, timeout=self.timeout) for f in forms)
        return flags

    def _typed(self, rule: Rule, cells: list[Scalar]) -> dict[str, list[Value]]:
        """JSON's own numbers are taken as they are. All else is read like the text of a page."""
        if rule.datatype in (Datatype.LINK, Datatype.IMAGE):
            return {rule.name: [text and self.page.link(text) for text in texts(cells)]}
        if rule.datatype.is_text and rule.pattern is None:
            return {rule.name: list(texts(cells))}
        exact: list[Value] = [None] * len(cells)
        if rule.datatype is not Datatype.STRING:
            exact = list(map(_moment if rule.datatype is Datatype.DATE else _number, cells))
        written = texts([None if v is not None else c for c, v in zip(cells, exact, strict=True)])
        if rule.datatype is Datatype.MONEY:
            # An API gives 0 or -1 for a price that is unknown far more often than for a gift.
            exact = [value if isinstance(value, float) and value > 0 else None for value in exact]
        found: dict[str, list[Value]] = {n: [None] * len(cells) for n in attributes_of((rule,))}
        if rule.datatype is Datatype.MONEY and any(exact):
            # As on a page, a bare sum has the currency of a national site.
            bare = read_texts(rule, ["1"], self.page, self.locale, self.timeout)
            found = {name: [each and bare[name][0] for each in exact] for name in found}
        found[rule.name] = exact
        places = worth_searching(rule, written)
        chosen = [written[at] for at in places]
        read = read_texts(rule, chosen, self.page, self.locale, self.timeout) if places else {}
        for name, values in read.items():
            for at, value in zip(places, values, strict=True):
                found[name][at] = value
        return found


def _cells(term: Term, records: Sequence[Data], text: Sequence[str | None]) -> list[Scalar]:
    return list(text) if term == ANYWHERE else term.read(records)


def _first_of(key: Key, records: Sequence[Data]) -> list[Scalar]:
    terms = [term for term in key if term != ANYWHERE]
    found: list[Scalar] = terms[0].read(records) if terms else [None] * len(records)
    for term in terms[1:] if None in found else ():
        cells = zip(found, term.read(records), strict=True)
        found = [cell if earlier is None else earlier for earlier, cell in cells]
    return found


def _number(cell: Scalar) -> float | None:
    if isinstance(cell, str):
        is_plain = PLAIN_NUMBER.fullmatch(cell) and not READS_TWO_WAYS.fullmatch(cell)
        return float(cell) if is_plain else None
    return None if cell is None or isinstance(cell, bool) else float(cell)


def _moment(cell: Scalar) -> datetime | None:
    """Read ISO 8601, or seconds or milliseconds since 1970."""
    if (number := _number(cell)) is not None:
        seconds = next((s for s in (number, number / 1000) if int(s) in _EPOCH_SECONDS), None)
        return datetime.fromtimestamp(seconds, UTC) if seconds else None
    try:
        moment = datetime.fromisoformat(cell) if isinstance(cell, str) else None
        return moment and (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def currency_of(text: str, locale: PageLocale) -> str | None:
    """Return the currency that a text is, or that the sum in it has."""
    if code := currency_code(text.upper() if len(text) == 3 and text.isascii() else text, locale):
        return code
    [money] = read_money([text], locale)
    return money.currency if money else None


@lru_cache(maxsize=1024)
def period_of(text: str, locale: PageLocale) -> str | None:
    """Return the period that a text such as `PER_HOUR`, `monthly` or `£90 pw` gives."""
    [money] = read_money([text], locale)
    named = (period_named(f"per {word}", locale) for word in key_words(text)[:4])
    return (money and money.period) or next(filter(None, named), None)
