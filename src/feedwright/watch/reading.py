"""Read a source with as little work as its last poll allows, and record what that changes."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from dataclasses import dataclass, field, replace
from datetime import datetime

from feedwright.extraction.bridges import bridge_for
from feedwright.fetch.options import FetchOptions, origin_of
from feedwright.model.addresses import without_credentials
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, FeedHead
from feedwright.model.fetch_errors import FetchError, ObstacleError, ScriptShellError
from feedwright.model.response import Response, Validators
from feedwright.model.source import Learned, PollState, Source, SourceOptions, Trouble
from feedwright.model.story import Changes
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.steps import Pipeline
from feedwright.store import Connection, sources, stories
from feedwright.watch.head import head_of, without_tokens
from feedwright.watch.health import Fault, after_fault, after_success
from feedwright.watch.novelty import Gap, Sighting, find_changes, sight
from feedwright.watch.schedule import note_posts

log = logging.getLogger(__name__)

_GONE_HOLD = 86400.0
"""A saved source that is gone is not polled again. One that cron keeps naming is tried once a day."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    options_digest: str
    learned: Learned | None
    validators: Validators = field(default_factory=Validators)
    body_digest: str | None = None
    max_age: float | None = None
    moved_to: str | None = None
    head: FeedHead | None = None
    """None if the page is as it was."""
    sightings: list[Sighting] = field(default_factory=list)
    interruption: FetchError | None = None
    """The passing fault for which the later pages are missing."""


async def read_source(source: Source, definition: FeedDefinition, pipeline: Pipeline) -> Reading:
    state, fetch_options = source.state, definition.fetch_options()
    options_digest = _options_digest(source.options, definition)
    comparable = options_digest == state.options_digest
    learned = None if shows_other_items(state.options_digest, options_digest) else state.learned
    reading = Reading(options_digest=options_digest, learned=learned)

    response = None
    if not definition.settings.render:
        known = Validators(state.etag, state.last_modified) if comparable else Validators()
        provenance = state.feed and state.feed.get("provenance")
        known_url = provenance["effective_url"] if provenance else ""
        response = await pipeline.pages.fetch_if_changed(source.url, fetch_options, known, known_url)
        reading = replace(
            reading,
            validators=known if response.not_modified else response.validators,
            body_digest=state.body_digest if response.not_modified else _digest(response.body),
            max_age=response.max_age,
            moved_to=_lasting_address(source, response, fetch_options),
        )
        if comparable and reading.body_digest == state.body_digest:
            return reading

    # A pipeline with a cache must not answer a poll from it.
    definition = replace(definition, settings=definition.settings.replace(content_ttl=0))
    built = await pipeline.read(definition, response, learn=True, learned=learned)
    feed, learned = built.feed, built.learned or learned
    if feed["provenance"]["source"] == "rendered" or built.interruption:
        # Next time there may be more to find, although the first page's bytes are the same.
        reading = replace(reading, validators=Validators(), body_digest=None)
    _log_warnings(source, feed, is_as_before=_is_same_spec(state.learned, learned))
    head, sightings = await asyncio.to_thread(
        lambda: (head_of(feed, response, definition.settings), _sightings(definition, feed))
    )
    return replace(reading, head=head, sightings=sightings, learned=learned, interruption=built.interruption)


def shows_other_items(before: str | None, after: str) -> bool:
    """Whether two options digests differ in what decides which items are found, such as the spec."""
    return before is None or before.partition("-")[0] != after.partition("-")[0]


def fault_of(error: FeedwrightError) -> Fault:
    if not isinstance(error, FetchError):
        return Fault("failing", error.message, error.hint)
    if error.status == 410:
        return Fault("gone", error.message, "It is no longer polled.", _GONE_HOLD)
    is_barred = isinstance(error, ObstacleError) and not isinstance(error, ScriptShellError)
    trouble: Trouble = "challenge" if is_barred else "failing"
    return Fault(trouble, error.message, error.hint, error.retry_after)


