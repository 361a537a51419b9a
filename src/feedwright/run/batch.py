"""A list of sources to a folder of feeds, each written as soon as it is ready, and a manifest."""

from __future__ import annotations

import asyncio
import json
import os
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from textwrap import indent
from time import monotonic
from typing import BinaryIO, Literal, NamedTuple

from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.limiter import by_turns
from feedwright.formats import FORMATS, render_feed
from feedwright.formats.csv import to_csv
from feedwright.model.addresses import typed_host
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.secrets import redact
from feedwright.model.source import SourceEntry
from feedwright.model.userfiles import WriteError, atomic_writer, write_atomically
from feedwright.pipeline.cache import content_cache
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.first_seen import with_first_seen
from feedwright.pipeline.processes import reader_pool, usable_cores
from feedwright.pipeline.selection import FeedResult
from feedwright.pipeline.steps import Pipeline, each
from feedwright.run.batch_names import SourceName, hashed_name
from feedwright.settings import Settings
from feedwright.watch.lists import EmptyListError, read_source_list

# A file with more is hardly a list.
_MOST_BAD_LINES = 50
_FULL_ADDRESS = re.compile(r"""https?://[^\s"<>]+""", re.IGNORECASE)

Listed = dict[str, InputError | None]
"""Each source once, in the list's order. A line that is no address comes with the reason."""


def read_lists(urls: Iterable[str], files: Iterable[str], *, opml_pages: bool = False) -> Listed:
    listed: Listed = dict.fromkeys(urls)
    for path in files:
        listed |= _read(path, opml_pages)
    return listed


def _read(path: str, opml_pages: bool) -> Listed:
    bad: list[tuple[str, InputError]] = []

    def keep_bad(written: str, error: InputError) -> None:
        bad.append((written, error))
        if len(bad) > _MOST_BAD_LINES:
            raise bad[0][1]

    try:
        entries = read_source_list(path, opml_pages=opml_pages, on_bad=keep_bad)
    except EmptyListError:
        if bad:
            raise bad[0][1] from None
        return {}
    return dict.fromkeys(map(_spelling, entries)) | dict(bad)


def _spelling(entry: SourceEntry) -> str:
    written = entry.written.strip("\"'<> ")
    return written if _FULL_ADDRESS.fullmatch(written) else entry.url


class ManifestRow(NamedTuple):
    """A row of the manifest."""

    source: str
    status: Literal["success", "partial", "failure"]
    output_path: str | None = None
    elapsed_ms: float = 0
    transport: str = "async"
    cache_state: str | None = None
    strategy: str | None = None
    item_count: int = 0
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    error_type: str | None = None
    error: str | None = None


class Manifest:
    """Rows come in any order, and wait in `spool` to be written in the list's."""

    def __init__(self, fmt: str, size: int, spool: BinaryIO) -> None:
        self._is_csv = fmt == "csv"
        self._spool = spool
        self._starts = array("q", [0]) * size
        self._lengths = array("q", [0]) * size

    def add(self, position: int, outcome: ManifestRow) -> None:
        text = _csv_row(outcome) if self._is_csv else _json_row(outcome)
        self._starts[position] = self._spool.seek(0, os.SEEK_END)
        self._lengths[position] = self._spool.write(text.encode(errors="replace"))

    def write(self, file: BinaryIO) -> None:
        file.write(_CSV_HEADER.encode() if self._is_csv else b"[")
        separator = b"\n"
        for start, length in zip(self._starts, self._lengths, strict=True):
            if length:
                self._spool.seek(start)
                file.write((b"" if self._is_csv else separator) + self._spool.read(length))
                separator = b",\n"
        file.write(b"" if self._is_csv else b"\n]\n")


@contextmanager
def open_manifest(path: Path, fmt: str, size: int) -> Iterator[Manifest]:
    """Fails at once if `path` cannot be written. After Ctrl-C it holds the sources that had finished."""
    interruption = None
    with atomic_writer(path) as file, TemporaryFile() as spool:
        manifest = Manifest(fmt, size, spool)
        try:
            yield manifest
        except KeyboardInterrupt as error:
            interruption = error
        manifest.write(file)
    if interruption:
        raise interruption


