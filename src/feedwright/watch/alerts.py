"""What the alert channel hears after a poll: each trouble once, and an outage of many sources as one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from feedwright.model.addresses import host_of
from feedwright.model.source import PollState, Source, Trouble
from feedwright.store import Connection, outages
from feedwright.store.outages import EVERYWHERE

_FEWEST_IN_OUTAGE = 4
_HEADLINES: dict[Trouble, str] = {
    "failing": "keeps failing",
    "challenge": "shows a challenge page",
    "empty": "has gone empty",
    "replaced": "shows another site's page",
    "gone": "is gone",
    "silent": "has fallen silent",
}


@dataclass(frozen=True, slots=True)
class Alert:
    headline: str
    """Follows the subject."""
    text: str
    subject: str | None = None
    """None for the source that was polled."""
    daily: bool = False
    """Its cause may return at every poll, so it is sent once a day."""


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


def health_alerts(
    connection: Connection, source: Source, state: PollState, after_failures: int, now: datetime
) -> tuple[PollState, list[Alert]]:
    """For the poll that has taken `source` to `state`, which must be stored already.

    A source that fails with most others gets no alert of its own, unless it still fails when they are back.
    """
    announced, alert = due_alert(state, after_failures)
    if alert and state.failures and (shared := _shared_outage(connection, source, state, now)) is not None:
        return state, shared
    ended = _ended_outages(connection, source) if source.state.failures and not state.failures else []
    return announced, [*ended, alert] if alert else ended


def _shared_outage(
    connection: Connection, source: Source, state: PollState, now: datetime
) -> list[Alert] | None:
    """None if the trouble is the source's own."""
    host, began = host_of(source.url), state.last_success_at
    known = outages.announced(connection, host)
    if began and any(began <= since for since in known.values()):
        return []
    for scope in (EVERYWHERE, host):
        failing, polled = outages.count_failing(connection, scope, began or now - timedelta(days=1))
        if failing >= _FEWEST_IN_OUTAGE and 3 * failing >= 2 * polled:
            if began and scope in known:  # This source has been read since, so that was another outage.
                outages.end(connection, scope, known[scope])
            advice = "Check this machine's connection. " if scope == EVERYWHERE else ""
            text = f"{failing} so far. {advice}One of them says: {state.error}"
            alert = Alert("keep failing", text, _sources_of(scope))
            return [alert] if outages.begin(connection, scope, now) else []
    return None


def _ended_outages(connection: Connection, source: Source) -> list[Alert]:
    alerts = []
    for scope, since in outages.announced(connection, host_of(source.url)).items():
        failing, polled = outages.count_failing(connection, scope, since)
        if 2 * failing <= polled and outages.end(connection, scope, since):
            text = "Any that goes on failing gets an alert of its own."
            alerts.append(Alert("have recovered", text, _sources_of(scope)))
    return alerts


def _sources_of(scope: str) -> str:
    return "Most sources" if scope == EVERYWHERE else f"Most sources on {scope}"


def held_back_alert(count: int, slug: str) -> Alert:
    text = f"Older items, recorded and not sent: {count}. List them with: feedwright history {slug}"
    return Alert("has items that were not sent", text)


def gap_alert(cause: str) -> Alert:
    return Alert("may have stories that were missed", f"No known story was reached. {cause}", daily=True)
