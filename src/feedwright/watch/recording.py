"""Store what a reading changes, inside the poll's transaction."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from feedwright.model.feed import FeedDetails, FeedHead
from feedwright.model.source import PollState, Source
from feedwright.model.story import Changes
from feedwright.store import Connection, sources, stories
from feedwright.store.archive import records
from feedwright.watch.archivist import name_of
from feedwright.watch.health import Fault, after_fault, after_success
from feedwright.watch.novelty import Gap, find_changes
from feedwright.watch.reading import READER, Reading, shows_other_items
from feedwright.watch.schedule import note_posts

_MOVE_LASTS = timedelta(days=14)
_GAP_TRIED_FOR = timedelta(days=7)
_FEWEST_FOR_A_GAP = 5
_EMPTY = Fault("empty", "The page lists no items.", "See why with: feedwright explain URL")


class Recorded(NamedTuple):
    state: PollState
    failed: bool = False
    held_back: int = 0
    """How many unseen items were taken for old ones."""
    gap: str | None = None
    """Why stories on later pages were given up."""
    has_turned_over: bool = False
    """Every item is new and there is no later page, so some may have come and gone."""


def record_reading(connection: Connection, source: Source, reading: Reading, now: datetime) -> Recorded:
    before = state = source.state
    if _is_empty(reading, state):
        # A first post is then known from a first look with a mended spec.
        first_options = state.options_digest if state.last_success_at else reading.options_digest
        return Recorded(replace(after_fault(state, _EMPTY, now), options_digest=first_options))

    recorded, has_news = Recorded(state), False
    if reading.head:
        changes = changes_in(connection, source, reading, now)
        is_all_unseen = not any(change.known for change in changes.on_page)
        if reading.is_foreign and is_all_unseen:
            return Recorded(after_fault(state, _replaced(source), now), failed=True)
        if _is_read_anew(before, reading):
            stories.forget_wordings(connection, source.id)
        if stories.apply_changes(connection, source, changes, now):
            state = replace(state, revision=state.revision + 1, changed_at=now)
        elif before.feed and _shown(before.feed) != _shown(reading.head):
            state = replace(state, changed_at=now)
        has_news = any(change.known is None for change in changes.on_page)
        gap_since = _open_gap(before, reading, now)
        state = replace(
            _with_posts(state, changes, now),
            feed=reading.head,
            item_count=len(changes.on_page),
            habits=changes.habits,
            reader=READER,
            gap_since=gap_since,
        )
        if source.saved and has_news:
            links = [change.item["link"] for change in changes.on_page]
            records.take_over(connection, source.id, name_of(replace(source, state=state)), links)
        recorded = recorded._replace(
            held_back=changes.held_back,
            gap=None if gap_since else reading.gap,
            has_turned_over=is_all_unseen and len(changes.left) >= _FEWEST_FOR_A_GAP and not reading.gap,
        )

    state = _with_response(after_success(state, now), before, reading, has_news, now)
    if state.page_url and state.moved_at and now - state.moved_at >= _MOVE_LASTS:
        sources.record_move(connection, source, state.page_url)
        state = replace(state, moved_at=None)
    state = replace(state, options_digest=reading.options_digest, learned=reading.learned)
    return recorded._replace(state=state)


def changes_in(connection: Connection, source: Source, reading: Reading, now: datetime) -> Changes:
    """Writes nothing."""
    state, page, gap = source.state, reading.sightings, None
    reread = state.reader != READER
    # A channel has a cursor from the first page on, even an empty one.
    if since := state.last_success_at or (state.last_poll_at if state.cursors else None):
        gap = Gap(
            since=since,
            until=now,
            read_differently=shows_other_items(state.options_digest, reading.options_digest),
            reread=reread,
            same_bytes=reread and bool(state.body_digest) and state.body_digest == reading.body_digest,
            caught_up=reading.is_caught_up,
        )
    traits = [one.traits for one in page]
    known = stories.known_stories(connection, source, traits, reread=_is_read_anew(state, reading))
    return find_changes(page, known, gap, state.habits)


def _is_read_anew(state: PollState, reading: Reading) -> bool:
    """Another release or another spec may read a known story otherwise, which corrects it and is no edit."""
    return state.reader != READER or shows_other_items(state.options_digest, reading.options_digest)


def _shown(head: FeedHead) -> list[object]:
    return [head.get(name) for name in ("title", "link", *FeedDetails.__annotations__)]


def _is_empty(reading: Reading, state: PollState) -> bool:
    """A real feed that has never had an entry is merely waiting for its first."""
    if reading.head is None or reading.sightings:
        return False
    return state.item_count > 0 or "native_format" not in reading.head


def _replaced(source: Source) -> Fault:
    command = f"resume {source.slug}" if source.saved else "add --as-is URL"
    return Fault(
        "replaced",
        "The address shows another page than before, with none of the known stories. Its items are held.",
        f"The domain may have expired. If the page is the right one, run: feedwright sources {command}",
        "The domain may have expired. If the page is the right one, pause the source and resume it.",
    )


def _open_gap(before: PollState, reading: Reading, now: datetime) -> datetime | None:
    """The poll that the next must reach back to, if this one was cut short on its way there."""
    since = before.gap_since or before.last_success_at
    is_given_up = before.gap_since and now - before.gap_since > _GAP_TRIED_FOR
    return since if reading.gap and reading.interruption and not is_given_up else None


def _with_response(
    state: PollState, before: PollState, reading: Reading, has_news: bool, now: datetime
) -> PollState:
    """What the next request is made from."""
    response = reading.response
    if response is None:
        return replace(state, etag=None, last_modified=None, body_digest=None, page_url=None, moved_at=None)
    moved_at = before.moved_at if response.url == before.page_url else None
    state = replace(state, page_url=response.url, moved_at=(moved_at or now) if reading.has_moved else None)
    if response.not_modified:
        return replace(state, unverified=state.unverified + 1)

    etag, last_modified = response.validators
    # A stamp that lies ahead, or that outlasted a change, is not believed until the server gives another.
    is_same_stamp = (etag or last_modified) == (before.etag or before.last_modified)
    is_comparable = (before.reader, before.options_digest) == (READER, reading.options_digest)
    is_stuck = is_same_stamp and is_comparable and bool(before.body_digest)
    is_stuck = is_stuck and (has_news or before.verified_at is None)
    return replace(
        state,
        etag=etag,
        last_modified=None if _lies_ahead(last_modified, response.fetched_at) else last_modified,
        body_digest=reading.body_digest,
        verified_at=None if is_stuck else now,
        unverified=0,
    )


def _lies_ahead(stamp: str | None, now: datetime) -> bool:
    try:
        return bool(stamp) and parsedate_to_datetime(stamp or "").timestamp() > now.timestamp() + 60
    except (ValueError, OverflowError):
        return False


def _with_posts(state: PollState, changes: Changes, now: datetime) -> PollState:
    """The first poll knows the habit only from dates. Later ones see for themselves when stories come."""
    unseen = [change for change in changes.on_page if change.known is None]
    if state.last_success_at is None:
        dates = [date for change in unseen if (date := change.item["pubdate"]) and date <= now]
        return replace(state, post_times=note_posts((), dates))
    since = state.last_success_at
    moments = [date if (date := one.item["pubdate"]) and since < date < now else now for one in unseen]
    last_new_at = now if any(change.news == "new" for change in changes.on_page) else state.last_new_at
    return replace(state, post_times=note_posts(state.post_times, moments), last_new_at=last_new_at)
