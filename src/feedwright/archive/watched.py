"""Full text for a watched source: fetched ahead of a poll's transaction, and attached inside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from feedwright.archive.archivist import Archivist
from feedwright.deliver.outlets import STDOUT, route_of
from feedwright.model.article import Record
from feedwright.model.delivery import Channel
from feedwright.model.feed import Item
from feedwright.model.source import Cursor, Source
from feedwright.pipeline.full_text import completed
from feedwright.store import Connection, stories
from feedwright.store.archive import records
from feedwright.store.stories import News
from feedwright.watch.messages import unsent_news
from feedwright.watch.reading import Reading, changes_in


@dataclass(frozen=True, slots=True)
class WatchedArticles:
    """Does nothing for a source without full text."""

    archivist: Archivist
    backfill: int | None

    async def fetch(self, source: Source, reading: Reading, channels: Sequence[Channel]) -> list[Record]:
        """Archive what this poll is about to send or serve, unless that was tried before, and give it uncut."""
        fetched: list[Record] = []
        if self._has_work(source, reading, channels):
            due = await self.archivist.store.read(self._untried, source, reading, channels)
            listed = [sighting.item for sighting in reading.sightings]
            await self.archivist.keep(source, due, listed, lambda record, _: fetched.append(record))
        return fetched

    def attach(
        self,
        connection: Connection,
        source: Source,
        reading: Reading,
        channels: Sequence[Channel],
        fetched: Sequence[Record],
    ) -> None:
        """Give their text to the stored items that the source shows, or that a channel has yet to get."""
        if not self._has_work(source, reading, channels):
            return
        current = stories.on_page(connection, source.id) + self._missed(connection, source, channels)
        stored = {one.id: one.item for one in current}
        with_text = {item["link"] for item in stored.values() if "content" in item}
        archived = [
            record
            for record in records.by_links(connection, [item["link"] for item in stored.values()])
            if not (record.link in with_text and self.archivist.may_be_cut(record))
        ]
        read = {record.link: record for record in (*archived, *fetched) if record.crawled_at}
        for item_id, item in stored.items():
            if record := read.get(item["link"]):
                filled = completed(
                    item, record.content_html, record.published_at, record.image, record.author
                )
                if filled != item:
                    records.replace_item(connection, item_id, filled)

    def _has_work(self, source: Source, reading: Reading, channels: Sequence[Channel]) -> bool:
        own, cursors = source.options.full_text, _cursors(source, channels)
        is_behind = any(cursor is None or cursor.revision < source.state.revision for cursor in cursors)
        is_on = self.archivist.settings.full_text if own is None else own
        return is_on and bool(reading.head or is_behind or self.backfill)

    def _untried(
        self, connection: Connection, source: Source, reading: Reading, channels: Sequence[Channel]
    ) -> list[Item]:
        cursors, now = _cursors(source, channels), self.archivist.clock()
        on_page = changes_in(connection, source, reading, now).on_page if reading.sightings else []
        changes = [change for change in on_page if change.wanted]
        due = [one.item for one in self._missed(connection, source, channels) if one.new_in]
        # A channel is not sent its first poll. A source with no channel is served whole.
        if any(cursors) or not channels:
            due += (change.item for change in changes if change.news == "new")
        stored = stories.on_page(connection, source.id)
        shown = [change.item for change in changes] or [one.item for one in stored]
        for channel, cursor in zip(channels, cursors, strict=True):
            if cursor is None:
                count = (
                    len(shown) if self.backfill is None and channel.destination == STDOUT else self.backfill
                )
                due += shown[-count:] if count else []
            elif self.backfill and cursor.baseline is not None:
                older = {one.item["link"] for one in stored if one.new_in <= cursor.baseline}
                due += [item for item in shown if item["link"] in older][-self.backfill :]
        by_link = {item["link"]: item for item in reversed(due) if len(item["link"]) <= records.LONGEST_LINK}
        sent_whole = {one.item["link"] for one in stored if "content" in one.item}
        tried = {
            record.link
            for record in records.by_links(connection, list(by_link))
            if record.link in sent_whole or not self.archivist.may_be_cut(record)
        }
        return [item for link, item in by_link.items() if link not in tried]

    def _missed(self, connection: Connection, source: Source, channels: Sequence[Channel]) -> list[News]:
        """The news that another poll, such as a crawl's, stored ahead of these channels."""
        cursors, now = set(filter(None, _cursors(source, channels))), self.archivist.clock()
        return [one for cursor in cursors for one in unsent_news(connection, source.id, cursor, now)[0]]


def _cursors(source: Source, channels: Sequence[Channel]) -> list[Cursor | None]:
    return [source.state.cursor_of(route_of(channel)) for channel in channels]
