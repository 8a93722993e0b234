"""The `uwm` command."""

from uwm.cli.app import main

__all__ = ["main"]
