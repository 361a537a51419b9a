"""What only a SQLite store needs: its file's lock, its checkpoints and copies of it."""

from __future__ import annotations

import logging
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc

log = logging.getLogger(__name__)

_QUIET_WAIT_SECONDS = 8
_LONGEST_WAIT_SECONDS = 60
_CHECKPOINT_AFTER_SECONDS = 5


def sqlite_engine(file: Path) -> Engine:
    _create_private(file)
    arguments = {"isolation_level": None, "timeout": _QUIET_WAIT_SECONDS}
    url = URL.create("sqlite", database=str(file))
    engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")

    return engine


def is_busy(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def begin_writing(connection: Connection, file: Path, is_closing: Callable[[], bool]) -> None:
    """Take the write lock at once: a transaction that reads first could not take it later without failing."""
    deadline, has_warned = monotonic() + _LONGEST_WAIT_SECONDS, False
    while True:
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return
        except exc.OperationalError as error:
            if not is_busy(error.orig) or is_closing() or monotonic() > deadline:
                raise
        if not has_warned:
            log.warning("The database %s is locked by another program. Waiting for it.", file)
            has_warned = True


def copy_file(source: Path, target: Path) -> None:
    """Make `target` what `source` is at one moment. Other processes may be using either."""
    _create_private(target)
    try:
        with (
            closing(sqlite3.connect(source, timeout=_QUIET_WAIT_SECONDS)) as old,
            closing(sqlite3.connect(target, timeout=_QUIET_WAIT_SECONDS)) as new,
        ):
            old.backup(new, progress=_refuse_waiting)
    except sqlite3.Error as error:
        raise OSError(f"{error}, while copying to {target}") from error


def _refuse_waiting(status: int, *_: int) -> None:
    """Python would try again for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another program has the database locked")


def _create_private(file: Path) -> None:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)  # A source's headers and proxy may hold secrets.


class Checkpoints:
    """Moves what was written from the log into the database's own file soon after, for programs that copy it.

    SQLite alone does so when the last process ends or the log reaches 4 MB, which can take weeks.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_closed = False

    def note_write(self) -> None:
        with self._lock:
            if not (self._timer or self._is_closed):
                self._timer = threading.Timer(_CHECKPOINT_AFTER_SECONDS, self._run_due)
                self._timer.daemon = True
                self._timer.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed, timer = True, self._timer
        if timer:
            timer.cancel()
            timer.join()
            self._checkpoint()

    def _run_due(self) -> None:
        with self._lock:
            self._timer = None
        if not self._checkpoint():
            self.note_write()

    def _checkpoint(self) -> bool:
        """False if a reader held some of it back. A failure is left for the next write to report."""
        with suppress(exc.DBAPIError), self._engine.connect() as connection:
            busy, logged, moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
            return bool(not busy and logged == moved)
        return True
