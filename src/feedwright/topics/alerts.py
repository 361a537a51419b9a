"""Archive the stories that have arrived, hold them against their topics, and queue each match once."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple, cast

from feedwright.archive.selection import query_of
from feedwright.archive.snippets import matching_sentence
from feedwright.article.boilerplate import STORIES_TO_REMEMBER
from feedwright.deliver.outlets import Outlets
from feedwright.deliver.schedule import digest_time
from feedwright.model.article import Record
from feedwright.model.delivery import DeliveredItem, DigestSchedule, ItemMessage, Match, Route
from feedwright.model.errors import FeedwrightError, InputError, MissingExtraError
from feedwright.model.feed import FeedSummary
from feedwright.model.fetch_errors import HostBusyError
from feedwright.model.source import Source
from feedwright.model.story import TEXT_WAIT, link_of_entry
from feedwright.model.topic import Topic
from feedwright.query.matching import StoryText
from feedwright.settings.reading import find_zone
from feedwright.store import Connection, arrivals, outbox, sources, topics
from feedwright.store.archive import records
from feedwright.store.arrivals import Arrival
from feedwright.watch.archivist import Archivist
from feedwright.watch.head import public_head
from feedwright.watch.matching import digest
from feedwright.watch.texts import is_passing, read_stories

log = logging.getLogger(__name__)

_RETRY_WAITS = (timedelta(minutes=15), timedelta(hours=1), arrivals.LONGEST_WAIT)
_BUSY_WAIT = timedelta(minutes=1)
_PAGE_FIELDS = ("content", "author")


@dataclass(slots=True)
class _Story:
    arrival: Arrival
    topics: list[Topic]
    """Those that it is held against."""
    record: Record
    """As the feed gave it, until its page is read."""
    has_page: bool
    failure: FeedwrightError | None = None

    @property
    def wants_page(self) -> bool:
        return self.has_page and any(topic.entry.full_text for topic in self.topics)

    @property
    def key(self) -> int:
        shared = self.arrival.news.shared_key
        return digest(self.record.link) if shared is None else shared

    def is_awaited(self, now: datetime) -> bool:
        """Its page has not failed, but its host has had no turn for it yet."""
        return isinstance(self.failure, HostBusyError) and now - self.arrival.news.first_seen < TEXT_WAIT


class _Found(NamedTuple):
    story: _Story
    topic: Topic
    sentence: str


class Taken(NamedTuple):
    queued: int = 0
    has_more: bool = False


class Alerts:
    def __init__(self, archivist: Archivist, outlets: Outlets) -> None:
        self._archivist, self._outlets = archivist, outlets
        self._store, self._clock = archivist.store, archivist.clock

    async def take_batch(self, source_id: int, *, is_last_look: bool = False) -> Taken:
        """Deal with some of a source's arrivals.

        A batch that is repeated, after a crash or by another process, queues nothing twice.
        """
        source, batch = await self._store.read(self._due, source_id, is_last_look)
        if not (source and batch):
            return Taken()
        if wanted := [story for story in batch if story.wants_page]:
            await self._read_pages(source, wanted)
        if any(topic.entry.channels for story in batch for topic in story.topics):
            await self._outlets.refresh()
        found = await asyncio.to_thread(self._judge, batch)
        queued = await self._store.write(self._settle, source, batch, found)
        return Taken(queued, has_more=len(batch) == STORIES_TO_REMEMBER)

    def _due(
        self, connection: Connection, source_id: int, is_last_look: bool
    ) -> tuple[Source | None, list[_Story]]:
        due = arrivals.due(
            connection, source_id, self._clock(), STORIES_TO_REMEMBER, is_last_look=is_last_look
        )
        if not (due and (source := sources.get_source(connection, source_id))):
            return None, []
        known = topics.all_topics(connection)
        doubtful = [one.news.item["link"] for one in due if one.news.shared_key is None]
        repeated = arrivals.repeated_links(connection, source_id, doubtful)
        lists = {source.url, source.state.page_url, source.state.feed and source.state.feed["link"]}
        batch = []
        for arrival in due:
            item = arrival.news.for_archive
            link = item["link"]
            has_page = link not in repeated and link.partition("#")[0] not in lists
            record = self._archivist.record(source, item, None)
            if link in repeated or link in lists:
                record = replace(record, link=link_of_entry(item))
            batch.append(_Story(arrival, _judges(arrival, known), record, has_page))
        return source, batch

    async def _read_pages(self, source: Source, stories: Sequence[_Story]) -> None:
        items = [story.arrival.news.for_archive for story in stories]
        try:
            read, failures = await read_stories(self._archivist, source, items)
        except (InputError, MissingExtraError) as error:
            log.error("%s: %s", source.label, error.message, extra={"code": error.code, "hint": error.hint})
            return
        for story, item in zip(stories, items, strict=True):
            story.failure = failures.get(item["link"])
            if (record := read.get(item["link"])) and record.crawled_at:
                # Another source may have had it archived, under another headline.
                title, teaser = item["title"] or record.title, item["description"] or record.summary
                story.record = replace(record, title=title, summary=teaser)

    def _judge(self, batch: Sequence[_Story]) -> list[_Found]:
        found, now = [], self._clock()
        for story in batch:
            text, is_awaited = StoryText.of_record(story.record), story.is_awaited(now)
            for topic in story.topics:
                query = query_of(topic.entry)
                if text.verdict(query, _PAGE_FIELDS if is_awaited else ()):
                    sentence = matching_sentence(text, query) if topic.entry.channels else None
                    found.append(_Found(story, topic, sentence.text if sentence else ""))
        return found

    def _settle(
        self, connection: Connection, source: Source, batch: Sequence[_Story], found: list[_Found]
    ) -> int:
        """One transaction: the records that no page gave, the matches, their messages, and the batch's end."""
        now = self._clock()
        if sources.get_source(connection, source.id, lock=True) is None:
            return 0
        keepable = {
            one.record.link: one.record for one in batch if len(one.record.link) <= records.LONGEST_LINK
        }
        ids = records.ids_of(connection, list(keepable))
        if missing := sorted(keepable.keys() - ids.keys()):
            for link in missing:
                records.save(connection, self._archivist.cut(keepable[link]), counts_as_attempt=False)
            ids |= records.ids_of(connection, missing)
        queued = self._queue(connection, source, _unsent(connection, found, ids, now), now)
        finished = []
        for story in batch:
            item_id, tries = story.arrival.news.id, story.arrival.tries
            if story.is_awaited(now):
                arrivals.put_off(connection, item_id, max(tries, 1), now + _BUSY_WAIT)
            elif story.failure and is_passing(story.failure) and tries < len(_RETRY_WAITS):
                arrivals.put_off(connection, item_id, tries + 1, now + _RETRY_WAITS[tries])
            else:
                finished.append(item_id)
        arrivals.finish(connection, finished)
        return queued

    def _queue(self, connection: Connection, source: Source, found: Sequence[_Found], now: datetime) -> int:
        if not (names := dict.fromkeys(name for one in found for name in one.topic.entry.channels)):
            return 0
        head, settings, queued = public_head(source), self._archivist.settings, 0
        feed = FeedSummary(
            title=head["title"], link=head["link"], description=head["description"], language=head["language"]
        )
        for name in names:
            route, schedule = self._route(name)
            messages = [_message(one, feed, route) for one in found if name in one.topic.entry.channels]
            due_at = digest_time(schedule, now, find_zone(settings.default_timezone), settings.digest_hour)
            queued += outbox.enqueue(connection, route, messages, source_id=source.id, now=now, due_at=due_at)
        return queued

    def _route(self, name: str) -> tuple[Route, DigestSchedule | None]:
        """The messages of a channel that cannot be built wait in the outbox until it is mended."""
        try:
            channel = self._outlets.get(name)
        except FeedwrightError as error:
            log.error(
                "A topic's matches wait: %s", error.message, extra={"code": error.code, "hint": error.hint}
            )
            return self._outlets.route_for(name), None
        return channel.route, channel.digest


