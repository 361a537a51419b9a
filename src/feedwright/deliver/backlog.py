"""Look at the messages that have not gone out, and retry or drop them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime

from feedwright.model.delivery import ItemMessage
from feedwright.model.errors import InputError
from feedwright.store import Connection, outbox
from feedwright.store.outbox import QueuedMessage

_SHOWN = ("id", "status", "channel", "destination", "title", "created_at", "due_at", "attempts", "retry_at")


class UnknownMessageError(InputError):
    code = "no_such_message"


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
        "link": message.item["link"] if isinstance(message, ItemMessage) else message.link,
        "error": entry.error,
    }


def retry(connection: Connection, ids: Sequence[int], channel: str | None = None) -> int:
    """With no ids, all of them. Gives their number."""
    return outbox.requeue(connection, [entry.id for entry in choose_messages(connection, ids, channel)])


def drop(connection: Connection, message_id: int) -> None:
    (entry,) = choose_messages(connection, [message_id])
    outbox.finish(connection, [entry.id], "dropped", datetime.now(UTC))
