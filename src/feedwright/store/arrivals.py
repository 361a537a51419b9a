"""The stories that wait to be archived for topics, and to be held against them.

A poll notes them in its own transaction, whichever command or server made it. So a crash loses none, and a
topic that is added later is never shown them.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Index,
    Integer,
    Table,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)

from feedwright.model.source import Source
from feedwright.store import stories, topics
from feedwright.store.archive.tables import articles
from feedwright.store.columns import Json, Moment, RowId, in_chunks, upsert
from feedwright.store.sources import tags_of
from feedwright.store.stories import News
from feedwright.store.tables import items, metadata

arrivals = Table(
    "topic_arrivals",
    metadata,
    Column(
        "item_id", RowId, ForeignKey("items.id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    ),
    Column("source_id", RowId, nullable=False),
    # The revision of each topic that covered it when it came, by id. Empty for a story that is not news.
    Column("topics", Json(dict[int, int]), nullable=False),
    Column("tries", Integer, nullable=False),
    # Null is at once, whatever the clock says.
    Column("due_at", Moment),
    Index("topic_arrivals_by_source", "source_id"),
)

_RECENT = timedelta(days=3)
_OWN_FETCH = timedelta(minutes=5)
"""How long a source with full text is left to fetch a story itself, so that the page is asked for once."""
LONGEST_WAIT = timedelta(hours=6)


class Arrival(NamedTuple):
    news: News
    topics: Mapping[int, int]
    tries: int


def note_poll(connection: Connection, before: Source, now: datetime, *, has_full_text: bool) -> None:
    """For a poll that changed the stories of `before`. What its first poll finds is not news."""
    if not (before.saved and (known := topics.all_topics(connection))):
        return
    tags = tags_of(connection, [before.id])[before.id] if any(one.entry.tags for one in known) else ()
    covering = {one.id: one.revision for one in known if topics.covers(one.entry, before.slug, tags)}
    if not covering:
        return
    if before.state.last_success_at is None:
        note_recent(connection, [before.id], now)
        return
    revision = before.state.revision
    new = select(items.c.id, items.c.source_id).where(items.c.source_id == before.id)
    new = new.where(items.c.news_in > revision, items.c.new_in > revision)
    _add(connection, connection.execute(new).all(), covering, now + _OWN_FETCH if has_full_text else None)


def note_recent(connection: Connection, source_ids: Sequence[int], now: datetime) -> None:
    """Have the last days' headlines archived, so that a new topic's feed and briefing do not start empty."""
    recent = select(items.c.id, items.c.source_id).where(items.c.listed_at >= now - _RECENT)
    recent = recent.where(~exists().where(articles.c.link == items.c.link))
    for chunk in in_chunks(source_ids):
        _add(connection, connection.execute(recent.where(items.c.source_id.in_(chunk))).all(), {}, None)


def due_sources(connection: Connection, now: datetime, *, is_last_look: bool = False) -> list[int]:
    """Those with the latest stories first."""
    query = select(arrivals.c.source_id).join(items).where(_is_due(now, is_last_look))
    newest_first = query.group_by(arrivals.c.source_id).order_by(func.max(arrivals.c.item_id).desc())
    return list(connection.scalars(newest_first))


def due(
    connection: Connection, source_id: int, now: datetime, limit: int, *, is_last_look: bool = False
) -> list[Arrival]:
    """News before the rest, and the oldest first. `is_last_look` waits for no poll to fetch a story."""
    query = select(arrivals.c.item_id, arrivals.c.topics, arrivals.c.tries).join(items)
    query = query.where(arrivals.c.source_id == source_id, _is_due(now, is_last_look))
    query = query.order_by(arrivals.c.topics == {}, arrivals.c.tries, arrivals.c.item_id).limit(limit)
    rows = {item_id: rest for item_id, *rest in connection.execute(query)}
    return [Arrival(news, *rows[news.id]) for news in stories.by_ids(connection, list(rows))]


def finish(connection: Connection, item_ids: Sequence[int]) -> None:
    connection.execute(delete(arrivals).where(arrivals.c.item_id.in_(item_ids)))


def put_off(connection: Connection, item_id: int, tries: int, until: datetime) -> None:
    connection.execute(update(arrivals).filter_by(item_id=item_id), {"tries": tries, "due_at": until})


def repeated_links(connection: Connection, source_id: int, links: Collection[str]) -> set[str]:
    """Those of `links` that several of the source's items have."""
    query = select(items.c.link).where(items.c.source_id == source_id, items.c.link.in_(links))
    return set(connection.scalars(query.group_by(items.c.link).having(func.count() > 1))) if links else set()


def _is_due(now: datetime, is_last_look: bool) -> ColumnElement[bool]:
    due_at, is_untried = arrivals.c.due_at, arrivals.c.tries == 0
    is_fetched = is_untried if is_last_look else is_untried & (items.c.text_tries > 0)
    # A longer wait was set while the clock was ahead.
    is_void = due_at > bindparam(None, now + 2 * LONGEST_WAIT, due_at.type)
    return or_(due_at.is_(None), due_at <= now, is_void, is_fetched)


def _add(
    connection: Connection, found: Sequence[Sequence[int]], covering: dict[int, int], due_at: datetime | None
) -> None:
    shared = {"topics": covering, "tries": 0, "due_at": due_at}
    if rows := [shared | {"item_id": item_id, "source_id": source_id} for item_id, source_id in found]:
        connection.execute(upsert(connection, arrivals).on_conflict_do_nothing(), rows)
