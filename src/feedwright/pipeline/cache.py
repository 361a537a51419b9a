"""A bounded cache on disk. A fault in it costs a warning and never the result."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from feedwright.model.secrets import redact
from feedwright.model.userfiles import WriteError, write_atomically
from feedwright.settings import Settings

log = logging.getLogger(__name__)

# Only files with this ending are ever deleted, whatever folder the user names.
_SUFFIX = ".fwc"


class CacheEntry(NamedTuple):
    facts: dict[str, Any]
    body: bytes
    stored_at: float


@dataclass(frozen=True, slots=True)
class CacheFile:
    path: Path
    size: int
    stored_at: float

    @property
    def label(self) -> str:
        try:
            with self.path.open("rb") as file:
                return str(json.loads(file.readline()))
        except (OSError, ValueError):
            return "(unreadable)"


class DiskCache:
    """One file per key: a line with its label, then facts and body, compressed and so checksummed.

    Several threads and processes may share a folder. 0 means no limit.
    """

    def __init__(self, folder: Path, *, max_entries: int = 0, max_bytes: int = 0) -> None:
        self.folder = folder
        self._max_entries = max_entries
        self._max_bytes = max_bytes
        # What may still be added before the folder is measured again.
        self._spare_entries = self._spare_bytes = 0.0
        self._pruning = Lock()
        self._has_warned = False

    def get(self, key: str) -> CacheEntry | None:
        path = self._path(key)
        try:
            with path.open("rb") as file:
                file.readline()
                facts, _, body = zlib.decompress(file.read()).partition(b"\n")
                return CacheEntry(json.loads(facts), body, os.fstat(file.fileno()).st_mtime)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._warn_once(f"Cannot read {path}: {error.strerror}.")
        except (zlib.error, ValueError):
            log.warning("The cache entry %s was corrupt, and is dropped.", path)
            _remove(path)
        return None

    def put(self, key: str, url: str, facts: dict[str, Any], body: bytes) -> None:
        packed = zlib.compress(json.dumps(facts).encode() + b"\n" + body, 1)
        content = json.dumps(redact(url)).encode() + b"\n" + packed
        try:
            # Pages behind a login are kept here too. If this fails, the write says why.
            with suppress(OSError):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._path(key), content, durable=False)
        except WriteError as error:
            self._warn_once(error.message)
            return
        with self._pruning:
            self._spare_entries -= 1
            self._spare_bytes -= len(content)
            if (self._max_entries and self._spare_entries < 0) or (self._max_bytes and self._spare_bytes < 0):
                self._prune()

    def touch(self, key: str) -> None:
        """Count the entry as stored now."""
        try:
            os.utime(self._path(key))
        except OSError as error:
            self._warn_once(f"Cannot update {self.folder}: {error.strerror}.")

    def files(self) -> list[CacheFile]:
        """Newest first."""
        found = []
        with suppress(OSError):
            for path in self.folder.glob(f"*{_SUFFIX}"):
                with suppress(OSError):
                    status = path.stat()
                    found.append(CacheFile(path, status.st_size, status.st_mtime))
        return sorted(found, key=lambda file: file.stored_at, reverse=True)

    def clear(self) -> int:
        files = self.files()
        try:
            for file in files:
                file.path.unlink(missing_ok=True)
        except OSError as error:
            raise WriteError(f"Cannot clear {self.folder}: {error.strerror}.") from error
        return len(files)

    def _prune(self) -> None:
        files = self.files()
        size = sum(file.size for file in files)
        max_entries, max_bytes = self._max_entries or float("inf"), self._max_bytes or float("inf")
        if len(files) > max_entries or size > max_bytes:
            # Going a tenth below the limits spares the next writes a scan of the folder.
            while len(files) > max_entries - self._max_entries // 10 or size > max_bytes * 0.9:
                oldest = files.pop()
                size -= oldest.size
                _remove(oldest.path)
        self._spare_entries, self._spare_bytes = max_entries - len(files), max_bytes - size

    def _path(self, key: str) -> Path:
        return self.folder / (hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32] + _SUFFIX)

    def _warn_once(self, fault: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("%s Going on without the cache.", fault)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def content_cache(settings: Settings) -> DiskCache:
    return DiskCache(
        settings.cache_path / "content",
        max_entries=settings.content_cache_max_entries,
        max_bytes=settings.content_cache_max_bytes,
    )


def spec_cache(settings: Settings) -> DiskCache:
    return DiskCache(settings.cache_path / "specs", max_entries=settings.spec_cache_max_entries)
