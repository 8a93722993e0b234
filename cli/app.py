"""The list of commands, and how their errors reach the user."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from uwm.cli.output import say
from uwm.errors import InputError, UwmError

COMMANDS = {
    "Get started": ["demo", "serve", "dashboard", "init"],
    "Change what is watched": ["add", "edit", "remove", "alert"],
    "Read pages": ["extract", "learn", "explain", "article"],
    "Fill and read the store": ["crawl", "load", "query", "subscribe", "status", "export"],
    "Run on several machines": ["worker", "copy"],
}


def make_app(only: str | None = None) -> typer.Typer:
    """Return the application. `only` names the one command to load, for a quick start."""
    app = typer.Typer(
        name="uwm",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_uwm)
    for panel, names in COMMANDS.items():
        for name in names:
            if only in (None, name):
                command = getattr(import_module(f"uwm.cli.commands.{name}"), name)
                app.command(name, rich_help_panel=panel)(command)
    return app


def run() -> None:
    """Run the command that the arguments name, and exit with 0, 1 (failure) or 2 (bad input)."""
    # People add --debug at the end of the line that failed, so it is taken at any position.
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    debug = "--debug" in sys.argv[1:]
    named = [name for names in COMMANDS.values() for name in names if [name] == arguments[:1]]
    try:
        make_app(*named)(arguments, prog_name="uwm")
    except BrokenPipeError:
        # The reader (`head`) has all it wants. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if debug:
            raise
        say(f"error: {_describe(error)}")
        sys.exit(2 if isinstance(error, InputError) else 1)


def _describe(error: Exception) -> str:
    if isinstance(error, UwmError):
        return str(error)
    return f"{type(error).__name__}: {error}\nRun it again with --debug to see where."


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"uwm {version('uwm')}")
        raise typer.Exit


def _uwm(
    debug: Annotated[bool, typer.Option("--debug", help="Show an error's traceback.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn websites into SQL tables that agents can query and subscribe to.

    Example: uwm extract https://example.org/flats --rules real-estate
    """
