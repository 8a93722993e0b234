"""Sending the agent's replies, and putting errors in the terms of the protocol."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from prometheus_client import Counter

from uwm.agents.acl.conversation import Conversation
from uwm.agents.acl.informs import Composer
from uwm.agents.acl.reasons import PERFORMATIVE_OF, RequestError
from uwm.agents.changes import Update
from uwm.agents.xmpp.connection import Connection
from uwm.agents.xmpp.flow import SMALL, FlowControl
from uwm.agents.xmpp.stanza import Stanza, bare
from uwm.kif import Query, QueryError, QueryLimitError
from uwm.store import Store, StoreUnavailableError

log = logging.getLogger(__name__)

_REPLIES = Counter("uwm_replies", "Stanzas that the agent sent.", ["performative"])
_REFUSALS = Counter("uwm_refusals", "Replies that gave a reason and no answer.", ["reason"])

_ROWS_WORTH_A_THREAD = 100


class Replies:
    def __init__(self, connection: Connection, store: Store) -> None:
        self.connection = connection
        self.flow = FlowControl(connection)
        self._store = store

    @property
    def composer(self) -> Composer:
        size = self._store.settings.limits.stanza_size
        return Composer(bare(self.connection.account.jid), self._store.id, size)

    def notify(
        self, conversation: Conversation, performative: str, words: str = "", sentence: str = "true"
    ) -> None:
        """Send a reply with no rows. Its body is never empty, since SPADE would drop it."""
        self.connection.send(self.composer.notice(conversation, performative, words, sentence))
        _REPLIES.labels(performative).inc()

    def refuse(self, conversation: Conversation, error: Exception, performative: str = "") -> None:
        reason = reason_for(error)
        performative = performative or PERFORMATIVE_OF[reason.code]
        log.debug("Sent %s to %s: %s", performative, conversation.owner, reason)
        self.connection.send(self.composer.refusal(conversation, performative, reason))
        _REPLIES.labels(performative).inc()
        _REFUSALS.labels(reason.code).inc()

    async def compose(
        self, conversation: Conversation, query: Query, update: Update
    ) -> list[Stanza]:
        """Return the stanzas of one inform, in parts as small as the server's speed requires."""

        async def informs(composer: Composer) -> list[Stanza]:
            if len(update.added) + len(update.removed) < _ROWS_WORTH_A_THREAD:
                return composer.informs(conversation, query, update)
            return await asyncio.to_thread(composer.informs, conversation, query, update)

        stanzas = await informs(self.composer)
        is_long = sum(len(stanza.body) for stanza in stanzas) > SMALL
        if is_long and (part_size := await self.flow.part_size()):
            return await informs(replace(self.composer, part_size=part_size))
        return stanzas

    async def inform(
        self, stanzas: Sequence[Stanza], wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """Send the parts of one inform, for as long as it is `wanted`, with others in between."""
        for stanza in stanzas:
            await self.flow.room(is_long=len(stanzas) > 1)
            if not wanted():
                return
            self.connection.send(stanza)
            _REPLIES.labels("inform").inc()


def reason_for(error: Exception) -> RequestError:
    match error:
        case RequestError():
            return error
        case QueryError() | QueryLimitError():
            return RequestError(error.code, str(error))
        case StoreUnavailableError():
            return RequestError("unavailable", "The store is out of reach. Try again shortly.")
    # The cause may name paths or hosts, which the asker should not learn.
    log.error("A request went wrong.", exc_info=error)
    return RequestError("internal-error", "Something went wrong. The agent's log has the cause.")