_CSV_HEADER = to_csv(ManifestRow._fields, [])


def _csv_row(outcome: ManifestRow) -> str:
    cells = outcome._asdict() | {"warnings": json.dumps(outcome.warnings, ensure_ascii=False)}
    return to_csv(ManifestRow._fields, [cells.values()]).removeprefix(_CSV_HEADER)


def _json_row(outcome: ManifestRow) -> str:
    return indent(json.dumps(outcome._asdict(), ensure_ascii=False, indent=2), "  ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Batch:
    sources: Listed
    folder: Path
    fmt: str
    names: Literal["hash", "readable"]
    at_once: int
    use_cache: bool
    refresh: bool

    def path_for(self, name: SourceName) -> Path:
        def path_of(stem: str) -> Path:
            return self.folder / f"{stem}.{FORMATS[self.fmt].extension}"

        try:
            return path_of(hashed_name(name.source)) if self.names == "hash" else name.readable_file(path_of)
        except OSError as error:
            raise WriteError(f"Cannot rename a file in {self.folder}: {error.strerror}.") from error


async def run_batch(batch: Batch, settings: Settings, record: Callable[[int, ManifestRow], None]) -> None:
    """`record` gets each source's position and outcome as it finishes. No feed is kept after that."""
    _check_writable(batch.folder)
    sources = list(batch.sources)
    with reader_pool(settings, min(usable_cores(), batch.at_once)) as pool:
        pool.warm_up()
        fetcher = Fetcher()
        # No store of specs: learning one costs about three times what analysing the page does.
        pipeline = Pipeline(fetcher, content_cache(settings) if batch.use_cache else None, pool)
        async with fetcher, pipeline:

            async def work(position: int) -> None:
                start = monotonic()
                outcome = await _attempt(sources[position], batch, settings, pipeline)
                record(position, outcome._replace(elapsed_ms=round((monotonic() - start) * 1000, 1)))

            hosts = map(typed_host, sources)
            await by_turns(hosts, work, at_once=batch.at_once, per_host=settings.per_host_concurrency)


async def _attempt(source: str, batch: Batch, settings: Settings, pipeline: Pipeline) -> ManifestRow:
    if bad_line := batch.sources[source]:
        return _failure(source, bad_line, settings)

    def write(built: FeedResult) -> ManifestRow:
        feed, provenance = built.feed, built.feed["provenance"]
        name = SourceName.of(source, feed)
        path = batch.path_for(name)
        shown = name.feed(with_first_seen(feed, batch.fmt, settings, path))
        write_atomically(path, render_feed(shown, batch.fmt))
        warnings = provenance["warnings"] or ([] if feed["items"] else ["No items were found."])
        return ManifestRow(
            source=name.shown,
            status="partial" if warnings else "success",
            output_path=str(path),
            cache_state=built.cache_state,
            strategy=provenance["strategy"],
            item_count=len(feed["items"]),
            confidence=provenance["confidence"],
            warnings=tuple(map(name.message, warnings)),
        )

    async def build_and_write(request: FeedDefinition) -> ManifestRow:
        return await asyncio.to_thread(write, await pipeline.build(request))

    (row,) = await each(
        [FeedDefinition(source, settings, typed=True, refresh=batch.refresh)], build_and_write
    )
    return _failure(source, row, settings) if isinstance(row, FeedwrightError) else row


def _failure(source: str, error: FeedwrightError, settings: Settings) -> ManifestRow:
    name = SourceName(source)
    text = name.message(redact(str(error).replace(source, name.shown), settings.secrets()))
    return ManifestRow(name.shown, "failure", error_type=type(error).__name__, error=text)


def _check_writable(folder: Path) -> None:
    """So that a wrong folder is found before the fetching, and said once."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise WriteError(f"Cannot write to the folder {folder}: {error.strerror}.") from error
