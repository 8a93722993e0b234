"""XMPP: stanzas, a connection that restores itself, and the embedded server."""
