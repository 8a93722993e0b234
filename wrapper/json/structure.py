"""Which keys hold a record's title, link, picture and text: what markup would tell in HTML."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlsplit

from uwm.ontology.naming import UNSPACED
from uwm.page import Page
from uwm.wrapper.json import words
from uwm.wrapper.json.columns import Content, KeyColumn
from uwm.wrapper.json.keys import Key, Term, key_at
from uwm.wrapper.json.paths import Every, KeyPath

_NAMING = words.TITLE | words.NAME
_NEUTRAL = words.WRAPPING | words.RECORD
_FOR_READERS = frozenset(
    {
        "canonical",
        "absolute",
        "web",
        "html",
        "share",
        "public",
        "hosted",
        "pdp",
        "alternate",
        "landing",
    }
)
_NOT_A_PAGE = frozenset({"api", "self", "video", "map", "add", "download", "tracking", "cart"})
_OTHER_PICTURE = (words.OTHER_THING | {"avatar", "payment"}) - {"variant", "file", "size"}
LONG_TEXT = frozenset({"description", "body"})
_API = re.compile(
    r"//(?:[\w.-]+[.-])?(?:\w*api\d*|api\w*|gateway)[.-][\w.-]+\.|/(?:rest)?api/|/wp-json/|/graphql"
)
_FILE = re.compile(r"\.(?:json|xml|mp[34]|m3u8|js|css|ics)(?:$|\?)")
_VEHICLE = (
    ("year",),
    ("make", "manufacturer", "brand", "marca"),
    ("model",),
    ("trim", "version", "derivative"),
)
_LETTERS = re.compile(r"[^\W\d]{2}")
_MOST_TEXTS = 12


class Scored(NamedTuple):
    """A column, and how well it suits an attribute. Above 0 it will do."""

    column: KeyColumn
    score: float


def best_of(columns: Iterable[KeyColumn], score: Callable[[KeyColumn], float]) -> Scored | None:
    """Return the first of the columns with the highest score, if that is above 0."""
    best = max((Scored(c, score(c)) for c in columns), key=lambda each: each.score, default=None)
    return best if best and best.score > 0 else None


class RecordStructure:
    """The columns of a list, with those that every kind of record has picked out."""

    def __init__(self, columns: Sequence[KeyColumn], page: Page, list_name: str = "") -> None:
        """`list_name` is the array's key: in `companies`, a `companyName` is the record's own."""
        self.columns = columns
        self._page = page
        self._list_words = set(words.key_words(list_name))
        # A key that holds most of a record is a wrapper, whatever it is called.
        firsts = Counter(column.names[0] for column in columns if len(column.names) > 1)
        wrappers = [name for name, count in firsts.items() if count > 0.6 * len(columns)]
        self._own_words = _NEUTRAL.union(self._list_words, *map(words.key_words, wrappers))

    @cached_property
    def title(self) -> Scored | None:
        """The likeliest title."""
        said = (c for c in self.columns if Every.MEMBER not in c.path and self._may_be_title(c))
        return best_of(said, self._as_title)

    @cached_property
    def link(self) -> Scored | None:
        """The address of the record's own page, if it holds one."""
        return best_of(
            (c for c in self.columns if c.words & words.LINK or c in self._unnamed_links),
            self._as_link,
        )

    @cached_property
    def image(self) -> Scored | None:
        """The address of its picture."""
        named = (c for c in self.columns if c.words & (words.IMAGE | words.LINK | {"src"}))
        return best_of((c for c in named if c.content is Content.PICTURE), self._as_image)

    def qualifiers(self, column: KeyColumn) -> frozenset[str]:
        """Return the words of a column's path, less those that all the record's own keys share."""
        around = self.title.column.names[:-1] if self.title else []
        own = {word for name in around if name in column.names for word in words.key_words(name)}
        return column.words - self._own_words - own

    def title_key(self) -> Key:
        """Return where the title lies. A vehicle often has only the parts of one."""
        title = self.title
        is_named = title and title.column.words & _NAMING and title.score > 6
        if (parts := self.vehicle_parts) and not (is_named and title and title.column not in parts):
            return (Term(tuple(part.path for part in parts)),)
        if title and (count := title.column.member_count) > 1:
            return (Term(tuple((*title.column.path, at) for at in range(count))),)
        return self.key_of(title.column) if title else ()

    @cached_property
    def vehicle_parts(self) -> list[KeyColumn]:
        """The year, make, model and trim, if there is at least a make and a model."""
        found = [self._called(names) for names in _VEHICLE]
        return [column for column in found if column] if found[1] and found[2] else []

    def key_of(self, column: KeyColumn) -> Key:
        """Return a column's key, with its counterpart in records that are wrapped otherwise."""
        others = [
            other.path
            for other in self.columns
            if other is not column
            and column.filled < 1
            and len(other.path) > 1
            and other.path[1:] == column.path[1:]
            and not {*words.key_words(str(other.path[0]))} & (words.SIDE_LIST | {"ad", "advert"})
            and other.texts
            and not any(a and b for a, b in zip(column.values, other.values, strict=True))
        ]
        return key_at(column.path, *others[:2])

    def text_key(self, first: Sequence[KeyPath]) -> Key:
        """Return the paths whose values make up the record's text, starting with `first`.

        Ids, counters and times stay out, since they would make every crawl a change.
        """
        by_path = {column.path: column for column in self.columns}
        paths = list(dict.fromkeys(first))
        seen = [by_path[path] for path in paths if path in by_path]
        said = [c for c in self.columns if c.is_for_people and c.length > 1]
        said = [c for c in said if not c.is_one_of_many or Every.MEMBER in c.path]
        said = [
            c for c in said if c.names[-1:] != ["kind"] and "".join(c.names[-1:])[:1] not in "@_"
        ]
        said = [c for c in said if "currency" not in c.words]
        said.sort(key=lambda c: (not c.variety, not c.words & words.PROSE, c.filled < 0.2))
        for column in said:
            if len(paths) < _MOST_TEXTS + len(first) and not any(_repeats(column, c) for c in seen):
                paths.append(column.path)
                seen.append(column)
        return (Term(tuple(paths)),) if paths else ()

    def _may_be_title(self, column: KeyColumn) -> bool:
        if column.words & _NAMING:
            has_digits = any(char.isdigit() for text in column.texts[:3] for char in text)
            is_plain = column.content is Content.CODE and (
                column.words & words.TITLE or not has_digits
            )
            return column.content is Content.WORDS or bool(is_plain)
        return len(column.path) <= 3 and column.is_for_people

    def _as_title(self, column: KeyColumn) -> float:
        qualifiers = column.words - self._own_words - _NAMING - words.PROSE
        is_phrase = [" " in text or bool(UNSPACED.search(text)) for text in column.texts]
        last = next((w for w in map(words.key_words, column.names[::-1]) if {*w} - _NEUTRAL), ())
        kinds = ((words.TITLE, 4.0), (words.NAME, 3.0))
        named = next((points for names, points in kinds if names.intersection(last)), 0.0)
        return (
            (named or 1.5 * bool(column.words & words.PROSE) - 0.5 * bool(column.words & LONG_TEXT))
            - 1.0
            * (not named and sum(text[-1] == "." for text in column.texts) > len(is_phrase) / 2)
            + 0.5 * bool(column.words & {"display", "full"})
            - 4.0 * bool(qualifiers & (words.OTHER_THING | words.MACHINERY | words.IMAGE))
            - 1.1 * min(len(qualifiers), 2)
            - 1.5 * bool(named < 4 and qualifiers.difference(last))
            + 1.2 * bool(named and self._list_words.intersection(last) - {"list", "item", "result"})
            - 0.1 * len(column.path)
            - 3.0 * (not named and not any(map(_LETTERS.search, column.texts)))
            - 2.0 * column.is_one_of_many
            + 4.0 * column.filled
            + 2.0 * column.variety
            + 1.0 * sum(is_phrase) / len(is_phrase)
            - 2.0 * (column.length < 3 or column.length > (300 if named else 150))
            - 2.0
        )

    @cached_property
    def _unnamed_links(self) -> list[KeyColumn]:
        return [c for c in self.columns if len(c.path) <= 2 and c.content is Content.ADDRESS]

    def _as_link(self, column: KeyColumn) -> float:
        is_address = column.content is Content.ADDRESS or self._is_relative_link(column)
        if not is_address or Every.MEMBER in column.path:
            return 0
        example = column.texts[0]
        is_relative = not example.startswith(("http", "//"))
        if (
            _API.search(example)
            or _FILE.search(example)
            or (is_relative and not self._roots(column))
        ):
            return 0
        qualifiers = self.qualifiers(column) - words.LINK - _FOR_READERS - {"seo", "page", "slug"}
        if "online" in qualifiers:
            qualifiers -= {"store", "shop"}
        return (
            1.0 * bool(column.words & words.LINK)
            + 0.3 * ("url" in column.words)
            + 0.3 * bool(self.title and column.words & self.title.column.words - _NAMING)
            + 0.6 * bool(column.words & _FOR_READERS)
            - 4.0 * bool(qualifiers & (words.OTHER_THING | _NOT_A_PAGE))
            - 1.0 * bool(re.search("appl(?:y|ication)", example))
            - 0.5 * min(len(qualifiers), 3)
            - 0.1 * len(column.path)
            - 3.0 * column.is_one_of_many
            + 3.0 * column.filled
            + 4.0 * column.variety
            - 4.5
        )

    def _is_relative_link(self, column: KeyColumn) -> bool:
        """Whether it is like `shoes/42`, on a page where that is the same as `/shoes/42`."""
        return (
            column.content is Content.CODE
            and self._page.data is None
            and urlsplit(self._page.base or "").path.count("/") == 1
            and all(re.fullmatch(r"[\w-][^\s:]*/\S+", text) for text in column.texts)
        )

    def _roots(self, column: KeyColumn) -> bool:
        """Whether a path from the root can be trusted to be one on the page's own host."""
        if self._page.data is None:
            return True
        host = f"//{urlsplit(self._page.url or '').hostname}/"
        is_named = column.words & words.LINK - {"path"} or self.qualifiers(column) == {"path"}
        return not _API.search(host) and bool(is_named)

    def _as_image(self, column: KeyColumn) -> float:
        example = column.texts[0]
        is_relative = not example.startswith(("http", "//"))
        if Every.MEMBER in column.path or " " in example or (is_relative and self._page.data):
            return 0
        qualifiers = self.qualifiers(column) - words.IMAGE - words.LINK - {"src", "large", "medium"}
        return (
            1.0 * bool(column.words & words.IMAGE)
            - 4.0 * bool(qualifiers & _OTHER_PICTURE)
            - 0.3 * min(len(qualifiers), 3)
            + 4.0 * column.filled
            + 3.0 * column.variety
            - 5.0
        )

    def _called(self, names: Sequence[str]) -> KeyColumn | None:
        def score(column: KeyColumn) -> float:
            rest = column.words - _NEUTRAL - words.NAME - {*names}
            is_loose = "trim" in names and rest.isdisjoint(words.ABOUT_VALUE)
            is_fit = column.words & {*names} and len(rest) <= is_loose and column.texts
            # A number is an id, unless it is a year or a model such as `"208"`.
            is_short = "model" in names and all(type(v) is not int for v in column.values)
            is_text = is_fit and (
                column.content is not Content.NUMBER or "year" in names or is_short
            )
            # `model` is also a word for a wrapper, so it has to be the last that says anything.
            is_last = any({*words.key_words(name)} & {*names} for name in column.names[-2:])
            return column.filled - 0.01 * len(column.words) if is_text and is_last else 0

        found = best_of(self.columns, score)
        return found.column if found else None


def _repeats(column: KeyColumn, earlier: KeyColumn) -> bool:
    pairs = [(a, b) for a, b in zip(column.values, earlier.values, strict=True) if a]
    return sum(str(a).lower() in str(b).lower() for a, b in pairs) > 0.8 * len(pairs)
