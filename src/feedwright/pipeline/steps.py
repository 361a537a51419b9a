"""The one path from a definition to its feed.

    fetch -> read -> next pages -> merge -> full text -> filter -> order -> limit

A poll takes the first three steps, and `history` the last three for what polls have stored.
"""

from __future__ import annotations

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, TypeVarTuple

from feedwright.extraction.request import ReadRequest
from feedwright.extraction.strategies import Extraction, read_response
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.limiter import by_turns
from feedwright.fetch.options import FetchOptions
from feedwright.model.addresses import typed_host
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, empty_feed
from feedwright.model.fetch_errors import FetchError
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.model.source import Learned
from feedwright.pipeline.cache import DiskCache, content_cache, spec_cache
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.merge import merge_feeds
from feedwright.pipeline.pages import Loaded, PageLoader
from feedwright.pipeline.paging import WantsMore, follow_pages
from feedwright.pipeline.processes import reader_pool, usable_cores
from feedwright.pipeline.selection import CacheState, FeedResult, select, with_needed_text
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.request import Origin
    from feedwright.fetch.browser import Renderer

log = logging.getLogger(__name__)

DEFAULT_CONCURRENCY = 16
# Starting a process costs about as much as reading twenty pages.
_LONG_LIST = 50

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Pipeline:
    """`executor` runs extraction; None is the loop's threads. A process pool uses every core.

    Close it, best by `async with`, to end the browser that a definition may have started.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        cache: DiskCache | None = None,
        executor: Executor | None = None,
        specs: DiskCache | None = None,
    ) -> None:
        self.pages, self.executor = PageLoader(fetcher, cache), executor
        self._cache, self._specs = cache, specs
        self._renderer: Renderer | None = None

    @classmethod
    def cached(cls, fetcher: Fetcher, settings: Settings, executor: Executor | None = None) -> Self:
        """One that keeps pages and learned specs in the cache's folder."""
        return cls(fetcher, content_cache(settings), executor, spec_cache(settings))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.aclose()

    async def build(
        self, definition: FeedDefinition, page: Response | None = None, origin: Origin = "url"
    ) -> FeedResult:
        """`page` is the first one, if the caller has it. Of several addresses, one that fails raises nothing."""
        parts = definition.parts()
        if definition.more_urls:
            results = await each(parts, self._read_remembering)
        else:
            results = [await self._read_remembering(definition, page, origin)]
        read = [
            (one, own.feed)
            for one, own in zip(parts, results, strict=True)
            if isinstance(own, FeedResult) and own.is_read
        ]
        built = _merged(results, [feed for _, feed in read])
        if definition.settings.full_text and built.feed["items"]:
            from feedwright.pipeline.full_text import FullText

            with FullText(self.pages, self.executor).for_feeds(read) as add_text:
                built = await with_needed_text(built, definition, add_text)
        return select(built, definition)

    async def build_each(
        self, definitions: Sequence[FeedDefinition], concurrency: int = DEFAULT_CONCURRENCY
    ) -> list[Feed | FeedwrightError]:
        """A feed or a failure for each definition, in their order. A long list is read on every core."""
        cores = min(usable_cores(), concurrency)
        if self.executor or cores == 1 or not _suits_processes(definitions):
            results = await each(definitions, self.build, concurrency)
            return [result.feed if isinstance(result, FeedResult) else result for result in results]
        pool = reader_pool(definitions[0].settings, cores)
        try:
            async with Pipeline(self.pages.fetcher, self._cache, pool, self._specs) as pipeline:
                return await pipeline.build_each(definitions, concurrency)
        finally:
            await asyncio.to_thread(pool.shutdown, cancel_futures=True)

    async def read(
        self,
        definition: FeedDefinition,
        page: Response | None = None,
        origin: Origin = "url",
        *,
        learn: bool = False,
        learned: Learned | None = None,
        wants_more: WantsMore | None = None,
    ) -> FeedResult:
        """Fetch, read and follow the next pages of one address. Nothing is filtered yet."""
        options = definition.fetch_options()
        request = replace(
            definition.read_request(origin), learn=learn and not definition.spec, learned=learned
        )
        first, cache_state = await self._read_page(request, options, page)
        if first.failure and not definition.explain:
            raise first.failure

        async def read_later(url: str) -> Feed:
            later, _ = await self._read_page(_later_request(request, url, first), options)
            if later.failure:
                raise later.failure
            return later.feed

        feed, stop = await follow_pages(first.feed, read_later, definition, wants_more)
        interruption = stop if isinstance(stop, FetchError) and stop.passing else None
        return replace(FeedResult.of_page(first, cache_state), feed=feed, interruption=interruption)

    async def in_reader(self, parse: Callable[[*Args], T], *args: *Args) -> T:
        """Run what parses a stranger's bytes where pages are read. The function, `args` and the result pickle."""
        return await asyncio.get_running_loop().run_in_executor(self.executor, parse, *args)

    async def _read_remembering(
        self, definition: FeedDefinition, page: Response | None = None, origin: Origin = "url"
    ) -> FeedResult:
        specs = self._specs
        if specs is None or definition.spec or origin == "file":
            return await self.read(definition, page, origin)
        key = _spec_key(definition)
        entry = await asyncio.to_thread(specs.get, key)
        learned = Learned(entry.body.decode(), entry.facts["since"]) if entry else None
        built = await self.read(definition, page, origin, learn=True, learned=learned)
        if new := built.learned:
            await asyncio.to_thread(
                specs.put, key, definition.address, {"since": new.since}, new.memory.encode()
            )
        return built

    async def _read_page(
        self, request: ReadRequest, options: FetchOptions, page: Response | None = None
    ) -> tuple[Extraction, CacheState]:
        settings = request.settings
        if page:
            loaded = Loaded(page, "off")
        elif settings.render:
            return await self._read_rendered(request, options)
        else:
            ttl = settings.content_ttl
            loaded = await self.pages.load(request.address, options, ttl=ttl, refresh=request.refresh)
        extraction = await self._extract(request, loaded)
        if extraction.needs_script and settings.render_fallback and request.origin == "url":
            try:
                return await self._read_rendered(request, options)
            except FeedwrightError as error:
                if extraction.failure:
                    raise
                extraction.feed["provenance"]["warnings"].append(f"Rendering the page failed: {error}")
        return extraction, loaded.cache_state

    async def _read_rendered(
        self, request: ReadRequest, options: FetchOptions
    ) -> tuple[Extraction, CacheState]:
        from feedwright.fetch.browser import Renderer

        settings = request.settings
        self._renderer = self._renderer or Renderer(self.pages.fetcher, settings)
        loaded = await self.pages.load_rendered(
            request.address, options, self._renderer, ttl=settings.content_ttl, refresh=request.refresh
        )
        return await self._extract(replace(request, origin="rendered"), loaded), loaded.cache_state

    async def _extract(self, request: ReadRequest, loaded: Loaded) -> Extraction:
        extraction = await self.in_reader(read_response, request, loaded.response)
        if extraction.feed["items"]:
            await self.pages.keep(request.address, loaded)
        return extraction


