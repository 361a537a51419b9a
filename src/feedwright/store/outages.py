"""Outages that many sources share, which are announced once for all of them."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy import Connection, delete, func, select

from feedwright.store.columns import upsert
from feedwright.store.tables import outages, sources

EVERYWHERE = "*"
"""The scope of all sources. Any other is a host."""


def announced(connection: Connection, host: str) -> dict[str, datetime]:
    """When each outage that a source on `host` could be part of was announced, by scope."""
    rows = connection.execute(select(outages).where(outages.c.scope.in_((EVERYWHERE, host))))
    return {row.scope: row.since for row in rows}


def count_failing(connection: Connection, scope: str, since: datetime) -> tuple[int, int]:
    """Of the user's sources that were polled since then and have had no alert: those that fail, and all."""
    query = select(func.count(func.nullif(sources.c.failures, 0)), func.count())
    query = query.where(sources.c.last_poll_at >= since, sources.c.alerted.is_(None))
    query = query.where(sources.c.saved | sources.c.typed)
    failing, polled = connection.execute(
        query if scope == EVERYWHERE else query.where(sources.c.host == scope)
    ).one()
    return failing, polled


def begin(connection: Connection, scope: str, now: datetime) -> bool:
    """False if another poll has just done so."""
    statement = upsert(connection, outages).values(scope=scope, since=now).on_conflict_do_nothing()
    return bool(connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount)


def end(connection: Connection, scope: str, since: datetime) -> bool:
    """False if another poll has just done so."""
    statement = delete(outages).where(outages.c.scope == scope, outages.c.since == since)
    return bool(connection.execute(statement).rowcount)
