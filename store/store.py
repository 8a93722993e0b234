"""The store's front: one object that every thread of a process may share."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, Self

import sqlalchemy as sa

from uwm.config import Settings, Source
from uwm.ontology import Relation
from uwm.store import lifecycle, loading, pruning, schema
from uwm.store.alert_cursors import AlertCursors
from uwm.store.articles import write_articles, write_outcome
from uwm.store.cursors import Cursors
from uwm.store.databases import Database, Lock, open_database
from uwm.store.errors import DISK_FULL, DiskFullError, StoreError, StoreUnavailableError
from uwm.store.history import History
from uwm.store.listings import write_listing
from uwm.store.live import LiveSettings
from uwm.store.opening import make_ready
from uwm.store.records.values import Record, digest
from uwm.store.reports import Commit, Listing, Outcome, State
from uwm.store.revisions import PendingRevision, new_revision
from uwm.store.sources import Sources
from uwm.store.subscriptions import Subscriptions

# How soon a wait notices that the store was closed, or that the database is back.
_CHECK_SECONDS = 0.2
_HEAD = {column.name: sa.select(column) for column in schema.head.c}


def open_store(settings: Settings) -> "Store":
    """Open the store that the settings name, creating or extending it as they require."""
    database = open_database(settings.store.url)
    try:
        database.check()
        return Store(database, settings)
    except BaseException:
        database.close()
        raise


class Store:
    """Relations with their history. Calls block, and raise StoreError if the database fails."""

    def __init__(self, database: Database, settings: Settings) -> None:
        """Use `open_store`."""
        self._database = database
        self._closed = threading.Event()
        self._configuring = threading.Lock()
        self.engine = database.engine
        self.dialect = database.engine.dialect.name
        self.relations: Mapping[str, Relation] = {}
        self.subscriptions = Subscriptions(database)
        self.cursors = Cursors(database)
        self.alert_cursors = AlertCursors(database)
        self.live = LiveSettings(database, settings, self._configure)
        self.id: str = self._head("store_id")
        """Tells this store, and copies of it, from any other with the same revision numbers."""

    @property
    def settings(self) -> Settings:
        """The settings in use: those of the file, and what the store itself defines."""
        return self.live.current

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End every wait and close the connections."""
        self._closed.set()
        self._database.close()

    def relation(self, name: str) -> Relation:
        """Return the relation of that name, in any letter case, or raise InputError."""
        return self._catalog.relation(self.settings.relation(name).name)

    def table(self, relation: str) -> sa.Table:
        """Return the table with every version of a relation's rows."""
        return self._catalog.table(relation)

    def read(self) -> AbstractContextManager[sa.Connection]:
        """Lend a connection that sees one snapshot."""
        return self._database.read()

    def ask(self) -> AbstractContextManager[sa.Connection]:
        """Lend a connection for one compiled query."""
        return self._database.ask()

    def write(self) -> AbstractContextManager[sa.Connection]:
        """Lend the only writer's transaction, for work that makes no revision, such as an index."""
        return self._database.write()

    def revision(self) -> int:
        """Return the newest revision. Every earlier one is committed too."""
        return int(self._head("revision"))

    def oldest_revision(self) -> int:
        """Return the oldest revision as of which queries can still be answered."""
        return int(self._head("oldest_revision"))

    def changed_relations(self, since: int, until: int) -> set[str]:
        """Return the relations that changed after revision `since`, up to and including `until`."""
        log = schema.revisions
        query = sa.select(log.c.relation).where(log.c.revision.between(since + 1, until))
        with self.read() as connection:
            return set(connection.scalars(query.distinct()))

    def wait(self, after: int, timeout: float) -> int:
        """Return the newest revision as soon as it is past `after`, whichever process made it.

        Return `after` if the time runs out or the store is closed. An outage is sat out.
        """
        deadline = time.monotonic() + timeout
        query = _HEAD["revision"]

        def is_over() -> bool:
            return self._closed.is_set() or time.monotonic() >= deadline

        while True:
            try:
                with closing(self._database.watch(query, min(timeout, _CHECK_SECONDS))) as looks:
                    return max(
                        after, next(int(seen) for seen in looks if seen > after or is_over())
                    )
            except StoreUnavailableError:
                if self._closed.wait(_CHECK_SECONDS) or is_over():
                    return after

    def serve_lock(self) -> Lock:
        """Return the lock that the one `uwm serve` of this store holds."""
        return self._database.lock(f"{self.id} serve")

    def crawl_lock(self, source: str) -> Lock:
        """Return the lock that is held while a source is crawled."""
        return self._database.lock(f"{self.id} crawl {source}")

    def commit_listing(self, source: Source, listing: Listing) -> Commit:
        """Commit all that one crawl of a listing site found, and retire what is gone."""
        with self._crawl_revision(source) as pending:
            return write_listing(pending, source, listing)

    def commit_articles(
        self,
        source: Source,
        articles: Iterable[Record],
        visited: Mapping[str, str | None] | None = None,
    ) -> Commit:
        """Commit a batch of articles by their links, with addresses for `Sources.seen`."""
        with self._crawl_revision(source) as pending:
            return write_articles(pending, source, articles, visited or {})

    def finish_crawl(self, source: Source, outcome: Outcome) -> Commit:
        """Record how a crawl ended that has no rows left to commit. This retires nothing."""
        # A small note of a failure may fit where the crawl's records did not.
        with self._crawl_revision(source, outcome.state is State.OK) as pending:
            return write_outcome(pending, source, outcome)

    def load(
        self, relation: str, rows: Iterable[Record], replace: bool = False, key: Sequence[str] = ()
    ) -> Commit:
        """Add or update rows as one revision of the source `load`. If `rows` raises, write nothing.

        With `replace`, rows that were loaded earlier and are not among these are removed.
        """
        return loading.load(self._catalog, relation, rows, replace, key)

    def remove_source(self, name: str, keep_rows: bool = False) -> Commit:
        """Retire a source's rows, whose history stays, and forget its definition and wrappers.

        With `keep_rows`, it ends like a source that has left the settings file: the next source
        with its relation and address takes over what it had.
        """
        with new_revision(self._catalog) as pending:
            return lifecycle.remove_source(pending, name, keep_rows)

    def trouble(self) -> str | None:
        """Return why the store, though it answers, cannot be written to. None if it can."""
        self.revision()
        marks = self._database.full_marks()
        is_marked = any(digest(source.name) in marks for source in self.settings.sources)
        return DISK_FULL if is_marked or not self._database.has_room() else None

    def prune(self) -> int:
        """Forget history older than `store.keep_history`. Return how many row versions went."""
        if self._keep_history is None:
            return 0
        return pruning.prune(self._database, datetime.now(UTC) - self._keep_history)

    def _configure(self, settings: Settings) -> None:
        """Take up other relations and sources. Calls that have begun end with the old ones."""
        with self._configuring:
            catalog = make_ready(self._database, settings)
            self._catalog = catalog
            self._keep_history = settings.store.keep_history
            self.history = History(catalog)
            self.sources = Sources(catalog, settings.sources)
            if list(self.relations.items()) != list(catalog.relations.items()):
                self.relations = catalog.relations

    @contextmanager
    def _crawl_revision(
        self, source: Source, proves_room: bool = True
    ) -> Iterator[PendingRevision]:
        """Lend the next revision. If the disk refuses it, let the source and `trouble` say so."""
        try:
            if proves_room:
                self._database.reserve_room(digest(source.name))
            with new_revision(self._catalog) as pending:
                yield pending
        except DiskFullError:
            self._database.mark_full(digest(source.name))
            raise
        if proves_room:
            with suppress(StoreError):
                self._database.unmark_full(digest(source.name))

    def _head(self, column: str) -> Any:
        return self._database.value(_HEAD[column])
