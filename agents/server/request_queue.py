"""Taking turns: each sender has a queue of its own, so that none holds up another."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from uwm.agents.acl.conversation import Request
from uwm.agents.acl.reasons import RequestError
from uwm.agents.server.access import check_may_ask, is_listed
from uwm.store import Store

# A sender's requests are answered in order, unless one is slow: then the next may overtake it.
_SLOW = 0.25
_AT_ONCE = 3


@dataclass(frozen=True)
class Turn:
    """Leave to work on a request. Whoever gets it must call `end`."""

    request: Request
    order: asyncio.Lock
    """Held by requests that change something: a `cancel` must never overtake its `subscribe`."""
    end: Callable[[], None]


Start = Callable[[Turn], None]


class RequestQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._senders: dict[str, _SenderQueue] = {}

    def add(self, request: Request, start: Start) -> None:
        """Have `start` called when it is the request's turn, or raise `RequestError`."""
        settings, sender = self._store.settings, request.conversation.owner
        is_action = request.message.performative == "request"
        if not (is_action and is_listed(sender, settings.xmpp.manage)):
            check_may_ask(sender, settings.xmpp)
        queue = self._senders.setdefault(sender, _SenderQueue())
        if queue.is_repeat(request):
            return
        if len(queue.waiting) >= (most := settings.limits.waiting_messages):
            raise RequestError(
                "too-many-messages",
                f"{most:,} of your messages are waiting for an answer, which is the limit "
                "(limits.waiting_messages). Send this one again when they have been answered.",
            )
        queue.add(request, start)
        self._start_next(sender, queue)

    def _start_next(self, sender: str, queue: "_SenderQueue") -> None:
        if queue.waiting and not queue.newest and queue.running < _AT_ONCE:
            request, start = queue.waiting.popleft()
            queue.newest = request
            queue.running += 1

            def let_next_start() -> None:
                if queue.newest is request:
                    queue.newest = None
                self._start_next(sender, queue)

            def end() -> None:
                timer.cancel()
                queue.running -= 1
                queue.note_answer(request)
                let_next_start()

            timer = asyncio.get_running_loop().call_later(_SLOW, let_next_start)
            start(Turn(request, queue.order, end))
        elif not queue.waiting and not queue.running:
            del self._senders[sender]


class _SenderQueue:
    def __init__(self) -> None:
        self.waiting: deque[tuple[Request, Start]] = deque()
        self.running = 0
        self.newest: Request | None = None
        """The running request that may not be overtaken yet."""
        self.order = asyncio.Lock()
        self._last_unanswered: dict[str, Request] = {}

    def add(self, request: Request, start: Start) -> None:
        self.waiting.append((request, start))
        self._last_unanswered[request.conversation.id] = request

    def note_answer(self, request: Request) -> None:
        if self._last_unanswered.get(request.conversation.id) is request:
            del self._last_unanswered[request.conversation.id]

    def is_repeat(self, request: Request) -> bool:
        """Whether the answer that is on its way will do for this request too.

        Senders that tire of waiting ask again. If each copy were worked on, a busy agent would
        grow busier, and never catch up.
        """
        conversation = request.conversation
        is_named = "in-reply-to" in conversation.echo
        return is_named and self._last_unanswered.get(conversation.id) == request
