"""The work of `uwm subscribe`, which is the same whether the store or an agent is asked."""

import logging
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, aclosing

from uwm.agents import Change, RequestError
from uwm.cli.output import row_printer, say
from uwm.cli.subscribing.bookmarks import BookmarkFile
from uwm.cli.subscribing.feeds import ChangeFeed
from uwm.cli.subscribing.forwarder import ChangeForwarder
from uwm.cli.subscribing.notifier import Notifier
from uwm.errors import InputError
from uwm.formats import Format, Row
from uwm.kif import read_question


async def follow(
    opening: AbstractAsyncContextManager[ChangeFeed],
    query: str,
    name: str | None,
    notify: Sequence[str],
    pace: float,
    format: Format,
) -> None:
    """Print and notify a query's changes until cancelled."""
    _show_only_our_warnings()
    text = read_question(query).text
    notifiers = [Notifier(url, pace) for url in notify]
    try:
        async with opening as feed:
            file = BookmarkFile(feed.id, name) if name else None
            since = file.read(text) if file else None
            async with aclosing(feed.subscribe(query, name, since)) as changes:
                first = await anext(changes)
                with row_printer(["_change", "_revision", *first.columns], format) as print_batch:
                    forwarder = ChangeForwarder(
                        lambda change: print_batch(_rows(change, first.columns)),
                        notifiers,
                        lambda bookmark: file.write(text, bookmark) if file else None,
                    )
                    async with aclosing(_announced(first, changes)) as announced:
                        await forwarder.follow(announced, since)
    except RequestError as error:
        if error.code != "changed-meaning":
            raise
        afresh = "\nUse that, or --cancel this --id to start afresh." if name else ""
        raise InputError(error.text + afresh) from error


async def cancel(opening: AbstractAsyncContextManager[ChangeFeed], name: str) -> None:
    """End a named subscription, and forget its bookmark."""
    async with opening as feed:
        had_bookmark = BookmarkFile(feed.id, name).forget()
        if not await feed.cancel(name) and not had_bookmark:
            raise InputError(
                f"There is no subscription {name} here. If an agent has it, add --agent."
            )
    say(f"Cancelled {name}.")


async def _announced(
    first: Change, later: AsyncGenerator[Change, None]
) -> AsyncGenerator[Change, None]:
    yield first
    say(f"Subscribed at revision {first.revision}. Waiting for changes; Ctrl-C stops.")
    async for change in later:
        yield change


def _rows(change: Change, columns: Sequence[str]) -> Iterator[Row]:
    marker = [dict.fromkeys(columns)] if change.reset else []
    for kind, rows in [("reset", marker), ("removed", change.removed), ("added", change.added)]:
        for row in rows:
            yield {"_change": kind, "_revision": change.revision, **row}


def _show_only_our_warnings() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(logging.Filter("uwm"))
    logging.basicConfig(format="%(message)s", handlers=[handler])
