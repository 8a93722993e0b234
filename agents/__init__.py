"""FIPA agents over XMPP. Importing this loads the client alone: no SPADE, store or Scrapy."""

from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark, Change
from uwm.agents.client.client import Client

__all__ = ["Bookmark", "Change", "Client", "RequestError"]
