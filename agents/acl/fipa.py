"""FIPA's string encoding of a message (SC00070) and its XML envelope, as JADE has them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from xml.sax.saxutils import escape

from uwm.agents.acl.message import PERFORMATIVES, Message
from uwm.errors import PlacedError

_OPENING = re.compile(r"\s*\(\s*([\w-]+)")
# A message with a misspelt performative, as against a relation with attributes by name.
_UNLIKE_KIF = re.compile(
    r'\s*\(\s*[\w-]+\s+:(?:(?:sender|receiver|content)\s*"?\(|conversation-id\s|reply-with\s)',
    re.IGNORECASE,
)
_NAME = re.compile(r"\s*:([^\s()\"]+)\s*")
_CLOSING = re.compile(r"\s*\)\s*\Z")
_WORD = re.compile(r"[^\s()\"]+")
_SAFE_WORD = re.compile(r"[A-Za-z][\w.@/:-]*", re.ASCII)
_PROTOCOL = re.compile(r"[A-Za-z][!#-'*-~]*")  # JADE takes a protocol as a word, never in quotes
_STRING = re.compile(r'"((?:\\"|[^"])*+)"')  # unlike in KIF, only a quote can be escaped
_COUNTED = re.compile(r'#(\d{1,9})"')
_NEXT = re.compile(r"\s*(?::|\)\s*\Z)")
_KIF_TOKEN = re.compile(r'[()]|"(?:\\.|[^"\\])*+"?|\\.|;[^\n]*|[^()"\\;]+', re.DOTALL)
# ACL has no comments, and `;` is common in the address of an agent.
_ACL_TOKEN = re.compile(r'[()]|"(?:\\"|[^"])*+"?|[^\s()"]+')


class AgentIdentifier(NamedTuple):
    name: str
    addresses: Sequence[str] = ()


def performative_of(body: str) -> str | None:
    """The performative that `body` opens with, if it is meant as an ACL message."""
    opening = _OPENING.match(body)
    name = opening[1].lower() if opening else None
    return name if name in PERFORMATIVES or _UNLIKE_KIF.match(body) else None


def read_fipa(body: str) -> tuple[Message, PlacedError | None]:
    """The message as far as it can be read, so that a reply can name it, and the mistake."""
    opening = _OPENING.match(body)
    assert opening, "performative_of has accepted the body"
    parameters: dict[str, str] = {}
    mistake = None
    position = opening.end()
    try:
        while not _CLOSING.match(body, position):
            if not (name := _NAME.match(body, position)):
                raise _mistake("expected :parameter or the closing bracket", body, position)
            key = name[1].lower()
            tokens = _KIF_TOKEN if key == "content" else _ACL_TOKEN
            parameters[key], position = _value(body, name.end(), tokens)
    except PlacedError as error:
        mistake = error
    content = parameters.pop("content", "")
    return Message(opening[1].lower(), content, parameters), mistake


def read_agent(text: str) -> AgentIdentifier | None:
    """Return the agent that a `:sender` gives, as an `agent-identifier` or a bare name."""
    if not text.startswith("("):
        return AgentIdentifier(text) if text else None
    depth, key, values = 0, "", dict[str, list[str]]()
    for token in _ACL_TOKEN.findall(text):
        if token in ("(", ")"):
            depth += 1 if token == "(" else -1
        elif depth == 1 and token.startswith(":"):
            key = token.lower()
        else:
            word = token[1:-1].replace('\\"', '"') if token.startswith('"') else token
            values.setdefault(key, []).append(word)
    _, *addresses = values.get(":addresses", ["sequence"])
    return AgentIdentifier(values[":name"][0], tuple(addresses)) if ":name" in values else None


def write_fipa(message: Message, sender: AgentIdentifier, receiver: AgentIdentifier) -> str:
    lines = [
        f"({message.performative}",
        f":sender {_agent(sender)}",
        f":receiver (set {_agent(receiver)})",
        f":content {_string(message.content)}",
    ]
    for name, value in message.parameters.items():
        if name != "protocol":
            lines.append(f":{re.sub('^x-', 'X-', name)} {_word(value)}")
        elif _PROTOCOL.fullmatch(value):
            lines.append(f":protocol {value}")
    return "\n ".join(lines) + ")"


def write_envelope(payload: str, sender: AgentIdentifier, receiver: AgentIdentifier) -> str:
    """JADE delivers a message by its envelope, and not by its `:receiver`."""

    def identifier(agent: AgentIdentifier) -> str:
        urls = "".join(f"<url>{escape(address)}</url>" for address in agent.addresses)
        parts = f"<name>{escape(agent.name)}</name><addresses>{urls}</addresses>"
        return f"<agent-identifier>{parts}</agent-identifier>"

    now = datetime.now(UTC)
    fields = {
        "to": identifier(receiver),
        "from": identifier(sender),
        "acl-representation": "fipa.acl.rep.string.std",
        "payload-length": len(payload.encode()),
        "payload-encoding": "UTF-8",
        "date": f"{now:%Y%m%dT%H%M%S}{now.microsecond // 1000:03}Z",
        "intended-receiver": identifier(receiver),
    }
    params = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<envelope><params index="1">{params}</params></envelope>'


def escape_quotes(text: str) -> str:
    return text.replace('"', '\\"')


def _agent(agent: AgentIdentifier) -> str:
    urls = " ".join(map(_word, agent.addresses))
    addresses = f" :addresses (sequence {urls})" if urls else ""
    return f"(agent-identifier :name {_word(agent.name)}{addresses})"


def _word(text: str) -> str:
    return text if _SAFE_WORD.fullmatch(text) else _string(text)


def _string(text: str) -> str:
    # A backslash at the end would escape the closing quote, and cannot itself be escaped.
    return f'#{len(text.encode())}"{text}' if text.endswith("\\") else f'"{escape_quotes(text)}"'


def _value(body: str, start: int, tokens: re.Pattern[str]) -> tuple[str, int]:
    if string := _STRING.match(body, start):
        return string[1].replace('\\"', '"'), string.end()
    if counted := _COUNTED.match(body, start):
        return _counted(body, counted.end(), int(counted[1]))
    if body.startswith("(", start):
        return _nested(body, start, tokens)
    if word := _WORD.match(body, start):
        return word[0], word.end()
    cause = "this string is never closed" if body.startswith('"', start) else "expected a value"
    raise _mistake(cause, body, start)


def _counted(body: str, start: int, length: int) -> tuple[str, int]:
    """FIPA counts the bytes of such a string, and JADE its characters."""
    by_characters = body[start : start + length]
    by_bytes = by_characters.encode()[:length].decode(errors="ignore")
    for text in (by_bytes, by_characters):
        if _NEXT.match(body, start + len(text)):
            return text, start + len(text)
    raise _mistake(f"this string is not {length} bytes long", body, start)


def _nested(body: str, start: int, tokens: re.Pattern[str]) -> tuple[str, int]:
    """A bracketed value as it was written: an agent identifier, or KIF without quotes."""
    depth = 0
    for token in tokens.finditer(body, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return body[start : token.end()], token.end()
    raise _mistake("this bracket is never closed", body, start)


def _mistake(cause: str, body: str, position: int) -> PlacedError:
    line = body.count("\n", 0, position) + 1
    return PlacedError(cause, body, line, position - body.rfind("\n", 0, position))
