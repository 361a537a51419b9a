"""Poll sources, then fetch those of their stories that have no text yet.

What is left to do is read from the store each time, so an interrupted crawl simply runs again.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Executor
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from feedwright.archive.groups import Groups
from feedwright.archive.mirror import Mirror
from feedwright.article.extractors import build_chain
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.addresses import AddressError, normalize_address
from feedwright.model.article import Record
from feedwright.model.errors import InputError, MissingExtraError
from feedwright.model.source import Source, SourceEntry
from feedwright.pipeline.full_text import FullText, all_of
from feedwright.pipeline.processes import reader_pool
from feedwright.pipeline.steps import Pipeline
from feedwright.settings import Settings
from feedwright.store import Connection, Store, sources, stories
from feedwright.store.archive import mongodb, records
from feedwright.store.archive.mongodb import ListedFeed, Mongo
from feedwright.store.hosts import pacer_for
from feedwright.watch.archivist import Archivist, name_of
from feedwright.watch.poll import Poller, PollPlan
from feedwright.watch.sources import KEEP_WATCHED, find_source, watch_addresses

log = logging.getLogger(__name__)


def source_at(connection: Connection, feed: ListedFeed, now: datetime, *, typed: bool) -> Source:
    """The source at an address that need not be saved, under the name that came with it."""
    url = normalize_address(feed.url)
    if typed:
        watch_addresses(connection, [url], now)
    source = sources.ensure_source(connection, url, now)
    sources.keep_until(connection, [source.id], now + KEEP_WATCHED)
    return replace(source, name=feed.name or source.name)


def listed_sources(connection: Connection, entries: Sequence[SourceEntry], now: datetime) -> list[Source]:
    """Each has its entry's name and extractor, for this crawl only."""
    found = []
    for entry in (entry for entry in entries if not entry.paused):
        source = source_at(connection, ListedFeed(entry.url, entry.name), now, typed=True)
        extractor = entry.options.content_extractor or source.options.content_extractor
        found.append(replace(source, options=replace(source.options, content_extractor=extractor)))
    return found


def mongodb_sources(
    connection: Connection, feeds: Sequence[ListedFeed] | None, now: datetime, *, typed: bool
) -> list[Source]:
    """The sources for `feeds`. With none, as while MongoDB is down, those that it listed last."""
    if feeds is None:
        names = mongodb.remembered_feeds(connection)
        known = filter(None, (sources.get_source(connection, source_id) for source_id in names))
        return [replace(source, name=names[source.id]) for source in known]
    found = []
    for feed in feeds:
        try:
            found.append(source_at(connection, feed, now, typed=typed))
        except AddressError as error:
            log.warning("The MongoDB feed '%s' is left out. %s", feed.name or "", error.message)
    mongodb.remember_feeds(connection, {source.id: source.name for source in found})
    return found


def active_sources(connection: Connection, from_mongodb: Sequence[Source]) -> list[Source]:
    found = {source.id: source for source in (*sources.saved_sources(connection), *from_mongodb)}
    return [source for source in found.values() if not source.paused]


def named_sources(
    connection: Connection,
    references: Sequence[str],
    from_mongodb: Sequence[Source],
    now: datetime,
    *,
    typed: bool,
) -> list[Source]:
    """Each reference is a source's id, name or address, a MongoDB feed's name, or any full address."""
    listed = {source.id: source for source in from_mongodb}
    found: list[Source] = []
    for reference in references:
        if named := [one for one in from_mongodb if (one.name or "").casefold() == reference.casefold()]:
            found += named
        elif typed and "://" in reference:
            found.append(source_at(connection, ListedFeed(reference, None), now, typed=True))
        else:
            found.append(find_source(connection, reference))
    return list({source.id: listed.get(source.id, source) for source in found}.values())


_LINKS_AT_ONCE = 500


@dataclass(slots=True)
class CrawlCounts:
    sources: int = 0
    sources_done: int = 0
    sources_failed: int = 0
    planned: int = 0
    """The stories chosen so far. It grows as sources are polled."""
    archived: int = 0
    failed: int = 0
    words: int = 0
    skipped: int = 0
    """Stories that have content in MongoDB already."""
    mongodb_written: int = 0
    mongodb_waiting: int = 0
    mongodb_error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Crawl:
    limit: int = 10
    """The most stories to fetch of each source."""
    references: Sequence[str] = ()
    """Sources by id, name or address. With none and no `feed`, all that are active."""
    feed: ListedFeed | None = None
    listed: Sequence[SourceEntry] = ()
    """The sources of a settings file. They stand in for the saved ones, and are not saved."""
    typed: bool = False
    """Addresses from the caller and from MongoDB may be private. Never for a request to the server."""
    retry_failed: bool = False
    """Also try the stories that have used up their attempts."""


