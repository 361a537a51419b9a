"""A source's health after a poll, and the alerts that a change in it deserves."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from feedwright.model.source import PollState, Trouble

_POSTS_FOR_A_HABIT = 5
_LEAST_SILENCE = 5 * 86400
"""Longer than a holiday weekend, over which even a busy source may rest."""
_HEADLINES: dict[Trouble, str] = {
    "failing": "keeps failing",
    "challenge": "shows a challenge page",
    "empty": "has gone empty",
    "gone": "is gone",
    "silent": "has fallen silent",
}


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a poll gave no items."""

    trouble: Trouble
    message: str
    hint: str = ""
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Alert:
    headline: str
    """Follows the source's name."""
    text: str


def after_fault(state: PollState, fault: Fault, now: datetime) -> PollState:
    return replace(
        state,
        last_poll_at=now,
        failures=state.failures + 1,
        trouble=fault.trouble,
        error=fault.message,
        error_hint=fault.hint or None,
        hold_until=now + timedelta(seconds=fault.retry_after) if fault.retry_after else None,
    )


def after_success(state: PollState, now: datetime) -> PollState:
    silence = _silence(state, now)
    return replace(
        state,
        last_poll_at=now,
        last_success_at=now,
        failures=0,
        trouble="silent" if silence else None,
        error=silence,
        error_hint="See whether the page has moved or its stories are now elsewhere." if silence else None,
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


def due_alert(state: PollState, after_failures: int) -> tuple[PollState, Alert | None]:
    """The alert that `state` calls for, and the state that records it as given."""
    trouble = state.trouble
    if trouble is None:
        if state.alerted is None:
            return state, None
        text = "It has posted again." if state.alerted == "silent" else "It is read without trouble again."
        return replace(state, alerted=None), Alert("has recovered", text)

    confirmed = trouble in ("gone", "silent") or state.failures >= after_failures
    # One outage is one alert, even if it changes its form. Only its turning final is worth another.
    unannounced = state.alerted in (None, "silent") or trouble in ("gone", "silent")
    if not confirmed or not unannounced or trouble == state.alerted:
        return state, None
    text = f"{state.error} {state.error_hint or ''}".strip()
    return replace(state, alerted=trouble), Alert(_HEADLINES[trouble], text)


def held_back_alert(count: int, slug: str) -> Alert:
    text = f"Older items, recorded and not sent: {count}. List them with: feedwright history {slug}"
    return Alert("has items that were not sent", text)
