"""`uwm explain`"""

from __future__ import annotations

import shlex
import sys
from enum import StrEnum
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any

import typer

from uwm.cli.listings import (
    Render,
    WrapperFile,
    given_wrapper,
    no_records,
    nothing_found,
    open_page,
)
from uwm.cli.options import Encoding, Examples, Item, Locale, RuleSets, Url, parse_examples
from uwm.cli.output import print_rows, say, terminal_width
from uwm.formats import Format, Row
from uwm.formats.cells import json_line, printable

if TYPE_CHECKING:
    from uwm.wrapper.explaining import Explanation
    from uwm.wrapper.fields import ListedColumn

_SAMPLES = 3
_SAMPLES_WIDTH = 80
_LONGEST_HINT = 60


class View(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    XML = "xml"
    HTML = "html"


def explain(
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="An HTML or JSON file, an address, or -.")
    ],
    rules: RuleSets = None,
    url: Url = None,
    wrapper: WrapperFile = None,
    format: Annotated[
        View,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            help="html is the page with its records boxed. csv and xml list the candidates.",
        ),
    ] = View.TABLE,
    encoding: Encoding = None,
    render: Render = False,
    example: Examples = None,
    item: Item = None,
    locale: Locale = None,
) -> None:
    """Show a page's wrapper, why its list won, the columns and who took each, and the next page.

    Example: uwm explain flats.html --rules real-estate

    Example: uwm explain flats.html --format html > boxed.html
    """
    from dataclasses import asdict

    from uwm.ontology import load_rules
    from uwm.page.paging import next_page
    from uwm.wrapper.explaining import explain_page

    domain, examples = load_rules(*rules or ()), parse_examples(example)
    given = given_wrapper(wrapper, domain, examples, item)
    parsed = open_page(page, url, encoding, render)
    found = explain_page(parsed, domain, given, examples, item=item, locale=locale)
    if format is View.HTML:
        from uwm.wrapper.boxes import box_page

        _write(box_page(parsed, found.wrapper))
    elif format is View.TABLE:
        _tell(found, next_page(parsed))
        advice = "A whole sample from above will do."
        if rules and (remark := nothing_found(domain, found.rows, wrapper, advice)):
            print(remark)
    elif format in (View.CSV, View.XML):
        signals = dict.fromkeys(name for each in found.candidates for name in each.points)
        rows = [signals | asdict(each) | each.points for each in found.candidates]
        print_rows(["score", "count", "element", "sample", *signals], rows, Format(format))
    else:
        facts = {
            "record": found.record,
            "scores": found.scores,
            "next": next_page(parsed),
            "records": found.records,
            "verdict": found.verdict,
            "wrapper": str(found.wrapper),
            "candidates": [asdict(each) for each in found.candidates],
            "kind": "json" if found.wrapper.is_json else found.wrapper.kind,
            "columns": [_described(column) for column in found.columns],
        }
        _write(f"{json_line(facts)}\n")
    if not found.records:
        say(no_records(page, parsed, render, wrapper, advice=found.verdict))


def _described(column: ListedColumn) -> dict[str, Any]:
    values = [value for value in column.values if value is not None]
    return {
        "name": column.name,
        "attribute": column.attribute,
        "filled": len(values),
        "samples": [*dict.fromkeys(values)][:_SAMPLES],
        "position": str(column.position),
    }


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _line(column: ListedColumn, room: int) -> Row:
    described = _described(column)
    # A sample is copied to serve as an example, so fewer whole ones beat three that are cut short.
    lines = list(accumulate(described["samples"], "{} | {}".format))
    fitting = [line for line in lines if len(line) <= room]
    return {
        "column": column.name,
        "taken by": column.attribute,
        "records": described["filled"],
        "samples": fitting[-1] if fitting else _cut("".join(lines[:1]), 2 * _SAMPLES_WIDTH),
    }


def _room_for_samples(found: Explanation) -> int:
    names = max(len("column"), *(len(each.name) for each in found.columns))
    attributes = max(len("taken by"), *(len(each.attribute or "") for each in found.columns))
    used = names + attributes + len("    records  ")
    return min(_SAMPLES_WIDTH, (terminal_width() or sys.maxsize) - used)


def _is_good_example(column: ListedColumn) -> bool:
    """Whether a column has words, and not the numbers that a rule is likely to have read."""
    return column.kind == "text" and not any(map(str.isdigit, next(filter(None, column.values))))


def _tell(found: Explanation, following: str | None) -> None:
    from dataclasses import asdict

    print(printable(str(found.wrapper)), flush=True)
    if found.candidates:
        rows = (asdict(each) | {"sample": _cut(each.sample, 70)} for each in found.candidates)
        print_rows(["score", "count", "element", "sample"], rows, Format.TABLE)
        print()
    if found.columns:
        room = _room_for_samples(found)
        columns = (_line(each, room) for each in found.columns)
        print_rows(["column", "taken by", "records", "samples"], columns, Format.TABLE)
        print()
    scores = ", ".join(f"{name} {score:g}" for name, score in found.scores.items())
    lines = [
        found.verdict,
        f"Records: {found.records}",
        f"The paper's score: {scores or 'none'}",
        f"Next page: {following or 'none'}",
    ]
    others = [each for each in found.columns if not each.attribute and any(each.values)]
    if free := max(others, key=_is_good_example, default=None):
        example = shlex.quote(f"{free.name}={next(filter(None, free.values))}")
        hint = f"--example {example}" if len(example) < _LONGEST_HINT else "--example NAME=VALUE"
        lines.append(f"`uwm extract` adds a column with {hint}, or all of them with --all.")
    print(printable("\n".join(lines)))
