"""The columns of JSON records: every path that leads to a value, with its value in each record."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import islice

from uwm.page.data import Data, unpacked
from uwm.wrapper.json.keys import Scalar, scalars, texts
from uwm.wrapper.json.paths import Every, KeyPath, Where, follow
from uwm.wrapper.json.words import CHOSEN, IMAGE, LINK, MACHINERY, TYPE_KEY, key_words

_DEEPEST = 8
_MOST_PATHS = 600  # in one record
_SMALL_OBJECT = 4  # keys
_FEW_MEMBERS = 12

# Arrays of name and value pairs, with the likelier keys first.
_PAIR_NAMES = ("attribute_code", "code", "key", "name", "propertyID", "id", "rel", "label", "type")
_PAIR_VALUE = re.compile(r"(?i).*val(?:ue)?s?(?:_?(?:name|label))?|text|content|ur[il]|href|amount")

PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
_ADDRESS = re.compile(r"(?:https?:)?//[^\s/]+\.[^\s/]+(?:[/?].*)?|https?://\S+|/[^\s/]\S*")
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)\b", re.IGNORECASE)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*(?: \S+)?)?|/Date\(.*")
_CODE = re.compile(
    r"(?![a-zA-Z]{2,12}_[a-zA-Z_]{2,12}$)(?=[!-~]*$)(?:(?=.*\d).{6,}|.*[#/:_=|].*|.*-.*-.*|.{25,})|[\[{].*"
)


class Content(Enum):
    """What most values of a column are."""

    NOTHING = auto()
    FLAG = auto()
    NUMBER = auto()
    ADDRESS = auto()
    PICTURE = auto()
    MOMENT = auto()
    CODE = auto()
    WORDS = auto()


class KeyColumn:
    """One path, and its value in each of a sample of records."""

    def __init__(
        self, path: KeyPath, records: Sequence[Data], is_one_of_many: bool, heads: Sequence[str]
    ) -> None:
        """`is_one_of_many` says that the path takes the first member of a longer array."""
        self.path = path
        self.is_one_of_many = is_one_of_many
        self._records = records
        self.names = [
            step if isinstance(step, str) else step.key if step.is_flag else step.value
            for step in path
            if isinstance(step, str | Where)
        ]
        if isinstance(path[0], int):
            self.names[:0] = heads[path[0] : path[0] + 1]
        self.words = frozenset(word for name in self.names for word in key_words(name))

    @cached_property
    def values(self) -> list[Scalar]:
        """Its value in each record."""
        return scalars(follow(self._records, self.path))

    @cached_property
    def texts(self) -> list[str]:
        """The values that are present, as text."""
        return [text for text in texts(self.values) if text]

    @property
    def filled(self) -> float:
        """The share of the records that have a value."""
        return len(self.texts) / len(self.values)

    @cached_property
    def variety(self) -> float:
        """1 if all its values differ, and 0 if all are the same."""
        count = len(self.texts)
        return (len(set(self.texts)) - 1) / (count - 1) if count > 1 else 1.0

    @property
    def length(self) -> int:
        """The median length of its values."""
        return sorted(map(len, self.texts))[len(self.texts) // 2] if self.texts else 0

    @property
    def member_count(self) -> int:
        """If its values are short arrays of one length, that length, or else 0."""
        lengths = {len(v) if type(v) is list else 0 for v in follow(self._records, self.path) if v}
        return min(lengths.pop(), 5) if len(lengths) == 1 else 0

    @cached_property
    def content(self) -> Content:
        """What most of its values are."""
        counts = Counter(map(_content, self.texts[:9]))
        content = max(counts, key=counts.__getitem__, default=Content.NOTHING)
        if content is Content.CODE and counts[Content.WORDS] > counts[content] / 2:
            return Content.WORDS
        return Content.PICTURE if content is Content.ADDRESS and self.words & IMAGE else content

    @cached_property
    def is_for_people(self) -> bool:
        """Whether it holds text that a page might show."""
        return self.content is Content.WORDS and not self.words & (MACHINERY | IMAGE | LINK)


def key_columns(records: Sequence[Data], heads: Sequence[str] = ()) -> list[KeyColumn]:
    """Return the columns of some records in order. `heads` name the cells of arrays."""
    paths: dict[KeyPath, bool] = {}
    for record in records:
        for _, (path, of_many) in zip(range(_MOST_PATHS), _paths(record), strict=False):
            paths[path] = of_many or paths.get(path, False)
    return [KeyColumn(path, records, of_many, heads) for path, of_many in paths.items() if path]


def _paths(record: Data) -> Iterator[tuple[KeyPath, bool]]:
    """Yield the paths to a record's values, the shortest first."""
    queue: list[tuple[KeyPath, Data, bool]] = [((), record, False)]
    for path, packed, of_many in queue:  # The list grows as it is read.
        value = unpacked(packed)
        if not isinstance(value, dict | list):
            yield path, of_many
        elif len(path) >= _DEEPEST or len(queue) > 4 * _MOST_PATHS:
            continue
        elif isinstance(value, dict):
            queue += [((*path, key), each, of_many) for key, each in value.items()]
        elif not path or _is_tuple(value):
            queue += [((*path, at), each, of_many) for at, each in enumerate(value[:40])]
        elif not all(isinstance(member, dict) for member in value):
            yield path, of_many
            if isinstance(value[0], str) and len(value) > 1 and _ADDRESS.match(value[0]):
                yield (*path, 0), True
        elif pairs := _pairs(value):
            queue += [((*path, where), each, of_many) for where, each in _flagged(value) + pairs]
        elif value:
            queue.append((path, value[0], of_many or len(value) > 1))
            queue += [((*path, where), each, of_many) for where, each in _flagged(value)]
            queue += [((*path, where), each, True) for where, each in _typed(value)]
            if 1 < len(value) <= _FEW_MEMBERS and len(value[0]) <= _SMALL_OBJECT:
                lines = (key for key, each in value[0].items() if isinstance(each, str))
                yield from (((*path, Every.MEMBER, key), True) for key in lines)