def _judges(arrival: Arrival, known: Sequence[Topic]) -> list[Topic]:
    """On a later try the story is old to a topic that has been edited since it came."""
    revisions = arrival.topics
    return [
        topic
        for topic in known
        if topic.id in revisions and (not arrival.tries or revisions[topic.id] == topic.revision)
    ]


def _unsent(
    connection: Connection, found: list[_Found], ids: Mapping[str, int], now: datetime
) -> list[_Found]:
    """Record the matches, and give the new ones. One that the archive will not hold is left to the outbox's key."""
    still_there = topics.keep_topics(connection, {one.topic.id for one in found}) if found else ()
    found = [one for one in found if one.topic.id in still_there]
    rows = [(one.topic.id, one.story.key, ids.get(one.story.record.link, 0)) for one in found]
    new = set(topics.add_matches(connection, [row for row in rows if row[2]], now))
    return [one for one, row in zip(found, rows, strict=True) if row in new or not row[2]]


def _message(found: _Found, feed: FeedSummary, route: Route) -> ItemMessage:
    story, topic, sentence = found
    item = cast(DeliveredItem, story.arrival.news.item.copy())
    item["match"] = Match(topic=topic.name, outlet=feed["title"], sentence=sentence)
    return ItemMessage(
        item, feed, hashlib.sha256(repr((str(route), topic.slug, story.key)).encode()).hexdigest()
    )
