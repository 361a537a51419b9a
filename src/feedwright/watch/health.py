"""A source's health after a poll."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from feedwright.model.errors import FeedwrightError
from feedwright.model.fetch_errors import FetchError, HostBusyError, ObstacleError, ScriptShellError
from feedwright.model.source import PollState, Trouble

_POSTS_FOR_A_HABIT = 5
_LEAST_SILENCE = 5 * 86400
"""Longer than a holiday weekend, over which even a busy source may rest."""
_PATIENCE = timedelta(days=1)
"""For how long a server may ask for pauses before that counts as failing."""


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a poll gave no items."""

    trouble: Trouble
    message: str
    hint: str = ""
    remedy: str = ""
    retry_after: float | None = None
    is_wait: bool = False
    """The server only wants to be asked later."""
    was_asked: bool = True
    """False if the host's turn did not come."""


def fault_of(error: FeedwrightError) -> Fault:
    fault = Fault("failing", error.message, error.hint, error.remedy)
    if not isinstance(error, FetchError):
        return fault
    if error.status == 410:
        return replace(fault, trouble="gone", hint="If it stays so, remove the source.")
    is_barred = isinstance(error, ObstacleError) and not isinstance(error, ScriptShellError)
    return replace(
        fault,
        trouble="challenge" if is_barred else "failing",
        retry_after=error.retry_after,
        is_wait=error.is_wait,
        was_asked=not isinstance(error, HostBusyError),
    )


def after_fault(state: PollState, fault: Fault, now: datetime) -> PollState:
    state = replace(
        state,
        # Runs begin with the source that was asked longest ago, so one whose turn did not come keeps its place.
        last_poll_at=now if fault.was_asked else state.last_poll_at,
        hold_until=now + timedelta(seconds=fault.retry_after) if fault.retry_after else None,
    )
    told = replace(
        state, error=fault.message, error_hint=fault.hint or None, error_remedy=fault.remedy or None
    )
    was_well_lately = state.last_success_at and now - state.last_success_at < _PATIENCE
    if not fault.was_asked or (fault.is_wait and was_well_lately):
        return state if state.trouble else told
    return replace(told, failures=state.failures + 1, trouble=fault.trouble)


def after_success(state: PollState, now: datetime) -> PollState:
    # By the previous poll's time, so that one poll with a wrong clock raises no alarm.
    silence = _silence(state, min(now, state.last_success_at or now))
    advice = "See whether the page has moved or its stories are now elsewhere." if silence else None
    return replace(
        state,
        last_poll_at=now,
        last_success_at=now,
        failures=0,
        trouble="silent" if silence else None,
        error=silence,
        error_hint=advice,
        error_remedy=advice,
        hold_until=None,
    )


def _silence(state: PollState, now: datetime) -> str | None:
    times = state.post_times
    if len(times) < _POSTS_FOR_A_HABIT:
        return None
    gaps = [later - earlier for earlier, later in pairwise(times)]
    # A source that was already quiet when it was added is given the same time again.
    quiet_since = max(times[-1], (state.last_new_at or state.changed_at or now).timestamp())
    if now.timestamp() - quiet_since < max(_LEAST_SILENCE, 10 * sum(gaps) / len(gaps), 3 * max(gaps)):
        return None
    last_post = datetime.fromtimestamp(times[-1], UTC)
    return f"Nothing new since {last_post:%Y-%m-%d}, far longer than this source usually pauses."
