"""Plain chat with a person, read as the ACL message that it stands for."""

from collections.abc import Container, Mapping

from uwm.agents.acl.message import Message
from uwm.formats.cells import as_text, printable
from uwm.kif.schema import ATTRIBUTE
from uwm.ontology import Value

APOLOGY = "Sorry. "
"""Opens every refusal, so that one that comes back from another program is not answered."""

HELP = """\
I answer questions about the tables that I keep. Send me one of these:
TABLE where price < 400, or (kappa (?x ...) sentence), to get the rows that fit
subscribe QUERY to hear whenever they change
list to see your subscriptions
cancel ID to end one of them, or cancel to end all that you made in chat
To see what there is to ask about, send:
(kappa (?relation ?name ?type) (attribute ?relation ?position ?name ?type))"""


def read_chat(body: str, relations: Container[str]) -> Message:
    """Text that is no command becomes a message without a performative."""
    text = body.strip()
    if text.startswith(APOLOGY):
        return Message("not-understood", text)
    if text.startswith(("(", ";")):
        return Message("query", text)
    word = text.replace("(", " ").split(maxsplit=1)[0]
    argument = text.removeprefix(word).strip()
    is_relation = word.lower() in relations or word.lower() == ATTRIBUTE.name
    has_where = argument.lower().split()[:1] == ["where"]
    if is_relation and has_where:  # a relation may have the name of a command
        return Message("query", text)
    match word.lower():
        case "subscribe":
            return Message("subscribe", argument)
        case "cancel":
            return Message("cancel", "", {"conversation-id": argument} if argument else {})
        case "list" | "help" as command:
            return Message(command)
    return Message("query" if is_relation or has_where else "", text)


def describe_row(row: Mapping[str, Value]) -> str:
    """One line, so that a site's line break cannot forge another row."""
    line = ", ".join(f"{name}: {as_text(value) or '-'}" for name, value in row.items())
    return " ".join(printable(line).split())
