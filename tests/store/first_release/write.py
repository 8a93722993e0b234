"""Writes this folder's wrapper, stores and bookmark. Run it with the first release's Python:

cd CHECKOUT_OF_CC22381 && PYTHONPATH=. .venv/bin/python THIS_FILE
"""

import asyncio
import os
import pickle
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support import needs
from tests.support.postgres import Postgres
from tests.support.processes import free_port, start_uwm, uwm
from tests.support.site import Site
from uwm.agents import Client

HERE = Path(__file__).parent
QUERY = "(kappa (?t ?p ?b ?s) (homes ?p ?b :title ?t :seller ?s))"


async def subscribe(port):
    async with Client("ann@localhost", "secret", agent="uwm@localhost", port=port) as client:
        async for change in client.subscribe(QUERY, id="homes"):
            return change.bookmark
    return None


def write(folder, site, postgres):
    port = free_port()
    os.environ.update(STORE="sqlite:///uwm.db", XMPP_PORT=str(port), SITE=site.url(""))
    rules = ["--rules", "real-estate", "--rules", "own.rules"]
    uwm("learn", "pinned.html", *rules, "-o", "pinned.wrapper", cwd=folder)
    shutil.copy(folder / "pinned.wrapper", HERE)
    pages = {f"/{page.name}": page.read_text("utf-8") for page in HERE.glob("*.html")}
    # The subscriber is away when the price falls to the one on the page.
    site.routes = pages | {"/agent.html": pages["/agent.html"].replace("£350,", "£375,")}
    uwm("crawl", cwd=folder)
    with start_uwm("serve", cwd=folder) as serve:
        serve.wait_for_line("ready", timeout=120)
        (HERE / "bookmark.pickle").write_bytes(pickle.dumps(asyncio.run(subscribe(port))))
        serve.stop()
    site.routes = pages
    uwm("crawl", cwd=folder)
    uwm("copy", postgres.url(), cwd=folder)

    with closing(sqlite3.connect(folder / "uwm.db")) as database:
        dumps = {"sqlite": "\n".join(database.iterdump())}
    command = [needs.program("pg_dump"), "--inserts", "--no-owner", postgres.url()]
    lines = subprocess.check_output(command, text=True).splitlines()
    dumps["postgresql"] = "\n".join(line for line in lines if line and line[:1] not in "-\\")
    for name, dump in dumps.items():
        dump = dump.replace(site.url(""), "http://site.invalid")
        (HERE / f"{name}.sql").write_text(dump + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, Site() as server, Postgres() as database:
        write(Path(shutil.copytree(HERE, temporary, dirs_exist_ok=True)), server, database)
