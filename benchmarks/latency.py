"""How quickly the agent answers, and how soon a commit reaches a subscriber.

python -m benchmarks.latency [--rounds 500] [--rows 10000] [--embedded] [--postgres]
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.postgres import Postgres
from tests.support.processes import Process
from tests.support.prosody import Prosody
from tests.support.service import PASSWORD, Service, new_jid

WARM_UP = 30
ECHO_AGENT = """
import sys, spade

class Echo(spade.behaviour.CyclicBehaviour):
    async def run(self):
        if message := await self.receive(60):
            await self.send(message.make_reply())

async def main(jid, password, port):
    agent = spade.agent.Agent(jid, password, port=int(port))
    agent.add_behaviour(Echo())
    await agent.start()
    print("ready", flush=True)
    await spade.wait_until_finished(agent)

spade.run(main(*sys.argv[1:]))
"""


def small_query(number, rows):
    """Three rows come back. No two texts are alike, so no cache of texts can help."""
    return (
        "(kappa (?price ?beds ?pcode) (and (rentals ?price ?beds ?pcode ?garden ?parking)"
        f" (< ?price {1000 + number}) (= ?pcode 'sw{number % (rows // 3)})))"
    )


async def round_trips(service, echo_jid, rounds, rows):
    """The same client sends the same messages to each, turn about."""
    times = {service.jid: [], echo_jid: []}
    async with service.outsider() as asker:
        for number in range(WARM_UP + rounds):
            for asker.agent, taken in times.items():
                stanza = asker.stanza(small_query(number, rows), "query-ref", language="FIPA-KIF")
                start = time.perf_counter()
                stanza.send()
                reply = await asker.hear()
                taken.append(time.perf_counter() - start)
                assert asker.agent == echo_jid or reply.body.count("(listof") >= 3, reply.body
    return [taken[WARM_UP:] for taken in times.values()]


async def commits_to_informs(service, rounds):
    """From the start of a commit in this process, to the inform; and the commit by itself."""
    informs, commits = [], []
    async with service.outsider() as asker:
        await asker.ask("(kappa (?p ?b) (and (rentals ?p ?b) (> ?b 5)))", "subscribe")
        await asker.hear()
        for number in range(rounds):
            await asyncio.sleep(0.02 + number % 23 / 1000)  # out of step with any polling
            start = time.perf_counter()
            service.put({"name": f"new {number}", "price": number, "beds": 6})
            commits.append(time.perf_counter() - start)
            reply = await asker.hear()
            informs.append(time.perf_counter() - start)
            assert f"(listof {number} 6)" in reply.body, reply.body
    return informs, commits


def report(name, times):
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(f"{name:<34} median {median * 1000:6.2f} ms   p99 {p99 * 1000:6.2f} ms")
    return median


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--embedded", action="store_true", help="instead of Prosody")
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        prosody = None if options.embedded else stack.enter_context(Prosody(folder / "prosody"))
        store = {"url": stack.enter_context(Postgres()).new_database()} if options.postgres else {}
        service = stack.enter_context(Service(folder, prosody, store=store))
        service.put(
            *(
                {"name": f"f{n}", "price": n % 997, "beds": n % 5, "pcode": f"SW{n // 3}"}
                for n in range(options.rows)
            )
        )
        service.start()
        echo_jid = new_jid("echo")
        echo = Process([sys.executable, "-c", ECHO_AGENT, echo_jid, PASSWORD, service.port])
        stack.enter_context(echo).wait_for_line("ready")

        ours, echoes = asyncio.run(round_trips(service, echo_jid, options.rounds, options.rows))
        ratio = report("query-ref round trip", ours) / report("bare SPADE echo", echoes)
        print(f"ratio {ratio:.2f} (target: at most 2.5)")
        informs, commits = asyncio.run(commits_to_informs(service, max(options.rounds // 5, 10)))
        report("commit to inform (target: 100 ms)", informs)
        report("of which the commit itself", commits)


if __name__ == "__main__":
    main()
