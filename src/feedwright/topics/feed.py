"""A topic's newest stories as the items of a feed."""

from __future__ import annotations

from functools import cache

from feedwright.archive.selection import topic_scope
from feedwright.model.article import Record, Scope
from feedwright.model.feed import Draft, Feed, Item, ItemSource
from feedwright.model.identity import fallback_id, finish_items
from feedwright.model.topic import Topic
from feedwright.query.filters import ItemFilter
from feedwright.store import Connection, sources
from feedwright.store.archive import finding, records
from feedwright.watch.head import public_head

_READ_AT_ONCE = 50


class Origins:
    """Sources as others may see them now. A record's own `source` may be a secret address."""

    def __init__(self, connection: Connection) -> None:
        @cache
        def head(source_id: int) -> Feed | None:
            source = sources.get_source(connection, source_id)
            return public_head(source) if source else None

        self.head = head

    def name(self, source_id: int, archived_as: str) -> str:
        head = self.head(source_id)
        return head["title"] if head else archived_as


def topic_items(
    connection: Connection, topic: Topic, wanted: ItemFilter, *, dated: bool = True
) -> list[Item]:
    """Newest first. With `dated`, a story that has no date takes the time when it was archived."""
    scope = topic_scope(connection, topic, Scope(query=wanted.query, since=wanted.since))
    rules, limit = ItemFilter(include=wanted.include, exclude=wanted.exclude), wanted.limit
    ids = finding.newest_ids(connection, scope, limit if rules == ItemFilter() else None)
    origins, items = Origins(connection), list[Item]()
    for start in range(0, len(ids), _READ_AT_ONCE):
        found = records.in_order(connection, ids[start : start + _READ_AT_ONCE])
        items += filter(rules.accepts, (_item(one, origins, topic.entry.full_text, dated) for one in found))
        if limit and len(items) >= limit:
            break
    return items[:limit]


def _item(record: Record, origins: Origins, with_text: bool, dated: bool) -> Item:
    draft = Draft(
        title=record.title,
        link=record.link,
        description=record.summary,
        pubdate=record.dated_at.replace(microsecond=0) if dated else record.published_at,
        image=record.image,
        author=record.author,
        categories=list(record.categories),
        content=record.content_html if with_text else None,
    )
    (item,) = finish_items([draft], record.link, native=True)
    # From the link alone, so that it stays when the page is read later.
    item["unique_id"] = fallback_id(record.link, "")
    if head := origins.head(record.source_id):
        item["source"] = ItemSource(title=head["title"], link=head["link"])
    return item
