"""Choosing each attribute's columns, and writing the choice down as a position."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.wrapper.fields.cells import Cell, CellReader, Context
from uwm.wrapper.fields.columns import Column, Grid
from uwm.wrapper.fields.describing import describe, descriptions
from uwm.wrapper.fields.features import (
    Option,
    image_options,
    link_options,
    mean,
    title_options,
)
from uwm.wrapper.fields.named_features import NamedColumn, named_columns, named_options
from uwm.wrapper.fields.reading import find_cells, reader_for
from uwm.wrapper.fields.selectors import Position, Selector, compile_selector
from uwm.wrapper.fields.value_features import value_options
from uwm.wrapper.fields.values import ValueReader
from uwm.wrapper.fields.weights import WEIGHTS

_MOST_SELECTORS = 4
_MOST_EXCEPTED = 4


class Chooser:
    """Chooses among the columns of one grid, for one rule after another. A title comes first."""

    def __init__(self, grid: Grid, rules: Rules, context: Context) -> None:
        self.grid = grid
        self.context = context
        self.title: list[Column] = []
        """The columns that the title took, which help to tell the link and the named columns."""
        self._named = [rule for rule in rules if rule.datatype.is_named]
        self._options: dict[object, list[Option]] = {}

    @cached_property
    def _named_columns(self) -> list[NamedColumn]:
        return named_columns(self.grid)

    def options(self, reader: CellReader) -> list[Option]:
        """Return the columns that a rule could take, the likeliest first."""
        key = reader.rule.name, tuple(self.title)
        if key not in self._options:
            self._options[key] = self._weighed(reader)
        return self._options[key]

    def _weighed(self, reader: CellReader) -> list[Option]:
        grid, rule = self.grid, reader.rule
        options: Iterable[Option]
        if isinstance(reader, ValueReader):
            options = value_options(grid, reader)
        elif rule.datatype is Datatype.COLUMN:
            options = named_options(self._named_columns, rule, self._named, self.title)
        elif rule.datatype is Datatype.LINK:
            options = link_options(grid, self.title)
        elif rule.datatype is Datatype.TITLE:
            firms = [each for each in self._named if each.datatype is Datatype.COLUMN]
            options = title_options(grid, [e for e in firms if not e.is_named_by("location")])
        else:
            options = image_options(grid)
        options, weights = list(options), WEIGHTS[model_of(reader)]
        for option in options:
            scores = [weights.get(name, 0) * value for name, value in option.features.items()]
            option.score = weights.get("bias", 0) + sum(scores)
        options.sort(key=lambda option: -option.score)
        if isinstance(reader, ValueReader) and reader.is_money and not reader.is_price:
            # All else about a deposit or the postage speaks for the price beside it.
            options.sort(key=lambda each: not (each.features["labelled"] or each.features["named"]))
        return options

    def position(self, rule: Rule, known: Sequence[Mapping[str, Value]] = ()) -> Position:
        """Return a rule's position. Columns that give the values of `known` rows come first."""
        reader = reader_for(rule, self.context)
        options = self.options(reader)
        fit = [o for o in options if _is_fit(o, reader) and not self._is_anothers(o, rule)]
        if values := {row.get(rule.name) for row in known} - {None}:
            best = best_known(self, reader, options, values)
            fit = [best, *(option for option in fit if option is not best)] if best else fit
        return self.written(reader, fit, options)

    def _is_anothers(self, option: Option, rule: Rule) -> bool:
        """Whether a column would serve another `column` rule better: a town is no seller too."""
        if rule.datatype is not Datatype.COLUMN:
            return False
        for other in self._named:
            if other.datatype is Datatype.COLUMN and other is not rule:
                reader = reader_for(other, self.context)
                best = next((each for each in self.options(reader) if _is_fit(each, reader)), None)
                if best and best.score > option.score and _holds(option.column, best.column):
                    return True
        return False

    def written(
        self, reader: CellReader, fit: Sequence[Option], options: Sequence[Option]
    ) -> Position:
        """Return the position of the first of `fit`, and of the others that fill in for it."""
        taken = self._taken(reader, fit)
        wanted = {i: cell.value for option in reversed(taken) for i, cell in option.cells.items()}
        if reader.rule.datatype is Datatype.TITLE:
            self.title = [option.column for option in taken]
        selectors: list[Selector] = []
        for option in taken:
            given = (
                find_cells(reader, Position(tuple(selectors), False), self.grid.regions)
                if selectors
                else ()
            )
            if given and all(
                (c := given[i]) and c.element is own.element for i, own in option.cells.items()
            ):
                continue
            # The earlier selectors have settled their records, whatever this one would give there.
            settled = {index for index, cell in enumerate(given) if cell}
            is_spare = settled >= option.cells.keys()
            selectors.append(describe(option.column, reader, wanted, () if is_spare else settled))
        if reader.rule.datatype is Datatype.COLUMN:
            return Position(tuple(selectors), anywhere=False)
        position = Position(tuple(dict.fromkeys(selectors)))
        rivals = [o for o in options if _is_rival(o, reader, taken, wanted, self.grid)]
        return replace(position, excepted=_excepted(rivals, taken, reader.rule.name))

    def filled(self, option: Option, reader: CellReader) -> Option:
        """Return an option with its cells read."""
        if not option.cells:
            column, regions = option.column, self.grid.regions
            cells = (
                (i, reader.read(regions[i], column.elements[i], column.parts)) for i in column.texts
            )
            option.cells = {index: cell for index, cell in cells if cell}
        return option

    def _taken(self, reader: CellReader, fit: Sequence[Option]) -> list[Option]:
        """Return the best column, and those that have the attribute where it has none."""
        taken = [self.filled(option, reader) for option in fit[:1]]
        if taken and reader.rule.datatype is Datatype.COLUMN:
            fit = [Option(column) for column in self.grid.relatives(taken[0].column)]
        cells = dict(taken[0].cells) if taken else {}
        for option in fit:
            if len(taken) == _MOST_SELECTORS or option is taken[0]:
                continue
            if option.features.get("reduced", 0) > 0.5 and any(
                _undercuts(option, each) for each in taken
            ):
                taken.insert(0, option)
                cells |= option.cells
            elif len(cells) < len(self.grid.regions) and self._fills_in(
                option, taken, cells, reader
            ):
                taken.append(option)
                cells = option.cells | cells
        return taken

    def _fills_in(
        self, option: Option, taken: Sequence[Option], cells: Mapping[int, Cell], reader: CellReader
    ) -> bool:
        """Whether a column has the attribute in other records, and not something else in these."""
        features = option.features
        if cells.keys() >= option.column.texts.keys() and not isinstance(reader, ValueReader):
            return False
        if features.get("prose", 0) > 0.5 and reader.rule.datatype is Datatype.MONEY:
            return False
        own = self.filled(option, reader).cells
        differing = sum(i in cells and cells[i].value != cell.value for i, cell in own.items())
        if not own.keys() - cells.keys() - option.borrowed:
            # A second place that has always agreed may have the value in records not seen.
            is_apart = not option.borrowed and not any(each.borrowed for each in taken)
            return len(own) > 1 and not differing and is_apart and isinstance(reader, ValueReader)
        if reader.rule.datatype is Datatype.TITLE:
            return True
        if features.get("action") or features.get("decoration") or features.get("excluded"):
            return False
        return differing <= len(own) / 3 and features.get("contradicted", 0) < 0.5


