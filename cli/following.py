"""The work of `uwm subscribe`, which is the same whether the store or an agent is asked."""

import logging
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from uwm.agents import Bookmark, Change
from uwm.cli.asking import account_for, connect
from uwm.cli.output import row_printer, say
from uwm.cli.subscribing.bookmarks import BookmarkFile
from uwm.cli.subscribing.notifier import Notifier
from uwm.cli.subscribing.watch import Watch
from uwm.errors import InputError
from uwm.formats import Format, Row
from uwm.kif import read_question


@dataclass(frozen=True)
class Origin:
    """Where changes come from."""

    name: str
    subscribe: Callable[[str, str | None, Bookmark | None], AsyncGenerator[Change, None]]
    cancel: Callable[[str], Awaitable[None]] | None = None


@asynccontextmanager
async def at_agent(agent: str, jid: str | None, config: Path) -> AsyncIterator[Origin]:
    account = account_for(agent, jid, config)
    async with connect(account, agent) as client:
        yield Origin(
            f"{account.jid} {agent} {account.place}",
            lambda kif, name, since: client.subscribe(kif, id=name, since=since),
            client.cancel,
        )


@asynccontextmanager
async def at_store(config: Path) -> AsyncIterator[Origin]:
    from uwm.cli.subscribing.local import local_changes
    from uwm.config import load_settings
    from uwm.store import open_store
    from uwm.store.answers import Answers

    settings = load_settings(config)
    with open_store(settings) as store:
        answers = Answers(store, settings.limits)
        yield Origin(
            store.id, lambda kif, _, since: local_changes(store, answers, answers.check(kif), since)
        )


async def follow(
    opening: AbstractAsyncContextManager[Origin],
    kif: str,
    name: str | None,
    notify: Sequence[str],
    pace: float,
    format: Format,
) -> None:
    _show_only_our_warnings()
    question = read_question(kif)
    notifiers = [Notifier(url, pace) for url in notify]
    async with opening as origin:
        file = BookmarkFile(origin.name, name) if name else None
        since = file.read(question.text) if file else None
        with row_printer(["_change", "_revision", *question.columns], format) as print_batch:
            watch = Watch(
                lambda change: print_batch(_rows(change, question.columns)),
                notifiers,
                lambda bookmark: file.write(question.text, bookmark) if file else None,
            )
            async with aclosing(_announced(origin.subscribe(kif, name, since))) as changes:
                await watch.follow(changes, since)


async def cancel(opening: AbstractAsyncContextManager[Origin], name: str) -> None:
    async with opening as origin:
        had_bookmark = BookmarkFile(origin.name, name).forget()
        if origin.cancel:
            await origin.cancel(name)
        elif not had_bookmark:
            raise InputError(
                f"There is no subscription {name} here. If an agent has it, add --agent."
            )
    say(f"Cancelled {name}.")


async def _announced(changes: AsyncGenerator[Change, None]) -> AsyncGenerator[Change, None]:
    async with aclosing(changes):
        yield (first := await anext(changes))
        say(f"Subscribed at revision {first.revision}. Waiting for changes; Ctrl-C stops.")
        async for change in changes:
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
