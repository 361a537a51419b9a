"""One ZIP file of all that an installation cannot make again: its database, settings and bridges."""

from __future__ import annotations

import os
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from feedwright.model.errors import InputError
from feedwright.model.userfiles import WriteError, atomic_writer, read_bytes, read_text
from feedwright.model.version import __version__
from feedwright.settings import Settings
from feedwright.settings.carrying import carried_settings, is_only_places, settings_in_variables
from feedwright.store import NewerStoreError, Store, overview, snapshots
from feedwright.store.address import database_url, location_of, sqlite_file
from feedwright.store.errors import DamagedStoreError

_FORMAT = 1
_MANIFEST, _DATABASE, _SETTINGS, _BRIDGES = (
    "feedwright-backup.json",
    "feedwright.db",
    "config.yaml",
    "bridges/",
)


class BackupError(InputError):
    code = "bad_backup"


class _Manifest(msgspec.Struct, kw_only=True):
    format: int
    version: str
    made_at: datetime
    variables: dict[str, str] = {}


class Contents(NamedTuple):
    made_at: datetime
    sources: int
    bridges: int
    has_settings: bool
    set_aside: tuple[Path, ...] = ()


def back_up(file: Path, settings: Settings, settings_file: Path) -> Contents:
    if (own := sqlite_file(settings)) and not own.is_file():
        raise BackupError(
            f"There is no store at {own} to back up.", "Check the settings home and database_url."
        )
    if file.is_file() and file.stat().st_size and not _is_backup(file):
        raise BackupError(f"{file} exists and is no backup, so it was left as it is.", "Choose another name.")
    manifest = _Manifest(
        format=_FORMAT, version=__version__, made_at=datetime.now(UTC), variables=settings_in_variables()
    )
    bridges = [path for path in sorted(settings.bridges_path.glob("*")) if path.is_file()]
    texts = {_BRIDGES + path.name: read_bytes(path, "bridge") for path in bridges}
    if settings_file.is_file():
        texts[_SETTINGS] = read_text(settings_file, "settings file").encode()
    with _scratch_file(settings) as database:
        snapshots.take_snapshot(settings, database)
        with _opened(database, f"The database {location_of(database_url(settings))}") as snapshot:
            sources = _count_sources(snapshot)
        with atomic_writer(file) as out:
            if stat.S_ISREG(os.fstat(out.fileno()).st_mode):
                Path(out.name).chmod(0o600)
            with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name, content in {_MANIFEST: msgspec.json.encode(manifest), **texts}.items():
                    archive.writestr(name, content)
                archive.write(database, _DATABASE)
    return Contents(manifest.made_at, sources, len(bridges), bool(_SETTINGS in texts or manifest.variables))


def restore(file: Path, settings: Settings, settings_file: Path, *, replace: bool) -> Contents:
    """Nothing changes until the whole backup has been checked, and nothing that is replaced is lost."""
    with _scratch_file(settings) as database:
        manifest, old_settings, bridges = _unpack(file, database)
        files = {settings.bridges_path / name: content for name, content in bridges.items()}
        present = read_text(settings_file, "settings file") if settings_file.is_file() else ""
        if has_settings := bool(old_settings or manifest.variables):
            text = carried_settings(old_settings, manifest.variables, present)
            if text != present:
                files[settings_file] = text.encode()
        changed = [path for path, new in files.items() if path.exists() and read_bytes(path) != new]
        with _opened(database, f"The database in {file}") as snapshot:
            has_data = snapshots.holds_data(settings)
            taken = [f"the database {location_of(database_url(settings))}"] * has_data
            taken += [str(path) for path in changed if path != settings_file or not is_only_places(present)]
            if taken and not replace:
                raise BackupError(
                    f"Nothing was restored, because it would replace {' and '.join(taken)}.",
                    "Add --replace to go ahead. What is there now is then kept under another name.",
                )
            suffix = f".before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
            kept = [snapshots.set_store_aside(settings, suffix)] if has_data else []
            snapshots.load_snapshot(snapshot, settings, replace=has_data)
            sources = _count_sources(snapshot)
    for path in changed:
        kept.append(path.with_name(path.name + suffix))
        _write_private(kept[-1], read_bytes(path))
    for path, content in files.items():
        _write_private(path, content)
    return Contents(manifest.made_at, sources, len(bridges), has_settings, tuple(kept))


def _is_backup(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return _MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _unpack(file: Path, database: Path) -> tuple[_Manifest, str, dict[str, bytes]]:
    """Writes `database`, and gives the settings file's text and the bridges by name."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = msgspec.json.decode(archive.read(_MANIFEST), type=_Manifest)
            if manifest.format > _FORMAT:
                raise BackupError(f"{file} is from Feedwright {manifest.version}.", "Upgrade Feedwright.")
            with archive.open(_DATABASE) as packed, database.open("wb") as out:
                shutil.copyfileobj(packed, out)
            names = archive.namelist()
            # Only a member's last name counts, so none can lead out of the folder.
            bridges = {
                Path(name).name: archive.read(name)
                for name in names
                if name.startswith(_BRIDGES) and not name.endswith(("/", "."))
            }
            return manifest, archive.read(_SETTINGS).decode() if _SETTINGS in names else "", bridges
    except OSError as error:
        raise BackupError(f"Cannot unpack {file}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, msgspec.DecodeError):
        hint = "Give a file that `feedwright backup` wrote."
        raise BackupError(f"{file} is no backup of Feedwright, or is damaged.", hint) from None


@contextmanager
def _opened(database: Path, name: str) -> Iterator[Store]:
    try:
        snapshot = snapshots.open_snapshot(database)
    except NewerStoreError:
        raise BackupError(f"{name} is from a newer release of Feedwright.", "Upgrade Feedwright.") from None
    except DamagedStoreError:
        raise BackupError(f"{name} is damaged.") from None
    with snapshot:
        if not snapshots.is_sound(snapshot):
            raise BackupError(f"{name} is damaged.")
        yield snapshot


def _count_sources(store: Store) -> int:
    with store.reading() as connection:
        return overview.count_saved(connection)[0]


@contextmanager
def _scratch_file(settings: Settings) -> Iterator[Path]:
    """In `home`, since the system's temporary folder is often too small for a database."""
    try:
        settings.home_path.mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(prefix=".backup-", dir=settings.home_path)
    except OSError as error:
        raise WriteError(f"Cannot write to the folder {settings.home_path}: {error.strerror}.") from error
    with folder as name:
        yield Path(name, _DATABASE)


def _write_private(path: Path, content: bytes) -> None:
    with atomic_writer(path) as out:
        Path(out.name).chmod(0o600)
        out.write(content)
