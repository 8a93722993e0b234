"""The stanzas in docs/messages.md are what the agent really sends."""

import re
import shutil

from lxml import etree

from tests.support.needs import ROOT
from tests.support.outsider import Outsider
from tests.support.processes import free_port, start_uwm, uwm


def content(stanza):
    """Return the names of its fields and all its words, in order."""
    tree = etree.fromstring(str(stanza))
    return " ".join(" ".join(tree.xpath("//@var | //text()")).split())


async def test_each_request_gets_the_reply_that_is_printed(tmp_path):
    manual = (ROOT / "docs" / "messages.md").read_text(encoding="utf-8")
    stanzas = re.findall(r"^```xml\n(.*?)\n```", manual, re.MULTILINE | re.DOTALL)
    assert len(stanzas) == 6
    folder, port = shutil.copytree(ROOT / "examples" / "files", tmp_path / "files"), free_port()
    with (folder / "uwm.toml").open("a") as settings:
        settings.write(f"[xmpp]\nport = {port}\n[dashboard]\nenabled = false\n")
    uwm("load", "rentals", "rentals.csv", cwd=folder)
    with start_uwm("serve", cwd=folder) as serve:
        serve.wait_for_line("ready")
        async with Outsider("client@localhost", "secret", port, None, "uwm@localhost") as asker:
            for request, reply in zip(stanzas[::2], stanzas[1::2], strict=True):
                asker.xmpp.send_raw(request)
                pattern = r"\S+".join(map(re.escape, content(reply).split("...")))
                assert re.fullmatch(pattern, content((await asker.hear()).stanza))
