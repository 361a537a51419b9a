"""Read and write which records tell of one event. A group's id is that of its first record."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, update

from feedwright.store.archive.tables import articles
from feedwright.store.columns import in_chunks


class Heading(NamedTuple):
    """A record without its text."""

    id: int
    group_id: int | None
    title: str
    summary: str | None
    link: str
    source: str
    source_id: int
    dated_at: datetime


_OVERTAKEN = 1000
_HEADINGS = select(*(articles.c[name] for name in Heading._fields))


def first_id_since(connection: Connection, archived_since: datetime) -> int | None:
    """Records that are made at once may be stored in another order, so the earliest need not have it."""
    query = select(articles.c.id).where(articles.c.created_at >= archived_since)
    earliest = query.order_by(articles.c.created_at).limit(_OVERTAKEN).subquery()
    first: int | None = connection.scalar(select(func.min(earliest.c.id)))
    return first


def ungrouped(connection: Connection, first_id: int, limit: int) -> list[Heading]:
    query = _HEADINGS.where(articles.c.group_id.is_(None), articles.c.id >= first_id)
    return [Heading(*row) for row in connection.execute(query.order_by(articles.c.id).limit(limit))]


def latest_grouped(connection: Connection, first_id: int, limit: int) -> list[Heading]:
    """Oldest first."""
    query = _HEADINGS.where(articles.c.group_id + 0 > 0, articles.c.id >= first_id)
    return [Heading(*row) for row in connection.execute(query.order_by(articles.c.id.desc()).limit(limit))][
        ::-1
    ]


def set_groups(connection: Connection, groups: Mapping[int, int]) -> None:
    statement = update(articles).where(articles.c.id == bindparam("record_id"))
    connection.execute(statement, [{"record_id": id_, "group_id": group} for id_, group in groups.items()])


def members(connection: Connection, group_id: int, limit: int) -> list[Heading]:
    query = _HEADINGS.where(articles.c.group_id == group_id).order_by(articles.c.dated_at, articles.c.id)
    return [Heading(*row) for row in connection.execute(query.limit(limit))]


def headings(connection: Connection, ids: Sequence[int]) -> list[Heading]:
    """In the order of `ids`, less any that were deleted meanwhile."""
    chunks = (connection.execute(_HEADINGS.where(articles.c.id.in_(chunk))) for chunk in in_chunks(ids))
    found = {row.id: Heading(*row) for rows in chunks for row in rows}
    return [found[record_id] for record_id in ids if record_id in found]
