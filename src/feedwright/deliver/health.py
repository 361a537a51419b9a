"""How each channel fares, and the one alert when it breaks and when it recovers."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from datetime import datetime, timedelta

from feedwright.model.delivery import DeliveryResult, Notice, Route
from feedwright.store import Connection, channels, outbox
from feedwright.store.channels import Health

_PATIENCE = timedelta(minutes=30)
"""A service that is down for less is not worth an alert."""
_NOTED_EVERY = timedelta(seconds=10)
"""A burst of messages that all go through is one success."""


def note_attempt(
    connection: Connection,
    route: Route,
    result: DeliveryResult,
    now: datetime,
    *,
    alerts: Route | None,
    alert_after: int,
) -> None:
    before = channels.health_of(connection, route)
    news = None
    if result.status == "success":
        if not before.failures and before.last_sent_at and abs(now - before.last_sent_at) < _NOTED_EVERY:
            return
        health = Health(last_sent_at=now)
        if before.is_announced:
            news = "works again", "The messages that waited are going out."
    else:
        since = before.failing_since or now
        health = replace(
            before,
            failures=before.failures + 1,
            failing_since=since,
            error=result.detail,
            is_refusing=result.blames_channel,
        )
        lasts = health.failures >= alert_after and (result.status == "terminal" or now - since >= _PATIENCE)
        if (health.is_refusing or lasts) and not before.is_announced and alerts not in (None, route):
            health = replace(health, is_announced=True)
            advice = "Its messages are kept. Mend the channel, then retry them in the outbox."
            news = "does not deliver", f"{result.detail}\n{advice}"
    channels.save_health(connection, route, health)
    if news and alerts:
        key = hashlib.sha256(repr((alerts, route, news, now.isoformat())).encode()).hexdigest()
        notice = Notice(f"The channel '{route.channel}' {news[0]}", news[1], key)
        outbox.enqueue(connection, alerts, [notice], source_id=None, now=now, due_at=now)
