"""FIPA's request protocol: other agents add, remove and crawl sources."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Protocol

from uwm.agents.acl.actions import Action, done_sentence, names_an_action, read_action
from uwm.agents.acl.conversation import Conversation, Request
from uwm.agents.acl.reasons import RequestError
from uwm.agents.server.access import check_may_manage
from uwm.agents.server.behaviours import AgentParts, AnsweringBehaviour
from uwm.agents.xmpp.connection import DisconnectedError
from uwm.config import Source
from uwm.errors import InputError, UwmError
from uwm.errors.kinds import NotAllowedError
from uwm.store import State, StoreUnavailableError
from uwm.store.reports import CrawlEntry

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_LONGEST_CRAWL_SECONDS = 3600
_MOST_AWAITED_CRAWLS = 100


class SourceManager(Protocol):
    """Makes the changes, for a remote caller. Calls block, and raise `InputError` to refuse."""

    def add_source(self, keys: Mapping[str, Any], /) -> Source: ...

    def remove_source(self, name: str, /) -> object: ...

    def crawl_now(self, name: str, /) -> object: ...


class RequestBehaviour(AnsweringBehaviour):
    protocol = "fipa-request"

    def __init__(self, parts: AgentParts, manager: SourceManager | None) -> None:
        super().__init__(parts)
        self._manager = manager
        self._awaited_crawls = 0

    def accepts(self, request: Request) -> bool:
        message = request.message
        return message.performative == "request" and names_an_action(message.content)

    async def answer(self, request: Request, order: asyncio.Lock) -> None:
        conversation = request.conversation
        check_may_manage(conversation.owner, self.store.settings.xmpp)
        action = read_action(request.message.content)
        async with order:
            try:
                if action.name == "crawl":
                    await self._crawl(conversation, action)
                else:
                    await self._change(conversation, action)
            except (RequestError, DisconnectedError):
                raise
            except InputError as error:
                code = "not-allowed" if isinstance(error, NotAllowedError) else "invalid-request"
                raise RequestError(code, str(error)) from error
            except UwmError:  # in this protocol a failure only ever follows an agree
                self.replies.notify(conversation, "agree")
                raise

    async def _change(self, conversation: Conversation, action: Action) -> None:
        """Only making a change shows whether it must be refused, so `agree` comes after it."""
        if action.name == "add-source":
            source = await asyncio.to_thread(self._required_manager().add_source, action.keys)
            action = Action(action.name, {"name": source.name, "relation": source.relation})
        else:
            await asyncio.to_thread(self._required_manager().remove_source, _name(action))
        log.info("%s asked for %s.", conversation.owner, action)
        self.replies.notify(conversation, "agree")
        self.replies.notify(conversation, "inform", sentence=done_sentence(action))

    async def _crawl(self, conversation: Conversation, action: Action) -> None:
        if self._awaited_crawls >= _MOST_AWAITED_CRAWLS:
            cause = f"{_MOST_AWAITED_CRAWLS} requests are waiting for crawls. Try again later."
            raise RequestError("too-many-messages", cause)
        asked = datetime.now(UTC)
        previous = await asyncio.to_thread(self._last_crawl, _name(action))
        await asyncio.to_thread(self._required_manager().crawl_now, _name(action))
        self.replies.notify(conversation, "agree")
        # A crawl may take minutes, during which its sender's other requests should be answered.
        self._awaited_crawls += 1
        self.agent.submit(self._report_crawl(conversation, action, asked, previous))

    async def _report_crawl(
        self, conversation: Conversation, action: Action, asked: datetime, last: CrawlEntry | None
    ) -> None:
        failure = None
        try:
            await self._wait_for_crawl(_name(action), asked, last)
        except Exception as error:  # noqa: BLE001 (the asker is told, and the cause logged)
            failure = error
        finally:
            self._awaited_crawls -= 1
        await self.replies.connection.up.wait()
        with suppress(DisconnectedError):
            if failure:
                self.replies.refuse(conversation, failure, "failure")
            else:
                self.replies.notify(conversation, "inform", sentence=done_sentence(action))

    async def _wait_for_crawl(self, name: str, asked: datetime, last: CrawlEntry | None) -> None:
        crawl = None
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_CRAWL_SECONDS):
                while crawl is None:
                    await asyncio.sleep(_POLL_SECONDS)
                    with suppress(StoreUnavailableError):
                        crawl = await asyncio.to_thread(self._crawl_since, name, asked, last)
        if crawl is None:
            raise RequestError(
                "crawl-failed", f"No crawl of {name} has ended within an hour. Is a worker running?"
            )
        if crawl.state not in (State.OK, State.EMPTY):
            raise RequestError("crawl-failed", f"{name} is {crawl.state}. {crawl.reason or ''}")

    def _crawl_since(
        self, name: str, asked: datetime, last: CrawlEntry | None
    ) -> CrawlEntry | None:
        """Return the crawl that met a request, once it has ended in whichever process."""
        sources = self.store.sources
        status = next((each for each in sources.status() if each.source == name), None)
        if status is None:
            raise RequestError("crawl-failed", f"{name} has been removed.")
        if status.requested or (crawl := self._last_crawl(name)) is None or crawl == last:
            return None
        # A crawl that began before the request does not count while another runs. Its time alone
        # cannot settle this, since a worker's clock may be behind.
        return crawl if crawl.started >= asked or name not in sources.progress() else None

    def _last_crawl(self, name: str) -> CrawlEntry | None:
        return next(iter(self.store.sources.crawls(name, limit=1)), None)

    def _required_manager(self) -> SourceManager:
        if self._manager is None:
            raise RequestError("not-allowed", "This agent was started with no way to make changes.")
        return self._manager


def _name(action: Action) -> str:
    return str(action.keys["name"])
