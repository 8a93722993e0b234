"""`uwm copy`."""

from typing import Annotated

import typer

from uwm.cli.options import DEFAULT_CONFIG, Config
from uwm.cli.output import say


def copy(
    target: Annotated[
        str,
        typer.Argument(
            metavar="URL",
            help="An empty database: postgresql://USER@HOST/NAME (with the password in "
            "$PGPASSWORD), or sqlite:///FILE.",
        ),
    ],
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Copy the store, with its history, wrappers and subscriptions, to another database.

    Example: uwm copy postgresql://uwm@db.example.org/uwm

    Example: uwm copy sqlite:///backup.db
    """
    from uwm.config import load_settings
    from uwm.store import open_store
    from uwm.store.copying import copy_store

    with open_store(load_settings(config)) as store:
        copied = copy_store(store, target)
    say(
        f"Copied the store as of revision {copied.revision}. Row versions: {copied.versions:,}; "
        f"wrappers: {copied.wrappers:,}; subscriptions: {copied.subscriptions:,}.\n"
        "To move over, set store.url to the copy's address. Later commits are not copied."
    )
