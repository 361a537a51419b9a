"""Read a source with as little work as its last poll allows, and as far back as it takes to miss nothing."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from feedwright.extraction.bridges import bridge_for
from feedwright.extraction.feeds import LOW_CONFIDENCE
from feedwright.fetch.options import origin_of
from feedwright.model.addresses import host_of, without_credentials
from feedwright.model.feed import Feed, FeedHead
from feedwright.model.fetch_errors import FetchError
from feedwright.model.links import story_address
from feedwright.model.response import Response, Validators
from feedwright.model.source import Learned, PollState, Source, SourceOptions
from feedwright.model.version import __version__
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.steps import Pipeline
from feedwright.store import Store, stories
from feedwright.watch.catching_up import Overlap
from feedwright.watch.head import head_of, without_tokens
from feedwright.watch.matching import match_stories
from feedwright.watch.novelty import Sighting, sight

log = logging.getLogger(__name__)

READER = __version__
"""Any release may read a page better than the one before, which is no news."""
# Some servers say "not modified" whatever happens.
_BELIEVED_FOR = timedelta(days=1)
_BELIEVED_TIMES = 24
_PATIENT_WAIT = 120.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    options_digest: str
    learned: Learned | None
    response: Response | None = None
    """None if a browser fetched the page."""
    body_digest: str | None = None
    """None if the same bytes may give more next time."""
    has_moved: bool = False
    """The response came from a lasting address, which may take the place of the source's."""
    head: FeedHead | None = None
    """None if the page is as it was."""
    sightings: Sequence[Sighting] = ()
    is_foreign: bool = False
    """It looks like the page of another site. Whether it is depends on its stories too."""
    is_caught_up: bool = False
    """More pages were wanted than a poll usually reads."""
    gap: str | None = None
    """Why they did not reach back to a known story."""
    interruption: FetchError | None = None
    """The passing fault for which the later pages are missing."""


async def read_source(
    source: Source, definition: FeedDefinition, pipeline: Pipeline, store: Store, now: datetime
) -> Reading:
    state = source.state
    options_digest = _options_digest(source.options, definition)
    is_comparable = (options_digest, READER) == (state.options_digest, state.reader)
    is_same_list = not shows_other_items(state.options_digest, options_digest)
    reading = Reading(options_digest=options_digest, learned=state.learned if is_same_list else None)

    if not definition.settings.render:
        known = _believed(state, now) if is_comparable else Validators()
        response, has_moved = await _fetch(source, definition, pipeline, known)
        digest = state.body_digest if response.not_modified else _digest(response.body)
        reading = replace(reading, response=response, has_moved=has_moved, body_digest=digest)
        if is_comparable and digest == state.body_digest:
            return reading

    # A pipeline with a cache must not answer a poll from it.
    definition = replace(definition, settings=definition.settings.replace(content_ttl=0))
    built = await pipeline.read(definition, reading.response, learn=True, learned=reading.learned)
    feed = built.feed
    head, sightings = await asyncio.to_thread(
        lambda: (head_of(feed, reading.response, definition.settings), _sightings(definition, feed))
    )
    learned = built.learned or reading.learned
    reading = replace(
        reading, head=head, sightings=sightings, learned=learned, interruption=built.interruption
    )
    _log_warnings(source, feed, is_as_before=_is_same_spec(state.learned, learned))

    if is_same_list:
        reading = replace(reading, is_foreign=_is_foreign(state, reading, feed))
        if feed["next_url"] and definition.settings.watch_catch_up_pages:
            reading = await _catch_up(source, definition, pipeline, store, reading)
    is_partial = feed["provenance"]["source"] == "rendered" or reading.interruption
    return replace(reading, body_digest=None) if is_partial else reading


async def _catch_up(
    source: Source, definition: FeedDefinition, pipeline: Pipeline, store: Store, reading: Reading
) -> Reading:
    """Follow the next pages until they meet the stories of the previous poll."""
    state, settings = source.state, definition.settings
    if not (since := state.gap_since or state.last_success_at):
        return reading

    async def overlap_of(page: Sequence[Sighting]) -> Overlap:
        traits = [one.traits for one in page]
        known = await store.read(
            stories.known_stories, source, traits, as_of=state.gap_since, reread=state.reader != READER
        )
        matches, _ = await asyncio.to_thread(match_stories, traits, known, state.habits)
        return Overlap(page, [story for story in known if story.on_page], matches, since)

    async def overlap_in(feed: Feed) -> Overlap:
        return await overlap_of(await asyncio.to_thread(_sightings, definition, feed))

    async def wants_more(feed: Feed, pages: int) -> bool:
        return pages <= definition.max_pages or (await overlap_in(feed)).has_gap

    overlap = await overlap_of(reading.sightings)
    if not overlap.has_gap or (reading.is_foreign and not overlap.matches):
        return reading
    # The first page is read again, which is cheaper than preparing every poll for later ones.
    deep = replace(_patient(definition), max_pages=definition.max_pages + settings.watch_catch_up_pages)
    built = await pipeline.read(
        deep, reading.response, learn=True, learned=reading.learned, wants_more=wants_more
    )
    overlap = await overlap_in(built.feed)
    # Read in a new way, the pages may be those of another list, which no known story would ever end.
    is_read_alike = state.reader == READER and (
        not state.learned or _is_same_spec(state.learned, reading.learned)
    )
    return replace(
        reading,
        sightings=overlap.without_old(
            len(reading.sightings), only_dated=not (overlap.matches or is_read_alike)
        ),
        is_caught_up=True,
        gap=_why_no_further(built.feed) if built.feed["next_url"] and overlap.has_gap else None,
        interruption=built.interruption,
    )


