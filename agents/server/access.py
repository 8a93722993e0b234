"""Who may ask, and who may change the sources."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from uwm.agents.acl.reasons import RequestError
from uwm.agents.xmpp.stanza import bare
from uwm.config.service import XmppSettings


def check_may_ask(account: str, xmpp: XmppSettings) -> None:
    own_domain = bare(xmpp.jid).partition("@")[2]
    if not is_listed(account, [own_domain] if xmpp.allow is None else xmpp.allow):
        raise RequestError(
            "not-allowed", f"{account} may not ask this agent. Its operator sets xmpp.allow."
        )


def check_may_manage(account: str, xmpp: XmppSettings) -> None:
    if not is_listed(account, xmpp.manage):
        raise RequestError(
            "not-allowed",
            f"{account} may not change this agent's sources. Its operator sets xmpp.manage.",
        )


def is_listed(account: str, entries: Iterable[str]) -> bool:
    """An entry is an account, a pattern such as `*@example.org`, or a domain."""
    patterns = (entry if "@" in entry else f"*@{entry}" for entry in map(bare, entries))
    return any(fnmatchcase(account, pattern) for pattern in patterns)
