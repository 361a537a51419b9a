"""Write and read the archive's records."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, or_, select, update

from feedwright.model.addresses import host_of
from feedwright.model.article import Record
from feedwright.store.archive import index
from feedwright.store.archive.tables import articles, deleted_articles
from feedwright.store.columns import in_chunks, upsert
from feedwright.store.tables import items, sources, stories

LONGEST_LINK = 2600
"""PostgreSQL's unique index takes no more. Links are ASCII."""

_FIELDS = tuple(field.name for field in fields(Record))
_SELECT = select(*(articles.c[name] for name in _FIELDS))
_NOWHERE = ""
_TAKE_OVER = update(articles).where(
    articles.c.link.in_(bindparam("links")),
    exists().where(sources.c.id == articles.c.source_id, ~sources.c.saved),
)


class Pending(NamedTuple):
    """A stored item whose page has not been read."""

    item_id: int
    link: str


def save(
    connection: Connection,
    record: Record,
    fingerprints: list[str] | None = None,
    *,
    counts_as_attempt: bool = True,
    correcting: bool = False,
) -> None:
    """A link has one record. Once read whole, only `correcting` changes it. A deleted one stays so."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(record.link, 0))))
    if deleted_among(connection, [record.link]):
        return
    kept = (articles.c[name] for name in ("id", "attempts", "created_at", "crawled_at", "group_id", "error"))
    old = connection.execute(select(*kept).where(articles.c.link == record.link)).first()
    if old and old.crawled_at and not (correcting or (old.error and record.crawled_at)):
        return
    attempts = (old.attempts if old else 0) + counts_as_attempt
    if old and not (record.crawled_at or old.crawled_at):
        failure = {"attempts": attempts, "error": record.error}
        connection.execute(update(articles).where(articles.c.link == record.link), failure)
        return
    if old:
        record = replace(record, created_at=old.created_at, group_id=record.group_id or old.group_id)
        _unindex(connection, [old.id])
    row = {name: getattr(record, name) for name in (*_FIELDS, "dated_at") if name != "id"} | {
        "entry": index.add_entries(connection, [record])[0],
        "host": host_of(record.link),
        "attempts": attempts,
        "fingerprints": fingerprints,
        "copied_to": _NOWHERE if record.crawled_at else None,
    }
    statement = upsert(connection, articles)
    changes = {name: statement.excluded[name] for name in row}
    connection.execute(statement.on_conflict_do_update(index_elements=["link"], set_=changes), row)


def take_over(connection: Connection, source_id: int, name: str, links: Sequence[str]) -> None:
    """Give a saved source those of its stories that an unsaved one, such as a preview, archived first."""
    for chunk in in_chunks(links):
        connection.execute(_TAKE_OVER, {"links": chunk, "source_id": source_id, "source": name})


def get_record(connection: Connection, record_id: int) -> Record | None:
    return next(iter(by_ids(connection, [record_id])), None)


def by_ids(connection: Connection, ids: Sequence[int]) -> list[Record]:
    return _among(connection, articles.c.id, ids)


def by_links(connection: Connection, links: Sequence[str]) -> list[Record]:
    return _among(connection, articles.c.link, links)


def ids_of(connection: Connection, links: Sequence[str]) -> dict[str, int]:
    known = select(articles.c.link, articles.c.id)
    chunks = (connection.execute(known.where(articles.c.link.in_(chunk))) for chunk in in_chunks(links))
    return {link: record_id for rows in chunks for link, record_id in rows}


def in_order(connection: Connection, ids: Sequence[int]) -> list[Record]:
    """In the order of `ids`, less any that were deleted meanwhile."""
    found = {record.id: record for record in by_ids(connection, ids)}
    return [found[record_id] for record_id in ids if record_id in found]


def is_empty(connection: Connection) -> bool:
    return connection.scalar(select(articles.c.id).limit(1)) is None


def delete_records(connection: Connection, ids: Sequence[int]) -> int:
    """Only their links are kept, so that they are not archived again."""
    if not (links := _unindex(connection, ids)):
        return 0
    statement = upsert(connection, deleted_articles).on_conflict_do_nothing()
    connection.execute(statement, [{"link": link} for link in links])
    return connection.execute(delete(articles).where(articles.c.id.in_(ids))).rowcount


def prune(connection: Connection, archived_before: datetime, limit: int) -> int:
    """Delete up to `limit` records that were made before then."""
    old = select(articles.c.id).where(articles.c.created_at < archived_before).limit(limit)
    return delete_records(connection, connection.scalars(old).all())


def deleted_among(connection: Connection, links: Sequence[str]) -> set[str]:
    link = deleted_articles.c.link
    return {
        one for chunk in in_chunks(links) for one in connection.scalars(select(link).where(link.in_(chunk)))
    }


def has_source_name(connection: Connection, name: str) -> bool:
    return connection.scalar(select(articles.c.id).where(articles.c.source == name).limit(1)) is not None


def site_stories(connection: Connection, links: Collection[str], count: int) -> dict[str, list[list[str]]]:
    """For each host of `links`, the fingerprints of its latest other stories, newest first."""
    hosts = set(map(host_of, links))
    latest = select(articles.c.fingerprints).where(
        articles.c.fingerprints.is_not(None), articles.c.link.not_in(links)
    )
    latest = latest.order_by(articles.c.id.desc()).limit(count)
    return {host: list(connection.scalars(latest.where(articles.c.host == host))) for host in hosts}


def pending(
    connection: Connection, source_id: int, attempts: int | None, *, only_listed: bool = False
) -> list[Pending]:
    """The source's unread stories that have had fewer than `attempts`: the least tried, then the newest."""
    tried = func.coalesce(articles.c.attempts, 0)
    query = (
        select(items.c.id, items.c.link)
        .outerjoin(articles, articles.c.link == items.c.link)
        .where(items.c.source_id == source_id, articles.c.crawled_at.is_(None))
        .where(func.length(items.c.link) <= LONGEST_LINK, *([] if attempts is None else [tried < attempts]))
        .where(~exists().where(deleted_articles.c.link == items.c.link))
        .order_by(tried, items.c.listed_at.desc(), items.c.id.desc())
    )
    if only_listed:
        query = query.where(exists().where(stories.c.id == items.c.id, stories.c.last_seen.is_(None)))
    return [Pending(*row) for row in connection.execute(query)]


