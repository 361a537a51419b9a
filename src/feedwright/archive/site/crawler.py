"""One run of a site crawl, from its first address to its last record.

All that is known lies in the store, and each page is one transaction, so a run that is killed simply runs again.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from hashlib import sha256

from feedwright.archive.crawl import source_at
from feedwright.archive.groups import Groups
from feedwright.archive.site.frontier import MOST_BARREN, MOST_BARREN_OF_A_SHAPE, Frontier, Visited
from feedwright.archive.site.order import SiteCrawl
from feedwright.archive.site.turns import Turn
from feedwright.archive.site.visitor import Visitor
from feedwright.article.extractors import build_chain
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.addresses import host_of, without_credentials
from feedwright.model.crawl import Target
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.fetch_errors import FetchError, HostBusyError, ObstacleError, StatusError
from feedwright.model.secrets import redact
from feedwright.model.source import Source
from feedwright.pipeline.definition import source_settings
from feedwright.settings import Settings
from feedwright.store import Connection, Store, crawls, sources
from feedwright.store.archive.mongodb import ListedFeed

log = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 20


class CrawlRunningError(FeedwrightError):
    code = "crawl_running"


@dataclass(slots=True)
class SiteCounts:
    """Of this run."""

    archived: int = 0
    """In a crawl that only lists, the stories listed."""
    without_text: int = 0
    """Of those, the stories whose page has no text to keep, such as a picture's."""
    words: int = 0
    fetched: int = 0
    """Pages, sitemaps and feeds."""
    failed: int = 0
    ruled_out: int = 0
    """By their address or their date."""
    waiting: int = 0
    bounds: list[str] = field(default_factory=list)
    """A sentence for each bound that left addresses unread."""
    error: str | None = None
    """Why the run ended early."""


