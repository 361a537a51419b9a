"""The one path from an address to its feed."""

from __future__ import annotations

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from feedwright.extraction.request import Origin
from feedwright.extraction.responses import Result, read_response
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.limiter import by_turns
from feedwright.fetch.options import FetchOptions
from feedwright.model.addresses import AddressError, host_of
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, Item
from feedwright.model.fetch_errors import FetchError
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.model.source import Learned
from feedwright.pipeline.cache import DiskCache, content_cache, spec_cache
from feedwright.pipeline.definition import FeedRequest
from feedwright.pipeline.learned import CachedSpecs, SpecStore
from feedwright.pipeline.merge import follow_pages
from feedwright.pipeline.pages import CacheState, Loaded, PageLoader
from feedwright.pipeline.processes import ProcessPool, usable_cores
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.spec import Spec
    from feedwright.fetch.browser import Renderer
    from feedwright.model.report import Report

__all__ = ["Built", "FeedBuilder", "FeedRequest", "Held", "each"]

log = logging.getLogger(__name__)

DEFAULT_CONCURRENCY = 16
# Starting a process costs about as much as reading twenty pages.
_LONG_LIST = 50

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Built:
    feed: Feed
    cache_state: CacheState
    report: Report | None = None
    spec: Spec | None = None
    failure: FeedwrightError | None = None
    """These three are of the first page, and are there only if the request asks to explain."""
    interruption: FetchError | None = None
    """The passing fault for which the later pages are missing."""


@dataclass(frozen=True, slots=True)
class Held:
    """A first page that the caller has already."""

    response: Response
    source: Origin = "url"


class FeedBuilder:
    """`executor` runs extraction; None is the loop's threads. A process pool uses every core.

    Close it, best by `async with`, to end the browser that a request may have started.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        cache: DiskCache | None = None,
        executor: Executor | None = None,
        specs: SpecStore | None = None,
    ) -> None:
        self.pages = PageLoader(fetcher, cache)
        self._cache, self._executor, self._specs = cache, executor, specs
        self._renderer: Renderer | None = None

    @classmethod
    def cached(cls, fetcher: Fetcher, settings: Settings, executor: Executor | None = None) -> Self:
        """One that keeps pages and learned specs in the cache's folder."""
        return cls(fetcher, content_cache(settings), executor, CachedSpecs(spec_cache(settings)))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.aclose()

    async def build(self, request: FeedRequest, held: Held | None = None) -> Built:
        """The items that the request wants, with full text if its settings ask for that."""
        built = await self.gather(request, held)
        feed = request.wanted.apply(built.feed)
        feed["items"] = await self.with_full_text(request, feed["items"])
        return replace(built, feed=feed)

    async def build_each(
        self, requests: Sequence[FeedRequest], concurrency: int = DEFAULT_CONCURRENCY
    ) -> list[Feed | FeedwrightError]:
        """A feed or a failure for each request, in their order. A long list is read on every core."""
        cores = min(usable_cores(), concurrency)
        if self._executor or cores == 1 or not _suits_processes(requests):
            results = await each(requests, self.build, concurrency)
            return [result.feed if isinstance(result, Built) else result for result in results]
        pool = ProcessPool(cores, [read_response.__module__])
        try:
            async with FeedBuilder(self.pages.fetcher, self._cache, pool, self._specs) as builder:
                return await builder.build_each(requests, concurrency)
        finally:
            await asyncio.to_thread(pool.shutdown, cancel_futures=True)

    async def gather(
        self, request: FeedRequest, held: Held | None = None, specs: SpecStore | None = None
    ) -> Built:
        """The first half of `build`: every item of the pages. `specs` stands in for the builder's own."""
        specs, options = specs or self._specs, request.fetch_options()
        learns = not request.spec and not (held and held.source == "file")
        recall = (await specs.recall(request),) if specs and learns else None
        first, cache_state = await self._read_page(request, options, recall, held)
        if first.failure and not request.explain:
            raise first.failure
        if specs and first.learned:
            await specs.remember(request, first.learned)

        async def read_later(url: str) -> Feed:
            result, _ = await self._read_page(_later_request(request, url, first), options, None)
            if result.failure:
                raise result.failure
            return result.feed

        feed, stop = await follow_pages(first.feed, read_later, request.max_pages, request.wanted)
        interruption = stop if isinstance(stop, FetchError) and stop.passing else None
        return Built(feed, cache_state, first.report, first.spec, first.failure, interruption)

    async def with_full_text(self, request: FeedRequest, items: list[Item]) -> list[Item]:
        """The items as they are, unless the request's settings ask for full text."""
        if not (request.settings.full_text and items):
            return items
        from feedwright.pipeline.full_text import FullText, StoryRequest

        stories = StoryRequest(request.address, request.settings, request.fetch_options(), request.refresh)
        return await FullText(self.pages, self._executor).fill(items, stories)

    async def _read_page(
        self,
        request: FeedRequest,
        options: FetchOptions,
        recall: tuple[Learned | None] | None,
        held: Held | None = None,
    ) -> tuple[Result, CacheState]:
        settings, source = request.settings, held.source if held else "url"
        if held:
            loaded = Loaded(held.response, "off")
        elif settings.render:
            return await self._read_rendered(request, options, recall)
        else:
            ttl = settings.content_ttl
            loaded = await self.pages.load(request.address, options, ttl=ttl, refresh=request.refresh)
        result = await self._read(request, loaded, source, recall)
        if result.needs_script and settings.render_fallback and source == "url":
            try:
                return await self._read_rendered(request, options, recall)
            except FeedwrightError as error:
                if result.failure:
                    raise
                result.feed["provenance"]["warnings"].append(f"Rendering the page failed: {error}")
        return result, loaded.cache_state

    async def _read_rendered(
        self, request: FeedRequest, options: FetchOptions, recall: tuple[Learned | None] | None
    ) -> tuple[Result, CacheState]:
        from feedwright.fetch.browser import Renderer

        settings = request.settings
        self._renderer = self._renderer or Renderer(self.pages.fetcher, settings)
        loaded = await self.pages.load_rendered(
            request.address, options, self._renderer, ttl=settings.content_ttl, refresh=request.refresh
        )
        return await self._read(request, loaded, "rendered", recall), loaded.cache_state

    async def _read(
        self, request: FeedRequest, loaded: Loaded, source: Origin, recall: tuple[Learned | None] | None
    ) -> Result:
        result = await asyncio.get_running_loop().run_in_executor(
            self._executor,
            read_response,
            replace(request.reading(source), learn=bool(recall), learned=recall[0] if recall else None),
            loaded.response,
        )
        if result.feed["items"]:
            await self.pages.keep(request.address, loaded)
        return result


