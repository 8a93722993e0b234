"""`uwm serve` as the demo's child process, with settings and a store of its own."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from aiohttp.test_utils import unused_port

from uwm.errors import UwmError

RULES = """\
money price
quantity beds = "bed"|"bedrooms"
string pcode = {(N|E|SE|SW|W|NW)[0-9]+}
boolean garden = "garden"|"yard"
boolean parking = "parking"|"garage"
title title
"""

EXAMPLES = {"old-town": "Pike & Sons", "brightmove": "Riverside Homes"}
"""For each site, one home's value of a column that has no rule."""
ALERT = "rentals where price < 400 and beds >= 2"

_SETTINGS = """\
xmpp.port = {port}
dashboard.enabled = false
log.level = "error"

[[relation]]
name = "rentals"
ontology = "real-estate-ontology"
rules = ["rentals.rules"]

[[alert]]
name = "cheap"
query = "{alert}"
notify = "{notify}"
pace = "0s"
"""
_SOURCE = """
[[source]]
name = "{name}"
relation = "rentals"
url = "{url}"
every = "1s"
delay = "0s"
examples.agent = "{example}"
"""


def write_settings(folder: Path, sites: Mapping[str, str], notify: str) -> Path:
    """Write the rules, and settings that watch each site, given by name and address."""
    sources = "".join(
        _SOURCE.format(name=name, url=url, example=EXAMPLES[name]) for name, url in sites.items()
    )
    (folder / "rentals.rules").write_text(RULES, encoding="utf-8")
    path = folder / "uwm.toml"
    head = _SETTINGS.format(port=unused_port(), alert=ALERT, notify=notify)
    path.write_text(head + sources, encoding="utf-8")
    return path


def leave_own_settings() -> None:
    """Forget the variables that point at the user's real store and accounts."""
    for name in [name for name in os.environ if name.startswith("UWM_")]:
        del os.environ[name]


@asynccontextmanager
async def running_service(config: Path) -> AsyncIterator[None]:
    """Start `uwm serve`, wait until it answers, and stop it afterwards."""
    command = [sys.executable, "-m", "uwm.cli", "serve", "--config", str(config)]
    process = await asyncio.create_subprocess_exec(
        *command, cwd=config.parent, stdout=asyncio.subprocess.PIPE
    )
    try:
        if not process.stdout or not (await process.stdout.readline()).startswith(b"ready"):
            raise UwmError("`uwm serve` did not start. Its message is above.")
        yield
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
