"""The stories that a poll reads and writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, bindparam, case, delete, exists, insert, select, update

from feedwright.model.feed import Item
from feedwright.model.source import Source
from feedwright.model.story import Change, Changes, KnownStory, Memory, TextState, Traits, link_of_entry
from feedwright.store.archive.tables import articles
from feedwright.store.columns import in_chunks, insert_rows
from feedwright.store.tables import item_versions, items, stories

_TRAITS = tuple(field.name for field in fields(Traits) if field.compare)

# Built once: every poll with news runs them, and building a statement costs more than running it.
_KNOWN = (
    select(
        *stories.c["id", "version", "wordings", "first_seen"], items.c.id.is_not(None), *stories.c[_TRAITS]
    )
    .select_from(stories.outerjoin(items))
    .where(stories.c.source_id == bindparam("source_id"))
)
_STILL_LISTED = _KNOWN.where(stories.c.last_seen.is_(None))
_BY_ID, _BY_LINK, _BY_TITLE = (
    _KNOWN.where(key.in_(bindparam("keys"))) for key in stories.c["id_key", "link_key", "title_key"]
)
_LEAVE = update(stories).where(stories.c.id.in_(bindparam("ids")))
_NEWS = select(
    items.c.id,
    items.c.item,
    items.c.shared_key,
    stories.c.version,
    items.c.first_seen,
    items.c.new_in,
    stories.c.last_seen.is_(None),
    items.c.text_tries,
    items.c.text_retry_at,
    items.c.link,
).join(stories)
_NEWS_SINCE = _NEWS.where(
    items.c.source_id == bindparam("source_id"), items.c.news_in > bindparam("revision")
).order_by(items.c.id)


class News(NamedTuple):
    """A stored item that a channel has yet to be offered."""

    id: int
    item: Item
    shared_key: int | None
    version: int
    first_seen: datetime
    new_in: int
    """The revision at which it was new. 0 if it never counted as new."""
    is_on_page: bool
    text_tries: int
    text_retry_at: datetime | None
    archive_link: str

    @property
    def for_archive(self) -> Item:
        return {**self.item, "link": self.archive_link}

    @property
    def text(self) -> TextState:
        return TextState(self.first_seen, self.text_tries, self.text_retry_at)


class Unseen(NamedTuple):
    """A story that the store does not have yet."""

    change: Change
    first_seen: datetime
    last_seen: datetime | None
    """None while it is on the page."""


def known_stories(
    connection: Connection,
    source: Source,
    page: Sequence[Traits],
    *,
    as_of: datetime | None = None,
    reread: bool = False,
) -> list[KnownStory]:
    """The stories of the source's previous page, and any others that one of `page` might be.

    `as_of` takes the poll of that time for the previous one. `reread` gives them as `forget_wordings` would.
    """
    rows: dict[int, Row[Any]] = {}

    def fetch(query: Select[Any], keys: Sequence[int] = ()) -> None:
        query = query.where(stories.c.first_seen <= as_of) if as_of else query
        rows.update(
            (row[0], row) for row in connection.execute(query, {"source_id": source.id, "keys": keys})
        )

    fetch(_STILL_LISTED)
    if as_of:
        fetch(_KNOWN.where(stories.c.last_seen >= as_of))
    previous = set(rows)
    still_there = {(row.id_key, row.link_key) for row in rows.values()}
    for chunk in in_chunks([one for one in page if (one.id_key, one.link_key) not in still_there]):
        fetch(_BY_ID, [one.id_key for one in chunk])
        if links := [one.link_key for one in chunk if one.link_key is not None]:
            fetch(_BY_LINK, links)
        if titles := [one.title_key for one in chunk if one.link_key is None]:
            fetch(_BY_TITLE.where(stories.c.link_key.is_(None)), titles)
        tokens = source.state.habits.tokens and ("", *source.state.habits.tokens)
        if titles := [one.title_key for one in chunk if one.clues and one.clues.parameters in tokens]:
            fetch(_BY_TITLE, titles)
    if source.state.habits.positional is not None:
        listed = {rows[id_].title_key for id_ in previous}
        for keys in in_chunks([one.title_key for one in page if one.title_key not in listed]):
            fetch(_BY_TITLE, keys)

    known = [_known(rows[id_], on_page=id_ in previous) for id_ in sorted(rows, reverse=True)]
    if reread:
        known = [replace(story, memory=replace(story.memory, wordings=())) for story in known]
    if unworded := [story.id for story in known if story.on_page and not story.memory.wordings]:
        stored = {one.id: one.item for one in by_ids(connection, unworded)}
        known = [replace(story, item=stored.get(story.id)) for story in known]
    return known


def forget_wordings(connection: Connection, source_id: int) -> None:
    connection.execute(update(stories).where(stories.c.source_id == source_id), {"wordings": ()})


def turn_back(connection: Connection, source_id: int, now: datetime, moment: datetime) -> None:
    """Take what seems to have been seen after `now` as seen at `moment`."""
    for column in (stories.c.first_seen, stories.c.last_seen, items.c.first_seen, items.c.listed_at):
        later = update(column.table).where(column.table.c.source_id == source_id, column > now)
        connection.execute(later, {column.name: moment})


def apply_changes(connection: Connection, source: Source, changes: Changes, now: datetime) -> bool:
    """Store `changes` as the revision after the source's. Says whether any stored item changed."""
    for chunk in in_chunks(changes.left):
        connection.execute(_LEAVE, {"ids": chunk, "last_seen": source.state.last_success_at})

    unseen = [change for change in changes.on_page if change.known is None]
    ids = _insert_stories(connection, source, [Unseen(change, now, None) for change in unseen])
    to_store = [(id_, change, now) for id_, change in zip(ids, unseen, strict=True) if change.wanted]
    rewritten = False
    for change in changes.on_page:
        known = change.known
        if known is None:
            continue
        if change.memory != known.memory or not known.on_page:
            remembered = update(stories).where(stories.c.id == known.id)
            connection.execute(remembered, _memory_row(change.memory) | {"last_seen": None})
        if change.wanted and not known.stored:
            first_seen = connection.scalar(select(stories.c.first_seen).where(stories.c.id == known.id))
            to_store.append((known.id, change, first_seen or now))
        elif change.wanted and change.memory != known.memory:
            _rewrite_item(connection, source, known.id, change, now)
            rewritten = True
    _insert_items(connection, source, to_store)
    return rewritten or bool(to_store)


