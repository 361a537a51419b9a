"""Save sources for a caller of the server, who may name no local file and no private address."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from feedwright.fetch.options import origin_of
from feedwright.fetch.policy import AddressPolicy
from feedwright.model.addresses import host_of, without_credentials
from feedwright.model.errors import InputError
from feedwright.model.secrets import redact
from feedwright.model.source import Source, SourceEntry, SourceOptions
from feedwright.settings import Settings
from feedwright.store import Connection, sources
from feedwright.store.channels import stored_names
from feedwright.watch.sources import add_source, checked, edit_source, entries_of, find_saved, import_sources
from feedwright.web.served.query import MOST_RULES

_MOST_IMPORTED = 5000
"""Polls wait while an import is written."""
_CEILINGS: tuple[tuple[str, int, Callable[[SourceEntry], int]], ...] = (
    ("pages in a poll", 50, lambda entry: entry.options.max_pages or 0),
    ("filters", MOST_RULES, lambda entry: len(entry.options.include) + len(entry.options.exclude)),
    ("tags", 100, lambda entry: len(entry.tags)),
    ("characters in its name", 1000, lambda entry: len(entry.name or "")),
)


def add_vetted(connection: Connection, entry: SourceEntry, settings: Settings) -> Source:
    return add_source(
        connection, _vetted(entry, settings, stored_names(connection)), datetime.now(UTC), typed=False
    )


def edit_vetted(
    connection: Connection, reference: str, change: Callable[[SourceEntry], SourceEntry], settings: Settings
) -> Source:
    source = find_saved(connection, reference)
    (saved,) = entries_of(connection, [source])
    entry = _vetted(change(saved), settings, stored_names(connection), saved)
    if _has_moved(entry, saved) or _brings_spec(entry, source):
        _end_trust(connection, source)
    return edit_source(connection, source.id, entry, datetime.now(UTC), typed=False)


def import_vetted(connection: Connection, entries: Sequence[SourceEntry], settings: Settings) -> int:
    """Count the new ones. One faulty entry refuses all."""
    if len(entries) > _MOST_IMPORTED:
        raise InputError(
            f"The list has more than {_MOST_IMPORTED:,} sources.",
            "Split it, or use: feedwright sources import FILE",
        )
    channels = stored_names(connection)
    entries = [_vetted(entry, settings, channels) for entry in entries]
    for entry in entries:
        known = entry.options.own_spec and sources.find_by_address(connection, entry.url)
        if known and _brings_spec(entry, known):
            _end_trust(connection, known)
    return import_sources(connection, entries, datetime.now(UTC), typed=False)


def _vetted(
    entry: SourceEntry, settings: Settings, channels: list[str], saved: SourceEntry | None = None
) -> SourceEntry:
    """As `checked`. What `saved` already has may stay, since its owner may have set it on the command line."""
    if saved and entry.url == redact(saved.url):
        entry = replace(entry, url=saved.url)  # The caller was shown it without its login.
    for what, most, count in _CEILINGS:
        if count(entry) > max(most, count(saved) if saved else 0):
            raise InputError(f"{redact(entry.url):.200}: a source may have at most {most:,} {what}.")
    entry = checked(entry, settings, channels)
    options, before = entry.options, saved.options if saved else SourceOptions()
    # A proxy is reached without the address rules, so to name one is to name any address.
    for name in ("cookies_file", "proxy"):
        if getattr(options, name) not in (None, getattr(before, name)):
            raise InputError(
                f"{redact(entry.url)}: {name} cannot be set through the server.",
                "Set it with: feedwright sources edit",
            )
    if saved is None or _has_moved(entry, saved):
        AddressPolicy.from_settings(settings).check_host(host_of(entry.url))
    if saved and origin_of(entry.url) != origin_of(saved.url):
        # A login for one site must not be sent to another.
        headers = {} if options.headers == before.headers else options.headers
        entry = replace(entry, options=replace(options, headers=headers, cookies_file=None))
    return entry


def _has_moved(entry: SourceEntry, saved: SourceEntry) -> bool:
    return without_credentials(entry.url) != without_credentials(saved.url)


def _brings_spec(entry: SourceEntry, source: Source) -> bool:
    """A spec can make up the addresses of stories and later pages. A form may have changed its line ends."""
    given, kept = (
        (options.own_spec or "").strip().splitlines() for options in (entry.options, source.options)
    )
    return bool(given) and given != kept


def _end_trust(connection: Connection, source: Source) -> None:
    """The owner's trust in a private host does not pass to other addresses on that host."""
    sources.set_access(connection, source.id, source.url, typed=False)
