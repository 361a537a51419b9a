"""Counts and lists over the whole store, for `status`, the metrics and the web app."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from sqlalchemy import Connection, func, select, text

from feedwright.model.source import Trouble
from feedwright.store.tables import items, outbox, sources

WORKER_NAME = "feedwright worker"
"""The `application_name` of one connection of each worker."""


def count_saved(connection: Connection) -> tuple[int, int]:
    """The saved sources, and those of them that are paused."""
    query = select(func.count(), func.count().filter(sources.c.paused)).where(sources.c.saved)
    saved, paused = connection.execute(query).one()
    return saved, paused


def count_due(connection: Connection, now: datetime) -> tuple[int, datetime | None]:
    """The sources whose time has come, and the earliest of those times."""
    query = select(func.count(), func.min(sources.c.next_poll_at)).where(sources.c.next_poll_at <= now)
    due, oldest = connection.execute(query).one()
    return due, oldest


def count_troubles(connection: Connection) -> dict[Trouble, int]:
    """Of the saved sources that are not paused."""
    query = select(sources.c.trouble, func.count()).group_by(sources.c.trouble).order_by(sources.c.trouble)
    query = query.where(sources.c.trouble.is_not(None), sources.c.saved, ~sources.c.paused)
    return {row[0]: row[1] for row in connection.execute(query)}


def count_unsent(connection: Connection) -> tuple[int, int]:
    """The pending messages, and the parked ones."""
    query = select(outbox.c.status, func.count()).where(outbox.c.status.in_(("pending", "parked")))
    counts = {row[0]: row[1] for row in connection.execute(query.group_by(outbox.c.status))}
    return counts.get("pending", 0), counts.get("parked", 0)


def count_workers(connection: Connection) -> int | None:
    """None for SQLite, which has no workers."""
    if connection.dialect.name != "postgresql":
        return None
    query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = :name"
    workers: int = connection.scalar(text(query), {"name": WORKER_NAME})
    return workers


def count_items(
    connection: Connection, ids: Sequence[int], bounds: Sequence[datetime]
) -> dict[int, list[int]]:
    """For each source, its items between each bound and the next. Only that span of the index is read."""
    listed = items.c.listed_at
    counts = (func.count().filter(listed >= start, listed < end) for start, end in pairwise(bounds))
    query = select(items.c.source_id, *counts).where(items.c.source_id.in_(ids), listed >= bounds[0])
    found = {row[0]: list(row[1:]) for row in connection.execute(query.group_by(items.c.source_id))}
    return {source_id: found.get(source_id, [0] * (len(bounds) - 1)) for source_id in ids}
