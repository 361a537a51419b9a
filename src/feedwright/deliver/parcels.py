"""What a channel's next attempt sends: one message, a digest, or the document that stands for a digest."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from feedwright.deliver.documents import DigestWriter, queue_document
from feedwright.model.delivery import Channel, Digest, Document, ItemMessage, Message
from feedwright.store import Connection, Store, outbox
from feedwright.store.outbox import QueuedMessage

log = logging.getLogger(__name__)

MOST_ENTRIES = 2000
"""In one digest. They are all in memory, with their texts."""


class Parcel(NamedTuple):
    message: Message
    entries: list[QueuedMessage]
    reached: frozenset[str]
    """The channel's targets that have it already."""
    ready_at: datetime | None
    """When the recipient's rate rule lets it go."""

    @property
    def head(self) -> QueuedMessage:
        return self.entries[0]

    @property
    def ids(self) -> list[int]:
        return [entry.id for entry in self.entries]


@dataclass(frozen=True)
class Queue:
    store: Store
    channel: Channel
    clock: Callable[[], datetime]
    write_digest: DigestWriter | None = None
    source_id: int | None = None
    """Narrows the queue to one source, or with 0 to the messages that have none."""

    async def next_parcel(self, behind: Parcel | None = None) -> Parcel | None:
        skipped = set(behind.ids if behind else ())
        while isinstance(found := await self.store.read(self._look, skipped), list):
            await self._pack(found)
        return found

    def _look(self, connection: Connection, skipped: set[int]) -> Parcel | list[QueuedMessage] | None:
        """A list holds items that must be packed first. One call, since each waits its turn behind polls."""

        def due(limit: int, batch: str | None = None) -> list[QueuedMessage]:
            route, now = self.channel.route, self.clock()
            return outbox.due_messages(connection, route, now, limit, source_id=self.source_id, batch=batch)

        head = next((entry for entry in due(len(skipped) + 1) if entry.id not in skipped), None)
        if head is None:
            return None
        message: Message = head.message
        entries = [head]
        if self.channel.digest and isinstance(message, ItemMessage):
            if head.batch is None:
                return [entry for entry in due(len(skipped) + MOST_ENTRIES) if entry.batch is None]
            entries = due(MOST_ENTRIES, head.batch) or entries
            message = _digest(entries)
        reached = outbox.reached(connection, head.id)
        return Parcel(message, entries, reached, outbox.ready_at(connection, self.channel.destination))

    async def _pack(self, loose: list[QueuedMessage]) -> None:
        """Fix which items travel together before any attempt, so that a retry has the same key."""
        matches = [
            one for one in loose if isinstance(one.message, ItemMessage) and "match" in one.message.item
        ]
        document = await self._document_for(matches)

        def pack(connection: Connection) -> None:
            rest = {entry.message.idempotency_key: entry for entry in loose}
            if document:
                queue_document(connection, self.channel, document, matches[0].due_at)
                ids = [rest.pop(entry.message.idempotency_key).id for entry in matches]
                outbox.finish(connection, ids, "sent", self.clock())
            for digest in self.channel.pack(_digest(list(rest.values())).entries):
                members = [rest[message.idempotency_key].id for message in digest.entries]
                outbox.join_batch(connection, members, digest.idempotency_key)

        await self.store.write(pack)

    async def _document_for(self, matches: list[QueuedMessage]) -> Document | None:
        if not (matches and self.write_digest and self.channel.digest == "daily"):
            return None
        try:
            document = await self.write_digest(self.channel, matches)
        except Exception as error:  # Else one briefing would stop the channel for good.
            log.debug("Writing the digest raised:", exc_info=True)
            log.warning(
                "%s gets a plain digest: %s in its briefing.", self.channel.name, type(error).__name__
            )
            return None
        return document and replace(document, idempotency_key=_digest(matches).idempotency_key)


def _digest(entries: list[QueuedMessage]) -> Digest:
    return Digest(tuple(entry.message for entry in entries if isinstance(entry.message, ItemMessage)))
