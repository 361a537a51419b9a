"""The crawls of a server process: one of the sources' newest stories, and a few of whole sites."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from feedwright.archive.crawl import CrawlCounts, Crawler
from feedwright.archive.site.crawler import CrawlRunningError, SiteCounts, SiteCrawler
from feedwright.model.errors import FeedwrightError

log = logging.getLogger(__name__)


_MOST_SITE_CRAWLS = 8


@dataclass(slots=True, kw_only=True)
class _Run:
    state: Literal["idle", "running", "finished", "stopped", "failed"] = "idle"
    started_at: datetime | None = None
    finished_at: datetime | None = None
    error: str | None = None


@dataclass(slots=True, kw_only=True)
class Progress(_Run):
    counts: CrawlCounts


@dataclass(slots=True, kw_only=True)
class SiteProgress(_Run):
    counts: SiteCounts


class Crawls:
    def __init__(self) -> None:
        self.progress = Progress(counts=CrawlCounts())
        self._sites: dict[int, SiteProgress] = {}
        self._tasks: dict[int | None, asyncio.Task[object]] = {}
        """Those that are running, by the id of their source."""

    def start(self, crawler: Crawler) -> None:
        if None in self._tasks:
            raise CrawlRunningError("A crawl is running already.", "See /api/crawler/status.")
        self.progress = Progress(counts=crawler.counts)
        self._start(None, crawler, self.progress)

    def start_site(self, source_id: int, crawler: SiteCrawler) -> SiteProgress:
        if source_id in self._tasks:
            raise CrawlRunningError("This source's site is being crawled already.")
        if len(self._tasks.keys() - {None}) >= _MOST_SITE_CRAWLS:
            raise CrawlRunningError(
                f"{_MOST_SITE_CRAWLS} sites are being crawled.", "Wait for one, or stop it."
            )
        self._sites[source_id] = progress = SiteProgress(counts=crawler.counts)
        self._start(source_id, crawler, progress)
        return progress

    def site_progress(self, source_id: int) -> SiteProgress:
        """Of the source's latest crawl in this process."""
        return self._sites.get(source_id) or SiteProgress(counts=SiteCounts())

    async def stop_site(self, source_id: int) -> None:
        """What has been archived stays, and the next crawl does the rest."""
        await self._stop(source_id)

    async def aclose(self) -> None:
        for key in list(self._tasks):
            await self._stop(key)

    async def _stop(self, key: int | None) -> None:
        if task := self._tasks.get(key):
            task.cancel()
            await asyncio.wait([task])

    def _start(self, key: int | None, crawler: Crawler | SiteCrawler, run: _Run) -> None:
        run.state, run.started_at = "running", datetime.now(UTC)
        self._tasks[key] = task = asyncio.create_task(crawler.run())
        task.add_done_callback(partial(self._finish, key, run))

    def _finish(self, key: int | None, run: _Run, task: asyncio.Task[object]) -> None:
        del self._tasks[key]
        error = None if task.cancelled() else task.exception()
        if isinstance(error, FeedwrightError):
            run.error = f"{error.message} {error.remedy}".strip()
        elif error:
            run.error = "The crawl met a bug in Feedwright."
            log.error("%s", run.error, exc_info=error)
        elif isinstance(run, SiteProgress):
            run.error = run.counts.error
        run.state = "stopped" if task.cancelled() else "failed" if run.error else "finished"
        run.finished_at = datetime.now(UTC)
