"""`uwm serve` in a process of its own, with a store to write to and accounts to ask from."""

import json
from pathlib import Path
from uuid import uuid4

from tests.support.outsider import Outsider
from tests.support.processes import free_port, start_uwm, uwm
from uwm.agents import Client
from uwm.config import load_settings
from uwm.store import open_store

PASSWORD = "correct-horse"
RULES = """\
number price = £{[0-9,]+}
number beds = {[0-9]+} bed
string pcode = {[A-Z]+[0-9]+}
boolean garden
boolean parking
string name = named {.+}
string note = note: {.+}
"""
RELATION = """
[[relation]]
name = "rentals"
ontology = "real-estate-ontology"
rules = ["rentals.rules"]
"""


def new_jid(prefix="user"):
    return f"{prefix}{uuid4().hex[:10]}@localhost"


class Service:
    """Use it in a `with` statement, and call `start`. Without `prosody` the server is embedded."""

    def __init__(self, folder, prosody=None, extra="", **tables):
        self.folder = Path(folder)
        self.prosody = prosody
        self.jid = tables.get("xmpp", {}).get("jid") or (
            new_jid("uwm") if prosody else "uwm@localhost"
        )
        self.port = tables.get("xmpp", {}).get("port") or (prosody.port if prosody else free_port())
        self.ca_file = str(prosody.ca_file) if prosody else None
        self.env = {"UWM_XMPP_PASSWORD": PASSWORD, "UWM_CLIENT_PASSWORD": PASSWORD}
        self.config = self.folder / "uwm.toml"
        self.processes = []
        xmpp = {"jid": self.jid, "port": self.port}
        if prosody:
            xmpp |= {"server": "127.0.0.1", "ca_file": self.ca_file}
        tables = {"dashboard": {"enabled": False}, **tables, "xmpp": xmpp | tables.get("xmpp", {})}
        lines = []
        for name, table in tables.items():
            lines += [
                f"[{name}]",
                *(f"{key} = {json.dumps(value)}" for key, value in table.items()),
            ]
        (self.folder / "rentals.rules").write_text(RULES, encoding="utf-8")
        self.config.write_text("\n".join([*lines, RELATION, extra]), encoding="utf-8")

    def __enter__(self):
        self.store = open_store(load_settings(self.config))
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.__exit__()
        self.store.close()

    def spawn(self, *arguments):
        """Start a command in the background, with these settings."""
        self.processes.append(start_uwm(*arguments, cwd=self.folder, env=self.env))
        return self.processes[-1]

    def start(self):
        self.process = self.spawn("serve")
        self.process.wait_for_line("ready", timeout=120)
        return self.process

    def run(self, *arguments, **options):
        return uwm(*arguments, cwd=self.folder, env=self.env, **options)

    def put(self, *rows, replace=False):
        """Commit rentals, which are told apart by `name`, and return the revision."""
        typed = (
            {key: float(value) if type(value) is int else value for key, value in row.items()}
            for row in rows
        )
        return self.store.load("rentals", typed, replace, key=["name"]).revision

    def client(self, jid=None, **options):
        options = {"port": self.port, "ca_file": self.ca_file, "timeout": 90} | options
        return Client(jid or new_jid(), PASSWORD, agent=self.jid, **options)

    def outsider(self, jid=None):
        return Outsider(jid or new_jid(), PASSWORD, self.port, self.ca_file, self.jid)
