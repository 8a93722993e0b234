"""Whether a page is to be read from its JSON, and with which array and keys."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.relations import money_attributes
from uwm.page import Page, visible_text
from uwm.page.data import Data, objects_in
from uwm.page.data_tree import is_markup, plain_text
from uwm.page.embedded import Embedded, data_named, embedded_data
from uwm.wrapper.json import words
from uwm.wrapper.json.arrays import containers_in
from uwm.wrapper.json.choosing import KeyChooser
from uwm.wrapper.json.keys import ANYWHERE, Term
from uwm.wrapper.json.lists import JsonList
from uwm.wrapper.json.paths import KeyPath, select
from uwm.wrapper.json.ranking import ArrayCandidate, rank_arrays
from uwm.wrapper.json.reading import KeyReader
from uwm.wrapper.json.teaching import Wanted, letters
from uwm.wrapper.json.trouble import is_empty_result
from uwm.wrapper.records.outline import spread

Known = Mapping[str, Value]

_DOUBTFUL = 3.0  # the score of a visible list that may be a menu
_CONVINCING = 6.0  # the score of an array that can be believed against a visible list
_LONG = 10  # members
_CONSIDERED = 5  # arrays in which known rows are looked for
_SEARCHED = 400  # of their members
_LONGEST_TITLE = 300  # characters, with the key after it
_NEAR = 1500  # characters round a title in which the keys of its record lie
_FILLED_KEY = re.compile(r"""(\w+)\\*["']?:\s*(?!null|false|\\*"\\*"|\[\]|\{\}|0[,}])""")


class Shown(NamedTuple):
    """What was learned from a page's HTML."""

    read: Callable[[Rules], Sequence[Known]] = lambda _: ()
    """Returns a sample of the visible list's rows. Most pages need no more than their titles."""
    size: int = 0
    """How many rows it has."""
    score: float = 0.0


class JsonChoice(NamedTuple):
    """What a wrapper is to read from JSON."""

    json: JsonList | None
    """None if the page's JSON is of no use."""
    fills: bool = False
    """Whether it only adds to the visible list."""
    usual: tuple[str, ...] = ()
    score: float = 0.0
    candidates: Sequence[ArrayCandidate] = ()
    """The arrays that were weighed, with the best first."""


def choose_json(
    page: Page,
    rules: Rules,
    timeout: float,
    shown: Shown | None = None,
    known: Sequence[Known] = (),
    examples: Mapping[str, str] | None = None,
) -> JsonChoice:
    """Weigh a page's JSON against its visible list. It is decoded only if it may be of use.

    `known` are rows that the site gave before. `examples` are those that the HTML does not have.
    """
    return _JsonLearner(page, rules, timeout, shown or Shown(), known, examples or {}).choose()


def has_long_list(page: Page, rules: Rules) -> bool:
    """Whether a page's JSON has a list that outweighs the heading and prose of one item."""
    best = rank_arrays(embedded_data(page), page, rules)[:1]
    return any(
        len(each.members) >= _LONG and each.score > (0 if each.signals.link else _CONVINCING)
        for each in best
    )


def belies_notice(page: Page, rules: Rules) -> bool:
    """Whether a page that says "no results" has a list in its JSON that scripts are yet to draw.

    The notice is then a template. Suggestions under a real one are drawn, or stand by a total of 0.
    """
    best = next(iter(rank_arrays(embedded_data(page), page, rules)), None)
    if best is None or best.score <= 0 or best.signals.side:
        return False
    sources = data_named(page, best.source)
    around = (holder for at in range(len(best.path)) for holder in select(sources, best.path[:at]))
    title = best.structure_of(best.members[:3]).title
    is_drawn = title is not None and title.column.texts[0] in visible_text(page.root)
    return not is_drawn and not any(map(is_empty_result, islice(around, _SEARCHED)))


def html_in_json(page: Page) -> JsonList | None:
    """Return the place where a page's scripts hold the most HTML, if that may be a list."""
    links: Counter[tuple[str, KeyPath]] = Counter()
    for name, data in embedded_data(page) if page.data is None else ():
        for path, values in containers_in([data]):
            for value in values:
                steps = value.items() if type(value) is dict else ((None, v) for v in value)
                for key, text in steps:
                    if isinstance(text, str) and is_markup(text):
                        place = path if key is None else (*path, key)
                        links[name, place] += text.count("href")
    return next((JsonList(*place) for place, count in links.most_common(1) if count > 2), None)


