"""When to poll again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any

from feedwright.model.source import CLOCK_SLACK, LONGEST_HOLD, PollState

_POSTS_KEPT = 20
_POLLS_PER_POST = 4
_POSTS_FOR_A_RATE = 5
_UNKNOWN_HABIT_WAIT = 1800.0
_TURN_SPREAD = 600.0
_BACKOFF = 1.05
"""Each failure adds a twentieth, so a source is read again within a twentieth of its outage."""
_SPREAD = 0.1
"""The share by which sources differ in their waits, so that those added together drift apart."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pace:
    fixed: float | None
    """The interval that the user gave, if any."""
    shortest: float
    longest: float


def note_posts(post_times: tuple[int, ...], moments: Iterable[datetime]) -> tuple[int, ...]:
    return tuple(sorted({*post_times, *(int(moment.timestamp()) for moment in moments)})[-_POSTS_KEPT:])


def turned_back(state: PollState, now: datetime) -> PollState:
    """`state` itself, unless a clock that was ahead wrote it. Then that poll is taken for yesterday's."""
    is_polled_ahead = state.last_poll_at and state.last_poll_at > now + CLOCK_SLACK
    if not is_polled_ahead and not (state.hold_until and state.hold_until > now + LONGEST_HOLD):
        return state
    then = now - timedelta(days=1)
    moments = {field.name: getattr(state, field.name) for field in fields(state)}
    ahead: dict[str, Any] = {
        name: then for name, at in moments.items() if isinstance(at, datetime) and at > now
    }
    post_times = tuple(moment for moment in state.post_times if moment <= now.timestamp())
    return replace(state, **ahead, post_times=post_times)


def poll_wait(
    state: PollState, pace: Pace, now: datetime, *, max_age: float | None = None, seed: int = 0
) -> float:
    """Seconds from the poll that left `state` to the next."""
    wait = pace.fixed if pace.fixed is not None else _adapted_wait(state, pace, now, max_age, seed)
    if state.failures and state.trouble != "empty":
        wait = min(wait * _BACKOFF ** min(state.failures - 1, 500), max(wait, pace.longest))
    if state.hold_until:
        wait = max(wait, (state.hold_until - now).total_seconds())
    return wait


def turn_wait(retry_after: float, seed: int) -> float:
    """For a source whose host was busy. Those that wait for one host come back at different times."""
    return retry_after + _TURN_SPREAD * (seed * 0.618 % 1)


def _adapted_wait(state: PollState, pace: Pace, now: datetime, max_age: float | None, seed: int) -> float:
    times = state.post_times
    wait = _posting_gap(times, now) / _POLLS_PER_POST if len(times) > 1 else _UNKNOWN_HABIT_WAIT
    asked = state.feed.get("update_interval", 0) if state.feed else 0
    wait = min(max(wait, max_age or 0, asked), pace.longest / (1 + _SPREAD))
    return max(wait, pace.shortest) * (1 + _SPREAD * (seed * 0.618 % 1))


def _posting_gap(times: tuple[int, ...], now: datetime) -> float:
    """The shortest mean gap of any run of the latest posts, so that one old pinned story slows nothing.

    It is counted up to now, so that a source that has fallen quiet is polled less and less.
    """
    counts = range(min(_POSTS_FOR_A_RATE, len(times)), len(times) + 1)
    return min((now.timestamp() - times[-count]) / count for count in counts)
