"""The current settings: those of the file as it is now, and those that live in the store."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from uwm.config import Settings, load_settings
from uwm.config.logs import update_logging
from uwm.config.settings import FileStamp
from uwm.config.stored import Definition, DefinitionKind, with_stored
from uwm.errors import InputError
from uwm.store import schema
from uwm.store.databases import Database
from uwm.store.errors import StoreError, StoreUnavailableError

log = logging.getLogger(__name__)

# An editor empties a file before it writes it, and an empty file is valid settings.
_SETTLING_SECONDS = 0.4
# A bad edit may be put right in a file that the last good settings do not name.
_RETRY_SECONDS = 1.0
_LOCK_POLL_SECONDS, _LOCK_WAIT_SECONDS = 0.02, 60.0


class LiveSettings:
    """Each store has one, as `store.live`. Threads may share it."""

    def __init__(
        self, database: Database, settings: Settings, apply: Callable[[Settings], object]
    ) -> None:
        """`apply` readies the store for new settings, or raises InputError and changes nothing."""
        self._database = database
        self._apply = apply
        self._mutex = threading.RLock()
        self._declared = settings.without_stored or settings
        self._files = _FileWatcher(self._declared.stamps)
        self._bad_edit: str | None = None
        self._left_out: list[str] = []
        self._reported: tuple[str, ...] = ()
        with database.read() as connection:
            has_table = sa.inspect(connection).has_table(schema.definitions.name)
        self._definitions = self._read_definitions() if has_table else []
        self.current: Settings
        """A new object after each change."""
        try:
            self._use(self._declared, self._definitions)
        except InputError as error:
            # What is stored must never lock out the commands that could put it right.
            self._use(self._declared, [])
            self._left_out = [f"What was added to the store is not in use. {error}"]

    @property
    def problems(self) -> tuple[str, ...]:
        """Why an edit of the files, or something that the store holds, is not in use."""
        return tuple(filter(None, [self._bad_edit, *self._left_out]))

    def refresh(self) -> bool:
        """Take up any change of the files or the store, and return whether there was one."""
        with self._mutex:
            before = self.current
            self._refresh_definitions()
            self._refresh_files()
            for problem in self.problems:
                if problem not in self._reported:
                    log.error("%s", problem)
            self._reported = self.problems
            return self.current is not before

    def definition(self, kind: DefinitionKind, name: str) -> Definition | None:
        """Return what the store holds under that name, even if it is not in use."""
        held = (each for each in self._definitions if (each.kind, each.name) == (kind, name))
        return next(held, None)

    def settings_without(self, kind: DefinitionKind, name: str) -> Settings:
        """Return the settings as they would be if the store did not hold that definition."""
        others = [each for each in self._definitions if (each.kind, each.name) != (kind, name)]
        return with_stored(self._declared, others)[0]

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Wait until no other process or thread is changing definitions, and then be up to date."""
        lock = self._database.lock("definitions")
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        try:
            while not lock.acquire():
                if time.monotonic() > deadline:
                    raise StoreUnavailableError("Another change is still being made. Try again.")
                time.sleep(_LOCK_POLL_SECONDS)
            with self._mutex:
                self._refresh_definitions()
            yield
            with self._mutex:
                self._refresh_definitions()
        finally:
            lock.release()

    def save(self, *definitions: Definition) -> None:
        """Store checked definitions, in place of any with their names. Call it while `changing`."""
        table, now = schema.definitions, datetime.now(UTC)
        by_name = {(each.kind, each.name): each for each in (*self._definitions, *definitions)}
        with self._mutex:
            # The store may refuse them, and it must do so before any other process sees them.
            self._use(self._declared, list(by_name.values()))
            try:
                with self._database.write() as connection:
                    for each in definitions:
                        row = asdict(each)
                        update = table.update().filter_by(kind=each.kind, name=each.name)
                        if not connection.execute(update.values(row)).rowcount:
                            connection.execute(table.insert().values({**row, "created": now}))
            finally:
                self._definitions = list(by_name.values())  # so that a failed write is undone

    def delete(self, kind: DefinitionKind, name: str) -> None:
        """Forget a definition. Call it while `changing`."""
        with self._database.write() as connection:
            connection.execute(schema.definitions.delete().filter_by(kind=kind, name=name))

    def _read_definitions(self) -> list[Definition]:
        table = schema.definitions
        query = sa.select(*table.c["kind", "name", "keys", "remote"])
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(*table.c["created", "kind", "name"]))
            return [Definition(*row) for row in rows]

    def _refresh_definitions(self) -> None:
        if (definitions := self._read_definitions()) != self._definitions:
            try:
                self._use(self._declared, definitions)
            except InputError as error:
                self._left_out = [f"A change in the store is not in use. {error}"]
            self._definitions = definitions

    def _refresh_files(self) -> None:
        if not self._files.is_due(retrying=self._bad_edit is not None):
            return
        try:
            declared = self._load()
            if not _FileWatcher(declared.stamps).is_unchanged():
                return
            if declared != self._declared:
                self._use(declared, self._definitions)
                log.info("Took up the edited settings.")
        except StoreError:
            raise
        except Exception as error:  # noqa: BLE001 (no edit may end a running service)
            cause = error if isinstance(error, InputError) else repr(error)
            self._bad_edit = f"The last good settings stay in use. {cause}"
        else:
            self._bad_edit = None
            self._files = _FileWatcher(declared.stamps)

    def _load(self) -> Settings:
        path = next(iter(self._declared.stamps))
        if self._declared.file and not path.exists():
            raise InputError(f"{path} is gone.")
        declared = load_settings(path, create=True)
        if declared.store.url != self._declared.store.url:
            raise InputError(f"{path} now names another store. Restart UWM to use that one.")
        return declared

    def _use(self, declared: Settings, definitions: Sequence[Definition]) -> None:
        settings, left_out = with_stored(declared, definitions)
        self._apply(settings)
        update_logging(settings)
        self.current, self._declared, self._left_out = settings, declared, left_out


class _FileWatcher:
    """Says when files are worth reading again."""

    def __init__(self, stamps: Mapping[Path, FileStamp | None]) -> None:
        self._read = self._seen = dict(stamps)
        self._seen_at = self._due_at = time.monotonic()

    def is_unchanged(self) -> bool:
        return self._stamps() == self._read

    def is_due(self, retrying: bool) -> bool:
        stamps, now = self._stamps(), time.monotonic()
        if stamps != self._seen:
            self._seen, self._seen_at = stamps, now
        if stamps == self._read and not retrying:
            return False
        if retrying and now - self._due_at < _RETRY_SECONDS:
            return False
        # A file's own time lets a worker that looks only now and then take an edit at once.
        newest = max(stamp.modified if stamp else time.time() for stamp in stamps.values())
        if max(now - self._seen_at, time.time() - newest) < _SETTLING_SECONDS:
            return False
        self._due_at = now
        return True

    def _stamps(self) -> dict[Path, FileStamp | None]:
        return {path: FileStamp.of(path) for path in self._read}
