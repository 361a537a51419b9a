"""Put a source's news and alerts in the outbox, inside the transaction of the poll that found them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import cast

from feedwright.deliver.outlets import STDOUT
from feedwright.deliver.schedule import digest_time
from feedwright.model.delivery import Channel, DeliveredItem, ItemMessage, Notice
from feedwright.model.feed import FeedSummary
from feedwright.model.source import Cursor, PollState, Source
from feedwright.pipeline.definition import has_full_text, source_filter
from feedwright.pipeline.history import verdict
from feedwright.settings import Settings
from feedwright.settings.reading import find_zone
from feedwright.store import Connection, outbox, stories
from feedwright.store.stories import News
from feedwright.watch.alerts import Alert
from feedwright.watch.head import public_head

_ADDRESS = re.compile(r"(https?://)(?:[^\s/]*@)?([^\s/?#]+)(?:[/?#]\S*[^\s.,])?")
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


@dataclass(frozen=True, slots=True)
class Offer:
    """What one channel has yet to get of a source, before the filters."""

    cursor: Cursor | None
    backfill: Sequence[News]
    """Items from before the channel began."""
    is_backfilled: bool
    news: Sequence[News]
    passed_over: int

    @classmethod
    def of(
        cls, connection: Connection, source: Source, channel: Channel, backfill: int | None, now: datetime
    ) -> Offer:
        state = source.state
        cursor = state.cursor_of(channel.route)
        is_behind = cursor and cursor.revision < state.revision
        news, passed_over = (
            unsent_news(connection, source.id, cursor, now) if cursor and is_behind else ([], 0)
        )
        if cursor is None and backfill is None and channel.destination == STDOUT:
            backfill = state.item_count
        baseline = cursor.baseline if cursor else state.revision
        if not backfill or baseline is None:
            return cls(cursor, (), False, news, passed_over)
        older = [one for one in stories.on_page(connection, source.id) if one.new_in <= baseline]
        return cls(cursor, older[-backfill:], True, news, passed_over)


@dataclass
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

    def offer_all(self, channels: Sequence[Channel], backfill: int | None) -> PollState:
        """Queue each channel's news, with up to `backfill` items from before it began. Gives the new state."""
        state = self.source.state
        cursors = {str(one.route): cursor for one in channels if (cursor := self._offer(one, backfill))}
        return replace(state, cursors=state.cursors | cursors)

    def _offer(self, channel: Channel, backfill: int | None) -> Cursor | None:
        """Queue what `channel` has not had, and give its new cursor.

        The cursor stays behind an item that waits for its text. The outbox takes each message only once, so
        those after it can go now and be offered again.
        """
        state = self.source.state
        offer = Offer.of(self.connection, self.source, channel, backfill, self.now)
        if any(self._verdict(one) is None for one in offer.backfill):
            return offer.cursor
        self.passed_over = max(self.passed_over, offer.passed_over)
        cursor = offer.cursor or Cursor(state.revision, baseline=state.revision)
        if offer.cursor is None and not backfill and channel.destination != STDOUT:
            self.baselines.append(channel.name)

        messages = [self._message(channel, one) for one in offer.backfill if self._verdict(one)]
        is_waiting = False
        for one in offer.news:
            is_new = one.new_in > cursor.revision
            if is_new or self.settings.deliver_updates:
                is_wanted = self._verdict(one)
                is_waiting |= is_wanted is None
                if is_wanted:
                    messages.append(self._message(channel, one) if is_new else self._update(channel, one))
        if messages:
            zone = find_zone(self.settings.default_timezone)
            due_at = digest_time(channel.digest, self.now, zone, self.settings.digest_hour)
            self._enqueue(channel, messages, due_at)
        baseline = None if offer.is_backfilled else cursor.baseline
        return Cursor(cursor.revision if is_waiting else state.revision, baseline)

    def _verdict(self, news: News) -> bool | None:
        """Whether the item is sent. None while it waits for its text."""
        options = self.source.options
        text = news.text if has_full_text(options, self.settings) else None
        if text and not text.tries and text.is_awaited(self.now):
            return None
        return verdict(source_filter(options).in_language(self._feed["language"]), news.item, text, self.now)

    def announce(self, channel: Channel, alert: Alert) -> None:
        # An error names the address that was polled, any part of which but the host may be a secret.
        text = _ADDRESS.sub(r"\1\2", alert.text)
        key = _key(channel, self.source.slug, alert.headline, self.now.date() if alert.daily else self.now)
        link = None if alert.subject else self._feed["link"]
        notice = Notice(f"{alert.subject or self._feed['title']} {alert.headline}", text, key, link)
        self._enqueue(channel, [notice], self.now)

    def _enqueue(
        self, channel: Channel, messages: list[ItemMessage] | list[Notice], due_at: datetime
    ) -> None:
        self.queued += outbox.enqueue(
            self.connection,
            channel.route,
            messages,
            source_id=self.source.id,
            now=self.now,
            due_at=due_at,
        )

    def _message(self, channel: Channel, news: News) -> ItemMessage:
        return ItemMessage(cast(DeliveredItem, news.item), self._feed, _key(channel, self._story(news)))

    def _update(self, channel: Channel, news: News) -> ItemMessage:
        item = cast(DeliveredItem, news.item.copy())
        item["unique_id"] += f"@v{news.version}"
        item["updated"], item["version"] = True, news.version
        return ItemMessage(item, self._feed, _key(channel, self._story(news), news.version, item["title"]))

    def _story(self, news: News) -> object:
        """The same from every source that lists the story, so that the outbox takes it once."""
        return (self.source.slug, news.id) if news.shared_key is None else news.shared_key

    @cached_property
    def _feed(self) -> FeedSummary:
        """What others may be told of the source, which is never the address of a feed."""
        head = public_head(self.source)
        return FeedSummary(
            title=head["title"], link=head["link"], description=head["description"], language=head["language"]
        )


def _key(channel: Channel, *parts: object) -> str:
    return hashlib.sha256(repr((str(channel.route), *parts)).encode()).hexdigest()
