"""Look at the messages that have not gone out, and retry or drop them."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import Sender, SendReport
from feedwright.model.delivery import STDOUT, ItemMessage, Route
from feedwright.model.errors import InputError
from feedwright.settings import Settings
from feedwright.store import Connection, Store, channels, outbox
from feedwright.store.outbox import QueuedMessage

REQUEST_PATIENCE = 10.0
"""Seconds for which a request to the server sends."""
_SHOWN = ("id", "status", "channel", "source", "title", "created_at", "due_at", "attempts", "retry_at")


class UnknownMessageError(InputError):
    code = "no_such_message"


@dataclass(frozen=True, slots=True, kw_only=True)
class Retried:
    queued: int
    sent: int
    reasons: list[str]
    """For each channel that has not taken all of its messages, a sentence that says why."""
    has_failed: bool
    """An attempt was made, and failed."""


def choose_messages(
    connection: Connection, ids: Sequence[int], channel: str | None = None
) -> list[QueuedMessage]:
    """The pending and parked messages with these ids, or all if none is given."""
    entries = outbox.list_messages(connection, channel=channel)
    if missing := set(ids) - {entry.id for entry in entries}:
        raise UnknownMessageError(f"No message {min(missing)} is waiting.", "See: feedwright outbox list")
    wanted = set(ids)
    return [entry for entry in entries if entry.id in wanted] if wanted else entries


def describe_message(entry: QueuedMessage) -> dict[str, object]:
    message = entry.message
    return {name: getattr(entry, name) for name in _SHOWN} | {
        "destination": entry.recipient,
        "link": message.item["link"] if isinstance(message, ItemMessage) else message.link,
        "error": entry.error,
    }


async def retry(
    store: Store,
    outlets: Outlets,
    settings: Settings,
    ids: Sequence[int] = (),
    channel: str | None = None,
    *,
    target: Route | None = None,
    patience: float | None = None,
) -> Retried:
    """Send messages now, all of them if no id is given. `target` sends them to another channel.

    After `patience` seconds the rest is left to whatever else delivers.
    """
    await outlets.refresh()
    chosen = await store.write(_reopen, outlets, ids, channel, target)
    stopping = asyncio.Event()
    if patience is not None:
        asyncio.get_running_loop().call_later(patience, stopping.set)

    async def send(route: Route) -> SendReport | None:
        if route.destination == STDOUT or not (found := outlets.for_route(route)):
            return None
        alerts, writer = outlets.alerts, outlets.write_digest
        sender = Sender(
            store,
            found,
            settings,
            stopping=stopping,
            alerts=alerts.route if alerts else None,
            write_digest=writer,
        )
        return await sender.deliver(eager=True)

    routes = list(dict.fromkeys(chosen.values()))
    reports = dict(zip(routes, await asyncio.gather(*map(send, routes)), strict=True))
    left = [entry for entry in await store.read(outbox.list_messages) if entry.id in chosen]
    return Retried(
        queued=len(chosen),
        sent=len(chosen) - len(left),
        reasons=[_why_not(route, reports.get(route)) for route in dict.fromkeys(one.route for one in left)],
        has_failed=any(report and report.problem for report in reports.values()),
    )


def _reopen(
    connection: Connection, outlets: Outlets, ids: Sequence[int], channel: str | None, target: Route | None
) -> dict[int, Route]:
    """A digest's time is cut short only for messages that are named, and a service's own wait never."""
    entries, now = choose_messages(connection, ids, channel), datetime.now(UTC)
    outbox.requeue(connection, [entry.id for entry in entries], target)
    outbox.make_due(connection, [entry.id for entry in entries if ids and entry.due_at > now], now)
    for route in {target or entry.route for entry in entries}:
        if channels.health_of(connection, route).is_refusing and (found := outlets.for_route(route)):
            outbox.set_ready_at(connection, found.destination, now)
    return {entry.id: target or entry.route for entry in entries}


def _why_not(route: Route, report: SendReport | None) -> str:
    name = route.channel
    if route.destination == STDOUT:
        return f"The messages for {name} are printed by the next run that watches their sources."
    if report is None:
        return f"The settings do not describe {route.label}, so only a run that names it can send there."
    if report.problem:
        return f"{name} did not take them: {report.problem}"
    if report.state == "busy":
        return f"Another process is sending to {name}, and takes them in their turn."
    if report.state == "empty":
        return f"{name} gets them with its next digest."
    if report.wait:
        return f"{name} takes no message for another {report.wait:.0f} seconds. They stay queued."
    return f"The rest follow at the pace that {name} allows."


def drop(connection: Connection, message_id: int) -> None:
    (entry,) = choose_messages(connection, [message_id])
    outbox.finish(connection, [entry.id], "dropped", datetime.now(UTC))
