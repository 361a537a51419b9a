"""A store of either kind as one SQLite file, and back."""

from __future__ import annotations

from pathlib import Path

from feedwright.settings import Settings
from feedwright.store import overview
from feedwright.store.address import sqlite_file
from feedwright.store.copying import CopyError, alone_in, copy_store, table_in_use
from feedwright.store.database import Store
from feedwright.store.errors import DamagedStoreError, NewerStoreError, explaining_failures
from feedwright.store.sqlite import copy_file

_STOP_FIRST = "Stop `watch`, `serve` and the workers, then restore again."


def open_snapshot(file: Path) -> Store:
    """Makes the file if there is none, and migrates an old one."""
    return Store(Settings(database_url=str(file)), copy_before_upgrade=False)


def is_sound(snapshot: Store) -> bool:
    try:
        with snapshot.reading() as connection:
            return bool(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok")
    except DamagedStoreError:
        return False


def take_snapshot(settings: Settings, file: Path) -> None:
    """Others may go on using the store. A SQLite store is not migrated for this."""
    if own := sqlite_file(settings):
        with explaining_failures(str(own)):
            copy_file(own, file)
    else:
        with Store(settings) as store, open_snapshot(file) as snapshot:
            copy_store(store, snapshot)


def holds_data(settings: Settings) -> bool:
    """A SQLite file that this release cannot read may hold something too."""
    file = sqlite_file(settings)
    if file and not file.exists():
        return False
    try:
        with Store(settings) as store, store.reading() as connection:
            return table_in_use(connection) is not None
    except (DamagedStoreError, NewerStoreError):
        if not file:
            raise
        return True


def set_store_aside(settings: Settings, suffix: str) -> Path:
    """Keep what the store holds in the SQLite file that is returned. Nothing else may be using the store."""
    if file := sqlite_file(settings):
        try:
            with Store(settings) as store, alone_in(store, _STOP_FIRST):
                pass
        except (DamagedStoreError, NewerStoreError):
            pass  # No process of this release can be using it.
        kept = file.with_name(file.name + suffix)
        for ending in ("", "-wal", "-shm", "-journal"):
            if (part := Path(f"{file}{ending}")).exists():
                part.rename(f"{kept}{ending}")
        return kept
    with Store(settings) as store, store.reading() as connection:
        if overview.count_workers(connection):
            raise CopyError(f"Workers are using {store.location}.", _STOP_FIRST)
    kept = settings.home_path / f"feedwright.db{suffix}"
    take_snapshot(settings, kept)
    return kept


def load_snapshot(snapshot: Store, settings: Settings, *, replace: bool) -> None:
    """Into a store that is empty or has been set aside, in one transaction."""
    if file := sqlite_file(settings):
        with explaining_failures(str(file)):
            copy_file(Path(snapshot.location), file)
    else:
        with Store(settings) as store:
            copy_store(snapshot, store, replace=replace)
