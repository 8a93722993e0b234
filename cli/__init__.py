"""The `uwm` command."""

import sys

__all__ = ["main"]


def main() -> None:
    """Run the command that the arguments name."""
    try:
        from uwm.cli.app import run

        run()
    except KeyboardInterrupt:  # Typer catches it only while a command runs, not while it loads.
        sys.exit(130)
