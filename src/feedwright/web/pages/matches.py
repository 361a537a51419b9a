"""Stories as the archive and the topics list them: their words marked, and each event told once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

from feedwright.archive.events import EventHit, folded, search_events
from feedwright.archive.grouping import Headline, group_headlines
from feedwright.archive.search import DEEPEST_RESULT, hits_of
from feedwright.archive.snippets import Snippet, snippet_of
from feedwright.model.article import Scope
from feedwright.model.errors import FeedwrightError
from feedwright.model.query import Query, terms_of
from feedwright.query.matching import StoryText, spans_in
from feedwright.query.syntax import QueryError
from feedwright.store import Connection, timeline
from feedwright.store.archive import finding, groups, records
from feedwright.store.archive.groups import Heading
from feedwright.topics.feed import Origins
from feedwright.web.problems import Problem

_NEWEST_FOLDED = 1000
_HEADLINES_READ = 2000
_HEADLINES_FOLDED = 200
"""These are grouped anew as a query is typed."""
_RECENT = timedelta(days=3)


class Mention(NamedTuple):
    record_id: int | None
    """None for a headline that is not in the archive."""
    title: str
    link: str
    outlet: str
    moment: datetime | None

    @classmethod
    def of(cls, heading: Heading, origins: Origins) -> Self:
        outlet = origins.name(heading.source_id, heading.source)
        return cls(heading.id, heading.title, heading.link, outlet, heading.dated_at)


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One event."""

    story: Mention
    title: Snippet
    snippet: Snippet
    language: str | None
    others: list[Mention]
    has_failed: bool = False

    @property
    def other_outlets(self) -> int:
        return len({one.outlet for one in self.others} - {self.story.outlet})


class Matches(NamedTuple):
    rows: list[Row]
    total: int
    """Of stories, folded or not."""
    has_more: bool


class Refusal(NamedTuple):
    problem: Problem
    around: tuple[str, str, str] | None
    """A query that cannot be read: before the place, at it, and after it."""

    @classmethod
    def of(cls, error: FeedwrightError, query: str) -> Self:
        at = error.place if isinstance(error, QueryError) else None
        return cls(
            Problem.of(error), None if at is None else (query[:at], query[at : at + 1], query[at + 1 :])
        )


def best_matches(connection: Connection, scope: Scope, limit: int, offset: int = 0) -> Matches:
    events, total, has_more = search_events(connection, scope, limit, offset)
    return Matches(
        _rows(connection, events, scope.query), total, has_more and offset + 2 * limit <= DEEPEST_RESULT
    )


def newest_matches(connection: Connection, scope: Scope, limit: int) -> Matches:
    events = folded(groups.headings(connection, finding.newest_ids(connection, scope, _NEWEST_FOLDED)))
    page = {first.id: others for first, *others in events[:limit]}
    hits = hits_of(connection, scope, dict.fromkeys(page, 0.0))
    rows = _rows(connection, [EventHit(hit, page[hit.record.id]) for hit in hits], scope.query)
    return Matches(rows, finding.count(connection, scope), len(events) > limit)


def unarchived_matches(
    connection: Connection, query: Query, source_ids: Collection[int], limit: int
) -> Matches:
    """Among the last days' headlines. Until a first topic is saved, the archive may have none of them."""
    since, origins = datetime.now(UTC) - _RECENT, Origins(connection)
    stored = timeline.newest_items(connection, sorted(source_ids), _HEADLINES_READ, since)
    archived = records.ids_of(connection, [one.item["link"] for one in stored])
    found: list[tuple[Mention, StoryText]] = []
    for one in {one.item["link"]: one for one in stored if one.item["link"] not in archived}.values():
        item, head = one.item, origins.head(one.source_id)
        if head and (text := StoryText.of_item(item, head["language"])).matches(query):
            found.append((Mention(None, item["title"], item["link"], head["title"], item["pubdate"]), text))
    newest = found[:_HEADLINES_FOLDED]
    events = group_headlines(
        [Headline(one.title, text.texts.get("description"), one.moment) for one, text in newest]
    )
    rows = []
    for first, *others in events[:limit]:
        story, text = found[first]
        rows.append(
            Row(
                story=story,
                title=_marked(story.title, query, text.language),
                snippet=snippet_of(text, query),
                language=None,
                others=[found[other][0] for other in others],
            )
        )
    return Matches(rows, len(found), len(events) > limit)


def mentions(connection: Connection, headings: Iterable[Heading]) -> list[Mention]:
    origins = Origins(connection)
    return [Mention.of(one, origins) for one in headings]


def _rows(connection: Connection, events: Sequence[EventHit], query: Query | None) -> list[Row]:
    origins, rows = Origins(connection), []
    for event in events:
        record = event.hit.record
        outlet = origins.name(record.source_id, record.source)
        rows.append(
            Row(
                story=Mention(record.id, record.title, record.link, outlet, record.published_at),
                title=_marked(record.title or record.link, query, StoryText.of_record(record).language),
                snippet=event.hit.snippet,
                language=record.language,
                others=[Mention.of(one, origins) for one in event.others],
                has_failed=bool(record.error),
            )
        )
    return rows


def _marked(title: str, query: Query | None, language: str) -> Snippet:
    terms = [term for term in terms_of(query) if "title" in term.fields] if query else []
    return Snippet(title, spans_in(title, terms, language) if terms else [])
