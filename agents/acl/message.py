"""An ACL message, whatever its encoding."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LANGUAGE = "FIPA-KIF"

REPLIES = frozenset({"inform", "agree", "refuse", "failure", "not-understood"})
"""What is never answered: two agents would loop."""

PERFORMATIVES = REPLIES | {
    *("accept-proposal", "cancel", "cfp", "confirm", "disconfirm", "inform-if", "inform-ref"),
    *("propagate", "propose", "proxy", "query-if", "query-ref", "reject-proposal", "request"),
    *("request-when", "request-whenever", "subscribe"),
}


@dataclass(frozen=True)
class Message:
    """The performative and the names of parameters are in lower case."""

    performative: str
    content: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)
