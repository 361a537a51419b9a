"""Queue a whole document, such as a briefing, for a channel."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime

from feedwright.model.delivery import Channel, Document
from feedwright.store import Connection, outbox
from feedwright.store.outbox import QueuedMessage

DigestWriter = Callable[[Channel, Sequence[QueuedMessage]], Awaitable[Document | None]]
"""Gives the document that stands for a daily digest's topic matches, or None to send them as they are."""


def queue_document(connection: Connection, channel: Channel, document: Document, due_at: datetime) -> int:
    """Each part that the channel needs is a message of its own, so a retry repeats none. Counts them."""
    parts = channel.split(document)
    return outbox.enqueue(connection, channel.route, parts, source_id=None, now=due_at, due_at=due_at)
