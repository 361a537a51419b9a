"""A served feed as it stands now: first a cheap stamp, and its items only if that has changed."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import md5
from typing import Any

from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.feed import Feed, Item, Provenance
from feedwright.model.secrets import redact
from feedwright.model.source import PollState, Source
from feedwright.pipeline.merge import merge_feeds
from feedwright.query.filters import ItemFilter
from feedwright.store import Connection, Store, sources, timeline
from feedwright.store.timeline import Mark, StoredItem
from feedwright.watch.sources import UnknownSourceError
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.refresh import BusyError, Freshened, Freshener, Wanted, is_due

_SEARCHED_ITEMS = 2000
"""How far back filters look."""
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


async def address_edition(freshener: Freshener, query: FeedQuery, *, refresh: bool) -> FeedVersion:
    if not query.urls:
        raise InputError("The parameter url is missing.", "Ask for /feed?url=https://example.org/news")
    wanted = (Wanted(url, query.full_text, query.example) for url in query.addresses())
    parts = await asyncio.gather(*(freshener.address(one, refresh=refresh) for one in wanted))
    return replace(_edition(parts), polled_on_demand=tuple(part.source.state for part in parts))


async def source_edition(store: Store, freshener: Freshener, slug: str, *, refresh: bool) -> FeedVersion:
    source = await store.read(sources.find_by_slug, slug)
    if source is None or not source.saved:
        raise UnknownSourceError(_UNKNOWN_FEED, "The source may have been removed.")
    if source.paused:
        return _edition([Freshened(source)], may_be_unread=True)
    return _edition([await freshener.saved(source, refresh=refresh)])


def tag_edition(connection: Connection, slug: str) -> FeedVersion:
    tag = sources.tag_by_slug(connection, slug)
    if tag is None:
        raise UnknownSourceError(_UNKNOWN_FEED)
    stamp = timeline.tag_stamp(connection, tag)
    warnings = [f"{stamp.failing} of {stamp.sources} sources are failing."] if stamp.failing else []
    head = _head(tag, "", f"The sources tagged {tag}", None, _provenance("", warnings))
    return FeedVersion(head=head, tag=tag, joined=True, stamp=stamp, stale=0 < stamp.failing == stamp.sources)


def read_feed(connection: Connection, edition: FeedVersion, wanted: ItemFilter) -> Feed:
    ids = edition.source_ids if edition.tag is None else timeline.tagged_source_ids(connection, edition.tag)
    stored = newest_wanted(connection, ids, wanted)
    slugs = timeline.slugs_of(connection, {one.source_id for one in stored}) if edition.joined else {}
    by_id: dict[str, Item] = {}
    for one in stored:
        item = _dated(one)
        if edition.joined and ":" not in item.get("native_id", ":"):
            # Two feeds may each number their entries from 1.
            handle = f"{slugs.get(one.source_id)} {item['unique_id']}"
            item["unique_id"] = md5(handle.encode(), usedforsecurity=False).hexdigest()
        by_id.setdefault(item["unique_id"], item)
    feed = edition.head.copy()
    feed["items"] = list(by_id.values())
    return feed


def newest_wanted(connection: Connection, source_ids: Sequence[int], wanted: ItemFilter) -> list[StoredItem]:
    limit = wanted.limit or _SEARCHED_ITEMS
    depth = max(limit, _SEARCHED_ITEMS) if wanted.include or wanted.exclude else limit
    stored = timeline.newest_items(connection, source_ids, depth, wanted.since)
    return [one for one in stored if wanted.accepts(_dated(one))][:limit]


def _dated(stored: StoredItem) -> Item:
    item = stored.item.copy()
    item["pubdate"] = item["pubdate"] or stored.first_seen.replace(microsecond=0)
    return item


def _edition(parts: Sequence[Freshened], *, may_be_unread: bool = False) -> FeedVersion:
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
        stamp=[(state.revision, state.last_success_at) for state in states],
        changed_at=max((state.changed_at for state in states if state.changed_at), default=None),
        stale=any(map(_staleness, parts)),
        marks={part.source.id: timeline.mark_of(part.source) for part in settled},
    )


def _failure(part: Freshened) -> FeedwrightError:
    state = part.source.state
    if part.late or not state.error:
        return BusyError(f"{redact(part.source.url)} is still being read.", "Try again in a moment.")
    return SourceFailedError(state.error, state.error_hint or "")


def _staleness(part: Freshened) -> str | None:
    state = part.source.state
    if not (part.late or state.failures):
        return None
    last = f"last read {state.last_success_at:%F %R} UTC" if state.last_success_at else "never read"
    return f"Stale, {last}. {state.error if state.failures else 'The page is slow to answer.'}"


def _source_head(part: Freshened) -> Feed:
    source: Source = part.source
    known: dict[str, Any] = dict(source.state.feed or {})
    url = redact(source.url)
    provenance: Provenance = known.get("provenance", _provenance(url, [])).copy()
    provenance["effective_url"] = url
    if staleness := _staleness(part):
        provenance["warnings"] = [staleness, *provenance["warnings"]]
    link = redact(known.get("link") or url)
    title, description = redact(source.title or url), redact(known.get("description") or "")
    head = _head(title, link, description, known.get("language"), provenance)
    if "native_format" in known:
        head["native_format"] = known["native_format"]
    return head


def _provenance(url: str, warnings: list[str]) -> Provenance:
    return Provenance(source="store", strategy="stored", confidence=0, warnings=warnings, effective_url=url)


def _head(title: str, link: str, description: str, language: str | None, provenance: Provenance) -> Feed:
    return Feed(
        title=title,
        language=language,
        link=link,
        description=description,
        items=[],
        provenance=provenance,
        next_url=None,
    )
