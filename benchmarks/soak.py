"""The whole deployment under change and faults. Does every subscriber end with the right set?

python -m benchmarks.soak [--minutes 10] [--sources 200] [--clients 20] [--subscriptions 1000]

It runs the files of docker-compose.yml as plain processes, on loopback. The sites change all the
time. In the first half a worker, `serve`, Prosody and PostgreSQL are killed in turn; the second
half is calm, since memory that is reset by restarts would look flat whatever it did.
"""

import argparse
import asyncio
import itertools
import json
import logging
import random
import subprocess
import sys
import time
from contextlib import AsyncExitStack, ExitStack, aclosing
from dataclasses import dataclass

from tests.support.deployment import Deployment, kill_container
from tests.support.site import Site
from tests.support.watching import Lettings, flat

WORKERS = 3
SITES = 20
PRICES = range(300, 2300)
CHANGES_A_SECOND = 5
CRAWLS_A_SECOND = 10
DOWNTIME = 2
MINUTES_A_ROUND_OF_FAULTS = 5
MEMORY_FROM = 0.65  # of the run, by when the restarted processes have warmed up
MOST_GROWTH = 0.1
PATIENCE = 300


class Market:
    """The sites, and so the truth."""

    def __init__(self, sites, sources):
        self._chance = random.Random(7)
        self._numbers = itertools.count(1)
        self.changes = 0
        self.lists = [
            Lettings(sites[index % len(sites)], count=0, per_page=20, path=f"/list{index}")
            for index in range(sources)
        ]
        for lettings in self.lists:
            lettings.flats = [self._new_flat() for _ in range(8)]

    def change(self):
        lettings = self._chance.choice(self.lists)
        first, *rest = self._chance.sample(lettings.flats, len(lettings.flats))
        options = [[{**first, "price": self._chance.choice(PRICES)}]]
        options += [[]] * (len(rest) > 4) + [[first, self._new_flat()]] * (len(rest) < 12)
        lettings.flats = rest + self._chance.choice(options)
        self.changes += 1

    def flats(self):
        return [each for lettings in self.lists for each in lettings.flats]

    def _new_flat(self):
        return flat(next(self._numbers), price=self._chance.choice(PRICES))


class Subscriber:
    """One subscription, and the set that its changes add up to."""

    def __init__(self, number):
        chance = random.Random(number)
        self.low = chance.choice(PRICES)
        self.high = self.low + chance.randrange(10, 100)
        self.beds = chance.choice([None, 1, 2, 3, 4])
        self.held = None
        self.informs = self.contradictions = 0

    @property
    def query(self):
        beds = f":beds {self.beds}" if self.beds else ""
        atom = f"(rentals :title ?t :price ?p {beds})"
        return f"(kappa (?t ?p) (and {atom} (>= ?p {self.low}) (< ?p {self.high})))"

    async def follow(self, client):
        async with aclosing(client.subscribe(self.query)) as changes:
            async for change in changes:
                held = set() if change.reset else self.held
                added = {(row["t"], row["p"]) for row in change.added}
                removed = {(row["t"], row["p"]) for row in change.removed}
                self.contradictions += len(added & held) + len(removed - held)
                self.held = (held - removed) | added
                self.informs += 1

    def wanted(self, flats):
        return {
            (each["title"], each["price"])
            for each in flats
            if self.low <= each["price"] < self.high and self.beds in (None, each["beds"])
        }


class Services:
    """The running processes, and the ways in which they die."""

    def __init__(self, deployment):
        self._deployment = deployment
        self.running = {f"worker {n}": deployment.start("worker") for n in range(1, WORKERS + 1)}
        self.running["serve"] = deployment.start("serve")
        self.everyone = list(self.running.values())
        self.faults = []

    def crash(self, name):
        deployment = self._deployment
        if name == "postgres":
            deployment.postgres.kill()
            time.sleep(DOWNTIME)
            deployment.postgres.start()
        elif name == "prosody":
            kill_container(deployment.prosody)
            time.sleep(DOWNTIME)
            deployment.start_prosody()
        else:
            kill_container(self.running[name])
            time.sleep(DOWNTIME)
            self.running[name] = deployment.start(name.split()[0])
            self.everyone.append(self.running[name])
        self.faults.append(name)

    def memory(self):
        """Return each service's resident megabytes, children included."""
        for name, process in self.running.items():
            assert process.popen.poll() is None, f"{name} ended by itself:\n{process.output}"
        return {name: _megabytes(process.pid) for name, process in self.running.items()}

    def events(self, level):
        lines = (line for process in self.everyone for line in process.stderr)
        events = (json.loads(line) for line in lines if line.startswith("{") and line.endswith("}"))
        return [event["message"] for event in events if event["level"] == level]


def _megabytes(session):
    sizes = subprocess.run(["ps", "-o", "rss=", "-s", str(session)], capture_output=True).stdout
    return sum(map(int, sizes.split())) // 1024


@dataclass
class Result:
    wrong: int
    """Subscriptions that did not end with exactly the right set."""
    stale: list
    """Sources whose stored rows are not the site's. With none, the fault is in delivery."""
    contradictions: int
    """Rows announced as new that a subscriber held, or as gone that it did not."""
    informs: int
    changes: int
    faults: list
    errors: list
    seconds_to_start: float
    seconds_to_settle: float
    memory: dict
    """For each service, its megabytes through the calm end of the run."""