def insert_past(connection: Connection, source: Source, past: Sequence[Unseen]) -> None:
    """Store what another watcher saw as the revision after the source's."""
    ids = _insert_stories(connection, source, past)
    _insert_items(connection, source, [(id_, *one[:2]) for id_, one in zip(ids, past, strict=True)])


def news_since(connection: Connection, source_id: int, revision: int) -> list[News]:
    """The items that were new or edited after `revision`, oldest first."""
    rows = connection.execute(_NEWS_SINCE, {"source_id": source_id, "revision": revision})
    return [News._make(row) for row in rows]


def on_page(connection: Connection, source_id: int) -> list[News]:
    """The stored items that the source now shows, oldest first."""
    query = _NEWS.where(stories.c.source_id == source_id, stories.c.last_seen.is_(None))
    return [News._make(row) for row in connection.execute(query.order_by(items.c.listed_at, items.c.id))]


def by_ids(connection: Connection, ids: Sequence[int]) -> list[News]:
    """In the order of `ids`, less any that were pruned meanwhile."""
    rows = (row for chunk in in_chunks(ids) for row in connection.execute(_NEWS.where(items.c.id.in_(chunk))))
    found = {row.id: News._make(row) for row in rows}
    return [found[item_id] for item_id in ids if item_id in found]


def lacking_text(connection: Connection, source_id: int, among_newest: int, now: datetime) -> list[News]:
    """Those of the source's newest items whose text is due to be tried, newest first."""
    order = items.c.listed_at.desc(), items.c.id.desc()
    newest = select(items.c.id).where(items.c.source_id == source_id).order_by(*order).limit(among_newest)
    due = (items.c.text_tries == 0) | (items.c.text_retry_at <= now)
    return [
        News._make(row)
        for row in connection.execute(_NEWS.where(items.c.id.in_(newest), due).order_by(*order))
    ]


