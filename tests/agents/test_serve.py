"""`uwm serve` as an operator meets it."""

import asyncio
import json
import signal
import socket
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support import needs
from tests.support.postgres import Postgres
from tests.support.processes import free_port, is_listening, wait_for
from tests.support.prosody import Prosody
from tests.support.service import PASSWORD, Service, new_jid
from tests.support.watching import Lettings, flat
from uwm.agents import Client

PRICES = "(setofall ?p (rentals ?p))"


def process_group(leader):
    """The living processes that `leader` started, and itself."""
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, session = stat.read_text().rpartition(")")[2].split()[:4]
            members += [stat.parent] * (int(session) == leader and state != "Z")
    return members


def listeners(pid):
    """The addresses at which a process listens, in the kernel's notation."""
    own = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            own.add(str(descriptor.readlink()))
    tables = Path(f"/proc/{pid}/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own}


def advisory_locks(store):
    with store.read() as connection:
        return connection.exec_driver_sql("SELECT FROM pg_locks WHERE locktype = 'advisory'").all()


async def test_a_crawl_in_serve_reaches_a_subscriber_and_sigkill_leaves_nothing(tmp_path, site):
    if not Path("/proc/self/net/tcp").exists():
        needs.missing("there is no /proc to list processes and sockets")
    lettings, dashboard = Lettings(site, count=4, per_page=10), free_port()
    source = f'name = "x"\nrelation = "rentals"\nurl = "{lettings.url}"\nevery = "1s"\ndelay = "0s"'
    with Service(tmp_path, extra=f"[[source]]\n{source}", dashboard={"port": dashboard}) as service:
        serve = service.start()
        assert serve.stdout[0].startswith("ready")
        assert listeners(serve.pid) == {f"0100007F:{p:04X}" for p in (service.port, dashboard)}
        async with service.client() as uwm:
            changes = uwm.subscribe("(setofall ?p (and (rentals ?p) (> ?p 900)))")
            assert (await anext(changes)).added == []
            lettings.flats.append(flat(5, price=950))
            assert (await anext(changes)).added == [{"p": 950}]
        with urlopen(f"http://127.0.0.1:{dashboard}/healthz") as health:
            assert health.status == 200
        with urlopen(f"http://127.0.0.1:{dashboard}/metrics") as metrics:
            assert b'uwm_requests_total{performative="subscribe"}' in metrics.read()
        assert len(process_group(serve.pid)) > 1
        serve.kill()
        wait_for(lambda: not process_group(serve.pid), "its children to end")
        assert not is_listening(service.port)


async def test_a_client_needs_no_options_on_the_default_port(tmp_path):
    with Service(tmp_path, xmpp={"port": 5222}) as service:
        serve = service.spawn("serve")
        wait_for(lambda: serve.stdout or serve.popen.poll(), "serve to start", 120)
        if not serve.stdout:
            serve.wait_for_line("the port is in use")
            pytest.skip("another program has XMPP's port")
        async with Client("alice@localhost", "secret", agent="uwm@localhost") as uwm:
            assert await uwm.query(PRICES) == []
        started = serve.wait_for_line("the scheduler runs")
        assert serve.stop(signal.SIGINT) == 0
        assert serve.stderr == [started]


async def test_a_standby_takes_over_and_prunes_without_breaking_a_resume(tmp_path):
    with Service(tmp_path, store={"keep_history": "1s"}) as service:
        first, standby = service.start(), service.spawn("serve")
        standby.wait_for_line("standby")
        service.put({"name": "a", "price": 10})
        async with service.client() as uwm:
            changes = uwm.subscribe(PRICES)
            start = await anext(changes)
            assert standby.stdout == []
            first.kill()
            latest = service.put({"name": "a", "price": 20})
            assert (await anext(changes)).added == [{"p": 20}]
            await asyncio.to_thread(wait_for, lambda: service.store.oldest_revision() == latest)
            resumed = await anext(uwm.subscribe(PRICES, since=start.bookmark))
            assert (resumed.reset, resumed.added) == (True, [{"p": 20}])
        assert standby.stop() == 0


async def test_it_waits_for_both_servers_and_outlives_a_database_restart(tmp_path):
    with Postgres() as postgres, Prosody(tmp_path / "prosody") as prosody:
        store = {"url": postgres.new_database()}
        with Service(tmp_path, prosody, store=store, log={"format": "json"}) as service:
            postgres.stop()
            prosody.stop()
            serve = service.spawn("serve")
            serve.wait_for_line("Waiting for the store")
            postgres.start()
            serve.wait_for_line("Cannot reach the XMPP server")
            prosody.start()
            serve.wait_for_line("ready")
            async with service.client(silence=600) as uwm, service.outsider() as asker:
                await anext(changes := uwm.subscribe(PRICES))
                postgres.kill()
                assert "(reason unavailable" in (await asker.ask(PRICES, "query-ref")).body
                postgres.start()
                service.put({"name": "a", "price": 10})
                assert (await anext(changes)).added == [{"p": 10}]
            # Trying the lock would be a race for it, since the restart has freed it.
            wait_for(lambda: advisory_locks(service.store), "serve to take its lock again")
            assert not service.store.serve_lock().acquire()
            assert serve.stop() == 0
            assert len(serve.stdout) == 1, "it never stood down, so it was ready only once"
            assert [line for line in serve.stderr if json.loads(line)["level"] == "error"] == []
            assert PASSWORD not in serve.output


def test_a_port_in_use_is_explained(tmp_path):
    with Service(tmp_path) as service, socket.create_server(("127.0.0.1", service.port)):
        assert "Set another `port` under [xmpp]" in service.run("serve", expect=1).stderr


def test_a_certificate_that_cannot_be_verified_is_refused(tmp_path, prosody):
    xmpp = {"server": "127.0.0.1", "port": prosody.port, "jid": new_jid()}
    with Service(tmp_path, xmpp=xmpp) as service:
        assert "Set ca_file" in service.run("serve", expect=1).stderr
