"""Every stored version of every item, and forgetting what has outlived its retention."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice

from feedwright.formats.csv import to_csv
from feedwright.formats.json import to_json
from feedwright.model.secrets import redact
from feedwright.settings import Settings
from feedwright.store import Connection, Store, outbox, sources, stories, timeline
from feedwright.store.archive import records
from feedwright.store.clock import believed_time
from feedwright.store.timeline import HistoryRow

_ROWS_AT_ONCE = 1000


def export_history(
    connection: Connection, fmt: str, source_id: int | None, since: datetime | None
) -> Iterator[str]:
    """Pieces of a `jsonl` or `csv` document, made as they are needed."""
    public = lru_cache(maxsize=1024)(redact)
    rows = (row._replace(feed=public(row.feed)) for row in timeline.history(connection, source_id, since))
    header = to_csv(HistoryRow._fields, [])
    if fmt == "csv":
        yield header
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        if fmt == "csv":
            yield to_csv(HistoryRow._fields, chunk).removeprefix(header)
        else:
            yield "".join(f"{to_json(row._asdict())}\n" for row in chunk)


_Delete = Callable[[Connection, datetime, int], int]

# Small transactions, so that polls and deliveries are not kept waiting.
_PRUNED_AT_ONCE = 2000
_ARTICLES_AT_ONCE = 200
_SOURCES_AT_ONCE = 20


async def prune(store: Store, settings: Settings, now: datetime) -> int:
    """Every long run does this hourly, so it is also where a schedule recovers from a wrong clock."""
    await store.write(sources.wake_stalled, now)
    return await delete_old(store, settings, await store.write(believed_time, now))


async def delete_old(store: Store, settings: Settings, now: datetime) -> int:
    """Delete old items and articles, the keys of old deliveries and expired unsaved sources, and count them."""
    steps: list[tuple[_Delete, datetime, int]] = [(sources.delete_expired, now, _SOURCES_AT_ONCE)]
    if days := settings.history_retention_days:
        steps.append((stories.prune_items, now - timedelta(days=days), _PRUNED_AT_ONCE))
    if days := settings.delivered_retention_days:
        steps.append((outbox.prune_finished, now - timedelta(days=days), _PRUNED_AT_ONCE))
    if days := settings.archive_retention_days:
        steps.append((records.prune, now - timedelta(days=days), _ARTICLES_AT_ONCE))
    total = 0
    for delete, before, limit in steps:
        deleted = limit
        while deleted == limit:
            deleted = await store.write(delete, before, limit)
            total += deleted
    return total
