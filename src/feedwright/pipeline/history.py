"""The feed of what polls have stored: filter, order and limit, as for a page that was just read."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from hashlib import sha256

from feedwright.model.feed import Item
from feedwright.model.story import TextState
from feedwright.pipeline.definition import has_full_text, source_filter
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.store import Connection, sources, timeline
from feedwright.store.timeline import Entry, Searched, StoredItem

_EVER = datetime.min.replace(tzinfo=UTC)
_OUTDATED_BY = 500
"""A deeper search is remembered in place of a later one until it leaves so many items to be ruled out again."""
_MOST_CANDIDATES = 1000
"""Bounds a memo, and the statement made of it. What lies beyond them is searched again."""


def verdict(wanted: ItemFilter, item: Item, text: TextState | None, now: datetime) -> bool | None:
    """None while it hangs on a text that is still to come. `text` is None for a source without full text."""
    return wanted.before_text(item) if text and text.is_awaited(now) else wanted.accepts(item)


def newest_wanted(
    connection: Connection, source_ids: Sequence[int], wanted: ItemFilter, settings: Settings
) -> list[StoredItem]:
    """The items that pass both `wanted` and their own source's filters as they stand now, newest first."""
    limit = wanted.limit or settings.feed_max_items
    choose = partial(_wanted_entries, connection, replace(wanted, limit=limit), settings)
    return timeline.newest_items(connection, source_ids, limit, wanted.since, choose)


def _wanted_entries(
    connection: Connection, wanted: ItemFilter, settings: Settings, source_id: int, floor: datetime | None
) -> list[Entry] | None:
    if (source := sources.get_source(connection, source_id)) is None:
        return []
    language = source.state.feed["language"] if source.state.feed else None
    period = ItemFilter(since=wanted.since, until=wanted.until)
    asked = replace(wanted, since=None, until=None, limit=None)
    filters = [one.in_language(language) for one in (source_filter(source.options), asked)]
    if all(one == ItemFilter() for one in (*filters, period)):
        return None

    now, gets_text = datetime.now(UTC), has_full_text(source.options, settings)
    memo = _memo(sha256(repr((source.slug, filters, gets_text)).encode()).digest())
    polled_at, before = source.state.last_success_at or _EVER, memo.get("last")
    if before and polled_at < before.polled_at:
        before = None  # The clock or the store was turned back.
    found: list[Entry] = []
    candidates, ruled_out, reached = array("q"), 0, floor or _EVER
    last_id = before.last_id if before else 0
    with closing(timeline.items_to_search(connection, source_id, floor, before)) as stored:
        for one in stored:
            text = one.text if gets_text else None
            item = one.item if text and text.is_awaited(now) else dated(one)
            passes = all(verdict(each, item, text, now) for each in filters)
            last_id = max(last_id, one.id)
            if not (passes or (text and text.is_pending)):
                ruled_out += 1
            elif len(candidates) < _MOST_CANDIDATES:
                candidates.append(one.id)
            else:
                reached = max(reached, one.listed_at)
            if passes and verdict(period, item, text, now):
                found.append((one.listed_at, one.id, one.shared_key))
            if len(found) == wanted.limit:
                reached = max(reached, one.listed_at)
                break
    if not before or reached <= before.reached or ruled_out > _OUTDATED_BY:
        memo["last"] = Searched(polled_at, last_id, reached, candidates)
    return found


@lru_cache(maxsize=10_000)
def _memo(key: bytes) -> dict[str, Searched]:
    """For one source and filter. A rare word takes the whole history to find, which is worth reading only once."""
    return {}


def dated(stored: StoredItem) -> Item:
    """Readers sort by date, so an item with none takes the time when it was first seen."""
    item = stored.item.copy()
    item["pubdate"] = item["pubdate"] or stored.first_seen.replace(microsecond=0)
    return item
