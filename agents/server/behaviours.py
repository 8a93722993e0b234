"""The behaviours that answer requests: one for each FIPA protocol, and one for all the rest."""

import asyncio
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import spade.message
from prometheus_client import Counter
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from spade.template import Template

from uwm.agents.acl.chat import HELP
from uwm.agents.acl.conversation import SPADE_THREAD, Conversation, Request
from uwm.agents.acl.message import LANGUAGE, PERFORMATIVES
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark, Update
from uwm.agents.server.publisher import Publisher
from uwm.agents.server.replies import Replies
from uwm.agents.server.request_queue import RequestQueue, Turn
from uwm.agents.xmpp.connection import DisconnectedError
from uwm.agents.xmpp.stanza import Stanza
from uwm.errors import suggest
from uwm.kif import Kind, Query
from uwm.store import Store
from uwm.store.answers import Answers

_REQUESTS = Counter("uwm_requests", "Requests that the agent took.", ["performative"])

_LANGUAGES = {"", "fipa-kif", "kif"}
_LISTED_CHARACTERS = 200


class IncomingMessage(spade.message.Message):
    """A message as SPADE would give it, and what it asks in whichever of our encodings."""

    def __init__(self, stanza: Stanza, to: str, request: Request | None) -> None:
        metadata = dict(stanza.metadata)
        thread = metadata.pop(SPADE_THREAD, None)
        super().__init__(to, stanza.peer, stanza.body, thread, metadata)
        self.request = request


@dataclass(frozen=True)
class AgentParts:
    """What the behaviours share."""

    store: Store
    answers: Answers
    replies: Replies
    queue: RequestQueue


class AnsweringBehaviour(CyclicBehaviour):
    """A request enters the mailbox when it is its sender's turn, so the mailbox stays small."""

    protocol: ClassVar[str]
    agent: Agent
    queue: asyncio.Queue[Turn]

    def __init__(self, parts: AgentParts) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.store, self.answers, self.replies = parts.store, parts.answers, parts.replies
        self._requests = parts.queue

    @abstractmethod
    def accepts(self, request: Request) -> bool:
        """Whether the request is one that this behaviour answers."""

    @abstractmethod
    async def answer(self, request: Request, order: asyncio.Lock) -> None:
        """Send the replies, or raise the reason why there are none."""

    async def enqueue(self, message: spade.message.Message) -> None:
        assert isinstance(message, IncomingMessage)
        assert message.request
        try:
            self._requests.add(message.request, self.queue.put_nowait)
        except RequestError as error:
            with suppress(DisconnectedError):
                self.replies.refuse(message.request.conversation, error)

    async def run(self) -> None:
        self.agent.submit(self._take_turn(await self.queue.get()))

    async def _take_turn(self, turn: Turn) -> None:
        """Reply, whatever goes wrong: an exception would end a SPADE behaviour for good."""
        request, performative = turn.request, turn.request.message.performative
        _REQUESTS.labels(performative if performative in PERFORMATIVES else "other").inc()
        try:
            if request.mistake:
                raise RequestError("malformed-message", request.mistake)
            await self.answer(request, turn.order)
        except DisconnectedError:
            pass  # there is no way to say so, and the asker will try again
        except Exception as error:  # noqa: BLE001 (the asker is told, and the cause logged)
            with suppress(DisconnectedError):
                self.replies.refuse(request.conversation, error)
        finally:
            turn.end()

    def read_query(self, request: Request) -> Query:
        parameters = request.message.parameters
        if (language := parameters.get("language", "")).lower() not in _LANGUAGES:
            raise RequestError("unsupported-language", f"Write {LANGUAGE}, not {language}.")
        query = self.answers.check(request.message.content)
        self.replies.composer.check_fits(request.conversation, query)
        if ontology := parameters.get("ontology"):
            declared = {name: each.ontology for name, each in self.store.relations.items()}
            known = {name.lower() for name in declared.values() if name}
            # A relation that declares no ontology can be asked about under any.
            if ontology.lower() not in known and any(map(declared.get, query.relations)):
                hint = suggest(ontology, known)
                raise RequestError("unknown-ontology", f"There is no ontology {ontology}. {hint}")
        return query


