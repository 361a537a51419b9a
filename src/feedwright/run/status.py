"""Whether polling and delivery keep up, for `feedwright status` and the server's metrics."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from feedwright.model.source import Trouble
from feedwright.store import Connection, outbox, overview


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelStatus:
    channel: str
    destination: str
    due_messages: int
    delivery_lag: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    """Lags are in seconds, and 0 when nothing waits."""

    sources: int
    paused_sources: int
    failing_sources: int
    """Those whose last poll failed or found no items. A silent source is not failing."""
    troubles: dict[Trouble, int]
    due_sources: int
    """The depth of the polling queue: sources whose time has come, those being polled included."""
    polling_lag: float
    """How long the most overdue of them has waited."""
    due_messages: int
    """The depth of the delivery queue."""
    delivery_lag: float
    """How long the oldest of them has been due."""
    held_messages: int
    """Those that wait for their digest's hour."""
    parked_messages: int
    channels: list[ChannelStatus]
    """Each channel that has messages due."""
    workers: int | None
    """The workers connected to a PostgreSQL store. None for SQLite."""


def read_status(connection: Connection, now: datetime) -> Status:
    saved, paused = overview.count_saved(connection)
    due, oldest = overview.count_due(connection, now)
    troubles = overview.count_troubles(connection)
    pending, parked = overview.count_unsent(connection)
    channels = [
        ChannelStatus(**route._asdict(), due_messages=size, delivery_lag=_seconds_since(since, now))
        for route, size, since in sorted(outbox.backlogs(connection, now))
    ]
    due_messages = sum(channel.due_messages for channel in channels)
    return Status(
        sources=saved,
        paused_sources=paused,
        failing_sources=sum(count for trouble, count in troubles.items() if trouble != "silent"),
        troubles=troubles,
        due_sources=due,
        polling_lag=_seconds_since(oldest or now, now),
        due_messages=due_messages,
        delivery_lag=max((channel.delivery_lag for channel in channels), default=0.0),
        # A message may be queued between the two counts.
        held_messages=max(pending - due_messages, 0),
        parked_messages=parked,
        channels=channels,
        workers=overview.count_workers(connection),
    )


def _seconds_since(moment: datetime, now: datetime) -> float:
    return round((now - moment).total_seconds(), 3)
