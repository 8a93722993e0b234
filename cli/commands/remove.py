"""`uwm remove`"""

from typing import Annotated

import typer

from uwm.cli.options import DEFAULT_CONFIG, Config
from uwm.cli.output import say


def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `uwm status` shows it.")],
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Remove a source and retire its rows. Their history stays.

    A source that the settings file declares must be deleted there first.

    Example: uwm remove example.org
    """
    from uwm.config import load_settings
    from uwm.service.manage import Manager
    from uwm.store import open_store

    with open_store(load_settings(config)) as store:
        retired = Manager(store).remove_source(name)
    say(f"Removed {name}, and retired {retired:,} {'row' if retired == 1 else 'rows'}.")
