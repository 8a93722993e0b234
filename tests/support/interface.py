"""The public interface as data: each name with its parameters, and each command with its flags.

Run as a script by a release's Python, it prints tests/released_interface.json.
"""

import inspect
import json
from enum import EnumType
from importlib import import_module

import typer.main

from uwm.cli.app import make_app

PACKAGES = ["agents", "crawl.news", "errors", "news", "ontology", "wrapper"]


def names():
    """Return the parameters of each public function, class and method, and None for a value."""
    found = {}
    for package in PACKAGES:
        module = import_module(f"uwm.{package}")
        for name in module.__all__:
            thing = getattr(module, name)
            found[f"{package}.{name}"] = _parameters(thing)
            for member in _members(thing):
                found[f"{package}.{name}.{member}"] = _parameters(getattr(thing, member))
    return found


def flags():
    commands = typer.main.get_command(make_app()).commands
    return {
        name: " ".join(
            flag
            for each in command.params
            for flag in each.opts + each.secondary_opts
            if "-" in flag
        )
        for name, command in commands.items()
    }


def _members(thing):
    ours = [each for each in getattr(thing, "__mro__", ()) if each.__module__.startswith("uwm.")]
    return sorted({name for each in ours for name in vars(each) if not name.startswith("_")})


def _parameters(thing):
    """Write a parameter as `name`, with `=` after it if optional, and `*` before it if by name."""
    if isinstance(thing, EnumType):  # its parameters are Python's, and differ by version
        return None
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    return " ".join(
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in parameters
        if each.kind is not each.VAR_KEYWORD
    )


if __name__ == "__main__":
    print(json.dumps({"names": names(), "flags": flags()}, indent=1))