def save_text(connection: Connection, item_id: int, item: Item, text: TextState) -> None:
    """The story's page may have told its date, which is what orders a served feed."""
    listed_at = min(item["pubdate"] or text.first_seen, text.first_seen)
    values = {"item": item, "listed_at": listed_at, "text_tries": text.tries, "text_retry_at": text.retry_at}
    connection.execute(update(items).where(items.c.id == item_id), values)


def prune_items(connection: Connection, left_before: datetime, limit: int) -> int:
    """Delete up to `limit` items that left their page before then. Their stories stay as tombstones."""
    old = select(items.c.id).join(stories).limit(limit)
    old = old.where(items.c.first_seen < left_before, stories.c.last_seen < left_before)
    return connection.execute(delete(items).where(items.c.id.in_(old))).rowcount


def _insert_stories(connection: Connection, source: Source, unseen: Sequence[Unseen]) -> Sequence[int]:
    if not unseen:
        return []
    rows = [
        _memory_row(change.memory)
        | {"source_id": source.id, "first_seen": first_seen, "last_seen": last_seen}
        for change, first_seen, last_seen in unseen
    ]
    return insert_rows(connection, insert(stories), rows)


def _insert_items(connection: Connection, source: Source, new: list[tuple[int, Change, datetime]]) -> None:
    if not new:
        return
    revision = source.state.revision + 1
    rows = [
        {
            "id": story_id,
            "source_id": source.id,
            "uid": change.item["unique_id"],
            "link": link_of_entry(change.item) if change.is_positional else change.item["link"],
            "shared_key": change.shared_key,
            "first_seen": first_seen,
            "listed_at": min(change.item["pubdate"] or first_seen, first_seen),
            "new_in": revision if change.news == "new" else 0,
            "news_in": revision if change.news else 0,
            "item": change.item,
        }
        for story_id, change, first_seen in new
    ]
    connection.execute(insert(items), rows)
    connection.execute(insert(item_versions), [_version_row(*entry) for entry in new])


def _rewrite_item(
    connection: Connection, source: Source, story_id: int, change: Change, now: datetime
) -> None:
    # Whatever the publisher does to guid or link, readers and channels keep the id that they were given.
    uid = connection.scalar(select(items.c.uid).where(items.c.id == story_id))
    values: dict[str, Any] = {"item": {**change.item, "unique_id": uid}, "link": change.item["link"]}
    values |= {"text_tries": 0, "text_retry_at": None}  # The item as its page lists it has no full text.
    if change.is_positional:
        # A page that was read stays where it was archived. Its old position now leads to another story.
        is_read = exists().where(
            articles.c.link == items.c.link,
            articles.c.title == change.item["title"],
            articles.c.crawled_at.is_not(None),
        )
        values["link"] = case((is_read, items.c.link), else_=link_of_entry(values["item"]))
        values["shared_key"] = change.shared_key
    if change.news:
        values["news_in"] = source.state.revision + 1
        current = (item_versions.c.item_id == story_id) & item_versions.c.last_seen.is_(None)
        connection.execute(update(item_versions).where(current), {"last_seen": source.state.last_success_at})
        connection.execute(insert(item_versions), _version_row(story_id, change, now))
    connection.execute(update(items).where(items.c.id == story_id).values(values))


def _version_row(story_id: int, change: Change, first_seen: datetime) -> dict[str, Any]:
    return {
        "item_id": story_id,
        "version": change.memory.version,
        "title": change.item["title"],
        "link": change.item["link"],
        "first_seen": first_seen,
    }


def _memory_row(memory: Memory) -> dict[str, Any]:
    traits = {name: getattr(memory.traits, name) for name in _TRAITS}
    return traits | {"version": memory.version, "wordings": memory.wordings}


def _known(row: Sequence[Any], *, on_page: bool) -> KnownStory:
    story_id, version, wordings, first_seen, stored, *keys = row
    traits = Traits(**dict(zip(_TRAITS, keys, strict=True)))
    memory = Memory(traits=traits, version=version, wordings=wordings)
    return KnownStory(id=story_id, memory=memory, on_page=on_page, stored=bool(stored), first_seen=first_seen)
