"""What `extract`, `learn` and `explain` share: their options, and reading their pages."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from uwm.page import Page

Pages = Annotated[
    list[str],
    typer.Argument(metavar="PAGE...", help="HTML files (also .gz), addresses, or - for stdin."),
]
WrapperFile = Annotated[
    Path | None,
    typer.Option("--wrapper", "-w", metavar="FILE", help="Run this wrapper; do not learn one."),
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


def no_records(
    argument: str,
    page: Page,
    render: bool,
    wrapper: Path | None = None,
    advice: str = "`uwm explain` shows what was considered.",
) -> str:
    """Return the line that says that a page gave nothing, and what to try."""
    from uwm.page import needs_browser

    if not render and needs_browser(page):
        advice = "The page may build its list with JavaScript: try --render."
    elif wrapper:
        advice = f"If the page lists some, {wrapper} does not fit it: run `uwm learn` again."
    return f"{'standard input' if argument == '-' else argument}: no records. {advice}"
