"""Send a briefing: on request, or in place of a daily digest."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime

from feedwright.deliver.documents import DigestWriter, queue_document
from feedwright.deliver.outlets import DeliveryError
from feedwright.deliver.sender import Sender
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.delivery import Channel, Document
from feedwright.settings import Settings
from feedwright.settings.reading import find_zone
from feedwright.store import Store
from feedwright.store.outbox import QueuedMessage
from feedwright.topics.briefing import Briefing, digest_briefing
from feedwright.topics.documents import to_document
from feedwright.topics.language_model import LanguageModel


def digest_writer(store: Store, settings: Settings, fetcher: Fetcher) -> DigestWriter:
    async def write(_: Channel, entries: Sequence[QueuedMessage]) -> Document:
        briefing = await digest_briefing(store, entries, LanguageModel.of(settings, fetcher))
        return to_document(briefing, find_zone(settings.default_timezone))

    return write


async def send_briefing(
    store: Store, settings: Settings, fetcher: Fetcher, briefing: Briefing, channel: Channel
) -> bool:
    """Through the outbox, where it stays after a failure. False if it is left to a running watcher."""
    document = to_document(briefing, find_zone(settings.default_timezone))
    await store.write(queue_document, channel, document, datetime.now(UTC))
    sender = Sender(store, channel, settings, scope=(), write_digest=digest_writer(store, settings, fetcher))
    report = await sender.deliver(eager=True)
    if report.parked or report.state in ("failed", "refused"):
        raise DeliveryError(
            f"Channel '{channel.name}' did not take the briefing: {report.problem}",
            "It stays in the outbox. Mend the cause, then run: feedwright outbox retry",
        )
    return report.state == "empty"
