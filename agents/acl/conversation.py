"""From a stanza to a message, and from a reply to a stanza in the encoding of its request."""

from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from uwm.agents.acl.chat import read_chat
from uwm.agents.acl.fipa import (
    AgentIdentifier,
    escape_quotes,
    performative_of,
    read_agent,
    read_fipa,
    write_envelope,
    write_fipa,
)
from uwm.agents.acl.message import LANGUAGE, Message
from uwm.agents.xmpp.stanza import Stanza, bare, escaped_size

SPADE_THREAD = "_thread_node"
_ECHOED = {
    "conversation-id": "conversation-id",
    "ontology": "ontology",
    "protocol": "protocol",
    "reply-with": "in-reply-to",
}
_LONGEST_ECHO, _LONGEST_IDENTIFIER = 1024, 512


class Encoding(StrEnum):
    SPADE = "spade"
    FIPA = "fipa"
    CHAT = "chat"


@dataclass(frozen=True)
class Conversation:
    """All that is needed to reply. The address is the stanza's, never one that a message claims."""

    peer: str
    encoding: Encoding
    echo: Mapping[str, str] = field(default_factory=dict)
    spade_thread: str = ""
    xmpp_thread: str = ""
    asker: AgentIdentifier | None = None
    """Set if the request came in an envelope: one JID then serves a whole platform of agents."""

    @property
    def owner(self) -> str:
        return bare(self.peer)

    @property
    def id(self) -> str:
        """The name that the asker gave to the conversation, if any."""
        # A chat program keeps one thread for a whole window.
        thread = "" if self.is_chat else self.spade_thread or self.xmpp_thread
        return self.echo.get("conversation-id", thread)

    @property
    def is_chat(self) -> bool:
        return self.encoding is Encoding.CHAT

    def named(self, name: str) -> Self:
        return replace(self, echo={**self.echo, "conversation-id": name})

    def stanza(self, reply: Message, sender: str) -> Stanza:
        body = reply.content
        metadata = {SPADE_THREAD: self.spade_thread} if self.spade_thread else {}
        parameters = {"language": LANGUAGE, **self.echo, **reply.parameters}
        if self.encoding is Encoding.SPADE:
            metadata = {"performative": reply.performative, **parameters, **metadata}
        elif self.asker:
            agents = AgentIdentifier(sender, [f"xmpp://{sender}"]), self.asker
            body = write_fipa(replace(reply, parameters=parameters), *agents)
            envelope = write_envelope(body, *agents)
            return Stanza(self.peer, body, {}, self.xmpp_thread, "normal", envelope=envelope)
        elif self.encoding is Encoding.FIPA:
            agents = AgentIdentifier(sender), AgentIdentifier(self.owner)
            body = write_fipa(replace(reply, parameters=parameters), *agents)
        return Stanza(self.peer, body, metadata, self.xmpp_thread)

    def size(self, content: str) -> int:
        """The bytes that this much content takes in a stanza."""
        return escaped_size(escape_quotes(content) if self.encoding is Encoding.FIPA else content)

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        asker = AgentIdentifier(*stored["asker"]) if stored.get("asker") else None
        return cls(**{**stored, "encoding": Encoding(stored["encoding"]), "asker": asker})


@dataclass(frozen=True)
class Request:
    message: Message
    conversation: Conversation
    mistake: str = ""
    """Why the message could be read only in part."""


def read_request(stanza: Stanza, relations: Container[str] = ()) -> Request | None:
    """None for what is no request at all: a bounce, a broadcast, a sign that someone types."""
    if stanza.type not in ("chat", "normal") or not stanza.peer:
        return None
    message, mistake = read_spade(stanza), ""
    if message.performative:
        encoding = Encoding.SPADE
    elif performative_of(stanza.body):
        encoding, (message, error) = Encoding.FIPA, read_fipa(stanza.body)
        mistake = str(error or "")
    elif not message.parameters.keys().isdisjoint(["language", *_ECHOED]):
        encoding = Encoding.SPADE
        mistake = "The metadata has no performative. Add one, such as query-ref."
    elif stanza.body.strip():
        encoding, message = Encoding.CHAT, read_chat(stanza.body, relations)
    else:
        return None
    echo = {new: value for old, new in _ECHOED.items() if (value := message.parameters.get(old))}
    threads = stanza.metadata.get(SPADE_THREAD, ""), stanza.thread
    is_enveloped = encoding is Encoding.FIPA and stanza.envelope is not None
    asker = _asker(message, stanza) if is_enveloped else None
    if any(escaped_size(text) > _LONGEST_ECHO for text in (*echo.values(), *threads)):
        cause = f"An id, thread, ontology or protocol is longer than {_LONGEST_ECHO} bytes."
        return Request(message, Conversation(stanza.peer, encoding, asker=asker), cause)
    conversation = Conversation(stanza.peer, encoding, echo, threads[0], threads[1], asker)
    return Request(message, conversation, mistake)


def _asker(message: Message, stanza: Stanza) -> AgentIdentifier:
    """Every reply repeats it three times, so what is too long is left out."""
    asker = read_agent(message.parameters.get("sender", ""))
    if not asker or escaped_size(asker.name) > _LONGEST_IDENTIFIER:
        return AgentIdentifier(bare(stanza.peer))
    size = escaped_size("".join(f"<url>{address}</url>" for address in asker.addresses))
    return asker if size <= _LONGEST_IDENTIFIER else AgentIdentifier(asker.name)


def read_spade(stanza: Stanza) -> Message:
    """The message in SPADE's encoding. In any other it has no performative."""
    parameters = {name.lower().replace("_", "-"): value for name, value in stanza.metadata.items()}
    performative = parameters.pop("performative", "").strip().lower().replace("_", "-")
    return Message(performative, stanza.body, parameters)
