"""Who may ask."""

from fnmatch import fnmatchcase

from uwm.agents.acl.reasons import RequestError
from uwm.agents.xmpp.stanza import bare
from uwm.config.service import XmppSettings


def check_allowed(account: str, xmpp: XmppSettings) -> None:
    """An entry of `allow` is an account, a pattern such as `*@example.org`, or a domain."""
    own_domain = bare(xmpp.jid).partition("@")[2]
    entries = [own_domain] if xmpp.allow is None else map(bare, xmpp.allow)
    patterns = (entry if "@" in entry else f"*@{entry}" for entry in entries)
    if not any(fnmatchcase(account, pattern) for pattern in patterns):
        raise RequestError(
            "not-allowed", f"{account} may not ask this agent. Its operator sets xmpp.allow."
        )
