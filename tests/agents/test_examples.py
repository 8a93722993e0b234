"""Three outside clients each query, subscribe and cancel."""

import sys
from uuid import uuid4

import pytest

from tests.support import needs
from tests.support.processes import Process, wait_for
from tests.support.service import PASSWORD, Service, new_jid

EXAMPLES = needs.ROOT / "examples"
AIOXMPP = needs.ROOT / ".tools" / "aioxmpp" / "bin" / "python"


@pytest.fixture(scope="module")
def service(prosody, tmp_path_factory):
    jid = prosody.register("uwm", PASSWORD)
    with Service(tmp_path_factory.mktemp("examples"), prosody, xmpp={"jid": jid}) as running:
        running.start()
        yield running


def run_example(service, command, lines_before_the_change, env=None):
    cheap = {"name": "cheap", "price": 250, "beds": 1, "pcode": "SW7"}
    service.put(cheap, replace=True)
    with Process(command, env=service.env | (env or {})) as example:
        wait_for(lambda: len(example.stdout) >= lines_before_the_change or example.popen.poll())
        assert len(service.store.subscriptions.all()) == 1, example.output
        service.put({"name": "large", "price": 900, "beds": 6, "pcode": "W1"})
        assert example.popen.wait(60) == 0, example.output
    assert service.store.subscriptions.all() == []
    return example.stdout


def test_a_plain_spade_agent(service):
    command = [sys.executable, EXAMPLES / "spade_agent.py", new_jid(), service.port]
    lines = run_example(service, command, 3, {"SSL_CERT_FILE": service.ca_file})
    assert lines[0].endswith('(setof (listof 250 1 "SW7")))')
    assert lines[3].startswith('inform (subset (setof (listof 900 6 "W1"))')
    assert (lines[1], lines[4]) == ("agree true", "inform true")


def test_the_spade_agent_resumes_when_serve_restarts_the_embedded_server(tmp_path):
    with Service(tmp_path) as service:
        service.start()
        command = [sys.executable, EXAMPLES / "spade_agent.py", new_jid(), service.port]
        with Process(command, env=service.env | {"SSL_CERT_FILE": ""}) as example:
            wait_for(lambda: len(example.stdout) == 3)
            service.process.stop()
            service.put({"name": "large", "price": 900, "beds": 6, "pcode": "W1"})
            service.start()
            assert example.popen.wait(60) == 0, example.output
        assert example.stdout[3].startswith('inform (subset (setof (listof 900 6 "W1"))')
        assert service.store.subscriptions.all() == []


def test_an_aioxmpp_client(service):
    if not AIOXMPP.exists():
        needs.missing("aioxmpp's environment is not in .tools/ (see .ci/run)")
    jid = service.prosody.register(f"user{uuid4().hex}", PASSWORD)
    command = [AIOXMPP, EXAMPLES / "aioxmpp_client.py", jid, service.port, service.ca_file]
    lines = run_example(service, command, 3)
    assert [line.split()[0] for line in lines] == ["(inform", "(agree", *["(inform"] * 3]
    assert r"(setof (listof 250 1 \"SW7\"))" in lines[0]
    assert r"(subset (setof (listof 900 6 \"W1\"))" in lines[3]


def test_our_client(service):
    command = [sys.executable, EXAMPLES / "uwm_client.py", new_jid(), service.port, service.ca_file]
    assert run_example(service, command, 2) == [
        "cheap: [{'price': 250.0, 'beds': 1.0, 'pcode': 'SW7'}]",
        "large: []",
        "new: [{'price': 900.0, 'beds': 6.0, 'pcode': 'W1'}]",
        "cancelled",
    ]
