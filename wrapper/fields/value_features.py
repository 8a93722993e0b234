"""The columns in which a rule finds values, and the features that tell the meant one."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from uwm.ontology.amounts import find_amounts
from uwm.ontology.money import is_before_tax
from uwm.page.hidden import is_for_screen_readers
from uwm.wrapper.fields.cells import HEADINGS, Cell
from uwm.wrapper.fields.columns import Column, Grid
from uwm.wrapper.fields.features import Option, mean, variety
from uwm.wrapper.fields.values import DEEPEST_CUT, DIGIT, PHRASE, ValueReader

_FIGURE = re.compile(r"\W?[\d., ]+")
_PROMINENT = frozenset({"b", "strong", "ins", "big", *HEADINGS})
_MOST_LEAVES = 6  # of a box that has no text of its own, for it to be about one value
_MOST_COLUMNS = 2000
_MOST_OPTIONS = 40  # later ones are in running text
_NO_PRICE = ("contradicted", "hidden", "prose", "excluded")
_PROBES = 3
_CONTEXT = 24  # characters on either side of a value that can name it


def value_options(grid: Grid, reader: ValueReader) -> list[Option]:
    """Return the columns in which a rule finds values, in page order."""
    found: dict[Column, Option] = {}
    columns = list(islice(_searched(grid, reader), _MOST_COLUMNS))
    # Inner columns come first, since a box is only worth reading where it may add to them.
    for column in reversed(columns):
        if (column.is_bare or _may_add(column, found, reader)) and (
            cells := _cells(column, reader)
        ):
            option = found[column] = Option(column, cells=cells)
            option.borrowed = _borrowed(option, found, reader)
    options = dict(islice(reversed(found.items()), _MOST_OPTIONS))
    kept = [each for each in options.values() if not _is_redundant(each, options)]
    kept = _with_shifted(kept)
    for at, option in enumerate(kept):
        option.features = _features(option, options, reader, len(kept) > 1) | {
            "first": 1 / (1 + at)
        }
    if reader.is_money and not reader.wants_former:
        _compare_sums(options, kept)
    return kept


def _with_shifted(options: list[Option]) -> list[Option]:
    """Add, for like siblings among which a value moves, the first of them that has one."""
    families: dict[object, list[Option]] = {}
    for option in options:
        column = option.column
        if column.holders and column.holders[-1].repeat and not column.parts:
            families.setdefault((column.outer, column.markup), []).append(option)
    found = list(options)
    for first, *later in families.values():
        owners = {i: each for each in (*reversed(later), first) for i in each.cells}
        if len(owners) > len(first.cells):
            moved = first.column.moved_to({i: each.column for i, each in owners.items()})
            cells = {i: each.cells[i] for i, each in owners.items()}
            found.insert(found.index(first), Option(moved, cells=cells))
    return found


def _searched(grid: Grid, reader: ValueReader) -> Iterator[Column]:
    for column in (*grid.texts, *grid.notes):
        kind = column.parts[0].kind if column.parts else ""
        if (
            kind in ("", "line", "tail", "attr")
            and (column.is_bare or column.leaves <= _MOST_LEAVES)
            and (column.has_digits or not reader.needs_digit)
        ):
            yield column


def _may_add(box: Column, options: dict[Column, Option], reader: ValueReader) -> bool:
    """Whether a box has several columns of values, or reads otherwise than its one in a probe."""
    inner = list(_within(box, options))
    if len(inner) > 1:
        return True
    own = inner[0].cells if inner else {}
    figures = (
        i for each in box.inner if each.has_digits or not reader.needs_digit for i in each.elements
    )
    for index in {*islice(own, 1), *islice((i for i in figures if i not in own), 2)}:
        region, element = box.grid.regions[index], box.elements[index]
        text = reader.text(region, element, ())
        # A bare number may have its unit in the element beside it.
        is_likely = own or any(_FIGURE.fullmatch(each.texts.get(index, "")) for each in box.inner)
        if len(text) > PHRASE or not (is_likely or reader.find(text)):
            continue
        cell = reader.read(region, element, ())
        if cell and not (index in own and reader.is_same(cell, own[index])):
            return True
    return False


def _cells(column: Column, reader: ValueReader) -> dict[int, Cell]:
    cells: dict[int, Cell] = {}
    misses, shapes, regions = 0, set(), column.grid.regions
    for index, text in column.texts.items():
        if reader.needs_digit and not DIGIT.search(text):
            continue
        if not column.is_bare and len(text) > PHRASE:
            continue
        if not cells:
            # Where `5 days ago` has no value, neither has `6 days ago`.
            shape = DIGIT.sub("0", text) if reader.rule.pattern is None else text
            is_long = len(text) > PHRASE and reader.rule.pattern is None
            if shape in shapes or (is_long and misses >= _PROBES):
                continue
            shapes.add(shape)
            # Labels are slow to find, and those of a column's first cells are those of the rest.
            if misses >= 2 and not reader.find(text):
                continue
        if cell := reader.read(regions[index], column.elements[index], column.parts):
            cells[index] = cell
        else:
            misses += 1
    return cells


def _within(column: Column, options: dict[Column, Option]) -> Iterator[Option]:
    for each in column.inner:
        yield from [options[each]] if each in options else _within(each, options)


def _borrowed(option: Option, options: dict[Column, Option], reader: ValueReader) -> set[int]:
    inner = (cell for each in _within(option.column, options) for cell in each.cells.items())
    return {i for i, cell in inner if i in option.cells and reader.is_same(option.cells[i], cell)}


def _is_redundant(option: Option, options: dict[Column, Option]) -> bool:
    """Whether a box only repeats one column in it, or a whole record only repeats its columns."""
    column = option.column
    if len(option.borrowed) < len(option.cells):
        return False
    is_one = any(each.cells.keys() >= option.cells.keys() for each in _within(column, options))
    return column.grid.is_record(column.slot) or (is_one and not column.is_bare)


def _features(
    option: Option, options: dict[Column, Option], reader: ValueReader, has_rivals: bool
) -> dict[str, float]:
    column, cells = option.column, option.cells
    names, exclusions, former = reader.vocabulary
    slots = [slot for slot in column.slots if not column.grid.is_record(slot)]
    label, inner = " | ".join(column.labels), [e for e in column.inner if e in options]
    markup = " ".join([column.markup, *(each.markup for each in inner[:1])])
    outer = column.outer.markup if column.outer and column.outer.leaves <= 2 * _MOST_LEAVES else ""
    some = list(cells.values())[:_PROBES]
    # Style sheets are slow to read, and matter only where there is a choice.
    visibility = reader.context.visibility if has_rivals else None
    hidden = [s.first for s in slots if visibility and visibility.hides(s.first)]
    return {
        "common": len(cells) / len(column.grid.regions),
        "pure": len(cells) / len(column.texts),
        "varied": variety(cell.value for cell in cells.values()),
        "alone": mean((cell.span[1] - cell.span[0]) / len(cell.text) for cell in cells.values()),
        "prose": mean(len(cell.text) > PHRASE for cell in cells.values()),
        "labelled": names.occur_in(label) or any(names.occur_in(_beside(cell)) for cell in some),
        "named": names.occur_in(markup),
        "named_around": names.occur_in(outer),
        "excluded": any(
            len(each.split()) <= 3 and exclusions.occur_in(each) for each in column.labels
        )
        or (exclusions.occur_in(markup) and not names.occur_in(f"{label} | {markup}")),
        "misnamed": exclusions.occur_in(f"{markup} | {outer}"),
        "upper": _ends_range(column),
        "former": former.occur_in(f"{label} | {markup.replace('regular', '')}"),
        "before_tax": reader.is_money and has_rivals and is_before_tax(_after(some[0])),
        "unsigned": reader.is_money and _is_bare(some[0], reader),
        "doubtful": mean(cell.is_doubtful for cell in cells.values()),
        "hidden": not all(map(is_for_screen_readers, hidden)),
        "prominent": any(slot.first.tag in _PROMINENT for slot in slots),
        "unwritten": column in column.grid.notes,
        "box": not column.is_bare,
        "repeat": any(slot.repeat > 1 for slot in slots[:3]),
        "contradicted": _contradicted(option, options, reader),
    }


def _ends_range(column: Column) -> bool:
    before = column.holders[-1].first.getprevious() if column.holders else None
    return before is not None and (before.tail or before.text or "").strip() in ("-", "–", "—", "~")


def _is_bare(cell: Cell, reader: ValueReader) -> bool:
    return not any(each.sign for each in find_amounts(cell.text, reader.context.locale))


def _after(cell: Cell) -> str:
    """Return the words between a value and the next number, unless they are that one's label."""
    words = DIGIT.split(cell.text[cell.span[1] :], maxsplit=1)[0]
    return "" if ":" in words else words[:_CONTEXT]


