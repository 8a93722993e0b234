"""Passing a subscription's changes on, and moving its bookmark once they have been."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import replace

from uwm.agents.changes import Bookmark, Change, Row
from uwm.cli.subscribing.notifier import Notifier
from uwm.errors import UwmError
from uwm.ontology import Value


class ChangeForwarder:
    """Shows each change and hands it to the notifiers."""

    def __init__(
        self,
        show: Callable[[Change], None],
        notifiers: Sequence[Notifier],
        remember: Callable[[Bookmark], None],
    ) -> None:
        """A `reset` reaches `show` as what entered and left, if the earlier result is known."""
        self._show = show
        self._notifiers = notifiers
        self._remember = remember
        self._shown: Bookmark | None = None
        self._held: dict[Row, dict[str, Value]] | None = None

    async def follow(self, changes: AsyncIterator[Change], since: Bookmark | None) -> None:
        """Run until cancelled, and then try once more to send what is waiting."""
        self._held = None if since else {}
        for notifier in self._notifiers:
            notifier.delivered = since
        senders = [asyncio.create_task(each.run(self._move_bookmark)) for each in self._notifiers]
        try:
            async for change in changes:
                self._pass_on(self._as_difference(change))
        finally:
            for sender in senders:
                sender.cancel()
            sent = await asyncio.gather(*(notifier.flush() for notifier in self._notifiers))
            self._move_bookmark()
            if not all(sent):
                raise UwmError(
                    "Some changes have not been notified. With --id, the next run sends them."
                )

    def _pass_on(self, change: Change) -> None:
        self._show(change)
        self._shown = change.bookmark
        for notifier in self._notifiers:
            if notifier.delivered:
                notifier.add(change)
            else:  # The first result is not news.
                notifier.delivered = change.bookmark
        self._move_bookmark()

    def _move_bookmark(self) -> None:
        marks = [self._shown, *(notifier.delivered for notifier in self._notifiers)]
        if self._shown:
            self._remember(min(filter(None, marks), key=lambda mark: mark.revision))

    def _as_difference(self, change: Change) -> Change:
        """A run that has resumed knows the whole result only after it has been sent one."""
        before, added = self._held, {_key(row): row for row in change.added}
        if change.reset:
            self._held = added
            if before is not None:
                entered = [row for key, row in added.items() if key not in before]
                left = [row for key, row in before.items() if key not in added]
                return replace(change, added=entered, removed=left, reset=False)
        elif before is not None:
            before.update(added)
            for row in change.removed:
                before.pop(_key(row), None)
        return change


def _key(row: Mapping[str, Value]) -> Row:
    return tuple(row.values())