def model_of(reader: CellReader) -> str:
    """Return the name of the weights that serve a rule."""
    if isinstance(reader, ValueReader):
        return "money" if reader.is_money else "value"
    return str(reader.rule.datatype)


def best_known(
    chooser: Chooser, reader: CellReader, options: Sequence[Option], values: Collection[Value]
) -> Option | None:
    """Return the first of the columns that give the most values that were read before."""
    best, most, known = None, 0, set(values)
    for option in options:
        cells = list(chooser.filled(option, reader).cells.values())
        given = [each for each in reader.values(cells)[reader.rule.name] if each is not None]
        hits = sum(each in known for each in given)
        distinct = len(known.intersection(given))
        # One value that recurs, such as a badge, proves nothing about a column of many.
        is_enough = 2 * hits > min(len(given), len(known)) and distinct >= min(2, len(known))
        if is_enough and hits > most:
            best, most = option, hits
    return best


def _is_fit(option: Option, reader: CellReader) -> bool:
    """Whether a column would do if there were no other."""
    features, datatype = option.features, reader.rule.datatype
    if datatype is Datatype.COLUMN:
        if features["is_label"] or (features["is_title"] and "places" not in features):
            return False
        is_named = features.get("label") or (features["last_word"] and features["common"] > 0.5)
        is_other = any(features[name] for name in ("other_rule", "button", "box"))
        is_likely = option.score > 0 and features["letters"] > 0.5
        is_usual = features["common"] > 0.5 or features["last_word"]
        return bool((is_likely and is_usual) or (is_named and not is_other))
    if datatype in (Datatype.MONEY, Datatype.QUANTITY):
        in_prose = (
            datatype is Datatype.MONEY and features["prose"] > 0.5 and not features["labelled"]
        )
        return not (features["excluded"] or features["contradicted"] > 0.5 or in_prose)
    return True


def _holds(column: Column, other: Column) -> bool:
    """Whether each of a column's texts has the other's text in it."""
    return all(other.texts.get(index, "\0") in text for index, text in column.texts.items())


def _undercuts(option: Option, other: Option) -> bool:
    shared = option.cells.keys() & other.cells.keys()
    is_lower = all(float(option.cells[i].value) < float(other.cells[i].value) for i in shared)
    return bool(other.features.get("undercut") and shared) and is_lower


def _is_rival(
    option: Option,
    reader: CellReader,
    taken: Sequence[Option],
    wanted: Mapping[int, object],
    grid: Grid,
) -> bool:
    """Whether a search of a whole record might mistake a column for the attribute."""
    if option in taken or option.column.parts or not option.column.slot.elements:
        return False
    features = option.features
    if not isinstance(reader, ValueReader):
        # A record has many other texts, links and pictures: name only those known to mislead.
        is_passed_over = (
            features.get("action") or features.get("side_link") or features.get("decoration")
        )
        return not is_passed_over and not wanted.keys() >= option.column.texts.keys()
    if (
        features["doubtful"] == 1
        or features.get("undercut")
        or (features["prose"] == 1 and reader.is_money)
    ):
        return False
    return mean(wanted.get(index) == cell.value for index, cell in option.cells.items()) < 0.5


def _excepted(rivals: Sequence[Option], taken: Sequence[Option], name: str) -> tuple[Selector, ...]:
    """Describe the rivals, such as the postage, in ways that take in none of the chosen cells."""
    excepted: list[Selector] = []
    for rival in rivals:
        regions = rival.column.grid.regions
        if len(excepted) == _MOST_EXCEPTED:
            break
        if any(other.column in rival.column.inner for other in rivals):
            continue
        kept = {
            index: set(regions[index].lineage(cell.element))
            for option in taken
            for index, cell in option.cells.items()
        }
        if any(element in kept.get(index, ()) for index, element in rival.column.elements.items()):
            continue
        for selector in descriptions(rival.column, name):
            select = compile_selector(selector)
            if all(around.isdisjoint(select(regions[index])) for index, around in kept.items()):
                excepted.append(selector)
                break
    return tuple(dict.fromkeys(excepted))
