"""What is handed to a delivery channel, what comes back, and what a channel promises."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, NotRequired, Protocol, TypedDict

from feedwright.model.feed import FeedSummary, Item

DeliveryStatus = Literal["success", "retryable", "terminal"]
DigestSchedule = Literal["poll", "hourly", "daily"]
"""When waiting items go out together. "poll" is at once, with whatever a poll brought."""

STDOUT = "stdout"
NAMED = "named"


class Route(NamedTuple):
    """Which channel a cursor, a message or an idempotency key belongs to.

    One that flags give is another channel under another recipient. One that is named in the settings or the
    store has a `destination` that never changes: `NAMED`, or the recipient that release 0.1.0 keyed it by.
    """

    channel: str
    destination: str

    def __str__(self) -> str:
        return f"{self.channel} {self.destination}"

    @property
    def label(self) -> str:
        return self.channel if self.destination == NAMED else f"{self.channel} ({self.destination})"


class Match(TypedDict):
    """Why a topic sends an item."""

    topic: str
    outlet: str
    sentence: str


class DeliveredItem(Item):
    """An item on its way out. An edit has `updated` and `version`, and its id ends in `@vN`."""

    updated: NotRequired[bool]
    version: NotRequired[int]
    match: NotRequired[Match]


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


@dataclass(frozen=True)
class Document(Notice):
    """A whole text, such as a briefing. `title` is its subject."""

    html: str = ""
    """The same as a page of HTML, for mail. Its maker has escaped what came from outside."""


Message = ItemMessage | Digest | Notice


@dataclass(frozen=True)
class DeliveryResult:
    """The outcome of one attempt. `detail` holds no secret, so it may be stored and shown."""

    status: DeliveryStatus
    detail: str = ""
    retry_after: float | None = None
    """Seconds in which the service wants no further message. A success can carry it too."""
    blame: Literal["message", "channel", "either"] = "message"
    """Whose fault a terminal result is. A channel that is at fault rests, and keeps its queue."""
    reached: frozenset[str] = frozenset()
    """Where a channel has several targets and some failed: those that have the message."""

    @property
    def blames_channel(self) -> bool:
        return self.status == "terminal" and self.blame != "message"


class Channel(Protocol):
    """One destination. Retries, pacing and the digest's clock are the outbox's work."""

    route: Route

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

    def split(self, document: Document) -> list[Document]:
        """`document` in parts that each fit one `send`."""

    async def send(self, message: Message, reached: Collection[str] = ()) -> DeliveryResult:
        """Make one attempt, at all targets but `reached`. A fault is a result, never an exception."""