class SiteCrawler:
    """`counts` may be read at any time. `on_story` hears of each story once it is stored, and may hold up the crawl."""

    def __init__(
        self,
        store: Store,
        fetcher: Fetcher,
        settings: Settings,
        crawl: SiteCrawl,
        *,
        executor: Executor | None = None,
        on_story: Callable[[Visited], Awaitable[None]] | None = None,
        counts: SiteCounts | None = None,
    ) -> None:
        self._store, self._fetcher, self._settings, self._crawl = store, fetcher, settings, crawl
        self._executor, self._on_story = executor, on_story
        self._frontier = Frontier(crawl, datetime.now(UTC))
        self._failures_in_a_row = 0
        self._first_failure: FeedwrightError | None = None
        self._has_read = self._is_down = False
        self.counts = counts or SiteCounts()

    async def run(self) -> SiteCounts:
        """Raises for wrong settings, a failed store and a site that gives nothing. Other failures are counted."""
        crawl, key = self._crawl, sha256(self._crawl.identity.encode()).hexdigest()[:32]
        async with self._store.exclusively(f"site {key}") as held:
            if not held:
                raise CrawlRunningError(f"Another crawl is at work on {redact(crawl.site)}.")
            source = await self._store.write(self._source)
            settings = source_settings(source.options, self._settings)
            settings = settings.replace(per_host_delay=max(settings.per_host_delay, settings.crawl_delay))
            await asyncio.to_thread(build_chain, settings)
            visitor = Visitor(self._store, self._fetcher, settings, crawl, source, self._executor)
            sitemaps = await visitor.begin(self.counts.bounds)
            await self._store.write(self._frontier.begin, key, settings.crawl_attempts, sitemaps)
            await self._work(visitor, settings.full_text_workers)
            await visitor.correct_first_stories()
            await self._store.read(self._name_bounds)
        if crawl.archives:
            await Groups(self._store).catch_up()
        if self._first_failure and not (self._has_read or crawl.only_named):
            raise self._first_failure
        return self.counts

    def _source(self, connection: Connection) -> Source:
        crawl = self._crawl
        if crawl.source_id is not None:
            source = sources.get_source(connection, crawl.source_id)
        else:
            # A login typed for one crawl is not kept.
            address = ListedFeed(without_credentials(crawl.site), crawl.name)
            source = source_at(connection, address, datetime.now(UTC), typed=False)
        if source is None:
            raise InputError("The source has just been removed.")
        return replace(source, name=source.title or host_of(crawl.site).removeprefix("www."))

    async def _work(self, visitor: Visitor, workers: int) -> None:
        busy: dict[asyncio.Task[Visited], int] = {}
        try:
            while True:
                room = min(workers, self._allowance()) - len(busy)
                if room > 0:
                    batch = await self._store.write(self._frontier.take, set(busy.values()), room)
                    self.counts.ruled_out += batch.ruled_out
                    for target in batch.listed:
                        await self._announce(Visited(target))
                    busy |= {asyncio.create_task(self._visit(visitor, one)): one.id for one in batch.to_fetch}
                    self.counts.waiting = self._frontier.waiting
                    if not batch.is_last:
                        continue
                if not busy:
                    return
                done, _ = await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    del busy[task]
                    await self._finish(visitor, task.result())
        finally:
            for task in busy:
                task.cancel()
            await asyncio.gather(*busy, return_exceptions=True)

    def _allowance(self) -> int:
        """How many more addresses may be begun, if each of them is a story."""
        crawl, counts = self._crawl, self.counts
        pages = 0 if self._is_down else crawl.max_pages - counts.fetched
        return pages if crawl.limit is None else min(pages, crawl.limit - counts.archived)

    async def _visit(self, visitor: Visitor, target: Target) -> Visited:
        try:
            visited = await visitor.visit(replace(target))
        except FeedwrightError as error:
            return self._failed(target, error)
        except Exception as error:  # The boundary that keeps one page from costing the whole crawl.
            log.debug("Reading %s raised:", redact(target.url), exc_info=True)
            return self._failed(
                target, FeedwrightError(f"Reading {target.url} met a bug in Feedwright: {error!r}.")
            )
        self._failures_in_a_row, self._has_read = 0, True
        return visited

    def _failed(self, target: Target, error: FeedwrightError) -> Visited:
        message = redact(error.message, self._settings.secrets())
        log.log(logging.WARNING if self._crawl.only_named else logging.INFO, "%s", message)
        if target.kind == "page":
            self._first_failure = self._first_failure or error
        is_refusal = isinstance(error, ObstacleError) or (
            isinstance(error, StatusError) and error.status == 403
        )
        may_pass = is_refusal or not isinstance(error, FetchError) or error.passing or not error.status
        # Sitemaps, APIs and next pages are guessed at, so that a missing one is no failure.
        self.counts.failed += (target.kind == "page" and target.priority != Turn.SEQUEL) or (
            isinstance(error, FetchError) and error.passing
        )
        self._failures_in_a_row += isinstance(error, FetchError) and error.passing
        if isinstance(error, HostBusyError) or self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            # The fault is the whole site's, and must not use up the page's attempts.
            self._is_down = True
            self.counts.error = f"The site stopped answering, and a later run goes on from here. {message}"
            return Visited(replace(target, state="failed"), may_pass=True)
        attempts = target.attempts + 1 if may_pass else self._settings.crawl_attempts
        return Visited(
            replace(target, state="failed", attempts=attempts),
            may_pass=isinstance(error, FetchError) and error.passing,
        )

    async def _finish(self, visitor: Visitor, visited: Visited) -> None:
        visited.record = await self._store.write(self._frontier.finish, visited)
        self.counts.fetched += 1
        self.counts.ruled_out += visited.target.state == "skipped"
        self.counts.waiting = self._frontier.waiting
        if record := visited.record:
            self.counts.words += record.word_count
            self.counts.without_text += not (record.crawled_at or self._crawl.list_only)
            await visitor.remember(visited)
            await self._announce(visited)

    async def _announce(self, visited: Visited) -> None:
        self.counts.archived += 1
        if self._on_story:
            await self._on_story(visited)

    def _name_bounds(self, connection: Connection) -> None:
        crawl, counts, crawl_id = self._crawl, self.counts, self._frontier.crawl_id
        counts.waiting = crawls.count_in_state(connection, crawl_id, "waiting")
        if counts.waiting and counts.fetched >= crawl.max_pages:
            counts.bounds.append(
                f"The bound of {crawl.max_pages:,} pages a run was reached. Run it again for more."
            )
        if held := crawls.count_in_state(connection, crawl_id, "held"):
            example = redact(crawls.first_in_state(connection, crawl_id, "held") or "")
            counts.bounds.append(
                f"The bound on pages that lead to no new story was reached ({MOST_BARREN_OF_A_SHAPE} in a row of one "
                f"pattern, or {MOST_BARREN:,} in all). Addresses left unread: {held:,}, such as {example}"
            )
