"""Put a source's news and alerts in the outbox, inside the transaction of the poll that found them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import cast

from feedwright.deliver.outlets import STDOUT, route_of
from feedwright.deliver.schedule import digest_time
from feedwright.model.delivery import Channel, DeliveredItem, FeedSummary, ItemMessage, Notice
from feedwright.model.secrets import redact
from feedwright.model.source import Cursor, Source
from feedwright.settings import Settings
from feedwright.settings.reading import find_zone
from feedwright.store import Connection, outbox, stories
from feedwright.store.stories import News
from feedwright.watch.health import Alert

_LONGEST_CATCH_UP = timedelta(days=8)
"""A channel that missed what others stored longer ago than this may have been switched off."""


def unsent_news(
    connection: Connection, source_id: int, cursor: Cursor, now: datetime
) -> tuple[list[News], int]:
    """What a channel has yet to get, and how many new items it has lost its claim to.

    One that is far behind gets what the page still shows, as if nothing else had polled the source.
    """
    news = stories.news_since(connection, source_id, cursor.revision)
    new = [one for one in news if one.new_in > cursor.revision]
    if all(one.is_on_page or now - one.first_seen <= _LONGEST_CATCH_UP for one in new):
        return news, 0
    return [one for one in news if one.is_on_page], sum(not one.is_on_page for one in new)


@dataclass(slots=True)
class Queueing:
    connection: Connection
    source: Source
    """As the poll leaves it."""
    settings: Settings
    now: datetime
    queued: int = 0
    baselines: list[str] = field(default_factory=list)
    """The channels that began here and were sent nothing."""
    passed_over: int = 0
    """The most new items that a channel was too far behind to be sent."""

    def offer_news(self, channel: Channel, backfill: int | None) -> Cursor:
        """Queue what `channel` has not had, with up to `backfill` items from before it began."""
        state = self.source.state
        cursor = state.cursor_of(route_of(channel))
        news: list[News] = []
        if cursor and cursor.revision < state.revision:
            news, passed_over = unsent_news(self.connection, self.source.id, cursor, self.now)
            self.passed_over = max(self.passed_over, passed_over)
        if cursor is None:
            cursor = Cursor(state.revision, baseline=state.revision)
            if backfill is None and channel.destination == STDOUT:
                backfill = state.item_count
            elif not backfill:
                self.baselines.append(channel.name)

        messages, baseline = [], cursor.baseline
        if backfill and baseline is not None:
            older = [
                one for one in stories.on_page(self.connection, self.source.id) if one.new_in <= baseline
            ]
            messages, baseline = [self._message(channel, one) for one in older[-backfill:]], None
        for one in news:
            if one.new_in > cursor.revision:
                messages.append(self._message(channel, one))
            elif self.settings.deliver_updates:
                messages.append(self._update(channel, one))
        if messages:
            zone = find_zone(self.settings.default_timezone)
            self._enqueue(
                channel, messages, digest_time(channel.digest, self.now, zone, self.settings.digest_hour)
            )
        return Cursor(state.revision, baseline)

    def announce(self, channel: Channel, alert: Alert) -> None:
        address = redact(self.source.url)
        key = _key(channel, self.source.slug, alert.headline, self.now.isoformat())
        notice = Notice(f"{self.source.title or address} {alert.headline}", alert.text, key, address)
        self._enqueue(channel, [notice], self.now)

    def _enqueue(
        self, channel: Channel, messages: list[ItemMessage] | list[Notice], due_at: datetime
    ) -> None:
        self.queued += outbox.enqueue(
            self.connection,
            route_of(channel),
            messages,
            source_id=self.source.id,
            now=self.now,
            due_at=due_at,
        )

    def _message(self, channel: Channel, news: News) -> ItemMessage:
        return ItemMessage(cast(DeliveredItem, news.item), self._feed(), _key(channel, self._story(news)))

    def _update(self, channel: Channel, news: News) -> ItemMessage:
        item = cast(DeliveredItem, news.item.copy())
        item["unique_id"] += f"@v{news.version}"
        item["updated"], item["version"] = True, news.version
        return ItemMessage(item, self._feed(), _key(channel, self._story(news), news.version, item["title"]))

    def _story(self, news: News) -> object:
        """The same from every source that lists the story, so that the outbox takes it once."""
        return (self.source.slug, news.id) if news.shared_key is None else news.shared_key

    def _feed(self) -> FeedSummary:
        link = redact(self.source.url)
        feed = self.source.state.feed or FeedSummary(title=link, link=link, description="", language=None)
        title = self.source.name or feed["title"]
        return FeedSummary(
            title=title, link=feed["link"], description=feed["description"], language=feed["language"]
        )


def _key(channel: Channel, *parts: object) -> str:
    return hashlib.sha256(repr((str(route_of(channel)), *parts)).encode()).hexdigest()