class _Mention(NamedTuple):
    script: str
    mark: str
    """A run of words from a visible title."""
    at: int


@dataclass
class _JsonLearner:
    page: Page
    rules: Rules
    timeout: float
    shown: Shown
    known: Sequence[Known]
    examples: Mapping[str, str]
    candidates: list[ArrayCandidate] = field(default_factory=list)

    @cached_property
    def _rows(self) -> Sequence[Known]:
        """A sample of the visible list."""
        return self.shown.read(self.rules)

    def choose(self) -> JsonChoice:
        """Decode the data only if the scripts, looked at as text, show a sign of having more."""
        if not self.shown.size or self.examples or self.shown.score < _DOUBTFUL or self._is_lost():
            return self._choose_among(embedded_data(self.page))
        scripts = [text for each in self.page.root.iter("script") if (text := each.text)]
        scripts = [text for text in scripts if len(text) > 300]
        mention = next(self._mentions(scripts), None) if scripts else None
        if (not mention or self.shown.score < _CONVINCING) and self._may_be_menu(scripts):
            return self._choose_among(embedded_data(self.page))
        if mention and self._has_more(mention.script, mention.at):
            return self._choose_among(embedded_data(self.page, mention.mark))
        return JsonChoice(None)

    def _may_be_menu(self, scripts: Sequence[str]) -> bool:
        """Whether the scripts often name the domain's first number, which no visible row has."""
        rule = self._first_number
        if rule is None or not scripts or not self._lacks(rule):
            return False
        return any(script.count(rule.name[1:]) > 5 for script in scripts)

    def _has_more(self, script: str, at: int) -> bool:
        """Whether the records round a title in a script are more, or have keys that rows lack."""
        keys = " ".join({*_FILLED_KEY.findall(script, max(0, at - _NEAR), at + _NEAR)})
        named = (rule for rule in self._fillable if _is_among(rule, keys))
        return any(map(self._lacks, named)) or _count_like(script, at) >= 2 * self.shown.size

    def _choose_among(self, data: Iterator[Embedded]) -> JsonChoice:
        self.candidates = rank_arrays(data, self.page, self.rules)
        nothing = JsonChoice(None, candidates=self.candidates)
        if self.examples:
            taught = (self._taught(candidate) for candidate in self.candidates)
            return next(filter(None, taught), nothing)
        plausible = [each for each in self.candidates[:_CONSIDERED] if each.score > -_CONVINCING]
        for candidate in plausible if self.page.data is None else ():
            pairs = self._pairs(candidate, self._rows)
            if len(pairs) > len(self._rows) / 2:
                # A page's menus are in its JSON too.
                if candidate is not plausible[0] and self._beats_shown(plausible[0]):
                    break
                is_fuller = len(candidate.members) >= 2 * self.shown.size
                is_as_rich = candidate.signals.rules or self._lacks_numbers()
                if is_fuller and candidate.score > (_DOUBTFUL if is_as_rich else _CONVINCING):
                    wanted = {n: v for n, v in _wanted(pairs).items() if n in self._identifying()}
                    return self._list(candidate, wanted | self._known_values(candidate))
                if not self._is_lost():
                    return self._filling(candidate, {}) or nothing
        for candidate in plausible if self._is_lost() else ():
            pairs = self._pairs(candidate, self.known)
            if len(pairs) > min(len(self.known), len(candidate.members), 40) / 2:
                return self._list(candidate, _wanted(pairs))
        if not plausible or not self._beats_shown(plausible[0]):
            return nothing
        return self._list(plausible[0], self._known_values(plausible[0]))

    def _beats_shown(self, best: ArrayCandidate) -> bool:
        if self.page.data is not None and self._rows:  # It mostly consists of HTML.
            return best.signals.title > 0.8 and best.score > _DOUBTFUL
        if not self._rows:
            return best.score > 0
        if best.signals.rules and self._lacks_numbers():
            return best.score > min(self.shown.score, _CONVINCING)
        # One or two doubtful records are what is left of a page whose list a script draws.
        if self.shown.score < _CONVINCING and self.shown.size < 3 and len(best.members) >= _LONG:
            return best.score > max(self.shown.score - _DOUBTFUL, 0)
        is_doubtful = self.shown.score < _DOUBTFUL and len(best.members) >= _LONG
        return best.score > self.shown.score + (0 if is_doubtful else _DOUBTFUL)

    @cached_property
    def _first_number(self) -> Rule | None:
        """The domain's main number, such as the price."""
        return next((rule for rule in self.rules if rule.datatype.stored is Datatype.NUMBER), None)

    def _lacks_numbers(self) -> bool:
        return self._first_number is None or self._lacks(self._first_number)

    def _is_lost(self) -> bool:
        """Whether there are known rows, and the visible list has none of them."""
        marks = {row.get(name) for row in self.known for name in self._identifying()} - {None}
        return bool(marks) and all(marks.isdisjoint(row.values()) for row in self._rows)

    def _identifying(self) -> list[str]:
        return [r.name for r in self.rules if r.datatype in (Datatype.TITLE, Datatype.LINK)]

    @property
    def _fillable(self) -> list[Rule]:
        return [r for r in self.rules if r.datatype not in (Datatype.TEXT, Datatype.BOOLEAN)]

    def _lacks(self, rule: Rule) -> bool:
        """Whether no visible row has a rule's value."""
        return all(row[rule.name] is None for row in self.shown.read((rule,)))

    def _mentions(self, scripts: Sequence[str]) -> Iterator[_Mention]:
        """Yield each place where a script has a visible title, the longest script first."""
        rules = tuple(rule for rule in self.rules if rule.datatype is Datatype.TITLE)[:1]
        rows = spread(self.shown.read(rules), 2)
        titles = [str(title) for row in rows for title in row.values() if title]
        runs = (max(re.findall(r"\w[\w ]{3,30}", title), key=len, default="") for title in titles)
        marks = dict.fromkeys(m for run in runs if run for m in (run, json.dumps(run)[1:-1]))
        for script in sorted(scripts, key=len, reverse=True):
            places = ((mark, script.find(mark)) for mark in marks)
            yield from (_Mention(script, mark, at) for mark, at in places if at >= 0)

    def _pairs(self, candidate: ArrayCandidate, rows: Sequence[Known]) -> list[tuple[Data, Known]]:
        """Pair rows with the members that have their title or link under any key."""
        index: dict[Value, list[int]] = {}
        for at, row in enumerate(rows):
            for name in self._identifying():
                index.setdefault(str(row.get(name)).partition("?")[0].lower(), []).append(at)
        index.pop("none", None)
        pairs: dict[int, Data] = {}
        for member in candidate.members[:_SEARCHED] if index else ():
            found = [index[mark] for mark in self._marks(member) if mark in index]
            free = [at for at in min(found, key=len, default=[]) if at not in pairs]
            pairs.update(dict.fromkeys(free[:1], member))
            if len(pairs) == min(len(rows), 40):
                break
        return [(member, rows[at]) for at, member in pairs.items()]

    def _known_values(self, candidate: ArrayCandidate) -> dict[str, Wanted]:
        return _wanted(self._pairs(candidate, self.known))

    def _marks(self, member: Data) -> Iterator[str]:
        holders = [member] if isinstance(member, list) else []
        for values in (*holders, *(each.values() for each in islice(objects_in(member), 60))):
            for value in values:
                text = value[0] if isinstance(value, list) and value else value
                if isinstance(text, str) and 2 < len(text) < 400:
                    is_path = "/" in text and " " not in text and not text.startswith("http")
                    link = self.page.link(text) if is_path else None
                    yield (link or plain_text(text)).partition("?")[0].lower()

    def _chooser(self, candidate: ArrayCandidate, included: Sequence[Data] = ()) -> KeyChooser:
        reader = KeyReader(self.page, None, self.timeout)
        return KeyChooser(
            candidate.members, reader, self.rules, candidate.name, candidate.heads, included
        )

    def _list(self, candidate: ArrayCandidate, wanted: Mapping[str, Wanted]) -> JsonChoice:
        included = [each[0][0] for each in wanted.values() if len(each) == 1]
        keys = self._chooser(candidate, included).keys(self.rules, wanted)
        return self._choice(candidate, JsonList(candidate.source, candidate.path, keys), False)

    def _filling(
        self, candidate: ArrayCandidate, taught: Mapping[str, Wanted]
    ) -> JsonChoice | None:
        """Keep the keys of what the visible list lacks, and those that pair the records."""
        lacking = {rule.name for rule in filter(self._lacks, self._fillable)} | taught.keys()
        if not lacking:
            return None
        rules = tuple(r for r in self.rules if r.name in (*lacking, *self._identifying()))
        wanted = {**_wanted(self._pairs(candidate, self._rows)), **taught}
        keys = self._chooser(candidate).keys(rules, wanted)
        kept = {rule.name for rule in rules}
        kept |= {name for rule, names in money_attributes(rules).items() for name in names if name}
        keys = {n: key for n, key in keys.items() if n in kept and key and key != (ANYWHERE,)}
        choice = self._choice(candidate, JsonList(candidate.source, candidate.path, keys), True)
        rows = [dict(row) for row in self._rows]
        assert choice.json is not None, "it was just made"
        choice.json.fill_from(candidate.members, rows, self.page, self.rules, None, self.timeout)
        if not any(row.get(name) is not None for row in rows for name in lacking):
            return None
        return choice._replace(usual=tuple(n for n in choice.usual if all(r.get(n) for r in rows)))

    def _choice(self, candidate: ArrayCandidate, found: JsonList, fills: bool) -> JsonChoice:
        watched = tuple(
            rule
            for rule in self.rules
            if found.keys.get(rule.name)
            and rule.datatype not in (Datatype.IMAGE, Datatype.TEXT, Datatype.BOOLEAN)
        )
        rows = found.read(spread(candidate.members, 10), self.page, watched, None, self.timeout)
        usual = [r.name for r in watched if all(row[r.name] is not None for row in rows)]
        ranked = [candidate, *(each for each in self.candidates if each is not candidate)]
        return JsonChoice(found, fills, tuple(usual) * (len(rows) > 2), candidate.score, ranked)

    def _taught(self, candidate: ArrayCandidate) -> JsonChoice | None:
        """Return the choice of an array if it has all the examples."""
        wanted = {}
        for rule in self.rules:
            if rule.name in self.examples:
                if not (found := self._example(candidate, rule, self.examples[rule.name])):
                    return None
                wanted[rule.name] = found
        if len(self._pairs(candidate, self._rows)) > len(self._rows) / 2:
            return self._filling(candidate, wanted)
        return self._list(candidate, self._known_values(candidate) | wanted)

    def _example(self, candidate: ArrayCandidate, rule: Rule, example: str) -> Wanted:
        reader = KeyReader(self.page, None, self.timeout)
        [value] = reader.columns(rule, (Term((example,)),), [{}])[rule.name]
        pieces = [letters(piece) for piece in re.findall(r"\w+", example)]

        def likeness(member: Data) -> int:
            text = letters(repr(member)[:20_000])
            return sum(len(piece) for piece in pieces if piece in text)

        likely = sorted(candidate.members[: 5 * _SEARCHED], key=likeness, reverse=True)[:20]
        chooser = self._chooser(candidate, likely[:3])
        for member in likely if value is not None else ():
            if chooser.reproducing(rule, [(member, value)]):
                return [(member, value)]
        return []


def _wanted(pairs: Sequence[tuple[Data, Known]]) -> dict[str, Wanted]:
    names = {name for _, row in pairs for name in row}
    found = {
        n: [(member, row[n]) for member, row in pairs if row.get(n) is not None] for n in names
    }
    return {name: each for name, each in found.items() if len(each) >= min(len(pairs), 2)}


def _is_among(rule: Rule, keys: str) -> bool:
    if rule.datatype in (Datatype.LINK, Datatype.IMAGE):
        named = words.LINK if rule.datatype is Datatype.LINK else words.IMAGE
        return any(word in keys.lower() for word in named)
    return rule.is_named_by(keys)


def _count_like(script: str, at: int) -> int:
    """Count the different strings that stand between the same keys as the one at `at`."""
    start, end = script.rfind('":', 0, at), script.find('",', at)
    before = script[script.rfind(",", 0, start) + 1 : start + 2]
    after = script[end : script.find(":", end)]
    if min(start, end) <= 0 or not (before and after):
        return 0
    # A page often has its records twice.
    heads = (piece[:_LONGEST_TITLE].partition(after) for piece in script.split(before)[1:])
    return len({text for text, is_followed, _ in heads if is_followed})