class Crawler:
    """Runs one crawl. `counts` may be read at any time, and `on_progress` hears of each change."""

    def __init__(
        self,
        store: Store,
        fetcher: Fetcher,
        settings: Settings,
        crawl: Crawl,
        *,
        executor: Executor | None = None,
        on_progress: Callable[[CrawlCounts], None] = lambda _: None,
    ) -> None:
        if crawl.limit < 1:
            raise InputError("The number of stories for each source must be at least 1.")
        self._store, self._crawl, self._on_progress = store, crawl, on_progress
        self._settings = settings = settings.replace(
            per_host_delay=max(settings.per_host_delay, settings.crawl_delay)
        )
        self._pipeline = pipeline = Pipeline(fetcher, executor=executor)
        self._poller = Poller(store, pipeline, settings, plan=PollPlan(scheduled=False))
        self._archivist = Archivist(store, FullText(pipeline.pages, executor), settings, _now)
        self._groups = Groups(store)
        self._slots = asyncio.Semaphore(settings.crawl_concurrency)
        self._mirror: Mirror | None = None
        self._claimed: set[str] = set()
        self.counts = CrawlCounts()

    async def run(self) -> CrawlCounts:
        """Raises for wrong settings, an unknown source and a failed store. Other failures are counted."""
        await asyncio.to_thread(build_chain, self._settings)
        async with self._pipeline, self._mirroring():
            chosen = await self._sources()
            self._count(sources=len(chosen))
            await all_of(map(self._crawl_alone, chosen))
        return self.counts

    @asynccontextmanager
    async def _mirroring(self) -> AsyncIterator[None]:
        settings = self._settings.with_mongodb_variables()
        if not settings.mongodb_uri:
            yield
            return
        with closing(await asyncio.to_thread(Mongo, settings)) as mongo:
            self._mirror = mirror = Mirror(self._store, mongo)
            yield
            waiting = await mirror.catch_up()
            self.counts.mongodb_error = mirror.error.message if mirror.error else None
            self._count(mongodb_written=mirror.copied, mongodb_waiting=waiting)

    async def _sources(self) -> list[Source]:
        crawl, write = self._crawl, self._store.write
        if crawl.feed:
            return [await write(source_at, crawl.feed, _now(), typed=crawl.typed)]
        listed: list[Source] = []
        if crawl.listed:
            listed = await write(listed_sources, crawl.listed, _now())
            if not crawl.references:
                return listed
        elif self._mirror:
            listed = await write(mongodb_sources, await self._mirror.feeds(), _now(), typed=crawl.typed)
        if crawl.references:
            return await write(named_sources, crawl.references, listed, _now(), typed=crawl.typed)
        return await self._store.read(active_sources, listed)

    async def _crawl_alone(self, source: Source) -> None:
        async with self._slots, self._store.exclusively(f"crawl {source.id}") as held:
            succeeded = True
            if held:
                succeeded = await self._crawl_source(source)
            else:
                log.warning("%s is left to another crawl, which is at work on it.", name_of(source))
        self._count(sources_done=1, sources_failed=not succeeded)

    async def _crawl_source(self, source: Source) -> bool:
        polled = await self._poller.poll_page(source.id)
        if polled is None:
            return True
        source = replace(polled.source, name=source.name, options=source.options)
        attempts = None if self._crawl.retry_failed else self._settings.crawl_attempts
        # If the source cannot be reached either, the fault may be ours, and must not use up the attempts.
        item_ids = await self._choose(source, 1 if polled.failed else attempts)
        items = [one.for_archive for one in await self._store.read(stories.by_ids, item_ids)]
        listed = [one.item for one in await self._store.read(stories.on_page, source.id)]
        self._count(planned=len(items))
        try:
            await self._archivist.keep(source, items, listed, self._count_record)
        except (InputError, MissingExtraError) as error:
            log.warning(
                "%s: %s", name_of(source), error.message, extra={"code": error.code, "hint": error.hint}
            )
            self._count(planned=-len(items))
            return False
        await self._groups.catch_up()
        if self._mirror:
            await self._mirror.copy(source.id)
        return not polled.failed

    async def _choose(self, source: Source, attempts: int | None) -> list[int]:
        chosen: list[int] = []
        # A position that a story has left leads to another story.
        only_listed = source.state.habits.positional is not None
        pending = await self._store.read(records.pending, source.id, attempts, only_listed=only_listed)
        for start in range(0, len(pending), _LINKS_AT_ONCE):
            batch = pending[start : start + _LINKS_AT_ONCE]
            links = [link for _, link in batch]
            elsewhere = await self._mirror.links_with_content(links) if self._mirror else set()
            for item_id, link in batch:
                if len(chosen) == self._crawl.limit:
                    return chosen
                if link in elsewhere:
                    self.counts.skipped += 1
                elif link not in self._claimed:
                    self._claimed.add(link)
                    chosen.append(item_id)
        return chosen

    def _count_record(self, record: Record, corrected: Record | None) -> None:
        for sign, one in ((-1, corrected), (1, record)):
            if one and one.crawled_at:
                self.counts.archived += sign
                self.counts.words += sign * one.word_count
            elif one:
                self.counts.failed += sign
        self._on_progress(self.counts)

    def _count(self, **increments: int) -> None:
        for name, increment in increments.items():
            setattr(self.counts, name, getattr(self.counts, name) + increment)
        self._on_progress(self.counts)


async def run_crawl(
    crawl: Crawl, settings: Settings, on_progress: Callable[[CrawlCounts], None] = lambda _: None
) -> CrawlCounts:
    """A crawl with a store and a fetcher of its own."""
    with Store(settings) as store, pacer_for(store) as pacer, reader_pool(settings) as pool:
        async with Fetcher(pacer) as fetcher:
            return await Crawler(
                store, fetcher, settings, crawl, executor=pool, on_progress=on_progress
            ).run()


def _now() -> datetime:
    return datetime.now(UTC)
