"""What some tests need from the machine. They skip without it, except in CI, where they fail."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def missing(reason):
    """End the test for want of something."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI must run every test")
    pytest.skip(reason, allow_module_level=True)


def program(name):
    """Return the path of a program: in .tools/, where Debian keeps it, or on the PATH."""
    folders = [*ROOT.glob(".tools/*/bin"), *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:]]
    search = os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])
    return shutil.which(name, path=search) or missing(f"{name} is not installed (see .ci/run)")


def shared(folder):
    """Return a folder of real pages, which are kept beside the checkout and not in it."""
    path = ROOT.parent / "shared" / folder
    return path if path.exists() else missing(f"../shared/{folder} is absent")
