"""The part of the archive that a user asks for. Search, counts, export and deletion all take one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import UTC, date, datetime
from functools import lru_cache

from feedwright.formats.text import one_line
from feedwright.model.article import Scope, TopicRecords
from feedwright.model.errors import InputError
from feedwright.model.query import STORY_FIELDS, And, Not, Or, Query
from feedwright.model.topic import Topic, TopicEntry
from feedwright.query.periods import parse_period
from feedwright.query.syntax import parse_query
from feedwright.settings import Settings
from feedwright.store import Connection, timeline, topics
from feedwright.store.archive import records
from feedwright.store.tags import spelled
from feedwright.watch.sources import UnknownSourceError, find_source


@dataclass(frozen=True, slots=True)
class Selection:
    """As it was typed. A story must meet each part, and an empty part sets no bound."""

    query: str = ""
    _: KW_ONLY
    sources: Sequence[str] = ()
    """Any of these: a source's id, name or address, or the name that records carry."""
    tags: Sequence[str] = ()
    """Any of these, among the tags that the story's source has now."""
    topic: str | None = None
    """A topic's name or id."""
    since: str | date | None = None
    until: str | date | None = None

    def scope(self, connection: Connection, settings: Settings) -> Scope:
        """Raises for a query, date, source, tag or topic that means nothing."""
        first, last = (str(bound) if bound else None for bound in (self.since, self.until))
        since, until = parse_period(first, last, settings.read_options(datetime.now(UTC)))
        references, tags = _filled(self.sources), _filled(self.tags)
        names = frozenset(name for name in references if records.has_source_name(connection, name))
        scope = Scope(
            query=parse_query(self.query),
            source_ids=_source_ids(connection, references, names),
            source_names=names,
            among=tagged_source_ids(connection, tags) if tags else None,
            since=since,
            until=until,
        )
        return (
            topic_scope(connection, topics.find_topic(connection, self.topic), scope) if self.topic else scope
        )


def topic_scope(connection: Connection, topic: Topic, within: Scope) -> Scope:
    covered = TopicRecords(topic.id, topics.covered_ids(connection, topic.entry))
    return replace(within.narrowed(query_of(topic.entry)), topic=covered)


def query_of(entry: TopicEntry) -> Query:
    return _topic_query(entry.query, entry.full_text)


@lru_cache(maxsize=1024)
def _topic_query(text: str, full_text: bool) -> Query:
    query = parse_query(text)
    assert query is not None
    return query if full_text else _in_headlines(query)


def _in_headlines(query: Query) -> Query:
    """Where a term names no field, it is looked for only in title and teaser."""
    if isinstance(query, Not):
        return Not(_in_headlines(query.part))
    if isinstance(query, And | Or):
        return type(query)(tuple(map(_in_headlines, query.parts)))
    if query.fields != STORY_FIELDS:
        return query
    return Or(tuple(replace(query, fields=(name,)) for name in ("title", "description")))


def tagged_source_ids(connection: Connection, tags: Sequence[str]) -> frozenset[int]:
    """Of the sources with any of the tags, whatever their case."""
    ids: set[int] = set()
    for tag in tags:
        if not (tagged := timeline.tagged_source_ids(connection, spelled(connection, tag))):
            raise InputError(f"No source has the tag '{tag}'.", "See: feedwright sources list")
        ids.update(tagged)
    return frozenset(ids)


def _filled(values: Sequence[str]) -> list[str]:
    return [value for value in map(one_line, [values] if isinstance(values, str) else values) if value]


def _source_ids(connection: Connection, references: list[str], names: frozenset[str]) -> frozenset[int]:
    ids = set()
    for reference in references:
        try:
            ids.add(find_source(connection, reference).id)
        except UnknownSourceError:
            # Records outlive their source.
            if reference not in names:
                raise
    return frozenset(ids)
