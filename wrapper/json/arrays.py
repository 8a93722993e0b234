"""The paths in JSON that lead to things which repeat: arrays, objects keyed by ids, and groups."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from uwm.page.data import Data, unpacked
from uwm.wrapper.json import words
from uwm.wrapper.json.paths import Every, KeyPath, Where, select
from uwm.wrapper.records.outline import spread

_MOST_PATHS = 20_000
_DEEPEST = 30
_WALKED = 200  # values at one path
_NOT_A_GROUP = (words.SIDE_LIST - words.GROUPING - {"other"}) | {"result", "item", "featured"}
_GENERATED = re.compile(r".*(?:\d{3}|[({/?=]|\d.*[a-z].*\d).*|\d+", re.DOTALL)


def containers_in(tops: list[Data]) -> Iterator[tuple[KeyPath, list[Data]]]:
    """Yield each path to objects or arrays, with some of them. What a path leads to is pooled."""
    queue: list[tuple[KeyPath, list[Data]]] = [((), tops)]
    for path, values in queue:  # The list grows as it is read.
        yield path, values
        if len(path) < _DEEPEST and len(queue) < _MOST_PATHS:
            objects = [value for value in values if type(value) is dict]
            queue += _steps(path, objects, [value for value in values if type(value) is list])


def arrays_in(tops: list[Data]) -> Iterator[tuple[KeyPath, list[Data]]]:
    """Yield each path to objects or rows that repeat."""
    for path, values in containers_in(tops):
        objects = [value for value in values if type(value) is dict]
        is_repeated = isinstance(path[-1], Every | Where) if path else len(tops) > 1
        is_rows = bool(values) and is_repeated and not objects and all(map(_is_row, values[:3]))
        if (objects and (is_repeated or (len(tops) > 1 and len(path) <= 2))) or is_rows:
            yield path, objects or values


def _is_row(value: Data) -> bool:
    return type(value) is list and sum(isinstance(cell, str) for cell in value) > 1


def _steps(
    path: KeyPath, objects: list[dict[str, Data]], arrays: list[list[Data]]
) -> Iterator[tuple[KeyPath, list[Data]]]:
    if members := _containers(member for array in arrays for member in array):
        if groups := _sections(members):
            yield from (((*path, where), group) for where, group in groups.items())
        else:
            yield (*path, Every.MEMBER), members
    by_key: dict[str | Every, list[Data]] = defaultdict(list)
    for each in objects:
        is_map = _is_map(each)
        for key, value in each.items():
            if type(value) in (dict, list) or (
                type(value) is str and value[:2] in ('{"', "[{", "[[")
            ):
                by_key[Every.VALUE if is_map or _GENERATED.fullmatch(key) else key].append(value)
    yield from (((*path, key), _containers(values)) for key, values in by_key.items())


def _containers(values: Iterable[Data]) -> list[Data]:
    found = [each for each in map(unpacked, values) if each and type(each) in (dict, list)]
    return list(spread(found, _WALKED))


def _is_map(value: dict[str, Data]) -> bool:
    """Whether an object holds like things under their slugs, or groups of them under any names."""
    if len(value) < 2:
        return False
    if all(type(each) is dict and key in each.values() for key, each in value.items()):
        return True
    if not all(type(each) is list for each in value.values()):
        return False
    builds = [
        frozenset(each[0]) if type(each[0]) is dict else None for each in value.values() if each
    ]
    spoken = {word for key in value for word in words.key_words(key)}
    is_alike = len(builds) > 1 and len(set(builds)) == 1 and None not in builds
    return is_alike and spoken.isdisjoint(_NOT_A_GROUP)


def _sections(members: list[Data]) -> dict[Where, list[Data]]:
    """Tell apart the typed sections of a page's layout, if one of them is a side list."""
    if type(members[0]) is not dict or len(members) > 40:
        return {}
    for key in filter(words.TYPE_KEY.fullmatch, members[0]):
        groups = defaultdict(list)
        for member in members:
            if type(member) is dict and isinstance(member.get(key), str):
                groups[Where(key, member[key])].append(member)
        is_side = [not words.SIDE_LIST.isdisjoint(words.key_words(each.value)) for each in groups]
        if any(is_side) and max(map(len, groups.values())) <= 3:
            return groups
    return {}


def without_strangers(path: KeyPath, members: list[Data]) -> KeyPath:
    """Narrow a path so that it leaves out members of another type and build, such as adverts."""
    objects = [member for member in members if type(member) is dict]
    for key in filter(words.TYPE_KEY.fullmatch, objects[len(objects) // 2] if objects else ()):
        groups = defaultdict(list)
        for each in objects:
            groups[str(each.get(key))].append(each)
        main = max(groups, key=lambda name: len(groups[name]))
        usual = {name for each in groups[main][:9] for name, value in each.items() if value}
        strangers = [
            name
            for name, group in groups.items()
            if name != main
            and key in group[0]
            and (_is_unlike(group[0], usual) or _is_advert(name, main))
        ]
        if not strangers or not isinstance(groups[main][0].get(key), str):
            continue
        if path[-1:] != (Every.MEMBER,):
            return path if path and isinstance(path[-1], Where) else (*path, Where(key, main))
        return (*path[:-1], *(Where(key, name, is_equal=False) for name in strangers[:5]))
    return path


def _is_unlike(member: dict[str, Data], usual: set[str]) -> bool:
    """One that only wraps a record under another key, as `{type, project}` does, is alike."""
    own = {name for name, value in member.items() if value}
    return len(own & usual) < 0.4 * len(own | usual) and len(own | usual) > 4


def _is_advert(name: str, main: str) -> bool:
    return bool({*words.key_words(name)} - {*words.key_words(main)} & words.ADVERT)


def heads_of(sources: list[Data], path: KeyPath, members: list[Data]) -> list[str]:
    """If the members are arrays, return the names that an array beside them gives their cells."""
    row = next(iter(members), None)
    holders = select(sources, path[:-2])[:1] if type(row) is list else []
    for beside in (v for holder in holders if type(holder) is dict for v in holder.values()):
        if type(beside) is list and len(beside) == len(row or ()):
            names = [each.get("name") if type(each) is dict else each for each in beside]
            if all(isinstance(name, str) for name in names):
                return list(map(str, names))
    return []
