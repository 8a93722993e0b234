"""The deployment's own files, run as plain processes. The tests share one running deployment."""

import asyncio
import json
import os
import subprocess
from contextlib import aclosing

import pytest

from tests.support.deployment import AGENT, Deployment, kill_container
from tests.support.needs import ROOT, program
from tests.support.processes import free_port
from tests.support.site import Site
from tests.support.watching import Lettings, flat
from uwm.agents import Client
from uwm.errors import UwmError

CHEAP = "(kappa (?price) (and (rentals ?price) (< ?price 320)))"


@pytest.fixture(scope="module")
def lettings():
    with Site() as site:
        yield Lettings(site, count=8)


@pytest.fixture(scope="module")
def deployment(lettings):
    with Deployment() as running:
        running.add_sources([{"name": "lettings", "url": lettings.url, "every": "1s"}])
        yield running


async def prices_until(changes, held, wanted):
    async with asyncio.timeout(120):
        while held != wanted:
            change = await anext(changes)
            held -= held if change.reset else {row["price"] for row in change.removed}
            held |= {row["price"] for row in change.added}


async def test_a_new_listing_reaches_a_subscriber_also_once_a_standby_has_taken_over(
    deployment, lettings
):
    first, worker = deployment.start("serve"), deployment.start("worker")
    first.wait_for_line("ready", timeout=120)
    standby = deployment.start("serve", DASHBOARD_PORT=str(free_port()))
    for service in "prosody", "serve", "worker":
        deployment.check_health(service)
    standby.wait_for_line("standby", timeout=120)

    held = set()
    async with deployment.add_client("ann") as ann, aclosing(ann.subscribe(CHEAP)) as changes:
        await prices_until(changes, held, {307, 314})
        assert standby.stdout == []
        kill_container(first)
        lettings.flats.append(flat(9, price=250))
        await prices_until(changes, held, {250, 307, 314})
        assert await ann.query(f"(cardinality {CHEAP})") == [{"cardinality": 3}]

    deployment.check_health("serve", expect=1)  # It asks for the dashboard of the one that died.
    assert [standby.stop(), worker.stop()] == [0, 0]
    assert any("lettings" in json.loads(line)["message"] for line in worker.stderr)
    secrets = [
        *deployment.folder.glob("*-secrets/*-password"),
        *deployment.folder.glob("*/*-token"),
    ]
    output = first.output + standby.output + worker.output
    assert [path.read_text().strip() in output for path in secrets] == [False] * 4


async def test_strangers_cannot_register(deployment):
    place = {"server": "127.0.0.1", "port": deployment.xmpp_port, "verify": False}

    with pytest.raises(UwmError, match="password"):
        async with Client("eve@localhost", "anything", AGENT, **place):
            pass


def test_an_account_is_never_overwritten(deployment):
    assert "already exists" in deployment.run("prosody", "add-client", "uwm", expect=1).stderr
    assert "Usage" in deployment.run("prosody", "add-client", "a@b", expect=2).stderr


def test_the_database_wants_its_password(deployment):
    refusal = deployment.run("worker", "uwm", "status", expect=1, PGPASSFILE="absent").stderr

    assert "password" in refusal


def test_a_second_start_keeps_the_secrets(deployment):
    def secrets():
        return {path: path.read_bytes() for path in deployment.folder.glob("*-secrets/*")}

    before = secrets()
    deployment.run("setup")

    assert len(before) == 6
    assert secrets() == before


def test_the_certificate_passes_the_strict_check_of_newer_pythons(deployment):
    check = ["openssl", "verify", "-x509_strict", "-purpose", "sslserver"]
    path = deployment.certificate

    assert "OK" in deployment.run("setup", *check, "-CAfile", path, path).stdout


@pytest.mark.parametrize(
    ("domain", "check"),
    [
        ("xmpp.example", "-verify_hostname xmpp.example"),
        ("127.0.0.1", "-verify_ip 127.0.0.1"),
        ("[::1]", "-verify_ip ::1"),
    ],
)
def test_the_certificate_matches_a_name_or_an_ip_address(tmp_path, domain, check):
    folders = dict.fromkeys(["AGENT_SECRETS", "COMMON_SECRETS", "PROSODY_DATA"], str(tmp_path))
    environment = os.environ | folders | {"XMPP_DOMAIN": domain}
    made = [
        subprocess.check_output([ROOT / "deploy/bin/make-secrets"], env=environment)
        for _ in range(2)
    ]
    path = tmp_path / "certificate.pem"
    verify = [program("openssl"), "verify", *check.split(), "-CAfile", path, path]

    assert b"OK" in subprocess.check_output(verify)
    assert [b"Made a certificate" in output for output in made] == [True, False]
