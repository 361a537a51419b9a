"""Search results with each event told once, and the stories that are related to one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from feedwright.archive.search import DEEPEST_RESULT, Hit, check_page, describe_hit, hits_of, search
from feedwright.model.article import Record, Scope
from feedwright.store import Connection
from feedwright.store.archive import finding, groups
from feedwright.store.archive.groups import Heading

_FOLDED = 1000
"""How many of the best matches are folded, unless a page lies deeper."""
_MOST_RELATED = 100


@dataclass(frozen=True, slots=True)
class EventHit:
    hit: Hit
    """The event's best match."""
    others: list[Heading]
    """Its other matches, best first."""

    @property
    def other_outlets(self) -> int:
        return len({one.source_id for one in self.others} - {self.hit.record.source_id})


class EventResults(NamedTuple):
    events: list[EventHit]
    total: int
    """Of all matching stories."""
    has_more: bool


def search_events(connection: Connection, scope: Scope, limit: int = 20, offset: int = 0) -> EventResults:
    """One page of events, in the order of their best matches. `limit` and `offset` count events."""
    check_page(limit, offset)
    depth = _FOLDED
    while True:
        scores, total = finding.ranked(connection, scope, depth, 0)
        events = folded(groups.headings(connection, list(scores)))
        if len(events) > offset + limit or depth >= min(total, DEEPEST_RESULT):
            break
        depth = min(depth * 4, DEEPEST_RESULT)
    page = {first.id: others for first, *others in events[offset : offset + limit]}
    hits = hits_of(connection, scope, {record_id: scores[record_id] for record_id in page})
    return EventResults(
        [EventHit(hit, page[hit.record.id]) for hit in hits], total, len(events) > offset + limit
    )


def search_stories(connection: Connection, scope: Scope, limit: int = 20, offset: int = 0) -> EventResults:
    """As `search_events`, with nothing folded."""
    hits, total = search(connection, scope, limit, offset)
    return EventResults([EventHit(hit, []) for hit in hits], total, total > offset + limit)


def folded(stories: Iterable[Heading]) -> list[list[Heading]]:
    """Each event's stories, in the order in which they and their events came."""
    events: dict[int, list[Heading]] = {}
    for story in stories:
        events.setdefault(story.group_id or story.id, []).append(story)
    return list(events.values())


def related(connection: Connection, record: Record) -> list[Heading]:
    """The other stories about its event, oldest first."""
    members = groups.members(connection, record.group_id, _MOST_RELATED) if record.group_id else []
    return [one for one in members if one.id != record.id]


def describe_heading(heading: Heading) -> dict[str, object]:
    return {name: getattr(heading, name) for name in ("id", "title", "link", "source")}


def describe_event(event: EventHit, *, grouped: bool) -> dict[str, object]:
    return describe_hit(event.hit) | ({"also": list(map(describe_heading, event.others))} if grouped else {})
