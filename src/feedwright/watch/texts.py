"""Full text for a source's stored items. It follows their headlines, and a page that fails is tried again."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from feedwright.article.boilerplate import STORIES_TO_REMEMBER
from feedwright.model.article import Record
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Item
from feedwright.model.fetch_errors import BlockedAddressError, FetchError, RobotsError, TooLargeError
from feedwright.model.source import Source
from feedwright.model.story import TextState
from feedwright.pipeline.full_text import completed
from feedwright.store import Connection, sources, stories
from feedwright.store.archive import records
from feedwright.store.stories import News
from feedwright.watch.archivist import Archivist

_RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (0, 15, 60, 6 * 60, 24 * 60))
"""From each failure to the next try, which is made at a poll."""
_FINAL = (BlockedAddressError, RobotsError, TooLargeError)
_LONGEST_ROUND = 600
"""Seconds. What is left then waits for the next poll, so that a long backlog keeps no headline waiting."""

Due = Callable[[Connection], list[News]]


async def add_texts(archivist: Archivist, source: Source, due: Due, tried: set[int]) -> None:
    """Give their text to the items that `due` names, from the archive or else from their pages.

    `tried` collects their ids, so that one poll tries each once.
    """
    store = archivist.store
    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_ROUND):
            # Asked anew each time, because another poll may have stored more meanwhile.
            while batch := [one for one in await store.read(due) if one.id not in tried][
                :STORIES_TO_REMEMBER
            ]:
                tried.update(one.id for one in batch)
                await _add_batch(archivist, source, batch)


async def read_stories(
    archivist: Archivist, source: Source, items: Sequence[Item]
) -> tuple[dict[str, Record], dict[str, FeedwrightError]]:
    """The items' records, from the archive or else from their pages, and the failures. Both are by link."""
    store = archivist.store
    # An entry with no page of its own links to its feed's site, whose home page is not its article.
    home = source.state.feed["link"] if source.state.feed and "native_format" in source.state.feed else None
    links = {
        link: item
        for item in items
        if len(link := item["link"]) <= records.LONGEST_LINK and link.partition("#")[0] != home
    }
    archived = await store.read(records.by_links, list(links))
    read = {one.link: one for one in archived if one.crawled_at and not archivist.may_be_cut(one)}
    # One with both a text and an error lacks a later page.
    settled = {link for link, one in read.items() if not one.error}
    settled |= await store.read(records.deleted_among, list(links))
    if not (missing := [item for link, item in links.items() if link not in settled]):
        return read, {}

    def note(record: Record, corrected: Record | None) -> None:
        if record.crawled_at or corrected or record.link not in read:
            read[record.link] = record

    listed = [one.item for one in await store.read(stories.on_page, source.id)]
    return read, await archivist.keep(source, missing, listed, note)


def is_passing(failure: FeedwrightError) -> bool:
    """Whether the page is worth another try."""
    return isinstance(failure, FetchError) and not isinstance(failure, _FINAL)


async def _add_batch(archivist: Archivist, source: Source, batch: Sequence[News]) -> None:
    read, failures = await read_stories(archivist, source, [one.for_archive for one in batch])
    passing = {link for link, failure in failures.items() if is_passing(failure)}
    await archivist.store.write(
        _attach, source.id, [one.id for one in batch], read, passing, archivist.clock()
    )


def _attach(
    connection: Connection,
    source_id: int,
    item_ids: Sequence[int],
    read: dict[str, Record],
    to_retry: Collection[str],
    now: datetime,
) -> None:
    source = sources.get_source(connection, source_id, lock=True)
    if source is None:
        return
    for one in stories.by_ids(connection, item_ids):
        item, record = one.item, read.get(one.archive_link)
        if record:
            item = completed(item, record.content_html, record.published_at, record.image, record.author)
        tries = one.text.tries
        again = one.archive_link in to_retry and tries < len(_RETRY_WAITS)
        text = TextState(one.first_seen, tries + 1, now + _RETRY_WAITS[tries] if again else None)
        stories.save_text(connection, one.id, item, text)
    state = source.state
    sources.save_state(connection, source, replace(state, revision=state.revision + 1, changed_at=now))
