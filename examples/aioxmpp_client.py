"""An aioxmpp client that queries, subscribes and cancels in FIPA's string encoding.

aioxmpp needs old libraries, so give it an environment of its own, on Python 3.11:

    pip install aioxmpp==0.13.3 'pyOpenSSL==25.3.*' pytz
    UWM_CLIENT_PASSWORD=secret python examples/aioxmpp_client.py alice@localhost PORT CA_FILE

It needs a server such as Prosody: it cannot log in to the embedded one. It ends after one change.
"""

import asyncio
import os
import sys

import aioxmpp
import aioxmpp.connector

UWM = aioxmpp.JID.fromstr("uwm@localhost")
CHEAP = """(kappa (?price ?beds ?pcode)
  (and (rentals ?price ?beds ?pcode) (< ?price 400) (member ?pcode (setof "SW6" "SW7"))))"""
LARGE = "(kappa (?price ?beds ?pcode) (and (rentals ?price ?beds ?pcode) (> ?beds 5)))"


def acl(performative, content, conversation):
    quoted = content.replace('"', '\\"')
    message = aioxmpp.Message(aioxmpp.MessageType.CHAT, to=UWM)
    message.body[None] = f'({performative} :content "{quoted}" :conversation-id {conversation})'
    return message


def connect(jid, port, ca_file):
    def tls():
        context = aioxmpp.security_layer.default_ssl_context()
        context.load_verify_locations(ca_file)
        return context

    security = aioxmpp.make_security_layer(
        os.environ["UWM_CLIENT_PASSWORD"], ssl_context_factory=tls
    )
    server = (jid.domain, port, aioxmpp.connector.STARTTLSConnector())
    return aioxmpp.PresenceManagedClient(jid, security, override_peer=[server])


async def main(jid, port, ca_file):
    client = connect(aioxmpp.JID.fromstr(jid), int(port), ca_file)
    inbox = asyncio.Queue()
    client.stream.on_message_received.connect(inbox.put_nowait)

    async def hear():
        print(" ".join((await inbox.get()).body.any().split()), flush=True)

    async with client.connected():
        await client.send(acl("query-ref", CHEAP, "cheap"))
        await hear()  # inform: the result

        await client.send(acl("subscribe", LARGE, "large"))
        await hear()  # agree
        await hear()  # inform: the result
        await hear()  # inform: a change

        await client.send(acl("cancel", "true", "large"))
        await hear()  # inform: true


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
