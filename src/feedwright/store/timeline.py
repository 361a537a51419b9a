"""Reading stored items: what a served feed needs of its sources, their newest items, and their history."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, or_, select

from feedwright.model.feed import Item
from feedwright.model.source import Source
from feedwright.model.story import TextState
from feedwright.store.columns import in_chunks
from feedwright.store.tables import item_versions, items, source_tags, sources, stories

Mark = tuple[object, ...]
"""It differs whenever a source's feed may."""

_OWN_MARKS = ("url", "name", "saved", "paused", "options")
_STATE_MARKS = ("revision", "last_poll_at", "feed")
_MARKS = select(*(sources.c[name] for name in ("id", *_OWN_MARKS, *_STATE_MARKS))).where(
    sources.c.id.in_(bindparam("ids", expanding=True))
)


class TagStamp(NamedTuple):
    """It differs whenever a tag's feed may."""

    sources: int
    failing: int
    id_sum: int | None
    revision_sum: int | None
    last_success_at: datetime | None


def tag_stamp(connection: Connection, tag: str) -> TagStamp:
    query = select(
        func.count(),
        func.count().filter(sources.c.failures > 0),
        func.sum(sources.c.id),
        func.sum(sources.c.revision),
        func.max(sources.c.last_success_at),
    )
    tagged = query.select_from(sources.join(source_tags)).where(source_tags.c.tag == tag)
    return TagStamp(*connection.execute(tagged).one())


def mark_of(source: Source) -> Mark:
    own = (getattr(source, name) for name in _OWN_MARKS)
    return (*own, *(getattr(source.state, name) for name in _STATE_MARKS))


def marks_of(connection: Connection, source_ids: Sequence[int]) -> dict[int, Mark]:
    chunks = (connection.execute(_MARKS, {"ids": chunk}).all() for chunk in in_chunks(source_ids))
    return {row[0]: row[1:] for rows in chunks for row in rows}


def slugs_of(connection: Connection, source_ids: set[int]) -> dict[int, str]:
    query = select(sources.c.id, sources.c.slug).where(sources.c.id.in_(source_ids))
    return {row.id: row.slug for row in connection.execute(query)}


def saved_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(sources.c.id).where(sources.c.saved)))


class StoredItem(NamedTuple):
    id: int
    source_id: int
    first_seen: datetime
    listed_at: datetime
    """The item's date, or `first_seen` if it has none or it lay in the future."""
    item: Item
    text_tries: int
    text_retry_at: datetime | None
    shared_key: int | None

    @property
    def text(self) -> TextState:
        return TextState(self.first_seen, self.text_tries, self.text_retry_at)


_STORED = select(*items.c[StoredItem._fields])
_NEWEST_FIRST = items.c.listed_at.desc(), items.c.id.desc()

Entry = tuple[datetime, int, int | None]
"""An item's `listed_at`, id and `shared_key`."""
Choose = Callable[[int, datetime | None], Iterable[Entry] | None]
"""The entries to take of a source, newest first and back to a time. None takes all."""


class Searched(NamedTuple):
    """What a search of one source's items has ruled out: all that it came to but the candidates."""

    polled_at: datetime
    """An item that has been on the page since may have changed."""
    last_id: int
    """An import adds items that left the page long ago."""
    reached: datetime
    candidates: Sequence[int]


class HistoryRow(NamedTuple):
    feed: str
    uid: str
    version: int
    title: str
    link: str
    pubdate: datetime | None
    first_seen: datetime
    last_seen: datetime


def tagged_source_ids(connection: Connection, tag: str) -> list[int]:
    return list(connection.scalars(select(source_tags.c.source_id).where(source_tags.c.tag == tag)))


