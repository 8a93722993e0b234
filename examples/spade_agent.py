"""A plain SPADE agent, with none of UWM's code, that queries, subscribes and cancels.

    UWM_CLIENT_PASSWORD=secret python examples/spade_agent.py alice@localhost [PORT]

It ends after the first change, and misses none if the XMPP server restarts while it waits.
With $SSL_CERT_FILE set, it verifies the server's certificate.
"""

import asyncio
import os
import sys

from spade.agent import Agent
from spade.behaviour import OneShotBehaviour
from spade.message import Message

CHEAP = """(kappa (?price ?beds ?pcode)
  (and (rentals ?price ?beds ?pcode ?garden ?parking)
       (< ?price 400)
       (or (= ?pcode 'sw6) (= ?pcode 'sw7))))"""
LARGE = "(kappa (?price ?beds ?pcode) (and (rentals ?price ?beds ?pcode) (> ?beds 5)))"


class FindFlat(OneShotBehaviour):
    async def run(self):
        await self.ask("query-ref", CHEAP, "cheap")
        await self.hear()  # inform: the result

        await self.ask("subscribe", LARGE, "large")
        await self.hear()  # agree
        result = await self.hear()  # inform: the result
        await self.wait_for_change(result)

        await self.ask("cancel", "true", "large")
        await self.hear()  # inform: true

    async def wait_for_change(self, last):
        """SPADE does not reconnect, and the embedded server keeps no messages. So do both here."""
        client, is_subscribed = self.agent.client, True
        while True:
            reply = await self.receive(timeout=2)
            if not client.is_connected():
                is_subscribed = False
                client.cancel_connection_attempt()
                client.connect(host=self.agent.jid.host, port=self.agent.xmpp_port)
            if reply and reply.get_metadata("x-revision"):
                if reply.get_metadata("x-since") not in (None, last.get_metadata("x-revision")):
                    is_subscribed = False  # an inform before this one was lost
                elif reply.body.startswith("(subset (setof)"):
                    last, is_subscribed = reply, True  # nothing was missed
                else:
                    return show(reply)
            elif reply and reply.get_metadata("performative") != "agree":
                return show(reply)  # a refusal or a failure, with its reason
            elif not reply and not is_subscribed and client.sessionstarted:
                # It is repeated until it is answered, since UWM may be back later than its server.
                since = {
                    "x-since": last.get_metadata("x-revision"),
                    "x-store": last.get_metadata("x-store"),
                }
                await self.ask("subscribe", LARGE, "large", since)

    async def ask(self, performative, content, conversation, more=None):
        metadata = {
            "performative": performative,
            "language": "FIPA-KIF",
            "ontology": "real-estate-ontology",
            "conversation-id": conversation,
            **(more or {}),
        }
        await self.send(Message(to="uwm@localhost", body=content, metadata=metadata))

    async def hear(self):
        return show(await self.receive(timeout=3600))


def show(reply):
    print(reply.get_metadata("performative"), reply.body, flush=True)
    return reply


async def main(jid, port="5222"):
    password, verify = os.environ["UWM_CLIENT_PASSWORD"], bool(os.environ.get("SSL_CERT_FILE"))
    agent = Agent(jid, password, port=int(port), verify_security=verify)
    agent.add_behaviour(behaviour := FindFlat())
    await agent.start()
    await behaviour.join()
    await agent.stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
