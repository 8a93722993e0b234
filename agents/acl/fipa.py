"""FIPA's string encoding of a message (SC00070), as JADE reads and writes it."""

import re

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
_SAFE_WORD = re.compile(r"[A-Za-z][\w.@/-]*", re.ASCII)
_STRING = re.compile(r'"((?:\\"|[^"])*+)"')  # unlike in KIF, only a quote can be escaped
_COUNTED = re.compile(r'#(\d{1,9})"')
_NEXT = re.compile(r"\s*(?::|\)\s*\Z)")
_NESTED = re.compile(r'[()]|"(?:\\.|[^"\\])*+"?|\\.|;[^\n]*|[^()"\\;]+', re.DOTALL)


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
            parameters[name[1].lower()], position = _value(body, name.end())
    except PlacedError as error:
        mistake = error
    content = parameters.pop("content", "")
    return Message(opening[1].lower(), content, parameters), mistake


def write_fipa(message: Message, sender: str, receiver: str) -> str:
    lines = [
        f"({message.performative}",
        f":sender (agent-identifier :name {_word(sender)})",
        f":receiver (set (agent-identifier :name {_word(receiver)}))",
        f":content {_string(message.content)}",
    ]
    for name, value in message.parameters.items():
        lines.append(f":{re.sub('^x-', 'X-', name)} {_word(value)}")
    return "\n ".join(lines) + ")"


def escape_quotes(text: str) -> str:
    return text.replace('"', '\\"')


def _word(text: str) -> str:
    return text if _SAFE_WORD.fullmatch(text) else _string(text)


def _string(text: str) -> str:
    # A backslash at the end would escape the closing quote, and cannot itself be escaped.
    return f'#{len(text.encode())}"{text}' if text.endswith("\\") else f'"{escape_quotes(text)}"'


def _value(body: str, start: int) -> tuple[str, int]:
    if string := _STRING.match(body, start):
        return string[1].replace('\\"', '"'), string.end()
    if counted := _COUNTED.match(body, start):
        return _counted(body, counted.end(), int(counted[1]))
    if body.startswith("(", start):
        return _nested(body, start)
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


def _nested(body: str, start: int) -> tuple[str, int]:
    """A bracketed value as it was written: an agent identifier, or KIF without quotes."""
    depth = 0
    for token in _NESTED.finditer(body, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return body[start : token.end()], token.end()
    raise _mistake("this bracket is never closed", body, start)


def _mistake(cause: str, body: str, position: int) -> PlacedError:
    line = body.count("\n", 0, position) + 1
    return PlacedError(cause, body, line, position - body.rfind("\n", 0, position))
