"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from uwm.errors import InputError
from uwm.errors.files import NoSettingsError
from uwm.formats import Format

DEFAULT_CONFIG = Path("uwm.toml")

# On the default settings these would act as if the store's other relations were gone.
_NEED_THE_FILE = ("copy",)


def _checked_config(context: typer.Context, path: Path) -> Path:
    if context.info_name in _NEED_THE_FILE and not context.resilient_parsing and not path.exists():
        raise NoSettingsError(path)
    return path


Config = Annotated[
    Path,
    typer.Option(
        "--config", "-c", metavar="FILE", callback=_checked_config, help="The settings file."
    ),
]
RowFormat = Annotated[
    Format, typer.Option("--format", "-f", case_sensitive=False, help="How to print rows.")
]
RuleSets = Annotated[
    list[str] | None,
    typer.Option(
        "--rules",
        "-r",
        metavar="R",
        help="A rules file, or real-estate, jobs, cars or products. Later ones override.",
    ),
]
Examples = Annotated[
    list[str] | None,
    typer.Option(
        "--example",
        "-e",
        metavar="NAME=VALUE",
        help="What one record shows for an attribute. It picks the column, or adds one.",
    ),
]
Item = Annotated[
    bool | None,
    typer.Option(
        "--item/--no-item",
        show_default=False,
        help="Read the page as one item, or as a list. By default UWM tells which it is.",
    ),
]
Url = Annotated[str | None, typer.Option("--url", metavar="U", help="A saved page's address.")]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The text's encoding, if it is read wrongly."),
]
Locale = Annotated[
    str | None,
    typer.Option(
        "--locale", metavar="TAG", help="How numbers and dates are written, such as de or en-US."
    ),
]


def parse_examples(options: list[str] | None) -> dict[str, str]:
    """Return what the --example options say, with the names in lower case."""
    from uwm.ontology.relations import attribute_name

    examples: dict[str, str] = {}
    for option in options or ():
        before, _, value = option.partition("=")
        if not value.strip():
            raise InputError(
                f"--example {option!r} gives no value. Write a name and what one record shows, "
                'as in --example "company=Acme Ltd".'
            )
        name = attribute_name(before)
        if examples.setdefault(name, value.strip()) != value.strip():
            raise InputError(f"There are two examples for {name}. One is enough.")
    return examples
