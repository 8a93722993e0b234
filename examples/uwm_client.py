"""UWM's own client queries, subscribes and cancels.

    UWM_CLIENT_PASSWORD=secret python examples/uwm_client.py alice@localhost [PORT [CA_FILE]]

It ends after the first change.
"""

import asyncio
import os
import sys

from uwm.agents import Client

CHEAP = """(kappa (?price ?beds ?pcode)
  (and (rentals ?price ?beds ?pcode) (< ?price 400) (or (= ?pcode 'sw6) (= ?pcode 'sw7))))"""
LARGE = "(kappa (?price ?beds ?pcode) (and (rentals ?price ?beds ?pcode) (> ?beds 5)))"


async def main(jid, port="5222", ca_file=None):
    password = os.environ["UWM_CLIENT_PASSWORD"]
    async with Client(jid, password, agent="uwm@localhost", port=int(port), ca_file=ca_file) as uwm:
        print("cheap:", await uwm.query(CHEAP))

        async for change in uwm.subscribe(LARGE, id="large"):
            print("large:" if change.reset else "new:", change.added, flush=True)
            if not change.reset:
                await uwm.cancel("large")  # which also ends the loop
        print("cancelled")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