def uncopied_ids(connection: Connection, collection: str, source_id: int | None = None) -> list[int]:
    """The records with a text that this MongoDB collection has yet to be given."""
    # Unlike "is not", two ranges are read from the index.
    query = select(articles.c.id).where(
        or_(articles.c.copied_to < collection, articles.c.copied_to > collection)
    )
    own = query if source_id is None else query.where(articles.c.source_id + 0 == source_id)
    return sorted(connection.scalars(own))


def mark_copied(connection: Connection, ids: Sequence[int], collection: str) -> None:
    connection.execute(update(articles).where(articles.c.id.in_(ids)), {"copied_to": collection})


def _unindex(connection: Connection, ids: Sequence[int]) -> list[str]:
    """Take the records out of the search index, and give their links."""
    query = _SELECT.add_columns(articles.c.entry).where(articles.c.id.in_(ids)).with_for_update()
    found = {entry: _record(values) for *values, entry in connection.execute(query)}
    index.drop_entries(connection, found)
    return [record.link for record in found.values()]


def _among(connection: Connection, key: ColumnElement[Any], values: Sequence[Any]) -> list[Record]:
    chunks = (connection.execute(_SELECT.where(key.in_(chunk))) for chunk in in_chunks(values))
    return [_record(row) for rows in chunks for row in rows]


def _record(row: Sequence[Any]) -> Record:
    return Record(**dict(zip(_FIELDS, row, strict=True)))