def shows_other_items(before: str | None, after: str) -> bool:
    """Whether two options digests differ in what decides which items are found, such as the spec."""
    return before is None or before.partition("-")[0] != after.partition("-")[0]


def learned_of(source: Source, definition: FeedDefinition) -> Learned | None:
    """What the polls have learned, unless the source has been given another list since."""
    state = source.state
    is_stale = shows_other_items(state.options_digest, _options_digest(source.options, definition))
    return None if is_stale else state.learned


def _believed(state: PollState, now: datetime) -> Validators:
    is_fresh = state.verified_at and now - state.verified_at < _BELIEVED_FOR
    if state.body_digest and is_fresh and state.unverified < _BELIEVED_TIMES:
        return Validators(state.etag, state.last_modified)
    return Validators()


async def _fetch(
    source: Source, definition: FeedDefinition, pipeline: Pipeline, known: Validators
) -> tuple[Response, bool]:
    """The page, and whether it has moved. Until a move has lasted, the old address is asked first."""
    state, options, fetch = source.state, definition.fetch_options(), pipeline.pages.fetch_if_changed
    last_url = state.page_url or ""
    try:
        response = await fetch(source.url, options, known, last_url)
    except FetchError as error:
        if state.moved_at and not error.is_wait:
            # The user's trust was in the host that they named.
            typed = source.typed and host_of(last_url) == host_of(source.url)
            options = replace(_patient(definition), url=last_url, typed=typed).fetch_options()
            with suppress(FetchError):
                response = await fetch(last_url, options, known, last_url)
                return response, response.url == last_url
        raise
    # Going there directly must neither lose the source's login nor leak it.
    is_safe = source.url == without_credentials(source.url) and (
        not options.headers or origin_of(response.url) == origin_of(source.url)
    )
    return response, response.moved_permanently and is_safe and response.url != source.url


def _patient(definition: FeedDefinition) -> FeedDefinition:
    """For a poll's further requests, which a Crawl-delay above `max_host_wait` would refuse every time."""
    wait = max(definition.settings.max_host_wait, _PATIENT_WAIT)
    return replace(definition, settings=definition.settings.replace(max_host_wait=wait))


def _is_foreign(state: PollState, reading: Reading, feed: Feed) -> bool:
    """Whether a page has the looks of a parked domain, or of a home page that stands in during a relaunch."""
    if not (state.feed and state.last_success_at) or "native_format" in feed:
        return False
    if "native_format" in state.feed:
        return True
    if any((date := item["pubdate"]) and date > state.last_success_at for item in feed["items"]):
        return False
    if reading.response and state.page_url:
        before, after = (story_address(url) for url in (state.page_url, reading.response.url))
        is_elsewhere = before.partition("/")[0] != after.partition("/")[0]
        if before != after and (is_elsewhere or urlsplit(reading.response.url).path == "/"):
            return True
    is_redesigned = state.reader == READER and not _is_same_spec(state.learned, reading.learned)
    # A doubtful list is not learned, and a parked domain's is one.
    is_doubtful = feed["provenance"]["confidence"] < LOW_CONFIDENCE
    return bool(state.learned) and (is_redesigned or is_doubtful) and feed["title"] != state.feed["title"]


def _why_no_further(feed: Feed) -> str:
    stops = (one for one in feed["provenance"]["warnings"] if one.startswith("Stopped before page"))
    return next(stops, "The setting watch_catch_up_pages allows no more pages.")


def _is_same_spec(before: Learned | None, after: Learned | None) -> bool:
    return bool(before and after and before.since == after.since)


def _log_warnings(source: Source, feed: Feed, *, is_as_before: bool) -> None:
    """Doubts about a learned spec are told once, when it is learned. An empty page is told of as a fault."""
    level = logging.INFO if is_as_before or not feed["items"] else logging.WARNING
    for warning in feed["provenance"]["warnings"]:
        log.log(level, "%s: %s", source.label, warning)


def _sightings(definition: FeedDefinition, feed: Feed) -> list[Sighting]:
    wanted_ids = {item["unique_id"] for item in feed["items"] if definition.may_want(item, feed["language"])}
    fetched = without_credentials(definition.url), feed["provenance"]["effective_url"]
    sightings = sight(feed["items"], wanted_ids, [*fetched, feed["link"]])
    shown = without_tokens([one.item for one in sightings], fetched, feed)
    return [replace(one, item=item) for one, item in zip(sightings, shown, strict=True)]


def _options_digest(options: SourceOptions, definition: FeedDefinition) -> str:
    """Stores hold it, and another value holds stories back. A bridge's counts by its `repr`, which a test pins."""
    settings, own_spec = definition.settings, options.own_spec
    bridge = None if own_spec else bridge_for(without_credentials(definition.address), settings)
    which_items = own_spec or (bridge and bridge.spec), definition.max_pages, settings.render
    filters = options.include, options.exclude, *filter(None, [options.query])
    text = ("full text",) if settings.full_text and any(filters) else ()
    how_read = *filters, options.timezone, options.language, options.headers, *text
    return "-".join(_digest(repr(part).encode())[:12] for part in (which_items, how_read))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
