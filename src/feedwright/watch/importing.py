"""Import a list of sources of any kind, and report what became of each entry."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from feedwright.discover.addresses import is_home
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.policy import AddressPolicy
from feedwright.model.addresses import host_of, normalize_address
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.secrets import MASK, redact
from feedwright.model.source import Source, SourceEntry, clean_tags
from feedwright.pipeline.full_text import all_of
from feedwright.settings import Settings
from feedwright.store import Connection, Store, sources
from feedwright.store.channels import stored_names
from feedwright.watch.discovery import Chosen, choose_entry
from feedwright.watch.lists import EmptyListError, parse_entries, without_repeats
from feedwright.watch.lists.fields import Remarks
from feedwright.watch.sources import IncompleteSourceError, checked, import_sources

MOST_SKIPPED = 1000
"""A file with more faults than this is taken for something other than a list."""
_SITES_AT_ONCE = 16

Vetting = Callable[[Connection, Sequence[SourceEntry], Settings], object]
"""Saves entries for a caller of the server, under its rules."""


class Skipped(NamedTuple):
    entry: str
    """As the file has it, less any secret."""
    error: FeedwrightError


@dataclass(slots=True)
class ImportReport:
    """Its addresses hold no secrets."""

    added: list[str] = field(default_factory=list)
    already_saved: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences on the sources that were not saved just as the file has them."""

    def skip(self, written: str, error: FeedwrightError) -> None:
        self.skipped.append(Skipped(redact(written)[:200], error))
        if len(self.skipped) > MOST_SKIPPED:
            first = self.skipped[0].error
            raise InputError(f"More than {MOST_SKIPPED:,} entries are faulty. {first.message}", first.hint)


@dataclass(frozen=True, slots=True)
class Importer:
    store: Store
    fetcher: Fetcher
    settings: Settings
    vetting: Vetting | None = None
    """None where the user is at the command line, and may name private hosts and local files."""
    executor: Executor | None = None

    async def import_file(
        self,
        content: bytes,
        name: str,
        *,
        tags: Sequence[str] = (),
        opml_pages: bool = False,
        as_is: bool = False,
    ) -> ImportReport:
        """Raises, and changes nothing, if the file cannot be read or none of its entries can be used.

        A home page is replaced by the address that `sources add` would take, unless `as_is`.
        """
        report = ImportReport()
        remarks = Remarks(report.skip)
        listed = await asyncio.to_thread(parse_entries, content, name, remarks, opml_pages=opml_pages)
        report.unused_columns = list(dict.fromkeys(remarks.unused_columns))
        tagged = [replace(entry, tags=clean_tags((*entry.tags, *tags))) for entry in listed]
        saved = await self.store.read(sources.saved_sources)
        channels = await self.store.read(stored_names)
        entries = await asyncio.to_thread(self._usable, tagged, saved, channels, name, report)
        if not entries and report.skipped:
            raise report.skipped[0].error
        if not entries and not remarks.is_whole:
            raise EmptyListError.of(name)

        exact = remarks.exact | {source.url for source in saved}
        slots = asyncio.Semaphore(_SITES_AT_ONCE)

        async def choose(entry: SourceEntry) -> Chosen:
            if as_is or entry.paused or entry.url in exact or not is_home(entry.url):
                return Chosen(entry)
            async with slots:
                return await self._discover(entry, saved, report)

        chosen = await all_of(map(choose, entries))
        report.added, report.already_saved = await self.store.write(self._save, chosen)
        return report

    def _usable(
        self,
        listed: list[SourceEntry],
        saved: list[Source],
        channels: list[str],
        name: str,
        report: ImportReport,
    ) -> list[SourceEntry]:
        # An export has these addresses without their tokens.
        masked = {shown: one.url for one in saved if f"={MASK}" in (shown := redact(one.url))}
        policy, usable = AddressPolicy.from_settings(self.settings), []
        for entry in listed:
            whole = replace(entry, url=masked.get(entry.url, entry.url))
            try:
                if self.vetting:
                    policy.check_host(host_of(whole.url))
                usable.append(checked(whole, self.settings, channels))
            except BlockedAddressError as error:
                report.skip(entry.url, error)
            except InputError as error:
                if isinstance(error, IncompleteSourceError) and not self.vetting:
                    usable.append(replace(whole, paused=True))
                    report.notes.append(f"Saved as paused: {error}")
                else:
                    report.skip(entry.url, InputError(f"{name}, source {error.message}", error.hint))
        return usable

    async def _discover(self, entry: SourceEntry, saved: list[Source], report: ImportReport) -> Chosen:
        written = entry.written if entry.written and normalize_address(entry.written) == entry.url else None
        chosen = await choose_entry(
            entry,
            written or entry.url,
            self.settings,
            fetcher=self.fetcher,
            typed=not self.vetting,
            executor=self.executor,
        )
        if chosen.entry.url != entry.url:
            report.notes.append(redact(f"{entry.url} is read at {chosen.entry.url}"))
        elif not chosen.checked:
            # While a site is down, importing again must not add its home page beside the feed found before.
            root = entry.url.rstrip("/") + "/"
            if earlier := next((one for one in saved if one.url.startswith(root)), None):
                report.notes.append(redact(f"{entry.url} cannot be reached, and counts as {earlier.url}"))
                return Chosen(replace(entry, url=earlier.url), typed=earlier.typed)
        return chosen

    def _save(self, connection: Connection, chosen: list[Chosen]) -> tuple[list[str], list[str]]:
        entries = without_repeats(one.entry for one in chosen)
        added: list[str] = []
        known: list[str] = []
        for entry in entries:
            source = sources.find_by_address(connection, entry.url)
            (known if source and source.saved else added).append(redact(entry.url))
        if self.vetting:
            self.vetting(connection, entries, self.settings)
        else:
            typed = {one.entry.url for one in chosen if one.typed}
            for entry in entries:
                import_sources(connection, [entry], datetime.now(UTC), typed=entry.url in typed)
        return added, known
