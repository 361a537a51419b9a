"""Add, change and find sources. Each function takes a connection: pass it to `Store.write` or `read`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime, timedelta

from feedwright.fetch.options import check_headers
from feedwright.formats.text import one_line
from feedwright.model.addresses import AddressError, host_of, normalize_address, without_credentials
from feedwright.model.errors import InputError, MissingExtraError
from feedwright.model.secrets import MASK, redact
from feedwright.model.source import (
    LONGEST_INTERVAL,
    PollState,
    Source,
    SourceEntry,
    SourceOptions,
    clean_tags,
)
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.settings.reading import find_zone
from feedwright.settings.values import suggest
from feedwright.store import Connection, sources
from feedwright.store.tags import all_spelled, spelled
from feedwright.watch.lists.export import public_fields

KEEP_WATCHED = timedelta(days=400)
"""How long an address that was named to `watch` is remembered after that. It covers a yearly cron job."""


class UnknownSourceError(InputError):
    code = "no_such_source"


class DuplicateSourceError(InputError):
    code = "duplicate_source"


class IncompleteSourceError(InputError):
    """The source needs something that an export does not carry: a token, a channel or an extractor."""


def checked(entry: SourceEntry, settings: Settings, stored_channels: Collection[str] = ()) -> SourceEntry:
    """`entry` in its stored form. Raises for what would make every poll fail."""
    url, options = normalize_address(entry.url), entry.options
    try:
        _check_options(options, settings, [*settings.channels, *stored_channels])
    except (InputError, MissingExtraError) as error:
        kind = IncompleteSourceError if isinstance(error, IncompleteSourceError) else InputError
        raise kind(f"{redact(url)}: {error.message}", error.hint) from None
    if f"={MASK}" in url:
        hint = f"Put it back in place of {MASK}, in the file or with: feedwright sources edit --url"
        raise IncompleteSourceError(f"{redact(url)}: an export left out its token.", hint)
    name = one_line(entry.name) or None
    options = replace(options, channels=tuple(dict.fromkeys(options.channels)))
    return replace(entry, url=url, name=name, tags=clean_tags(entry.tags), options=options)


def _check_options(options: SourceOptions, settings: Settings, channels: list[str]) -> None:
    if options.interval is not None and not 1 <= options.interval <= LONGEST_INTERVAL:
        raise InputError("The interval must lie between a second and a year.")
    if options.max_pages is not None and options.max_pages < 1:
        raise InputError("The number of pages must be at least 1.")
    ItemFilter.parse(options.include, options.exclude, query=options.query)
    check_headers(options.headers)
    find_zone(options.timezone or "")
    for spec in (options.spec, options.chosen_list):
        if spec is not None:
            from feedwright.extraction.spec import parse_spec

            parse_spec(spec)
    if options.content_extractor:
        from feedwright.article.extractors import build_chain

        own = settings.replace(extractors={**options.extractors, **settings.extractors})
        try:
            build_chain(own, options.content_extractor)
        except (InputError, MissingExtraError) as error:
            raise IncompleteSourceError(error.message, error.hint) from None
    if unnamed := [name for name in options.channels if name not in channels]:
        from feedwright.deliver.channels import channel_types

        known = [*channels, *channel_types()]
        if unknown := next((name for name in unnamed if name not in known), None):
            shown = "by that address" if "/" in unknown else f"'{unknown}'"
            raise IncompleteSourceError(
                f"There is no channel {shown}.{suggest(unknown, known)}", "See: feedwright channels list"
            )


def find_source(connection: Connection, reference: str) -> Source:
    """The source with this id, name or address."""
    if source := sources.find_by_slug(connection, reference.strip().lower()):
        return source
    named = sources.find_by_name(connection, reference.strip())
    if len(named) > 1:
        ids = ", ".join(source.slug for source in named)
        raise InputError(f"Several sources are called '{reference}'.", f"Give one of their ids: {ids}.")
    if named:
        return named[0]
    with suppress(AddressError):
        if source := sources.find_by_address(connection, normalize_address(reference)):
            return source
    raise UnknownSourceError(f"There is no source '{redact(reference)}'.", "See: feedwright sources list")


def find_saved(connection: Connection, reference: str) -> Source:
    source = find_source(connection, reference)
    if not source.saved:
        raise UnknownSourceError(
            f"{redact(source.url)} is not a saved source.", "Save it with `sources add`."
        )
    return source


def find_tagged(connection: Connection, tag: str) -> list[Source]:
    found = sources.saved_sources(connection, tag=spelled(connection, tag.strip()))
    if not found:
        known = [one.name for one in sources.list_tags(connection)]
        raise UnknownSourceError(f"No source has the tag '{tag}'.{suggest(tag, known)}")
    return found


def entries_of(connection: Connection, found: Sequence[Source]) -> list[SourceEntry]:
    tags = sources.tags_of(connection, [source.id for source in found])
    return [
        SourceEntry(url=one.url, name=one.name, tags=tags[one.id], paused=one.paused, options=one.options)
        for one in found
    ]


def describe_source(source: Source, entry: SourceEntry) -> dict[str, object]:
    """A source and its health as plain data, without secrets."""
    health = (
        "last_poll_at",
        "last_success_at",
        "last_new_at",
        "next_poll_at",
        "failures",
        "error",
        "error_hint",
    )
    return {
        "id": source.slug,
        **public_fields(entry),
        "title": source.title,
        "tags": list(entry.tags),
        "status": source.status,
        **{name: getattr(source.state, name) for name in health},
    }


def add_source(connection: Connection, entry: SourceEntry, now: datetime, *, typed: bool) -> Source:
    """Save a `checked` entry. If its address was watched before, what was seen then is not new again.

    `typed` lets its host be private: true for the command line and code, never for a request to the server.
    """
    source = sources.ensure_source(connection, entry.url, now)
    if source.saved:
        raise _duplicate(source)
    return edit_source(connection, source.id, entry, now, typed=typed)


def import_sources(
    connection: Connection, entries: Sequence[SourceEntry], now: datetime, *, typed: bool
) -> int:
    """Save `checked` entries and count the new ones. A saved source keeps its name, and what its entry leaves unset."""
    added = 0
    for entry in entries:
        source = sources.ensure_source(connection, entry.url, now)
        added += not source.saved
        merged = _merged(entries_of(connection, [source])[0], entry) if source.saved else entry
        edit_source(connection, source.id, merged, now, typed=typed)
    return added


def _merged(saved: SourceEntry, given: SourceEntry) -> SourceEntry:
    chosen = {name: value for name, value in asdict(given.options).items() if value not in (None, (), {})}
    if given.options.spec or given.options.chosen_list:
        chosen = {"spec": None, "chosen_list": None} | chosen
    return SourceEntry(
        url=given.url
        if without_credentials(given.url) == without_credentials(saved.url) != given.url
        else saved.url,
        name=saved.name or given.name,
        tags=clean_tags(saved.tags + given.tags),
        paused=given.paused or saved.paused,
        options=replace(saved.options, **chosen),
    )


def edit_source(
    connection: Connection, source_id: int, entry: SourceEntry, now: datetime, *, typed: bool
) -> Source:
    """Make the source as the `checked` entry describes it. Its id and its history stay."""
    source = _locked(connection, source_id)
    state = source.state
    if without_credentials(entry.url) != without_credentials(source.url):
        holder = sources.find_by_address(connection, entry.url)
        if holder and holder.id != source.id:
            if holder.saved:
                raise _duplicate(holder)
            sources.delete_source(connection, holder.id)
        state = replace(_revived(state, now), options_digest=None)
    elif entry.paused != source.paused or not source.saved:
        state = _revived(state, now)
    elif entry.options != source.options:
        # A new channel or interval does not say that a page which replaced the source's own is right.
        state = replace(_revived(state, now), options_digest=state.options_digest)
    if dropped := set(source.options.channels) - set(entry.options.channels):
        # If one is added again later, it is not sent all that it missed.
        kept = {route: at for route, at in state.cursors.items() if not _is_route_of(route, dropped)}
        state = replace(state, cursors=kept)

    sources.save_entry(connection, source, replace(entry, tags=all_spelled(connection, entry.tags)))
    same_host = host_of(entry.url) == host_of(source.url)
    sources.set_access(
        connection, source.id, entry.url, typed=typed or (source.typed and source.saved and same_host)
    )
    sources.save_state(connection, source, replace(state, next_poll_at=None) if entry.paused else state)
    return _locked(connection, source_id)


def set_paused(connection: Connection, source_id: int, paused: bool, now: datetime) -> None:
    """Resuming makes the source due at once, even one that was gone."""
    source = _locked(connection, source_id)
    sources.save_entry(connection, source, replace(entries_of(connection, [source])[0], paused=paused))
    state = replace(source.state, next_poll_at=None) if paused else _revived(source.state, now)
    sources.save_state(connection, source, state)


def watch_addresses(
    connection: Connection, urls: Sequence[str], now: datetime, options: SourceOptions | None = None
) -> list[sources.Due]:
    """The sources for addresses that the user named to `watch`. Other `options` are another source."""
    variant = repr((options.include, options.exclude, *filter(None, [options.query]))) if options else ""
    found: dict[int, sources.Due] = {}
    for url in urls:
        source = sources.ensure_source(connection, url, now, options, variant)
        same = without_credentials(source.url) == without_credentials(url)
        login = url if same and url != without_credentials(url) else source.url
        typed = source.typed or host_of(url) == host_of(source.url)
        if (login, typed) != (source.url, source.typed):
            sources.set_access(connection, source.id, login, typed=typed)
        found[source.id] = sources.Due(source.id, host_of(source.url))
    sources.keep_until(connection, list(found), now + KEEP_WATCHED)
    return list(found.values())


def _revived(state: PollState, now: datetime) -> PollState:
    """A page that had replaced the source's own is now taken for it."""
    options_digest = None if state.trouble == "replaced" else state.options_digest
    return replace(state, next_poll_at=now, hold_until=None, options_digest=options_digest)


def _is_route_of(route: str, channels: set[str]) -> bool:
    return any(route.startswith(f"{name} ") for name in channels)


def _locked(connection: Connection, source_id: int) -> Source:
    source = sources.get_source(connection, source_id, lock=True)
    if source is None:
        raise UnknownSourceError("The source has just been removed.")
    return source


def _duplicate(source: Source) -> DuplicateSourceError:
    return DuplicateSourceError(
        f"{redact(source.url)} is already saved.", f"Change it with: feedwright sources edit {source.slug}"
    )