def newest_items(
    connection: Connection,
    source_ids: Sequence[int],
    limit: int,
    since: datetime | None = None,
    choose: Choose | None = None,
) -> list[StoredItem]:
    """The newest items of these sources together. A story that several of them list comes once.

    Each source is read from its index, newest source first, until no later one can make the list. So the
    cost does not grow with the history.
    """
    best: list[tuple[datetime, int]] = []
    shared: dict[int, tuple[datetime, int]] = {}
    for newest, source_id in _by_newest_item(connection, source_ids):
        floor = best[-1][0] if best and len(best) == limit else since
        if floor and newest < floor:
            break
        entries = choose(source_id, floor) if choose else None
        if entries is None:
            query = select(items.c.listed_at, items.c.id, items.c.shared_key).limit(limit)
            entries = connection.execute(query.where(*_from(source_id, floor)).order_by(*_NEWEST_FIRST))
        for listed_at, item_id, shared_key in entries:
            entry = (listed_at, item_id)
            first = entry if shared_key is None else shared.setdefault(shared_key, entry)
            if shared_key is not None and item_id < first[1] and first in best:
                # The copy stored first stands for the story, so that a reader is never shown a second id.
                best[best.index(first)] = shared[shared_key] = entry
            elif first is entry:
                best.append(entry)
        best = sorted(best, reverse=True)[:limit]

    found: list[StoredItem] = []
    for chunk in in_chunks([item_id for _, item_id in best]):
        found += map(StoredItem._make, connection.execute(_STORED.where(items.c.id.in_(chunk))))
    return sorted(found, key=lambda stored: (stored.listed_at, stored.id), reverse=True)


def items_to_search(
    connection: Connection, source_id: int, since: datetime | None, before: Searched | None
) -> Generator[StoredItem]:
    """A source's items, streamed newest first, less those that were ruled out `before`."""
    query = _STORED.where(*_from(source_id, since)).order_by(*_NEWEST_FIRST)
    if before:
        candidates = bindparam(None, list(before.candidates), items.c.id.type, literal_execute=True)
        own = select(stories.c.id).where(stories.c.source_id == source_id)
        query = query.where(
            or_(
                items.c.listed_at <= before.reached,
                items.c.id > before.last_id,
                items.c.id.in_(candidates),
                items.c.id.in_(own.where(stories.c.last_seen.is_(None))),
                items.c.id.in_(own.where(stories.c.last_seen >= before.polled_at)),
            )
        )
    with connection.execute(query.execution_options(yield_per=100)) as rows:
        yield from map(StoredItem._make, rows)


def _from(source_id: int, since: datetime | None) -> list[ColumnElement[bool]]:
    return [items.c.source_id == source_id, *([items.c.listed_at >= since] if since else [])]


def _by_newest_item(connection: Connection, source_ids: Sequence[int]) -> list[tuple[datetime, int]]:
    newest = select(func.max(items.c.listed_at)).where(items.c.source_id == sources.c.id).scalar_subquery()
    found: list[tuple[datetime, int]] = []
    for chunk in in_chunks(source_ids):
        rows = connection.execute(select(newest, sources.c.id).where(sources.c.id.in_(chunk)))
        found += ((listed_at, source_id) for listed_at, source_id in rows if listed_at)
    return sorted(found, reverse=True)


def history(
    connection: Connection, source_id: int | None = None, since: datetime | None = None
) -> Iterator[HistoryRow]:
    """Every stored version, streamed, in the order in which the items came. `since` is on first seen."""
    query = (
        select(
            sources.c.url,
            items.c.uid,
            item_versions.c.version,
            item_versions.c.title,
            item_versions.c.link,
            stories.c.pubdate,
            item_versions.c.first_seen,
            func.coalesce(item_versions.c.last_seen, stories.c.last_seen, sources.c.last_success_at),
        )
        .select_from(item_versions.join(items).join(stories).join(sources))
        .order_by(item_versions.c.item_id, item_versions.c.version)
    )
    if source_id is not None:
        query = query.where(items.c.source_id == source_id)
    if since is not None:
        query = query.where(item_versions.c.first_seen >= since)
    return (HistoryRow(*row) for row in connection.execute(query.execution_options(yield_per=1000)))
