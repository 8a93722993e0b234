"""What the agent does about each request."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from uwm.agents.acl.chat import HELP
from uwm.agents.acl.conversation import Conversation, Request
from uwm.agents.acl.message import LANGUAGE, PERFORMATIVES
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark, Update
from uwm.agents.server import counters
from uwm.agents.server.publisher import Publisher
from uwm.agents.server.replies import Replies
from uwm.agents.xmpp.connection import DisconnectedError
from uwm.agents.xmpp.stanza import Stanza
from uwm.errors import suggest
from uwm.kif import Kind, Query
from uwm.store import Store
from uwm.store.answers import Answers

_LANGUAGES = {"fipa-kif", "kif"}
_LISTED_CHARACTERS = 200


class RequestHandler:
    def __init__(
        self,
        store: Store,
        answers: Answers,
        publisher: Callable[[], Awaitable[Publisher]],
        replies: Replies,
    ) -> None:
        self._ontologies = {name: relation.ontology for name, relation in store.relations.items()}
        self._answers = answers
        self._publisher = publisher
        self._replies = replies

    async def handle(self, request: Request, order: asyncio.Lock) -> None:
        """Reply to the request, whatever it is and whatever goes wrong."""
        performative = request.message.performative
        counters.REQUESTS.labels(performative if performative in PERFORMATIVES else "other").inc()
        with suppress(DisconnectedError):  # there is no way to say so; the asker will try again
            try:
                await self._dispatch(request, order)
            except DisconnectedError:
                raise
            except Exception as error:  # noqa: BLE001 (the asker is told, and the cause logged)
                self._replies.refuse(request.conversation, error)

    async def _dispatch(self, request: Request, order: asyncio.Lock) -> None:
        conversation = request.conversation
        if request.mistake:
            raise RequestError("malformed-message", request.mistake)
        match request.message.performative, conversation.is_chat:
            case ("query-ref" | "query-if", _) | ("query", True):
                await self._replies.inform(await asyncio.to_thread(self._answer, request))
            case "subscribe", _:
                async with order:
                    query = await asyncio.to_thread(self._check, request)
                    await (await self._publisher()).subscribe(conversation, query, _since(request))
            case "cancel", _:
                async with order:
                    await self._cancel(conversation)
            case "list", True:
                async with order:
                    await self._list(conversation)
            case "help", True:
                self._replies.done(conversation, "inform", HELP)
            case _, True:
                raise RequestError("malformed-message", f"I did not understand that.\n{HELP}")
            case other, _:
                raise RequestError(
                    "unsupported-performative",
                    f"This agent takes query-ref, query-if, subscribe and cancel, not {other}.",
                )

    def _answer(self, request: Request) -> list[Stanza]:
        query = self._check(request)
        performative = request.message.performative
        fitting = "query-if" if query.kind is Kind.TRUTH else "query-ref"
        if performative not in (fitting, "query"):
            content = "a sentence" if query.kind is Kind.TRUTH else "a term"
            raise RequestError(
                "type-mismatch", f"The content is {content}: send {fitting}, not {performative}."
            )
        answer = self._answers.answer(query)
        update = Update(answer.revision, answer.rows)
        return self._replies.composer.informs(request.conversation, query, update)

    def _check(self, request: Request) -> Query:
        parameters = request.message.parameters
        language = parameters.get("language") or LANGUAGE
        if language.lower() not in _LANGUAGES:
            raise RequestError("unsupported-language", f"Write {LANGUAGE}, not {language}.")
        query = self._answers.check(request.message.content)
        self._replies.composer.check_fits(request.conversation, query)
        # A relation that declares no ontology can be asked about under any.
        known = {name.lower() for name in self._ontologies.values() if name}
        ontology = parameters.get("ontology", "")
        declared = any(self._ontologies.get(name) for name in query.relations)
        if ontology and declared and ontology.lower() not in known:
            raise RequestError(
                "unknown-ontology", f"There is no ontology {ontology}. {suggest(ontology, known)}"
            )
        return query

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
        self._replies.done(conversation, "inform", f"Cancelled {', '.join(names)}.")

    async def _list(self, conversation: Conversation) -> None:
        owned = (await self._publisher()).owned_by(conversation.owner)
        lines = [f"{name}: {each.query.text[:_LISTED_CHARACTERS]}" for name, each in owned.items()]
        composer = self._replies.composer
        await self._replies.inform(
            composer.chat(conversation, lines or ["You have no subscriptions."])
        )


def _since(request: Request) -> Bookmark | None:
    parameters = request.message.parameters
    if not (since := parameters.get("x-since", "").strip()):
        return None
    if not (since.removeprefix("-").isdecimal() and len(since) < 100):
        raise RequestError("malformed-message", f"x-since must be a revision, not {since}.")
    return Bookmark(int(since), parameters.get("x-store") or None)
