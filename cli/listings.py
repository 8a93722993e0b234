"""What `extract`, `learn` and `explain` share: their options, and reading their pages."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uwm.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from uwm.ontology import Rules
    from uwm.page import Page
    from uwm.wrapper import Wrapper
    from uwm.wrapper.wrappers import Row

SEE_EXPLAIN = "`uwm explain` shows what was considered."

Pages = Annotated[
    list[str],
    typer.Argument(metavar="PAGE...", help="HTML or JSON files (also .gz), addresses, or -."),
]
WrapperFile = Annotated[
    Path | None,
    typer.Option("--wrapper", "-w", metavar="FILE", help="Run this wrapper; do not learn one."),
]
AllColumns = Annotated[
    bool, typer.Option("--all", help="Add every other column that the records have.")
]
Render = Annotated[
    bool, typer.Option("--render", help="Let a browser run the page's JavaScript first.")
]


def open_page(argument: str, url: str | None, encoding: str | None, render: bool) -> Page:
    """Read a PAGE argument, through a browser if asked."""
    from uwm.cli.pages import read_document, read_page

    if not render:
        return read_page(argument, url, encoding)
    from uwm.crawl.single import render_page

    document = read_document(argument, url)
    return render_page(document.html, document.url, encoding, document.content_type)


def given_wrapper(
    path: Path | None, rules: Rules, examples: Mapping[str, str], item: bool | None
) -> Wrapper | None:
    """Return the wrapper that --wrapper names, and refuse the options that are for learning one."""
    from uwm.wrapper import load_wrapper

    if path is None:
        return None
    wrapper = load_wrapper(path, rules)
    if examples or item not in (None, wrapper.kind == "item"):
        option = "--example" if examples else "--item" if item else "--no-item"
        raise InputError(f"{path} is run as it is written. Give {option} to `uwm learn`.")
    return wrapper


def nothing_found(
    rules: Rules,
    rows: Sequence[Row],
    wrapper: Path | None = None,
    advice: str = "`uwm explain` lists the columns.",
) -> str | None:
    """Return the line that names the rules which gave no record a value, and how to teach them."""
    names = [rule.name for rule in rules if all(row.get(rule.name) is None for row in rows)]
    if not rows or not names:
        return None
    command = "uwm learn " if wrapper else ""
    return (
        f"No record has a value for {', '.join(names)}. If the page shows one, teach it: "
        f"{command}--example {names[0]}=VALUE. {advice}"
    )


def no_records(
    argument: str,
    page: Page,
    render: bool,
    wrapper: Path | None = None,
    advice: str = SEE_EXPLAIN,
) -> str:
    """Return the line that says that a page gave nothing, and what to try."""
    from uwm.page import needs_browser
    from uwm.wrapper.json.trouble import json_trouble

    if page.data is not None and not wrapper:
        advice = json_trouble(page) or "The JSON lists nothing."
    elif page.data is None and not render and needs_browser(page):
        advice = "The page may build its list with JavaScript: try --render."
    elif wrapper:
        advice = f"If the page lists some, {wrapper} does not fit it: run `uwm learn` again."
    return f"{'standard input' if argument == '-' else argument}: no records. {advice}"
