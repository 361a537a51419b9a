"""Rank, list and count the records of a scope."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, exists, func, or_, select

from feedwright.model.article import Scope
from feedwright.store.archive import index
from feedwright.store.archive.tables import articles
from feedwright.store.tables import items
from feedwright.store.topics import matches

_IDS_AT_ONCE = 200


def within(connection: Connection, scope: Scope, *, scored: bool = False) -> Select[int]:
    """The `id` of each record in the scope, for other columns of `articles` to be added to."""
    found = index.matching(connection, scope.query, scored=scored) if scope.query else select(articles.c.id)
    own = [_from_sources(scope.source_ids)] if scope.source_ids else []
    own += [articles.c.source.in_(scope.source_names)] if scope.source_names else []
    if own:
        found = found.where(or_(*own))
    if scope.among is not None:
        found = found.where(_from_sources(scope.among))
    if scope.topic:
        is_match = exists().where(
            matches.c.article_id == articles.c.id, matches.c.topic_id == scope.topic.topic_id
        )
        found = found.where(or_(_from_sources(scope.topic.source_ids), is_match))
    if scope.is_news:
        polled = select(items.c.link).where(*([items.c.first_seen >= scope.since] if scope.since else []))
        found = found.where(or_(articles.c.published_at.is_not(None), articles.c.link.in_(polled)))
    if scope.has_failed:
        found = found.where(articles.c.error.is_not(None))
    if scope.since:
        found = found.where(articles.c.dated_at >= scope.since)
    return found.where(articles.c.dated_at <= scope.until) if scope.until else found


def ranked(connection: Connection, scope: Scope, limit: int, offset: int) -> tuple[dict[int, float], int]:
    """One page's scores by record id, best first, and how many records there are. With no query, the newest."""
    if not scope.query:
        return dict.fromkeys(newest_ids(connection, scope, limit, offset), 0.0), count(connection, scope)
    # The offset keeps it a subquery, outside which FTS5 gives no score.
    found = within(connection, scope, scored=True).offset(0).cte()
    # To count in a window costs SQLite twice as much.
    size = select(func.count()).select_from(found).correlate(None).scalar_subquery()
    best = select(found.c.id, found.c.score, size).order_by(found.c.score.desc(), found.c.id.desc())
    rows = connection.execute(best.limit(limit).offset(offset)).all()
    total = rows[0][2] if rows else offset and count(connection, scope)
    return {row.id: row.score for row in rows}, total


def newest_ids(connection: Connection, scope: Scope, limit: int | None, offset: int = 0) -> list[int]:
    newest = within(connection, scope).order_by(articles.c.dated_at.desc(), articles.c.id.desc())
    return list(connection.scalars(newest.limit(limit).offset(offset)))


def latest_entry(connection: Connection) -> int | None:
    """It changes whenever a record is added or given its text."""
    latest: int | None = connection.scalar(select(func.max(articles.c.entry)))
    return latest


def count(connection: Connection, scope: Scope) -> int:
    return connection.scalar(select(func.count()).select_from(within(connection, scope).subquery())) or 0


def count_by(connection: Connection, scope: Scope, key: ColumnElement[Any]) -> dict[Any, int]:
    """How many records have each value of a column of `articles`."""
    found = within(connection, scope).add_columns(key.label("key")).subquery()
    return {
        row[0]: row[1] for row in connection.execute(select(found.c.key, func.count()).group_by(found.c.key))
    }


def count_by_tone(connection: Connection, scope: Scope, topic_id: int) -> dict[Any, int]:
    """None stands for the records that have no tone in this topic."""
    own = (matches.c.article_id == articles.c.id) & (matches.c.topic_id == topic_id)
    return count_by(connection, scope, select(func.max(matches.c.tone)).where(own).scalar_subquery())


def dates(connection: Connection, scope: Scope) -> Iterator[datetime]:
    query = within(connection, scope).add_columns(articles.c.dated_at)
    return (row.dated_at for row in connection.execute(query.execution_options(yield_per=10_000)))


def first_date(connection: Connection) -> datetime | None:
    first: datetime | None = connection.scalar(select(func.min(articles.c.dated_at)))
    return first


def id_batches(connection: Connection, scope: Scope) -> Iterator[Sequence[int]]:
    """Oldest first, with only a few in memory at a time."""
    oldest = within(connection, scope).order_by(articles.c.dated_at, articles.c.id)
    return connection.scalars(oldest.execution_options(yield_per=_IDS_AT_ONCE)).partitions()


def ids_in(connection: Connection, scope: Scope) -> list[int]:
    """Oldest first."""
    return [record_id for batch in id_batches(connection, scope) for record_id in batch]


def _from_sources(ids: frozenset[int]) -> ColumnElement[bool]:
    # Written into the statement, because a tag may have more sources than a statement may have parameters.
    listed = bindparam(None, sorted(ids), articles.c.source_id.type, expanding=True, literal_execute=True)
    return articles.c.source_id.in_(listed)