def _merged(results: Sequence[FeedResult | FeedwrightError], feeds: list[Feed]) -> FeedResult:
    built = [one for one in results if isinstance(one, FeedResult)]
    if len(results) == len(built) == 1:
        return built[0]
    return FeedResult(
        merge_feeds(feeds) if feeds else empty_feed(),
        errors=[error for one in results for error in (one.errors if isinstance(one, FeedResult) else [one])],
        is_read=bool(feeds),
        reports=[report for one in built for report in one.reports],
    )


def _spec_key(definition: FeedDefinition) -> str:
    """A spec is learned for each address and way of reading it. Users' caches hold this very spelling."""
    settings, hint = definition.settings, definition.hint
    pointed = hint and (
        f"Lesson(examples={hint.examples!r}, link_pattern={hint.link_pattern!r}, "
        f"selector={hint.selector!r}, group={hint.group!r})"
    )
    shown = settings.render, settings.cookies_file, sorted(settings.extra_headers.items())
    read = settings.default_language, settings.default_timezone, settings.structured_data
    return f"({definition.address.partition('#')[0]!r}, {pointed or None}, {shown!r}, {read!r})"


def _suits_processes(definitions: Sequence[FeedDefinition]) -> bool:
    """A caller's own plugins exist in this process only, and a frozen or embedded Python starts no other."""
    return (
        len(definitions) >= _LONG_LIST
        and not any(definition.plugins for definition in definitions)
        and Path(sys.executable or "").name.lower().startswith("python")
    )


def _later_request(request: ReadRequest, url: str, first: Extraction) -> ReadRequest:
    """A later page is read as the first was, although the examples and a bridge's path fit only that one."""
    provenance = first.feed["provenance"]
    is_directed = request.is_directed or provenance["strategy"] == "bridge"
    return ReadRequest(
        url,
        request.settings.replace(render=True) if provenance["source"] == "rendered" else request.settings,
        spec=first.spec if is_directed else None,
        first_page_spec=None if is_directed else first.spec,
        refresh=request.refresh,
        plugins=request.plugins,
        bridges=request.bridges,
    )


async def each(
    definitions: Sequence[FeedDefinition],
    work: Callable[[FeedDefinition], Awaitable[T]],
    concurrency: int = DEFAULT_CONCURRENCY,
) -> list[T | FeedwrightError]:
    """A result or a failure for each definition, in their order. The hosts take turns."""
    results: dict[int, T | FeedwrightError] = {}

    async def attempt(position: int) -> None:
        definition = definitions[position]
        try:
            results[position] = await work(definition)
        except FeedwrightError as error:
            results[position] = error
        except Exception as error:
            log.debug("Reading %s failed.", redact(definition.url), exc_info=True)
            message = redact(f"Reading {definition.address} met a bug in Feedwright: {error!r}.")
            results[position] = FeedwrightError(message, "Please report it, with the output of -vv.")

    per_host = definitions[0].settings.per_host_concurrency if definitions else 0
    hosts = (typed_host(definition.url) for definition in definitions)
    await by_turns(hosts, attempt, at_once=concurrency, per_host=per_host)
    return [results[position] for position in range(len(definitions))]
