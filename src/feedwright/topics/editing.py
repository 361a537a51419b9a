"""Add, change and describe topics."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from feedwright.archive.selection import tagged_source_ids
from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.source import clean_tags
from feedwright.model.topic import Topic, TopicEntry
from feedwright.query.syntax import parse_query
from feedwright.settings import Settings
from feedwright.settings.values import suggest
from feedwright.store import Connection, arrivals, topics
from feedwright.store.channels import stored_names
from feedwright.store.tags import all_spelled
from feedwright.watch.sources import find_saved

LONGEST_NAME = 100
MOST_TOPICS = 1000


def add_topic(connection: Connection, entry: TopicEntry, settings: Settings) -> Topic:
    if len(topics.all_topics(connection)) >= MOST_TOPICS:
        raise InputError(f"There can be at most {MOST_TOPICS:,} topics.", "Join some queries with OR.")
    topic = topics.insert_topic(connection, checked(connection, entry, settings))
    _archive_recent(connection, topic)
    return topic


def edit_topic(
    connection: Connection, reference: str, change: Callable[[TopicEntry], TopicEntry], settings: Settings
) -> Topic:
    topic = topics.find_topic(connection, reference)
    entry = checked(connection, change(topic.entry), settings, topic.entry)
    topic = topics.update_topic(connection, topic, entry)
    _archive_recent(connection, topic)
    return topic


def remove_topic(connection: Connection, reference: str) -> Topic:
    """Its stories stay in the archive, and its messages in the outbox."""
    topic = topics.find_topic(connection, reference)
    topics.delete_topic(connection, topic.id)
    return topic


def checked(
    connection: Connection, entry: TopicEntry, settings: Settings, saved: TopicEntry | None = None
) -> TopicEntry:
    """`entry` in its stored form. What `saved` has may stay, even if its source or channel has gone since."""
    saved = saved or TopicEntry(name="", query="")
    name, query, tags = one_line(entry.name), one_line(entry.query), clean_tags(entry.tags)
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A topic needs a name of 1 to {LONGEST_NAME} characters.")
    if parse_query(query) is None:
        raise InputError("A topic needs a query.", """For example: 'ferry OR "harbour board"'""")
    if entry.tags and not tags:
        raise InputError("A tag cannot be empty.")
    tagged_source_ids(connection, [tag for tag in tags if tag not in saved.tags])
    references = map(one_line, entry.sources)
    slugs = (one if one in saved.sources else find_saved(connection, one).slug for one in references)
    channels = tuple(dict.fromkeys(entry.channels))
    _check_channels(connection, [one for one in channels if one not in saved.channels], settings)
    return replace(
        entry,
        name=name,
        query=query,
        tags=all_spelled(connection, tags),
        sources=tuple(dict.fromkeys(slugs)),
        channels=channels,
    )


def describe_topic(topic: Topic) -> dict[str, object]:
    entry = topic.entry
    return {"id": topic.slug} | {name: getattr(entry, name) for name in TopicEntry.__annotations__}


def _check_channels(connection: Connection, names: list[str], settings: Settings) -> None:
    known = [*settings.channels, *stored_names(connection)]
    if unnamed := [name for name in names if name not in known]:
        from feedwright.deliver.channels import channel_types

        known += channel_types()
        if (unknown := next((name for name in unnamed if name not in known), None)) is not None:
            shown = "by that address" if "/" in unknown else f"'{unknown}'"
            raise InputError(
                f"There is no channel {shown}.{suggest(unknown, known)}", "See: feedwright channels list"
            )


def _archive_recent(connection: Connection, topic: Topic) -> None:
    arrivals.note_recent(connection, list(topics.covered_ids(connection, topic.entry)), datetime.now(UTC))
