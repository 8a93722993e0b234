"""`uwm explain`"""

from __future__ import annotations

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from uwm.cli.listings import Render, WrapperFile, no_records, open_page
from uwm.cli.options import Encoding, RuleSets, Url
from uwm.cli.output import print_rows, say
from uwm.formats import Format
from uwm.formats.cells import json_line, printable

if TYPE_CHECKING:
    from uwm.wrapper.explaining import Explanation


class View(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    XML = "xml"
    HTML = "html"


def explain(
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="An HTML file (also .gz), an address, or -.")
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
) -> None:
    """Show a page's grammar, each candidate's score, why the winner won, and the next page.

    Example: uwm explain flats.html --rules real-estate

    Example: uwm explain flats.html --format html > boxed.html
    """
    from dataclasses import asdict

    from uwm.ontology import load_rules
    from uwm.page.paging import next_page
    from uwm.wrapper import load_wrapper
    from uwm.wrapper.explaining import explain_page

    domain = load_rules(*rules or ())
    given = load_wrapper(wrapper, domain) if wrapper else None
    parsed = open_page(page, url, encoding, render)
    found = explain_page(parsed, domain, given)
    if format is View.HTML:
        from uwm.wrapper.boxes import box_page

        _write(box_page(parsed, found.wrapper))
    elif format is View.TABLE:
        _tell(found, next_page(parsed))
    elif format in (View.CSV, View.XML):
        rows = [asdict(each) | each.points for each in found.candidates]
        signals = found.candidates[0].points if found.candidates else ()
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
        }
        _write(f"{json_line(facts)}\n")
    if not found.records:
        say(no_records(page, parsed, render, wrapper, advice=found.verdict))


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))


def _tell(found: Explanation, following: str | None) -> None:
    from dataclasses import asdict

    print(printable(str(found.wrapper)), flush=True)
    if found.candidates:
        rows = map(asdict, found.candidates)
        print_rows(["score", "count", "element", "sample"], rows, Format.TABLE)
        print()
    scores = ", ".join(f"{name} {score:g}" for name, score in found.scores.items())
    lines = [
        found.verdict,
        f"Records: {found.records}",
        f"The paper's score: {scores or 'none'}",
        f"Next page: {following or 'none'}",
    ]
    print(printable("\n".join(lines)))
