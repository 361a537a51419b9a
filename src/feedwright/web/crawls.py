"""The one crawl that a server process runs at a time."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from feedwright.archive.crawl import CrawlCounts, Crawler
from feedwright.model.errors import FeedwrightError

log = logging.getLogger(__name__)


class CrawlRunningError(FeedwrightError):
    code = "crawl_running"


@dataclass(slots=True, kw_only=True)
class Progress:
    state: Literal["idle", "running", "finished", "failed"] = "idle"
    started_at: datetime | None = None
    finished_at: datetime | None = None
    error: str | None = None
    counts: CrawlCounts


class Crawls:
    def __init__(self) -> None:
        self.progress = Progress(counts=CrawlCounts())
        self._task: asyncio.Task[CrawlCounts] | None = None

    def start(self, crawler: Crawler) -> None:
        if self.progress.state == "running":
            raise CrawlRunningError("A crawl is running already.", "See /api/crawler/status.")
        self.progress = Progress(state="running", started_at=datetime.now(UTC), counts=crawler.counts)
        self._task = asyncio.create_task(crawler.run())
        self._task.add_done_callback(self._finish)

    async def aclose(self) -> None:
        """What has been archived stays, and the next crawl does the rest."""
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _finish(self, task: asyncio.Task[CrawlCounts]) -> None:
        error, progress = None if task.cancelled() else task.exception(), self.progress
        progress.state, progress.finished_at = "failed" if error else "finished", datetime.now(UTC)
        if isinstance(error, FeedwrightError):
            progress.error = str(error)
        elif error:
            progress.error = "The crawl met a bug in Feedwright."
            log.error("%s", progress.error, exc_info=error)
