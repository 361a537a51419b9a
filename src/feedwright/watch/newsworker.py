"""Take over from newsworker's watcher, so that nothing is delivered again and nothing is skipped."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from feedwright.model.addresses import AddressError, normalize_address, without_credentials
from feedwright.model.feed import Draft, Item
from feedwright.model.identity import finish_items
from feedwright.model.secrets import redact
from feedwright.model.source import ANY_CHANNEL, Cursor, Source
from feedwright.store import Connection, sources, stories
from feedwright.store.newsworker import SeenItem, read_seen
from feedwright.watch.novelty import find_changes, sight
from feedwright.watch.sources import KEEP_WATCHED

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Imported:
    sources: int = 0
    items: int = 0
    """Those that the store did not know."""
    unsent: int = 0
    """Those of them that newsworker had failed to deliver. The source's next poll sends them."""


def import_newsworker(connection: Connection, path: Path, now: datetime) -> Imported:
    """The addresses stay unsaved, as those named to `watch` do. Importing again adds only what is missing."""
    imported = Imported()
    for address, seen in read_seen(path):
        try:
            source = sources.ensure_source(connection, normalize_address(address), now)
        except AddressError:
            log.warning("Left out %s, which is no web address.", redact(address))
            continue
        sources.keep_until(connection, [source.id], now + KEEP_WATCHED)
        past = _take_over(
            connection, sources.get_source(connection, source.id, lock=True) or source, seen, now
        )
        imported.sources += 1
        imported.items += len(past)
        imported.unsent += sum(bool(one.change.news) for one in past)
    return imported


def _take_over(
    connection: Connection, source: Source, seen: list[SeenItem], now: datetime
) -> list[stories.Unseen]:
    """A source that has been polled here keeps its state, and only learns the stories that it lacks."""
    url, state = without_credentials(source.url), source.state
    by_id, last_poll = {one.uid: one for one in seen}, max(one.last_seen for one in seen)
    page = sight([_item(one, url) for one in seen], by_id, [url])
    known = stories.known_stories(connection, source, [sighting.traits for sighting in page])
    taken = {story.memory.traits.id_key for story in known}
    is_first = state.last_success_at is None

    past = []
    for change in find_changes(page, known).on_page:
        if change.known or change.memory.traits.id_key in taken:
            continue
        one = by_id[change.item["unique_id"]]
        is_news = is_first and one.unsent is not None
        # With no wording on record, a title that is read differently here is no edit.
        memory = replace(change.memory, version=one.version, wordings=())
        change = replace(change, memory=memory, news="new" if is_news else None)
        is_on_page = is_first and one.last_seen == last_poll
        # A channel does not catch up on news that is over a week old.
        past.append(
            stories.Unseen(change, now if is_news else one.first_seen, None if is_on_page else one.last_seen)
        )

    if past:
        stories.insert_past(connection, source, past)
        state = replace(state, revision=state.revision + 1, changed_at=now)
    if is_first:
        # As no options are on record, the first poll also holds back old items that newsworker did not find.
        state = replace(
            state,
            last_success_at=last_poll,
            item_count=sum(one.last_seen is None for one in past),
            cursors=state.cursors | {ANY_CHANNEL: Cursor(source.state.revision)},
        )
    sources.save_state(connection, source, state)
    return past


def _item(seen: SeenItem, url: str) -> Item:
    details = seen.unsent or {}
    draft = Draft(
        title=seen.title,
        link=seen.link,
        pubdate=seen.pubdate,
        **{
            key: details[key]
            for key in ("description", "content", "content_kind", "author")
            if details.get(key)
        },
    )
    [item] = finish_items([draft], url)
    item["unique_id"] = seen.uid
    return item
