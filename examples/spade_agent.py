"""A plain SPADE agent, with none of UWM's code, that queries, subscribes and cancels.

    UWM_CLIENT_PASSWORD=secret python examples/spade_agent.py alice@localhost [PORT]

It ends after the first change. With $SSL_CERT_FILE set, it verifies the server's certificate.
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
        await self.hear()  # inform: the result
        await self.hear()  # inform: a change

        await self.ask("cancel", "true", "large")
        await self.hear()  # inform: true

    async def ask(self, performative, content, conversation):
        metadata = {
            "performative": performative,
            "language": "FIPA-KIF",
            "ontology": "real-estate-ontology",
            "conversation-id": conversation,
        }
        await self.send(Message(to="uwm@localhost", body=content, metadata=metadata))

    async def hear(self):
        reply = await self.receive(timeout=3600)
        print(reply.get_metadata("performative"), reply.body, flush=True)


async def main(jid, port="5222"):
    password, verify = os.environ["UWM_CLIENT_PASSWORD"], "SSL_CERT_FILE" in os.environ
    agent = Agent(jid, password, port=int(port), verify_security=verify)
    agent.add_behaviour(behaviour := FindFlat())
    await agent.start()
    await behaviour.join()
    await agent.stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
