"""Sending the agent's replies, and putting errors in the terms of the protocol."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from uwm.agents.acl.conversation import Conversation
from uwm.agents.acl.informs import Composer
from uwm.agents.acl.reasons import PERFORMATIVE_OF, RequestError
from uwm.agents.changes import Update
from uwm.agents.server import counters
from uwm.agents.xmpp.connection import Connection
from uwm.agents.xmpp.stanza import Stanza
from uwm.kif import Query, QueryError, QueryLimitError
from uwm.store import StoreUnavailableError

log = logging.getLogger(__name__)

_ROWS_WORTH_A_THREAD = 100


class Replies:
    def __init__(self, link: Connection, composer: Composer) -> None:
        self.link = link
        self.composer = composer

    def done(self, conversation: Conversation, performative: str, words: str) -> None:
        self.link.send(self.composer.done(conversation, performative, words))
        counters.REPLIES.labels(performative).inc()

    def refuse(self, conversation: Conversation, error: Exception, performative: str = "") -> None:
        reason = reason_for(error)
        performative = performative or PERFORMATIVE_OF[reason.code]
        log.debug("Sent %s to %s: %s", performative, conversation.owner, reason)
        self.link.send(self.composer.refusal(conversation, performative, reason))
        counters.REPLIES.labels(performative).inc()
        counters.REFUSALS.labels(reason.code).inc()

    async def compose(
        self, conversation: Conversation, query: Query, update: Update
    ) -> list[Stanza]:
        if len(update.added) + len(update.removed) < _ROWS_WORTH_A_THREAD:
            return self.composer.informs(conversation, query, update)
        return await asyncio.to_thread(self.composer.informs, conversation, query, update)

    async def inform(
        self, stanzas: Sequence[Stanza], wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """Send the parts of one inform, letting other replies in between."""
        for stanza in stanzas:
            await self.link.room()
            if wanted():
                self.link.send(stanza)
                counters.REPLIES.labels("inform").inc()


def reason_for(error: Exception) -> RequestError:
    match error:
        case RequestError():
            return error
        case QueryError() | QueryLimitError():
            return RequestError(error.code, str(error))
        case StoreUnavailableError():
            return RequestError("unavailable", "The store is out of reach. Try again shortly.")
    # The cause may name paths or hosts, which are none of the asker's business.
    log.error("A request went wrong.", exc_info=error)
    return RequestError("internal-error", "Something went wrong. The agent's log has the cause.")
