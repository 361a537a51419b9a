"""When to retry a message, and when a digest is due."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta, tzinfo

from feedwright.model.delivery import DigestSchedule

_LONGEST_RETRY_WAIT = 900.0
_FIRST_REST, LONGEST_REST = 300.0, 3600.0


def retry_wait(attempts: int, backoff: float) -> float:
    """Seconds until a message that has failed `attempts` times is tried again."""
    return min(max(backoff, 0.01) * 2.0 ** min(attempts - 1, 30), max(backoff, _LONGEST_RETRY_WAIT))


def rest_wait(attempts: int) -> float:
    """Seconds until a channel that has refused `attempts` times is tried again. Services lock out the hasty."""
    return min(_FIRST_REST * 2.0 ** min(attempts - 1, 30), LONGEST_REST)


def digest_time(schedule: DigestSchedule | None, now: datetime, zone: tzinfo, daily_hour: int) -> datetime:
    """When an item that arrives `now` goes out on a channel with this schedule."""
    local = now.astimezone(zone).replace(minute=0, second=0, microsecond=0)
    if schedule == "hourly":
        return local.astimezone(UTC) + timedelta(hours=1)
    if schedule == "daily":
        days_ahead = 0 if local.hour < daily_hour else 1
        return (local.replace(hour=daily_hour) + timedelta(days=days_ahead)).astimezone(UTC)
    return now