async def settle(subscribers, market):
    """Wait until every subscriber holds the truth. Return how many do not, and the time taken."""
    start, flats = time.monotonic(), market.flats()
    wanted = {subscriber: subscriber.wanted(flats) for subscriber in subscribers}
    while wrong := sum(subscriber.held != rows for subscriber, rows in wanted.items()):
        if time.monotonic() - start > PATIENCE:
            break
        await asyncio.sleep(0.5)
    return wrong, time.monotonic() - start


async def stale_sources(client, market):
    rows = await client.query("(kappa (?s ?t ?p) (rentals :source ?s :title ?t :price ?p))")
    health = await client.query("(kappa (?s ?state ?reason) (sources ?s ?state ?reason))")
    stale = []
    for source in health:
        flats = market.lists[int(source["s"].removeprefix("source"))].flats
        stored = {(row["t"], row["p"]) for row in rows if row["s"] == source["s"]}
        if difference := stored ^ {(each["title"], each["price"]) for each in flats}:
            stale.append(source | {"difference": sorted(difference, key=str)[:3]})
    return stale


async def keep_changing(market, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        market.change()
        await asyncio.sleep(1 / CHANGES_A_SECOND)


async def cause_faults(services, seconds):
    rounds = max(1, round(seconds / 60 / MINUTES_A_ROUND_OF_FAULTS))
    victims = [
        name
        for turn in range(rounds)
        for name in [f"worker {turn % WORKERS + 1}", "serve", "prosody", "postgres"]
    ]
    for name in victims:
        await asyncio.sleep(max(0, seconds / 2 / len(victims) - DOWNTIME))
        await asyncio.to_thread(services.crash, name)


async def watch_memory(services, seconds, samples=5):
    await asyncio.sleep(seconds * MEMORY_FROM)
    taken = [services.memory()]
    for _ in range(samples - 1):
        await asyncio.sleep(seconds * (1 - MEMORY_FROM) / (samples - 1))
        taken.append(services.memory())
    return {name: [sample[name] for sample in taken] for name in taken[0]}


async def run(deployment, market, seconds, clients, subscriptions):
    services = Services(deployment)
    accounts = [deployment.add_client(f"client{n}", timeout=PATIENCE) for n in range(clients)]
    subscribers = [Subscriber(number) for number in range(subscriptions)]
    services.running["serve"].wait_for_line("ready", PATIENCE)
    async with AsyncExitStack() as stack:
        for account in accounts:
            await stack.enter_async_context(account)
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        following = [
            tasks.create_task(subscriber.follow(account))
            for subscriber, account in zip(subscribers, itertools.cycle(accounts))
        ]
        _, to_start = await settle(subscribers, market)
        memory, *_ = await asyncio.gather(
            watch_memory(services, seconds),
            keep_changing(market, seconds),
            cause_faults(services, seconds),
        )
        wrong, to_settle = await settle(subscribers, market)
        for task in following:
            task.cancel()
        stale = await stale_sources(accounts[0], market) if wrong else []
    return Result(
        wrong=wrong,
        stale=stale,
        contradictions=sum(subscriber.contradictions for subscriber in subscribers),
        informs=sum(subscriber.informs for subscriber in subscribers),
        changes=market.changes,
        faults=services.faults,
        errors=services.events("error"),
        seconds_to_start=to_start,
        seconds_to_settle=to_settle,
        memory=memory,
    )


def soak(minutes=10, sources=200, clients=20, subscriptions=1000):
    with ExitStack() as stack:
        market = Market([stack.enter_context(Site()) for _ in range(SITES)], sources)
        deployment = stack.enter_context(Deployment())
        every = f"{max(1, sources // CRAWLS_A_SECOND)}s"
        deployment.add_sources(
            {"name": f"source{number}", "url": lettings.url, "every": every}
            for number, lettings in enumerate(market.lists)
        )
        return asyncio.run(run(deployment, market, minutes * 60, clients, subscriptions))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--sources", type=int, default=200)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--subscriptions", type=int, default=1000)
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # Every client reports every fault.
    result = soak(**vars(options))
    growth = {name: sizes[-1] / sizes[0] - 1 for name, sizes in result.memory.items()}
    print(f"{result.changes:,} changes on the sites, {result.informs:,} informs")
    print(f"killed: {', '.join(result.faults)}; errors logged: {len(result.errors)}")
    for message in sorted(set(result.errors))[:10]:
        print(f"  {message[:300]!r}")
    print(f"first results after {result.seconds_to_start:.0f} s")
    print(f"settled {result.seconds_to_settle:.0f} s after the last change")
    for name, sizes in result.memory.items():
        print(f"{name}: {', '.join(map(str, sizes))} MB ({growth[name]:+.1%})")
    print(f"wrong sets: {result.wrong} of {options.subscriptions:,}")
    for source in result.stale[:10]:
        print(f"  stale: {source}")
    print(f"rows that contradicted what a subscriber held: {result.contradictions}")
    sys.exit(bool(result.wrong or result.contradictions or max(growth.values()) > MOST_GROWTH))


if __name__ == "__main__":
    main()