def _suits_processes(requests: Sequence[FeedRequest]) -> bool:
    """A caller's own plugins exist in this process only, and a frozen or embedded Python starts no other."""
    return (
        len(requests) >= _LONG_LIST
        and not any(request.plugins for request in requests)
        and Path(sys.executable or "").name.lower().startswith("python")
    )


def _later_request(request: FeedRequest, url: str, first: Result) -> FeedRequest:
    """A later page is read as the first was, although the examples and a bridge's path fit only that one."""
    settings = request.settings
    if first.feed["provenance"]["source"] == "rendered":
        settings = settings.replace(render=True)
    later = replace(request, url=url, settings=settings, hint=None, max_pages=1, explain=False)
    if request.spec or request.hint or first.feed["provenance"]["strategy"] == "bridge":
        return replace(later, spec=first.spec)
    return replace(later, first_page_spec=first.spec)


async def each(
    requests: Sequence[FeedRequest],
    work: Callable[[FeedRequest], Awaitable[T]],
    concurrency: int = DEFAULT_CONCURRENCY,
) -> list[T | FeedwrightError]:
    """A result or a failure for each request, in their order. The hosts take turns."""
    results: dict[int, T | FeedwrightError] = {}

    async def attempt(position: int) -> None:
        request = requests[position]
        try:
            results[position] = await work(request)
        except FeedwrightError as error:
            results[position] = error
        except Exception as error:
            log.debug("Reading %s failed.", redact(request.url), exc_info=True)
            message = redact(f"Reading {request.address} met a bug in Feedwright: {error!r}.")
            results[position] = FeedwrightError(message, "Please report it, with the output of -vv.")

    per_host = requests[0].settings.per_host_concurrency if requests else 0
    await by_turns(map(_host, requests), attempt, at_once=concurrency, per_host=per_host)
    return [results[position] for position in range(len(requests))]


def _host(request: FeedRequest) -> str:
    try:
        return host_of(request.address)
    except AddressError:
        return ""
