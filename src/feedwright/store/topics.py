"""Topics and their matches."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    ForeignKey,
    Index,
    Integer,
    Select,
    Table,
    Text,
    delete,
    select,
    update,
)

from feedwright.model.errors import InputError
from feedwright.model.topic import Tone, Topic, TopicEntry
from feedwright.settings.values import suggest
from feedwright.store.archive.tables import articles
from feedwright.store.columns import Json, Moment, RowId, in_chunks, insert_rows, upsert
from feedwright.store.sources import new_slug
from feedwright.store.tables import metadata, source_tags, sources
from feedwright.store.tags import fold

topics = Table(
    "topics",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("slug", Text, nullable=False),
    # The name without case, which the databases fold in different ways.
    Column("name_key", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("entry", Json(TopicEntry), nullable=False),
    Index("topics_by_slug", "slug", unique=True),
    Index("topics_by_name", "name_key", unique=True),
    sqlite_autoincrement=True,
)

# The stories that matched when they were new. Each went to the topic's channels, and never goes again.
matches = Table(
    "topic_matches",
    metadata,
    Column("topic_id", RowId, ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True),
    # The same from every source that lists the story.
    Column("story_key", BigInteger, primary_key=True),
    Column("article_id", RowId, ForeignKey(articles.c.id, ondelete="CASCADE"), nullable=False),
    Column("matched_at", Moment, nullable=False),
    Column("tone", Text),
    Column("tone_tries", Integer, nullable=False),
    Index("topic_matches_by_article", "article_id", "topic_id"),
    Index("topic_matches_by_time", "matched_at"),
)

_NO_MORE_TRIES = -1
_TOPICS = select(topics.c.id, topics.c.slug, topics.c.revision, topics.c.entry).order_by(topics.c.id)


class UnknownTopicError(InputError):
    code = "no_such_topic"


class DuplicateTopicError(InputError):
    code = "duplicate_topic"


class Unrated(NamedTuple):
    """A match that has no tone yet."""

    topic_id: int
    story_key: int
    article_id: int


def all_topics(connection: Connection) -> list[Topic]:
    """In the order they were added."""
    return _read(connection, _TOPICS)


def by_slug(connection: Connection, slug: str) -> Topic | None:
    found = _read(connection, _TOPICS.where(topics.c.slug == slug)) if slug.isalnum() else []
    return next(iter(found), None)


def find_topic(connection: Connection, reference: str) -> Topic:
    """The topic with this id or name."""
    known, key = all_topics(connection), _name_key(reference)
    for found in (
        (one for one in known if one.slug == key),
        (one for one in known if _name_key(one.name) == key),
    ):
        if topic := next(found, None):
            return topic
    nearest = suggest(reference, (one.name for one in known))
    raise UnknownTopicError(f"There is no topic '{reference}'.{nearest}", "See: feedwright topics list")


def insert_topic(connection: Connection, entry: TopicEntry) -> Topic:
    row = {"slug": new_slug(), "name_key": _name_key(entry.name), "revision": 1, "entry": entry}
    statement = upsert(connection, topics).on_conflict_do_nothing(index_elements=["name_key"])
    if not (ids := insert_rows(connection, statement, [row])):
        raise _duplicate(entry.name)
    return Topic(id=ids[0], slug=str(row["slug"]), revision=1, entry=entry)


def update_topic(connection: Connection, topic: Topic, entry: TopicEntry) -> Topic:
    key = _name_key(entry.name)
    if connection.scalar(select(topics.c.id).where(topics.c.name_key == key, topics.c.id != topic.id)):
        raise _duplicate(entry.name)
    revision = topic.revision + (replace(entry, name=topic.name) != topic.entry)
    values = {"name_key": key, "revision": revision, "entry": entry}
    connection.execute(update(topics).where(topics.c.id == topic.id), values)
    return replace(topic, revision=revision, entry=entry)


def delete_topic(connection: Connection, topic_id: int) -> None:
    connection.execute(delete(topics).where(topics.c.id == topic_id))


def forget_channel(connection: Connection, name: str) -> None:
    for topic in all_topics(connection):
        if name in topic.entry.channels:
            kept = tuple(one for one in topic.entry.channels if one != name)
            update_topic(connection, topic, replace(topic.entry, channels=kept))


def keep_topics(connection: Connection, ids: Collection[int]) -> set[int]:
    """Those that still exist. They cannot be removed until the transaction ends."""
    query = select(topics.c.id).where(topics.c.id.in_(ids)).with_for_update(read=True, key_share=True)
    return set(connection.scalars(query))


def covers(entry: TopicEntry, slug: str, tags: Collection[str]) -> bool:
    """Whether it covers the saved source with this id and these tags."""
    if not (entry.tags or entry.sources) or slug in entry.sources:
        return True
    return not set(map(fold, entry.tags)).isdisjoint(map(fold, tags))


def covered_ids(connection: Connection, entry: TopicEntry) -> frozenset[int]:
    tagged = select(sources.c.id, sources.c.slug, source_tags.c.tag).outerjoin(source_tags)
    rows = connection.execute(tagged.where(sources.c.saved))
    return frozenset(source_id for source_id, slug, tag in rows if covers(entry, slug, [tag] if tag else []))


def add_matches(
    connection: Connection, found: Sequence[tuple[int, int, int]], now: datetime
) -> list[tuple[int, int, int]]:
    """Each is a topic's id, a story's key and its record's id. Gives those that were not known."""
    statement = upsert(connection, matches).on_conflict_do_nothing()
    counted = statement.execution_options(preserve_rowcount=True)
    shared, names = {"matched_at": now, "tone_tries": 0}, ("topic_id", "story_key", "article_id")
    # In one order, so that two sources with the same stories cannot lock each other out.
    return [
        one
        for one in sorted(found)
        if connection.execute(counted, shared | dict(zip(names, one, strict=True))).rowcount
    ]


