"""The embedded XMPP server: pyjabber, confined to loopback and to this process."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from uwm.agents.tasks import first_cause
from uwm.agents.xmpp.account import LOOPBACK
from uwm.agents.xmpp.internals import ClientStream, Pyjabber, client_streams, remove_upload_folder
from uwm.agents.xmpp.stanza import MESSAGE, bare
from uwm.errors import UwmError

log = logging.getLogger(__name__)

_MOST_UNREAD_BYTES = 4_000_000
_READING_SECONDS, _POLL_SECONDS = 2.0, 0.01

remove_upload_folder()


@asynccontextmanager
async def embedded_server(domain: str, port: int) -> AsyncIterator[None]:
    """Serve `domain` on loopback. Anyone local may register; accounts last until the exit.

    If the server dies, the block is interrupted and the cause is raised.
    """
    await _check_free(port)
    with TemporaryDirectory() as folder:
        _write_certificate(domain, Path(folder))
        server = Pyjabber(domain, LOOPBACK, port, Path(folder), _route)
    try:
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(_run(server))
            try:
                await server.ready()
                yield
            finally:
                await server.drop_clients()
                running.cancel()
    except BaseExceptionGroup as errors:
        raise first_cause(errors) from None


async def _run(server: Pyjabber) -> None:
    await server.run()  # it also returns when it is cancelled
    if not ((task := asyncio.current_task()) and task.cancelling()):
        raise UwmError("The embedded XMPP server has stopped.")


async def _check_free(port: int) -> None:
    """pyjabber's answer to a port in use is to exit without a word."""
    try:
        (await asyncio.get_running_loop().create_server(asyncio.Protocol, LOOPBACK, port)).close()
    except OSError as error:
        raise UwmError(
            f"The embedded XMPP server cannot listen on {LOOPBACK}:{port}: the port is in use or "
            "not allowed. Set another `port` under [xmpp], or `server` to use one that runs there."
        ) from error


async def _route(sender: ClientStream, stanza: ElementTree.Element) -> None:
    """Deliver to local clients or bounce. pyjabber would believe `from`, and dial other domains."""
    to = stanza.get("to", "")
    stanza.set("from", sender.jid)
    sessions = [
        client
        for client in client_streams()
        if client.jid and bare(client.jid) == bare(to) and not client.transport.is_closing()
    ]
    recipients = [client for client in sessions if "/" in to and client.jid == to]
    if not recipients and stanza.tag == MESSAGE:
        recipients = [client for client in sessions if client.is_available]
    for client in recipients:
        await _write(client, stanza)
    if not recipients and stanza.get("type") not in ("error", "result"):
        await _write(sender, _bounce(stanza))


async def _write(client: ClientStream, stanza: ElementTree.Element) -> None:
    """Wait a little for a client that has much to read, and drop one that has stopped reading."""
    transport = client.transport
    try:
        async with asyncio.timeout(_READING_SECONDS):
            while not transport.is_closing():
                if transport.get_write_buffer_size() <= _MOST_UNREAD_BYTES:
                    transport.write(_serialize(stanza))
                    return
                await asyncio.sleep(_POLL_SECONDS)
    except TimeoutError:
        log.warning("Disconnected %s, which has stopped reading its messages.", client.jid)
        transport.abort()


def _bounce(stanza: ElementTree.Element) -> ElementTree.Element:
    addresses = {"from": stanza.get("to", ""), "to": stanza.get("from", "")}
    bounce = ElementTree.Element(stanza.tag, addresses, type="error", id=stanza.get("id", ""))
    error = ElementTree.SubElement(bounce, "{jabber:client}error", type="cancel")
    ElementTree.SubElement(error, "{urn:ietf:params:xml:ns:xmpp-stanzas}service-unavailable")
    return bounce


def _serialize(element: ElementTree.Element) -> bytes:
    return ElementTree.tostring(element, encoding="unicode").encode()


def _write_certificate(domain: str, folder: Path) -> None:
    """pyjabber's own would be signed by a key that ships in its wheel."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "UWM embedded server")])
    now = datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now,
        not_valid_after=now + timedelta(days=3650),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / f"{domain}_cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / f"{domain}_key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
