"""Open the database and run transactions on it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import (
    URL,
    BigInteger,
    Connection,
    Engine,
    create_engine,
    event,
    exc,
    func,
    literal,
    select,
)

from feedwright.model.errors import MissingExtraError, SettingsError
from feedwright.settings import Settings
from feedwright.store import schema
from feedwright.store.address import KEEPALIVES, database_url, location_of, sqlite_file
from feedwright.store.errors import DeadlockError, explaining_failures, unusable
from feedwright.store.locks import AdvisoryLock, FileLock, Lock, lock_number
from feedwright.store.sqlite import Checkpoints, begin_writing, copy_file, sqlite_engine

if TYPE_CHECKING:
    import psycopg

__all__ = ["Store", "sqlite_file"]

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_THREADS = 4
_NOTICE = logging.WARNING + 1


class Store:
    """An open database. Use `reading` and `writing` in plain code, `read` and `write` on an event loop."""

    def __init__(self, settings: Settings, *, copy_before_upgrade: bool = True) -> None:
        """Open the database, creating or migrating it if need be."""
        self._url, self._file = database_url(settings), sqlite_file(settings)
        self.location = location_of(self._url)
        """For messages: it holds no password."""
        self.is_shared = self._file is None
        """Whether it is PostgreSQL, which other machines may be using."""
        with explaining_failures(self.location):
            self._engine = sqlite_engine(self._file) if self._file else _postgres_engine(self._url)
        self._checkpoints = Checkpoints(self._engine) if self._file else None
        self._is_closing = False
        self._readers = ThreadPoolExecutor(_THREADS, "store")
        # SQLite has one writer at a time, and a queue is cheaper than threads that sleep on its lock.
        self._writers = ThreadPoolExecutor(1, "store-writer") if self._file else self._readers
        try:
            self._migrate(copy_before_upgrade)
        except BaseException as error:
            self.close()
            if isinstance(error, exc.ProgrammingError):  # Such as an unknown option, or a missing privilege.
                raise unusable(self.location, str(error.orig)) from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closing = True
        self._readers.shutdown()
        self._writers.shutdown()
        if self._checkpoints:
            self._checkpoints.close()
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with explaining_failures(self.location), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, committed unless the block raises."""
        with self.reading() as connection, self._transaction(connection):
            yield connection
        if self._checkpoints:
            self._checkpoints.note_write()

    def libpq_arguments(self) -> dict[str, Any]:
        """For a connection of the caller's own. Written out as an address again, they would be quoted otherwise."""
        _, arguments = self._engine.dialect.create_connect_args(self._url)
        return {name: value for name, value in arguments.items() if name != "context"}

    def session(self) -> Connection:
        """A connection to keep, on which each statement commits. The caller explains failures, and closes it."""
        return self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kw: P.kwargs) -> T:
        """Call `query` with a connection, in a thread."""

        def run() -> T:
            with self.reading() as connection:
                return query(connection, *args, **kw)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kw: P.kwargs) -> T:
        """Call `work` inside one transaction, in a thread. After a deadlock it is called again."""

        def run() -> T:
            while True:
                try:
                    with self.writing() as connection:
                        return work(connection, *args, **kw)
                except DeadlockError:
                    continue  # PostgreSQL has let the other transaction through.

        return await asyncio.get_running_loop().run_in_executor(self._writers, run)

    @asynccontextmanager
    async def exclusively(self, name: str) -> AsyncIterator[Callable[[], Awaitable[None]] | None]:
        """Hold the lock `name` against every other user of this database. Yields None if one has it.

        Otherwise it yields a check that raises `StoreError` once the lock is lost, as in a server's restart.
        """
        lock = await self._in_thread(lambda: self._lock(name))
        try:
            acquired = await self._in_thread(lock.acquire)
            yield (lambda: self._in_thread(lock.confirm)) if acquired else None
        finally:
            await self._in_thread(lock.close)

    def _lock(self, name: str) -> Lock:
        if self._file:
            return FileLock(self._file.with_name(f"{self._file.name}-locks"), name)
        return AdvisoryLock(self._engine, name)

    async def _in_thread(self, call: Callable[[], T]) -> T:
        with explaining_failures(self.location):
            return await asyncio.get_running_loop().run_in_executor(self._readers, call)

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        with connection.begin():
            if self._file:
                begin_writing(connection, self._file, lambda: self._is_closing)
            yield

    def _migrate(self, copy_first: bool) -> None:
        with self.reading() as connection:
            if schema.is_current(connection, self.location):
                return
            if self._file:
                # This fails without waiting if another process is doing the same.
                with suppress(exc.OperationalError):
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                # A migration that rebuilds a table drops the old one, which would cascade.
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.commit()
            with self._transaction(connection):
                if not self._file:
                    number = literal(lock_number("migrations"), BigInteger)
                    connection.execute(select(func.pg_advisory_xact_lock(number)))
                elif copy_first and not schema.is_current(connection, self.location):
                    _keep_copy(self._file, schema.revision_of(connection))
                schema.upgrade(connection)
        self._engine.dispose()
        if self._checkpoints:
            self._checkpoints.note_write()


def _keep_copy(file: Path, revision: str | None) -> None:
    """An older release refuses a migrated store, so the copy is the way back."""
    if revision is None:
        return
    copy = file.with_name(f"{file.name}.before-upgrade-{revision}")
    draft = copy.with_name(f"{copy.name}.tmp")
    try:
        draft.unlink(missing_ok=True)
        copy_file(file, draft)
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
    log.log(_NOTICE, "Upgrading the database. A copy of it as it was is in %s", copy)


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = create_engine(url, max_overflow=-1, hide_parameters=True)
    except ImportError:
        raise MissingExtraError.for_feature("PostgreSQL", "postgres") from None
    except exc.ArgumentError:
        raise SettingsError("The hosts and ports in the setting database_url do not match.") from None

    @event.listens_for(engine, "connect")
    def configure(connection: psycopg.Connection, _record: object) -> None:
        connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in KEEPALIVES.items()))
        connection.commit()

    return engine
