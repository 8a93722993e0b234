"""A message stanza as plain data, with SPADE's metadata form or FIPA's envelope."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from uwm.formats.cells import xml_safe

MESSAGE = "{jabber:client}message"
_FORM = "{jabber:x:data}"
_FORM_TITLE = "spade:x:metadata"
_FIPA = "jabber:x:fipa"
_ENVELOPE_TYPE = "fipa.mts.env.rep.xml.std"
_SERVER_ADDITIONS = 300  # bytes for `from`, a language and a note of delay


@dataclass(frozen=True)
class Stanza:
    """`peer` is the sender of a stanza that came in, and the recipient of one that goes out."""

    peer: str
    body: str = ""
    metadata: Mapping[str, str] = field(default_factory=dict)
    thread: str = ""
    type: str = "chat"
    id: str = ""
    """It comes back in a bounce."""
    envelope: str | None = None
    """The XML of a FIPA envelope, which JADE's transport carries as text."""

    def xml(self) -> str:
        """The stanza, without the characters that would make a server close the stream."""
        id = f" id={quoteattr(self.id)}" if self.id else ""
        thread = f"<thread>{escape(self.thread)}</thread>" if self.thread else ""
        return xml_safe(
            f'<message to={quoteattr(self.peer)} type="{self.type}"{id}>'
            f"<body>{escape(self.body)}</body>{thread}{self._form()}{self._envelope()}</message>"
        )

    def size(self) -> int:
        """The most bytes that the stanza takes on its way, whoever writes it out again."""
        xml = self.xml()
        return len(xml.encode()) + _quote_growth(xml) + _SERVER_ADDITIONS

    def _form(self) -> str:
        if not self.metadata:
            return ""
        fields = "".join(
            f'<field var={quoteattr(name)} type="text-single">'
            f"<value>{escape(value)}</value></field>"
            for name, value in self.metadata.items()
        )
        return f'<x xmlns="jabber:x:data" type="form"><title>{_FORM_TITLE}</title>{fields}</x>'

    def _envelope(self) -> str:
        if self.envelope is None:
            return ""
        return f'<x xmlns="{_FIPA}" content-type="{_ENVELOPE_TYPE}">{escape(self.envelope)}</x>'


def read_stanza(element: Element) -> Stanza:
    """Read any `<message>`. SPADE's own reader fails on some, and cannot tell a bounce."""
    return Stanza(
        peer=element.get("from", ""),
        body=element.findtext("{jabber:client}body", ""),
        metadata={
            entry.get("var", ""): entry.findtext(f"{_FORM}value", "")
            for form in element.iterfind(f"{_FORM}x")
            if form.findtext(f"{_FORM}title") == _FORM_TITLE
            for entry in form.iterfind(f"{_FORM}field")
        },
        thread=element.findtext("{jabber:client}thread", ""),
        type=element.get("type", "normal"),
        id=element.get("id", ""),
        envelope=element.findtext(f"{{{_FIPA}}}x"),
    )


def escaped_size(text: str) -> int:
    """The bytes that `text` takes in a stanza once a server has escaped its quotes too."""
    return len(escape(xml_safe(text)).encode()) + _quote_growth(text)


def _quote_growth(text: str) -> int:
    return (text.count('"') + text.count("'")) * (len("&quot;") - 1)


def bare(jid: str) -> str:
    """The account that an address belongs to: the address without its resource."""
    return jid.partition("/")[0].lower()
