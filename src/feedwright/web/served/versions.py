"""A served feed as it stands now: first a cheap stamp, and its items only if that has changed."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import md5

from feedwright.archive.selection import topic_scope
from feedwright.formats.view import address_id
from feedwright.model.article import Scope
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.feed import Feed, Item, ItemSource, empty_feed
from feedwright.model.source import PollState
from feedwright.model.topic import Topic
from feedwright.pipeline.history import dated, newest_wanted
from feedwright.pipeline.merge import merge_feeds
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.store import Connection, Store, sources, timeline, topics
from feedwright.store.archive import finding
from feedwright.store.timeline import Mark
from feedwright.topics.feed import topic_items
from feedwright.watch.head import public_head, source_cover
from feedwright.watch.sources import UnknownSourceError
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.refresh import BusyError, Refreshed, Refresher, ServedAddress, is_due

_UNKNOWN_FEED = "There is no feed at this address."


class SourceFailedError(FeedwrightError):
    code = "source_failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedVersion:
    """Two that are equal give the same feed."""

    head: Feed
    """Without items."""
    source_ids: tuple[int, ...] = ()
    tag: str | None = None
    topic: Topic | None = None
    joined: bool = False
    stamp: object = None
    changed_at: datetime | None = None
    """None where that cannot be told, as for a tag, whose sources come and go."""
    stale: bool = False
    marks: dict[int, Mark] = field(default_factory=dict, compare=False)
    """Empty where they do not tell whether it still stands: for a tag, and while a poll is under way."""
    polled_on_demand: tuple[PollState, ...] = field(default=(), compare=False)

    def may_stand(self, ttl: float, now: datetime) -> bool:
        """Whether only a change of its marks would call for another."""
        return bool(self.marks) and not any(is_due(state, ttl, now) for state in self.polled_on_demand)

    def matches(self, marks: Mapping[int, Mark]) -> bool:
        return all(marks.get(source_id) == mark for source_id, mark in self.marks.items())


async def address_version(refresher: Refresher, query: FeedQuery, *, refresh: bool) -> FeedVersion:
    if not query.urls:
        raise InputError("The parameter url is missing.", "Ask for /feed?url=https://example.org/news")
    wanted = (
        ServedAddress(url, query.full_text, query.example, query.chosen_list) for url in query.addresses()
    )
    parts = await asyncio.gather(*(refresher.address(one, refresh=refresh) for one in wanted))
    return replace(_version(parts), polled_on_demand=tuple(part.source.state for part in parts))


async def source_version(store: Store, refresher: Refresher, slug: str, *, refresh: bool) -> FeedVersion:
    source = await store.read(sources.find_by_slug, slug)
    if source is None or not source.saved:
        raise UnknownSourceError(_UNKNOWN_FEED, "The source may have been removed.")
    if source.paused:
        return _version([Refreshed(source)], may_be_unread=True)
    return _version([await refresher.saved(source, refresh=refresh)])


def tag_version(connection: Connection, slug: str) -> FeedVersion:
    tag = sources.tag_by_slug(connection, slug)
    if tag is None:
        raise UnknownSourceError(_UNKNOWN_FEED)
    stamp = timeline.tag_stamp(connection, tag)
    warnings = [f"{stamp.failing} of {stamp.sources} sources are failing."] if stamp.failing else []
    head = _head(tag, "", f"The sources tagged {tag}")
    head["provenance"]["warnings"] = warnings
    return FeedVersion(head=head, tag=tag, joined=True, stamp=stamp, stale=0 < stamp.failing == stamp.sources)


def topic_version(connection: Connection, slug: str) -> FeedVersion:
    topic = topics.by_slug(connection, slug)
    if topic is None:
        raise UnknownSourceError(_UNKNOWN_FEED, "The topic may have been removed.")
    scope = topic_scope(connection, topic, Scope())
    head = _head(topic.name, "", f"The stories that match: {topic.entry.query}")
    head["id"] = address_id(f"topic:{slug}")
    stamp = scope.topic, finding.latest_entry(connection), finding.count(connection, scope)
    return FeedVersion(head=head, topic=topic, stamp=stamp)


def read_feed(
    connection: Connection,
    version: FeedVersion,
    wanted: ItemFilter,
    settings: Settings,
    *,
    for_reader: bool = True,
) -> Feed:
    """A reader needs a date for every item. The preview shows where there is none."""
    if version.topic:
        return {**version.head, "items": topic_items(connection, version.topic, wanted, dated=for_reader)}
    ids = version.source_ids if version.tag is None else timeline.tagged_source_ids(connection, version.tag)
    stored = newest_wanted(connection, ids, wanted, settings)
    found = (sources.get_source(connection, source_id) for source_id in {one.source_id for one in stored})
    origins = {each.id: (each.slug, source_cover(each), public_head(each)) for each in found if each}
    by_id: dict[str, Item] = {}
    for one in stored:
        if one.source_id not in origins:
            continue
        slug, cover, head = origins[one.source_id]
        item = cover.item(dated(one) if for_reader else one.item)
        if version.joined:
            item["source"] = ItemSource(title=head["title"], link=head["link"])
        if version.joined and ":" not in item.get("native_id", ":"):
            # Two feeds may each number their entries from 1.
            handle = f"{slug} {item['unique_id']}"
            item["unique_id"] = md5(handle.encode(), usedforsecurity=False).hexdigest()
        by_id.setdefault(item["unique_id"], item)
    feed = version.head.copy()
    feed["items"] = list(by_id.values())
    return feed


def _version(parts: Sequence[Refreshed], *, may_be_unread: bool = False) -> FeedVersion:
    """One source that has ever been read is enough for a feed."""
    states = [part.source.state for part in parts]
    if not may_be_unread and not any(state.last_success_at for state in states):
        raise _failure(parts[0])
    head = merge_feeds([_source_head(part) for part in parts])
    if len(parts) > 1:
        # Atom takes this for the feed's id, which must differ from that of its first source.
        head["link"] = head["provenance"]["effective_url"] = ""
    settled = () if any(part.late for part in parts) else parts
    return FeedVersion(
        head=head,
        source_ids=tuple(part.source.id for part in parts),
        joined=len(parts) > 1,
        stamp=[
            (part.source.state.revision, part.source.state.last_success_at, part.source.options)
            for part in parts
        ],
        changed_at=max((state.changed_at for state in states if state.changed_at), default=None),
        stale=any(map(_staleness, parts)),
        marks={part.source.id: timeline.mark_of(part.source) for part in settled},
    )


def _failure(part: Refreshed) -> FeedwrightError:
    state = part.source.state
    if part.late or not state.error:
        return BusyError(
            f"{source_cover(part.source).warning(part.source.url)} is still being read.",
            "Try again in a moment.",
        )
    return SourceFailedError(*map(source_cover(part.source).warning, (state.error, state.error_hint or "")))


def _staleness(part: Refreshed) -> str | None:
    state = part.source.state
    if not (part.late or state.failures):
        return None
    last = f"last read {state.last_success_at:%F %R} UTC" if state.last_success_at else "never read"
    return f"Stale, {last}. {state.error if state.failures else 'The page is slow to answer.'}"


def _source_head(part: Refreshed) -> Feed:
    head = public_head(part.source)
    if "native_format" in head:
        head["id"] = address_id(part.source.url)
    if staleness := _staleness(part):
        head["provenance"]["warnings"].insert(0, source_cover(part.source).warning(staleness))
    return head


def _head(title: str, link: str, description: str) -> Feed:
    head = empty_feed(title, link, source="store", strategy="stored")
    head["description"] = description
    return head
