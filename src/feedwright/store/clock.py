"""The time by which things are deleted, which a clock that leaps ahead does not move at once."""

from __future__ import annotations

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from feedwright.store.columns import upsert
from feedwright.store.tables import clock

_LONGEST_STEP = timedelta(days=7)


def believed_time(connection: Connection, now: datetime) -> datetime:
    """`now`, unless it lies over a week ahead. Such a time is believed once the clock has run a week from it."""
    row = connection.execute(select(clock.c.believed, clock.c.doubted)).first()
    believed: datetime = row.believed if row else now
    doubted: datetime | None = row.doubted if row else None
    if doubted and now - doubted >= _LONGEST_STEP:
        believed, doubted = doubted + _LONGEST_STEP, None
    if now - believed <= _LONGEST_STEP:
        believed, doubted = now, None
    else:
        doubted = min(doubted or now, now)
    values = {"believed": believed, "doubted": doubted}
    statement = upsert(connection, clock).values(id=1, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=values))
    return believed