def matched_since(connection: Connection, topic_id: int, since: datetime) -> set[int]:
    """The ids of the records."""
    query = select(matches.c.article_id).where(matches.c.topic_id == topic_id, matches.c.matched_at >= since)
    return set(connection.scalars(query))


def tones_of(connection: Connection, topic_id: int, article_ids: Sequence[int]) -> dict[int, Tone]:
    rated = select(matches.c.article_id, matches.c.tone)
    rated = rated.where(matches.c.topic_id == topic_id, matches.c.tone.is_not(None))
    chunks = (
        connection.execute(rated.where(matches.c.article_id.in_(ids))) for ids in in_chunks(article_ids)
    )
    return {article_id: tone for rows in chunks for article_id, tone in rows}


def unrated(connection: Connection, since: datetime, limit: int) -> list[Unrated]:
    """The least tried first, and then the newest."""
    query = select(*(matches.c[name] for name in Unrated._fields))
    query = query.where(matches.c.matched_at >= since)
    query = query.where(matches.c.tone_tries != _NO_MORE_TRIES)
    query = query.order_by(matches.c.tone_tries, matches.c.matched_at.desc()).limit(limit)
    return [Unrated(*row) for row in connection.execute(query)]


def save_tone(connection: Connection, match: Unrated, tone: Tone | None, *, is_final: bool) -> None:
    """A try that is not final sends the match to the back of the line."""
    this = update(matches).filter_by(topic_id=match.topic_id, story_key=match.story_key)
    tries = _NO_MORE_TRIES if is_final else matches.c.tone_tries + 1
    connection.execute(this.values(tone=tone, tone_tries=tries))


def _read(connection: Connection, query: Select[int, str, int, TopicEntry]) -> list[Topic]:
    rows = connection.execute(query)
    return [Topic(id=id_, slug=slug, revision=revision, entry=entry) for id_, slug, revision, entry in rows]


def _name_key(name: str) -> str:
    return fold(" ".join(name.split()))


def _duplicate(name: str) -> DuplicateTopicError:
    return DuplicateTopicError(
        f"There is a topic '{name}' already.", "Change it with: feedwright topics edit"
    )
