"""Taking turns: each sender waits in a line of its own, so that none holds up another."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from uwm.agents.acl.conversation import Request, read_request
from uwm.agents.acl.message import REPLIES
from uwm.agents.acl.reasons import RequestError
from uwm.agents.server.access import check_allowed
from uwm.agents.server.replies import Replies
from uwm.agents.server.requests import RequestHandler
from uwm.agents.xmpp.connection import DisconnectedError
from uwm.agents.xmpp.stanza import Stanza
from uwm.config import Settings

Spawn = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]

# A sender's requests are answered in order, unless one is slow: then the next may overtake it.
_SLOW = 0.25
_AT_ONCE = 3


class RequestQueue:
    def __init__(
        self, settings: Settings, desk: RequestHandler, replies: Replies, spawn: Spawn
    ) -> None:
        self._settings = settings
        self._desk = desk
        self._replies = replies
        self._spawn = spawn
        self._lines: dict[str, _Line] = {}

    def take(self, stanza: Stanza) -> bool:
        """Queue a request, or refuse it at once."""
        request = read_request(stanza)
        if request and request.message.performative not in REPLIES:
            try:
                self._queue(request)
            except RequestError as error:
                with suppress(DisconnectedError):
                    self._replies.refuse(request.conversation, error)
        return True

    def _queue(self, request: Request) -> None:
        sender = request.conversation.owner
        check_allowed(sender, self._settings.xmpp)
        line = self._lines.setdefault(sender, _Line())
        if line.is_repeat(request):
            return
        if len(line.waiting) >= (most := self._settings.limits.waiting_messages):
            raise RequestError(
                "too-many-messages",
                f"{most:,} of your messages are waiting for an answer, which is the limit "
                "(limits.waiting_messages). Send this one again when they have been answered.",
            )
        line.add(request)
        self._serve_next(sender, line)

    def _serve_next(self, sender: str, line: "_Line") -> None:
        if line.waiting and not line.turn and len(line.running) < _AT_ONCE:
            request = line.waiting.popleft()
            task = line.turn = self._spawn(self._desk.handle(request, line.order))
            line.running.add(task)

            def give_way() -> None:
                if line.turn is task:
                    line.turn = None
                self._serve_next(sender, line)

            def finish(_: object) -> None:
                timer.cancel()
                line.running.remove(task)
                line.note_answer(request)
                if not task.cancelled():
                    give_way()

            timer = asyncio.get_running_loop().call_later(_SLOW, give_way)
            task.add_done_callback(finish)
        elif not line.waiting and not line.running:
            del self._lines[sender]


class _Line:
    def __init__(self) -> None:
        self.waiting: deque[Request] = deque()
        self.running: set[asyncio.Task[None]] = set()
        self.turn: asyncio.Task[None] | None = None
        """The running request that may not be overtaken yet."""
        self.order = asyncio.Lock()
        """Held by requests about subscriptions: a `cancel` must never overtake its `subscribe`."""
        self._last_unanswered: dict[str, Request] = {}

    def add(self, request: Request) -> None:
        self.waiting.append(request)
        self._last_unanswered[request.conversation.id] = request

    def note_answer(self, request: Request) -> None:
        if self._last_unanswered.get(request.conversation.id) is request:
            del self._last_unanswered[request.conversation.id]

    def is_repeat(self, request: Request) -> bool:
        """Whether the answer that is on its way will do for this request too.

        Senders that tire of waiting ask again. Were each copy worked on, a busy agent would grow
        busier, and never catch up.
        """
        conversation = request.conversation
        is_named = "in-reply-to" in conversation.echo
        return is_named and self._last_unanswered.get(conversation.id) == request
