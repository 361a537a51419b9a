"""What is handed to a delivery channel, what comes back, and what a channel promises."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, Protocol

from feedwright.model.feed import FeedSummary, Item

DeliveryStatus = Literal["success", "retryable", "terminal"]
DigestSchedule = Literal["poll", "hourly", "daily"]
"""When waiting items go out together. "poll" is at once, with whatever a poll brought."""


class DeliveredItem(Item):
    """An item on its way out. An edit has `updated` and `version`, and its id ends in `@vN`."""

    updated: NotRequired[bool]
    version: NotRequired[int]


@dataclass(frozen=True)
class ItemMessage:
    """One item. This is also the payload that plugin channels receive."""

    item: DeliveredItem
    feed: FeedSummary
    idempotency_key: str
    """64 hex digits, the same on every attempt."""


@dataclass(frozen=True)
class Digest:
    """Items that go out as one message, oldest first. `Channel.pack` makes digests that fit."""

    entries: tuple[ItemMessage, ...]

    @property
    def idempotency_key(self) -> str:
        """The same for the same entries, so a retry must keep them together."""
        keys = " ".join(entry.idempotency_key for entry in self.entries)
        return hashlib.sha256(keys.encode()).hexdigest()


@dataclass(frozen=True)
class Notice:
    """Plain words from Feedwright itself: an alert, a recovery or a test."""

    title: str
    text: str
    idempotency_key: str
    link: str | None = None


Message = ItemMessage | Digest | Notice


@dataclass(frozen=True)
class DeliveryResult:
    """The outcome of one attempt. `detail` holds no secret, so it may be stored and shown."""

    status: DeliveryStatus
    detail: str = ""
    retry_after: float | None = None
    """Seconds in which the service wants no further message. A success can carry it too."""


class Channel(Protocol):
    """One destination. Retries, pacing and the digest's clock are the outbox's work."""

    @property
    def name(self) -> str:
        """What `--channel` calls it."""

    @property
    def destination(self) -> str:
        """Names the recipient: the same across runs and renamings, and free of secrets."""

    @property
    def min_interval(self) -> float:
        """Seconds that the service's rate rule demands between two sends to `destination`."""

    @property
    def digest(self) -> DigestSchedule | None:
        """None sends each item by itself. Otherwise waiting items go through `pack`."""

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        """Split `entries` into digests that each fit one `send`. Every entry is in exactly one."""

    async def send(self, message: Message) -> DeliveryResult:
        """Make one attempt. A fault of the service or the network is a result, never an exception."""