def _is_tuple(members: list[Data]) -> bool:
    return any(isinstance(member, list) for member in members[:5])


def _pairs(members: list[dict[str, Data]]) -> list[tuple[Where, dict[str, Data]]]:
    """If each member names a value, return a step to each and what it holds beside the name."""
    if not members or not any(map(_PAIR_VALUE.fullmatch, members[0])):
        return []
    for key in (*_PAIR_NAMES, *(key for key in members[0] if key.lower().endswith("name"))):
        names = [member.get(key) for member in members]
        is_named = all(
            isinstance(name, str) and 0 < len(name) <= 60 and not name[0].isdigit()
            for name in names
        )
        if is_named and not _PAIR_VALUE.fullmatch(key) and len(set(names)) > 0.7 * len(names):
            return [
                (Where(key, member[key]), {k: v for k, v in member.items() if _is_value(k, key)})
                for member in members
            ]
    return []


def _flagged(members: list[dict[str, Data]]) -> list[tuple[Where, dict[str, Data]]]:
    """Return a step to the one member that a flag such as `isDefault` singles out, if one does."""
    few = members if 1 < len(members) <= _FEW_MEMBERS else []
    flags = Counter(key for member in few for key, value in member.items() if value is True)
    chosen = (key for key, count in flags.items() if count == 1 and CHOSEN & {*key_words(key)})
    steps = [Where(key, "true") for key in islice(chosen, 1)]
    return [(step, step.among(members)[0]) for step in steps]


def _typed(members: list[dict[str, Data]]) -> list[tuple[Where, dict[str, Data]]]:
    """If each member is of another type, return a step to each and what else it holds."""
    few = members if 1 < len(members) <= _FEW_MEMBERS else []
    for key in filter(TYPE_KEY.fullmatch, few[0] if few else ()):
        types = [member.get(key) for member in few]
        if all(isinstance(each, str) for each in types) and len(set(types)) > 0.7 * len(types):
            return [
                (Where(key, each[key]), {k: v for k, v in each.items() if k != key}) for each in few
            ]
    return []


def _is_value(key: str, name_key: str) -> bool:
    return key != name_key and (bool(_PAIR_VALUE.fullmatch(key)) or "unit" in key.lower())


def _content(text: str) -> Content:
    if text in ("true", "false"):
        return Content.FLAG
    if PLAIN_NUMBER.fullmatch(text):
        return Content.NUMBER
    if _MOMENT.fullmatch(text):
        return Content.MOMENT
    if _ADDRESS.fullmatch(text):
        return Content.PICTURE if _PICTURE.search(text) else Content.ADDRESS
    return Content.CODE if _CODE.fullmatch(text) else Content.WORDS
