"""What the agent counts for the dashboard's /metrics."""

from prometheus_client import Counter

REQUESTS = Counter("uwm_requests", "Requests that the agent took.", ["performative"])
REPLIES = Counter("uwm_replies", "Stanzas that the agent sent.", ["performative"])
REFUSALS = Counter("uwm_refusals", "Replies that gave a reason and no answer.", ["reason"])
DISCONNECTS = Counter("uwm_xmpp_disconnects", "Times that the XMPP server was lost.")
