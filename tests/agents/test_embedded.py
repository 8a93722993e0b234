"""The embedded server among clients that leave at awkward moments."""

import asyncio
import gc
import logging

import pytest

from tests.support.processes import free_port, is_listening
from uwm.agents.xmpp.account import LOOPBACK, Account
from uwm.agents.xmpp.connection import open_connection
from uwm.agents.xmpp.embedded import embedded_server

HEADER = (
    "<stream:stream to='localhost' xmlns:stream='http://etherx.jabber.org/streams' "
    "xmlns='jabber:client' version='1.0'>"
)
REGISTER = (
    "<iq id='1' type='set'><query xmlns='jabber:iq:register'>"
    "<username>{}</username><password>secret</password></query></iq>"
)


@pytest.fixture(autouse=True)
def _nothing_is_logged(caplog):
    yield
    gc.collect()  # asyncio reports a task's unread exception when the task is freed
    records = caplog.get_records("call") + caplog.get_records("teardown")
    assert [each.getMessage() for each in records if each.levelno >= logging.WARNING] == []


async def encrypted_stream(port):
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    writer.write(f"{HEADER}<starttls xmlns='urn:ietf:params:xml:ns:xmpp-tls'/>".encode())
    await reader.readuntil(b"proceed")
    await reader.readuntil(b">")
    await writer.start_tls(account(port).tls())
    writer.write(HEADER.encode())
    await reader.readuntil(b"PLAIN")
    return reader, writer


def account(port):
    return Account("ann@localhost", "secret", LOOPBACK, port, verify=False)


async def log_in(port):
    async with asyncio.timeout(20):
        connection = await open_connection(account(port))
    await connection.confirm()
    await connection.close()


async def test_a_client_that_leaves_while_it_registers_locks_nobody_out():
    async with embedded_server("localhost", port := free_port()):
        for turns in range(12):
            _, writer = await encrypted_stream(port)
            writer.write(REGISTER.format(f"user{turns}").encode())
            for _ in range(turns):
                await asyncio.sleep(0)
            writer.transport.abort()
        await log_in(port)


async def test_a_client_that_writes_past_the_end_of_its_stream_is_dropped():
    async with embedded_server("localhost", port := free_port()):
        reader, writer = await encrypted_stream(port)
        writer.write(b"</stream:stream><presence/>")
        assert (await reader.read()).endswith(b"</stream:stream>")
        writer.close()
        await log_in(port)


async def test_a_client_and_its_server_may_stop_at_any_point_of_the_login():
    for turns in range(0, 60, 7):
        async with embedded_server("localhost", port := free_port()):
            login = asyncio.create_task(open_connection(account(port)))
            for _ in range(turns):
                await asyncio.sleep(0)
            login.cancel()
            await asyncio.wait([login])
        assert not is_listening(port)
