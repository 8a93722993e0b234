"""The store knows which subscribers are there, and what a slow or absent one costs is bounded."""

import asyncio
import signal

from tests.support.processes import wait_for
from tests.support.prosody import Prosody
from tests.support.service import Service, new_jid
from uwm.store.subscriptions import LOCAL_OWNER


def subscribe(service, *arguments):
    return service.spawn("subscribe", *arguments, "--format", "jsonl")


def listed(service, owner):
    """Return (is offline, is behind) by id. All ids that a client made up count as one."""
    return {
        each.subscription.id.partition("-")[0]: (each.offline_since is not None, each.behind != 0)
        for each in service.store.subscriptions.statuses()
        if each.subscription.owner == owner
    }


def test_a_subscriber_that_is_stopped_or_killed_is_offline_and_behind(service, area):
    asking = [area.prices, "--agent", service.jid, "--jid", jid := new_jid()]
    names = ["stopped", "killed", "running"]
    stopped, killed, _, unnamed = [
        *(subscribe(service, *asking, "--id", name) for name in names),
        subscribe(service, *asking),
    ]
    fine = dict.fromkeys([*names, "uwm"], (False, False))
    wait_for(lambda: listed(service, jid) == fine, "all four to be listed")
    stopped.stop(signal.SIGINT)
    killed.kill()
    unnamed.kill()
    service.put(area.flat("a", 10))
    expected = {"stopped": (True, True), "killed": (True, True), "running": (False, False)}
    wait_for(lambda: listed(service, jid) == expected, "the agent to notice")
    subscribe(service, *asking, "--id", "killed")
    wait_for(lambda: listed(service, jid)["killed"] == (False, False), "it to be back")


def test_local_subscribers_are_listed(tmp_path):
    with Service(tmp_path) as service:
        names = ["stopped", "killed"]
        stopped, killed, unnamed = [
            *(subscribe(service, "rentals", "--id", name) for name in names),
            subscribe(service, "rentals"),
        ]
        fine = dict.fromkeys([*names, "uwm"], (False, False))
        wait_for(lambda: listed(service, LOCAL_OWNER) == fine, "all three to be listed")
        stopped.stop(signal.SIGINT)
        killed.kill()
        service.put({"name": "a", "price": 10})
        wait_for(lambda: listed(service, LOCAL_OWNER)["uwm"] == (False, False))
        assert listed(service, LOCAL_OWNER)["stopped"] == (True, True)
        assert listed(service, LOCAL_OWNER)["killed"][1]
        unnamed.stop(signal.SIGINT)
        assert set(listed(service, LOCAL_OWNER)) == set(names)


def test_the_embedded_server_drops_a_suspended_subscriber_which_then_resumes(tmp_path):
    with Service(tmp_path) as service:
        serve = service.start()
        asking = ["--agent", service.jid, "--jid", jid := new_jid(), "--id", "x"]
        subscriber = subscribe(service, "(setofall ?n (rentals :note ?n))", *asking)
        subscriber.wait_for_line("Subscribed at revision")
        subscriber.popen.send_signal(signal.SIGSTOP)
        try:
            service.put(*({"name": f"f{n}", "note": f"{n:100000}"} for n in range(200)))
            serve.wait_for_line("has stopped reading")
            wait_for(lambda: listed(service, jid) == {"x": (True, True)})
        finally:
            subscriber.popen.send_signal(signal.SIGCONT)
        wait_for(lambda: len(subscriber.stdout) == 200, "every row, once")
        wait_for(lambda: listed(service, jid) == {"x": (False, False)})


async def test_under_prosodys_stock_rate_limit_short_replies_pass_a_long_one(tmp_path):
    with Prosody(tmp_path / "prosody", "10kb/s") as prosody, Service(tmp_path, prosody) as service:
        serve = service.start()
        async with service.client(timeout=20) as bulk, service.client() as other:
            notes = bulk.subscribe("(setofall ?n (rentals :note ?n))")
            prices = other.subscribe("(setofall ?p (and (rentals ?p) (> ?p 0)))")
            await asyncio.gather(anext(notes), anext(prices))
            service.put(*({"name": f"f{n}", "note": f"{n:100}"} for n in range(1500)))
            long_change = asyncio.ensure_future(anext(notes))
            await asyncio.to_thread(serve.wait_for_line, "rate limit")
            # The long change takes 15 s at the least, so these can only finish first by passing it.
            assert await other.query("(= 1 1)") == [{"holds": True}]
            service.put({"name": "small", "price": 5, "note": f"{0:100}"})
            assert (await anext(prices)).added == [{"p": 5}]
            assert not long_change.done()
            assert len((await long_change).added) == 1500
        assert "Lost the XMPP server" not in serve.output
