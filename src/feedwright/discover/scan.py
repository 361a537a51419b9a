"""One scan: its options, its result, and the visitor that makes and counts its requests."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeVar, TypeVarTuple

from feedwright.discover.candidates import Candidate
from feedwright.discover.ranking import VerifiedFeed
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions, origin_of
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed
from feedwright.model.fetch_errors import FetchError
from feedwright.model.response import Response

log = logging.getLogger(__name__)

T = TypeVar("T")
Args = TypeVarTuple("Args")

SubstituteKind = Literal["page", "news-page", "wordpress-api", "news-sitemap"]


class When(Enum):
    NEVER = auto()
    IF_NOTHING_FOUND = auto()
    ALWAYS = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class ScanOptions:
    verify: bool = True
    """False: list what looks like a feed without fetching it. Guesses are verified all the same."""
    guess: When = When.IF_NOTHING_FOUND
    paths: tuple[str, ...] = ()
    """The user's own guesses, which are always tried."""
    sitemaps: When = When.NEVER
    home_page: bool = True
    pages_only: bool = False
    """Look no further if the address holds a feed or data."""
    every_page: bool = False
    """Follow all of the site's links, not only those that promise feeds."""
    max_depth: int = 10
    """The longest chain of pages to read, the first included. 0: no limit."""
    concurrency: int = 8
    total_timeout: float = 30
    substitutes: When = When.IF_NOTHING_FOUND
    """Look for something that Feedwright can read in place of a feed."""
    favicon_data: bool = False
    executor: Executor | None = None
    """Reads the pages. None is the loop's threads."""


class Substitute(NamedTuple):
    kind: SubstituteKind
    url: str
    feed: Feed


@dataclass(slots=True, kw_only=True)
class Site:
    name: str = ""
    url: str = ""
    favicon: str | None = None
    favicon_data_uri: str = ""


@dataclass(slots=True, kw_only=True)
class Traffic:
    statuses: Counter[int] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    """By the error's code."""
    fetched: int = 0
    bytes: int = 0


@dataclass(slots=True, kw_only=True)
class Scan:
    url: str
    """The address asked about, without credentials."""
    feeds: list[VerifiedFeed] = field(default_factory=list)
    """The best first."""
    unverified: list[Candidate] = field(default_factory=list)
    """Every mention of each candidate, the best candidate first."""
    substitutes: list[Substitute] = field(default_factory=list)
    site: Site = field(default_factory=Site)
    error: FeedwrightError | None = None
    """Why the address gave neither a page nor a feed."""
    warnings: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    """Feeds that the site names and its robots.txt forbids."""
    traffic: Traffic = field(default_factory=Traffic)


class Visitor:
    def __init__(
        self,
        fetcher: Fetcher,
        options: FetchOptions,
        slots: asyncio.Semaphore,
        traffic: Traffic,
        executor: Executor | None,
    ) -> None:
        self.options = options
        self._executor = executor
        self._fetcher = fetcher
        self._slots = slots
        self._traffic = traffic
        self._origins: set[str] = set()

    async def get(
        self, url: str, *, retry: bool = True, truncate: bool = False
    ) -> Response | FeedwrightError:
        options = replace(self.options, retries=self.options.retries if retry else 0, truncate=truncate)
        try:
            async with self._slots:
                await self._pause_after_robots(url)
                response = await self._fetcher.fetch(url, options)
        except FeedwrightError as error:
            log.info("%s", error.message)
            self._traffic.failures[error.code] += 1
            if isinstance(error, FetchError) and error.status:
                self._traffic.statuses[error.status] += 1
            return error
        self._traffic.fetched += 1
        self._traffic.statuses[response.status] += 1
        self._traffic.bytes += len(response.body)
        return response

    async def read(self, parse: Callable[[*Args], T], *args: *Args) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._executor, parse, *args)

    async def sitemaps(self, url: str) -> list[str]:
        """Those that robots.txt names."""
        try:
            async with self._slots:
                return (await self._fetcher.robots(url, self.options)).sitemaps
        except FeedwrightError:
            return []

    async def _pause_after_robots(self, url: str) -> None:
        """The fetcher does not count robots.txt as a visit, but a crawler's delay is for every request."""
        if (
            self.options.per_host_delay
            and self.options.respect_robots
            and origin_of(url) not in self._origins
        ):
            self._origins.add(origin_of(url))
            await self._fetcher.robots(url, self.options)
            await asyncio.sleep(self.options.per_host_delay)