def _is_same_spec(before: Learned | None, after: Learned | None) -> bool:
    return bool(before and after and before.since == after.since)


def _log_warnings(source: Source, feed: Feed, *, is_as_before: bool) -> None:
    """Doubts about a learned spec are told once, when it is learned. An empty page is told of as a fault."""
    level = logging.INFO if is_as_before or not feed["items"] else logging.WARNING
    for warning in feed["provenance"]["warnings"]:
        log.log(level, "%s: %s", source.label, warning)


def _sightings(definition: FeedDefinition, feed: Feed) -> list[Sighting]:
    wanted_ids = {item["unique_id"] for item in feed["items"] if definition.may_want(item)}
    fetched = without_credentials(definition.url), feed["provenance"]["effective_url"]
    sightings = sight(feed["items"], wanted_ids, [*fetched, feed["link"]])
    shown = without_tokens([one.item for one in sightings], fetched)
    return [replace(one, item=item) for one, item in zip(sightings, shown, strict=True)]


def _lasting_address(source: Source, response: Response, options: FetchOptions) -> str | None:
    """Where the source has moved for good, unless going there directly would lose or leak its login."""
    if not response.moved_permanently or source.url != without_credentials(source.url):
        return None
    if options.headers and origin_of(response.url) != origin_of(source.url):
        return None
    return response.url if response.url != source.url else None


def _options_digest(options: SourceOptions, definition: FeedDefinition) -> str:
    settings, own_spec = definition.settings, options.own_spec
    bridge = None if own_spec else bridge_for(without_credentials(definition.address), settings)
    which_items = own_spec or (bridge and bridge.spec), definition.max_pages, settings.render
    filters = options.include, options.exclude, *filter(None, [options.query])
    text = ("full text",) if settings.full_text and any(filters) else ()
    how_read = *filters, options.timezone, options.language, options.headers, *text
    return "-".join(_digest(repr(part).encode())[:12] for part in (which_items, how_read))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


_EMPTY = Fault("empty", "The page lists no items.", "See why with: feedwright explain URL")


def record_reading(
    connection: Connection, source: Source, reading: Reading, now: datetime
) -> tuple[PollState, int]:
    """The source's new state, and how many unseen items were taken for old ones."""
    state, held_back = source.state, 0
    if _is_empty(reading, state):
        # A first post is then known from a first look with a mended spec.
        first_options = state.options_digest if state.last_success_at else reading.options_digest
        return replace(after_fault(state, _EMPTY, now), options_digest=first_options), 0
    if reading.head:
        changes = changes_in(connection, source, reading, now)
        if stories.apply_changes(connection, source, changes, now):
            state = replace(state, revision=state.revision + 1, changed_at=now)
        state = replace(_with_posts(state, changes, now), feed=reading.head, item_count=len(changes.on_page))
        held_back = changes.held_back
    if reading.moved_to:
        sources.record_move(connection, source, reading.moved_to)
    state = replace(
        after_success(state, now),
        etag=reading.validators.etag,
        last_modified=reading.validators.last_modified,
        body_digest=reading.body_digest,
        options_digest=reading.options_digest,
        learned=reading.learned,
    )
    return state, held_back


def changes_in(connection: Connection, source: Source, reading: Reading, now: datetime) -> Changes:
    """Writes nothing."""
    state, page, gap = source.state, reading.sightings, None
    # A channel has a cursor from the first page on, even an empty one.
    if since := state.last_success_at or (state.last_poll_at if state.cursors else None):
        read_differently = shows_other_items(state.options_digest, reading.options_digest)
        gap = Gap(since=since, until=now, read_differently=read_differently)
    known = stories.known_stories(connection, source.id, [sighting.traits for sighting in page])
    return find_changes(page, known, gap)


def _is_empty(reading: Reading, state: PollState) -> bool:
    """A real feed that has never had an entry is merely waiting for its first."""
    if reading.head is None or reading.sightings:
        return False
    return state.item_count > 0 or "native_format" not in reading.head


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
