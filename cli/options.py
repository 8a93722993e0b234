"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