def _beside(cell: Cell) -> str:
    start, end = cell.span
    return f"{cell.text[max(0, start - _CONTEXT) : start]} | {cell.text[end : end + _CONTEXT]}"


def _contradicted(option: Option, options: dict[Column, Option], reader: ValueReader) -> float:
    """Return the share of its cells that the phrase around them reads otherwise.

    So the `$12` of `$12<sup>99</sup>` is, and the `£3` of `<b>£3</b> postage`.
    """
    outer = option.column.outer
    if outer is None or outer.leaves > _MOST_LEAVES or not reader.needs_digit:
        return 0
    if not reader.is_money and not outer.is_bare:
        return 0
    differing = 0
    probes = list(islice(option.cells.items(), _PROBES))
    for index, cell in probes:
        text = reader.text(outer.grid.regions[index], outer.elements[index], outer.parts)
        if len(text) <= PHRASE and not cell.is_doubtful:
            others = [each for each in reader.find(text) if not each.is_doubtful]
            is_lone = not others and not reader.find(cell.text)
            differing += not is_lone and not any(reader.is_same(cell, each) for each in others)
    return differing / len(probes)


def _compare_sums(options: dict[Column, Option], kept: list[Option]) -> None:
    """Add the features that need no words: a price drops, and postage is small beside it."""
    plain = [o for o in kept if not any(o.features[name] for name in _NO_PRICE)]
    highest: dict[int, float] = {}
    for option in plain:
        for index, cell in option.cells.items():
            if not cell.is_doubtful:
                highest[index] = max(highest.get(index, 0), float(cell.value))
    for option in kept:
        option.features["dwarfed"] = mean(
            float(cell.value) < DEEPEST_CUT * highest.get(index, 0)
            for index, cell in option.cells.items()
        )
    sums = {option.column: option for option in plain}
    # Boxes come before those within them, so a sum's nearest neighbour has the last word.
    outers = {each.outer for each in options if each.outer}
    for outer in sorted(outers, key=lambda each: len(each.slots)):
        row = [_all_in(each, sums) for each in outer.inner if not each.parts]
        for one, other in (
            pairwise(row) if outer.slot.parent and outer.slot.first.tag != "tr" else ()
        ):
            if one and other:
                _compare_neighbours(one, other)
                _compare_neighbours(other, one)


def _all_in(column: Column, options: dict[Column, Option]) -> list[Option]:
    """Return the options that a short phrase and its parts are."""
    inner = [each for part in column.inner for each in _all_in(part, options)]
    found = [options[column], *inner] if column in options else inner
    return found if column.leaves <= _MOST_LEAVES else []


def _compare_neighbours(high: list[Option], low: list[Option]) -> None:
    """Mark a sum that always has a somewhat lower one beside it, and that one."""
    shared = high[0].cells.keys() & low[0].cells.keys()
    cuts = [float(low[0].cells[i].value) / (float(high[0].cells[i].value) or 1) for i in shared]
    alone = min(high[0].features["alone"], low[0].features["alone"])
    if cuts and max(cuts) < 1 and mean(cuts) >= DEEPEST_CUT and not low[0].features["doubtful"]:
        # Words beside the two may as well say that the lower sum is something else.
        strength = 1 if alone > 0.9 else 0.5 * (alone > 0.5)
        for option in high:
            option.features["undercut"] = strength * len(cuts) / len(high[0].cells)
        for option in low:
            option.features["reduced"] = strength * len(cuts) / len(low[0].cells)
