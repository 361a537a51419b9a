"""The feed of what polls have stored: filter, order and limit, as for a page that was just read."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from feedwright.model.feed import Item
from feedwright.model.source import SourceOptions
from feedwright.model.story import TextState
from feedwright.pipeline.definition import has_full_text, source_filter
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.store import Connection, sources, timeline
from feedwright.store.timeline import StoredItem

_SEARCHED_ITEMS = 2000
"""How far back filters look."""


def verdict(wanted: ItemFilter, item: Item, text: TextState | None, now: datetime) -> bool | None:
    """None while it hangs on a text that is still to come. `text` is None for a source without full text."""
    return wanted.before_text(item) if text and text.is_awaited(now) else wanted.accepts(item)


def newest_wanted(
    connection: Connection, source_ids: Sequence[int], wanted: ItemFilter, settings: Settings
) -> list[StoredItem]:
    """The items that pass both `wanted` and their own source's filters as they stand now, newest first."""
    now = datetime.now(UTC)

    @cache
    def choices_of(source_id: int) -> tuple[ItemFilter, ItemFilter, bool]:
        source = sources.get_source(connection, source_id)
        options = source.options if source else SourceOptions()
        language = source.state.feed["language"] if source and source.state.feed else None
        return (
            source_filter(options).in_language(language),
            wanted.in_language(language),
            has_full_text(options, settings),
        )

    def passes(one: StoredItem) -> bool:
        own, asked, gets_text = choices_of(one.source_id)
        text = one.text if gets_text else None
        item = one.item if text and text.is_awaited(now) else dated(one)
        return bool(verdict(own, item, text, now) and verdict(asked, item, text, now))

    limit = wanted.limit or _SEARCHED_ITEMS
    # Most feeds leave nothing out, and need no more than their newest items.
    for depth in sorted({limit, max(limit, _SEARCHED_ITEMS)}):
        stored = timeline.newest_items(connection, source_ids, depth, wanted.since)
        passed = list(filter(passes, stored))
        if len(passed) >= limit or len(stored) < depth:
            break
    return passed[:limit]


def dated(stored: StoredItem) -> Item:
    """Readers sort by date, so an item with none takes the time when it was first seen."""
    item = stored.item.copy()
    item["pubdate"] = item["pubdate"] or stored.first_seen.replace(microsecond=0)
    return item
