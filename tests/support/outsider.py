"""An XMPP client that shares no code with UWM, for seeing the agent as others do."""

import asyncio
import contextlib
import ssl
from dataclasses import dataclass

from slixmpp import ClientXMPP
from slixmpp.exceptions import IqError
from slixmpp.xmlstream.handler import Callback
from slixmpp.xmlstream.matcher import MatchXPath

PATIENCE = 60


@dataclass
class Heard:
    """A message. `heard["name"]` is its SPADE metadata."""

    stanza: object

    @property
    def body(self):
        return self.stanza["body"]

    @property
    def metadata(self):
        fields = self.stanza.xml.iter("{jabber:x:data}field")
        return {field.get("var"): "".join(field.itertext()) for field in fields}

    def __getitem__(self, name):
        return self.metadata[name]


class Outsider:
    """Use it in `async with`. It registers its account on the loopback server at `port`."""

    def __init__(self, jid, password, port, ca_file, agent):
        context = ssl.create_default_context(cafile=ca_file) if ca_file else _trusting()
        self.jid, self.agent, self._port = jid, agent, port
        self.xmpp = ClientXMPP(jid, password, ssl_context=context)
        self.xmpp.enable_direct_tls = False
        self.xmpp.register_plugin("xep_0077")
        self.xmpp.add_event_handler("register", self._register)
        self._inbox = asyncio.Queue()
        messages = MatchXPath("{jabber:client}message")
        self.xmpp.register_handler(Callback("all", messages, self._inbox.put_nowait))

    async def __aenter__(self):
        self.xmpp.connect("127.0.0.1", self._port)
        await self.xmpp.wait_until("session_start", PATIENCE)
        self.xmpp.send_presence()
        await self.xmpp.get_roster()
        return self

    async def __aexit__(self, *_):
        await self.xmpp.disconnect()
        self.xmpp._run_out_filters.cancel()

    def stanza(self, body, performative=None, **metadata):
        """Without a performative it is plain chat. In names, `_` stands for `-`."""
        stanza = self.xmpp.make_message(self.agent, body, mtype="chat")
        if performative:
            form = stanza["form"]
            form["title"] = "spade:x:metadata"
            for name, value in {"performative": performative, **metadata}.items():
                name = "_thread_node" if name == "thread" else name.replace("_", "-")
                form.add_field(name, "text-single", value=str(value))
        return stanza

    def send(self, *arguments, **metadata):
        self.stanza(*arguments, **metadata).send()

    async def hear(self):
        return Heard(await asyncio.wait_for(self._inbox.get(), PATIENCE))

    async def ask(self, *arguments, **metadata):
        self.send(*arguments, **metadata)
        return await self.hear()

    async def _register(self, _):
        iq = self.xmpp.make_iq_set()
        iq["register"]["username"] = self.jid.partition("@")[0]
        iq["register"]["password"] = self.xmpp.password
        with contextlib.suppress(IqError):
            await iq.send()


def _trusting():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
