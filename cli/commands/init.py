"""`uwm init`"""

from pathlib import Path
from typing import Annotated

import typer

from uwm.cli.listings import Render, open_page
from uwm.cli.options import DEFAULT_CONFIG, Examples, RowFormat, RuleSets, parse_examples
from uwm.cli.output import say
from uwm.errors import InputError, UwmError
from uwm.formats import Format

_WITHOUT_PREVIEW = (
    "Nothing was written. If the site needs a login or a proxy, run `uwm init` without --url "
    "and add the source to the settings."
)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")] = Path(),
    url: Annotated[
        str | None, typer.Option("--url", metavar="ADDRESS", help="A page of results to watch.")
    ] = None,
    rules: RuleSets = None,
    example: Examples = None,
    render: Render = False,
    format: RowFormat = Format.TABLE,
) -> None:
    """Write a commented uwm.toml and a rules file. With --url, preview that site's records.

    Example: uwm init --url https://example.org/flats --rules real-estate
    """
    import shlex

    from uwm.cli.pages import is_address
    from uwm.cli.preview import show_records
    from uwm.cli.starter import make_starter

    config = folder / DEFAULT_CONFIG
    if config.exists():
        raise InputError(f"{config} exists already. Edit it, or name another folder.")
    if url and not is_address(url):
        raise InputError(f"--url must start with http:// or https://, unlike {url!r}.")
    if example and not url:
        raise InputError("An --example is a value on a site's page. Give that page with --url.")
    starter = make_starter(rules or [], url, render, parse_examples(example))
    if starter.source:
        try:
            page = open_page(starter.source.url, None, None, render)
            show_records(page, starter.source, starter.rules, format)
        except InputError:
            raise
        except UwmError as error:
            raise UwmError(f"{error}\n{_WITHOUT_PREVIEW}") from error
    _write(starter.files, folder)
    option = "" if folder == Path() else f" -c {shlex.quote(str(config))}"
    first = "Next" if url else "Add a [[source]] for each site to the settings. Then"
    say(f"{first}, each in a terminal of its own:")
    say(f"  uwm serve{option}")
    say(f'  uwm subscribe{option} "{starter.first_query}"')


def _write(files: dict[str, str], folder: Path) -> None:
    for name, text in files.items():
        path = folder / name
        if path.exists():
            say(f"Kept {path}, which was there already.")
            continue
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Name another folder."
            ) from None
        say(f"Wrote {path}.")