class ProtocolTemplate(Template):
    """Matches a behaviour's requests, unless they name another protocol or language.

    SPADE's own compares metadata, which a message in FIPA's string encoding or in chat lacks.
    """

    def __init__(self, behaviour: AnsweringBehaviour) -> None:
        super().__init__()
        self._behaviour = behaviour

    def match(self, message: spade.message.MessageBase) -> bool:
        if not (isinstance(message, IncomingMessage) and message.request):
            return False
        parameters = message.request.message.parameters
        return (
            self._behaviour.accepts(message.request)
            and parameters.get("protocol", "").lower() in ("", self._behaviour.protocol)
            and parameters.get("language", "").lower() in _LANGUAGES
        )


class QueryBehaviour(AnsweringBehaviour):
    protocol = "fipa-query"

    def accepts(self, request: Request) -> bool:
        names = ("query",) if request.conversation.is_chat else ("query-ref", "query-if")
        return request.message.performative in names

    async def answer(self, request: Request, order: asyncio.Lock) -> None:
        query, update = await asyncio.to_thread(self._result, request)
        await self.replies.inform(await self.replies.compose(request.conversation, query, update))

    def _result(self, request: Request) -> tuple[Query, Update]:
        query = self.read_query(request)
        performative = request.message.performative
        fitting = "query-if" if query.kind is Kind.TRUTH else "query-ref"
        if performative not in (fitting, "query"):
            content = "a sentence" if query.kind is Kind.TRUTH else "a term"
            raise RequestError(
                "type-mismatch", f"The content is {content}: send {fitting}, not {performative}."
            )
        answer = self.answers.answer(query)
        return query, Update(answer.revision, answer.rows)


class SubscribeBehaviour(AnsweringBehaviour):
    protocol = "fipa-subscribe"

    def __init__(self, parts: AgentParts, publisher: Callable[[], Awaitable[Publisher]]) -> None:
        super().__init__(parts)
        self._publisher = publisher

    def accepts(self, request: Request) -> bool:
        performative = request.message.performative
        is_list = performative == "list" and request.conversation.is_chat
        return is_list or performative in ("subscribe", "cancel")

    async def answer(self, request: Request, order: asyncio.Lock) -> None:
        async with order:
            match request.message.performative:
                case "subscribe":
                    await self._subscribe(request)
                case "cancel":
                    await self._cancel(request.conversation)
                case _:
                    await self._list(request.conversation)

    async def _subscribe(self, request: Request) -> None:
        settings = self.store.settings
        query = await asyncio.to_thread(self.read_query, request)
        publisher = await self._publisher()
        await publisher.subscribe(request.conversation, query, _since(request), settings)

    async def _cancel(self, conversation: Conversation) -> None:
        publisher = await self._publisher()
        names = [conversation.id]
        if conversation.is_chat and not conversation.id:
            owned = publisher.owned_by(conversation.owner)
            names = [name for name, subscriber in owned.items() if subscriber.conversation.is_chat]
        if not names:
            raise RequestError("unknown-subscription", "You have made no subscription in chat.")
        for name in names:
            await publisher.cancel(conversation.owner, name)
        self.replies.notify(conversation, "inform", f"Cancelled {', '.join(names)}.")

    async def _list(self, conversation: Conversation) -> None:
        owned = (await self._publisher()).owned_by(conversation.owner)
        lines = [f"{name}: {each.query.text[:_LISTED_CHARACTERS]}" for name, each in owned.items()]
        lines = lines or ["You have no subscriptions."]
        await self.replies.inform(self.replies.composer.chat(conversation, lines))


class NotUnderstoodBehaviour(AnsweringBehaviour):
    """Its template matches nothing. The agent gives it the requests that no behaviour takes."""

    protocol = ""

    def accepts(self, request: Request) -> bool:
        return False

    async def answer(self, request: Request, order: asyncio.Lock) -> None:
        performative = request.message.performative
        if not request.conversation.is_chat:
            raise RequestError(
                "unsupported-performative",
                "This agent takes query-ref, query-if, subscribe, cancel, and a request to "
                f"add-source, remove-source or crawl. This {performative} is none of them.",
            )
        if performative != "help":
            raise RequestError("malformed-message", f"I did not understand that.\n{HELP}")
        self.replies.notify(request.conversation, "inform", HELP)


def _since(request: Request) -> Bookmark | None:
    parameters = request.message.parameters
    if not (since := parameters.get("x-since", "").strip()):
        return None
    if not (since.removeprefix("-").isdecimal() and len(since) < 100):
        raise RequestError("malformed-message", f"x-since must be a revision, not {since}.")
    return Bookmark(int(since), parameters.get("x-store") or None)
