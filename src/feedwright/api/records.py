"""The archive as plain records."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TypedDict

from feedwright.api.arguments import When, given_choices, given_texts
from feedwright.model.article import PlainHit, PlainRecord
from feedwright.model.errors import InputError
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.archive.selection import Selection
    from feedwright.store import Store

_RECORDS_AT_ONCE = 200


class ArchiveChoices(TypedDict, total=False):
    """As the flags of `feedwright archive`."""

    sources: Iterable[str]
    tags: Iterable[str]
    since: When
    until: When


def search_records(
    settings: Settings, query: str, choices: ArchiveChoices, limit: int, offset: int
) -> list[PlainHit]:
    from feedwright.archive.search import find, plain_hits

    with _store(settings) as store, store.reading() as connection:
        return plain_hits(
            connection, find(connection, _selection(query, choices), settings, limit, offset).hits
        )


def record_batches(settings: Settings, query: str, choices: ArchiveChoices) -> Generator[list[PlainRecord]]:
    """No connection is held while the caller works on a batch."""
    from feedwright.archive.export import plain_records
    from feedwright.store.archive.finding import ids_in

    with _store(settings) as store:
        with store.reading() as connection:
            ids = ids_in(connection, _selection(query, choices).scope(connection, settings))
        for start in range(0, len(ids), _RECORDS_AT_ONCE):
            with store.reading() as connection:
                batch = plain_records(connection, ids[start : start + _RECORDS_AT_ONCE])
            yield batch


async def records_in_thread(
    settings: Settings, query: str, choices: ArchiveChoices
) -> AsyncGenerator[PlainRecord]:
    batches = record_batches(settings, query, choices)
    try:
        while (batch := await asyncio.to_thread(next, batches, None)) is not None:
            for record in batch:
                yield record
    finally:
        with suppress(ValueError):  # After a cancellation its thread may still be in it.
            batches.close()


def _store(settings: Settings) -> Store:
    from feedwright.store import Store
    from feedwright.store.database import sqlite_file

    # A service with no settings does not read the variables, and may look where the command does not.
    if (file := sqlite_file(settings)) and not file.exists():
        raise InputError(f"There is no archive at {file}.", "To use the command's, pass Settings.resolve().")
    return Store(settings)


def _selection(query: str, choices: ArchiveChoices) -> Selection:
    from feedwright.archive.selection import Selection

    given_choices(choices, ArchiveChoices)
    since, until = (None if one is None else str(one) for one in (choices.get("since"), choices.get("until")))
    sources, tags = given_texts(choices.get("sources")), given_texts(choices.get("tags"))
    return Selection(query, sources=sources, tags=tags, since=since, until=until)
