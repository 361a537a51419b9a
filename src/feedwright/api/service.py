"""Fetch, cache and read, from async or ordinary code."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncGenerator, Generator, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from feedwright.api.arguments import (
    When,
    given_address,
    given_choices,
    given_period,
    given_settings,
    given_texts,
)
from feedwright.api.blocking import Blocking
from feedwright.api.feeds import as_bytes
from feedwright.api.records import ArchiveChoices, record_batches, records_in_thread, search_records
from feedwright.api.specs import FeedSpec, unwrapped
from feedwright.api.stories import article_at, site_articles, site_crawl
from feedwright.extraction.plugins import given_plugins
from feedwright.extraction.spec import Bridge, bridge_files, load_bridge
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.article import Article, PlainHit, PlainRecord
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.feed import Feed
from feedwright.model.response import held_response
from feedwright.model.userfiles import FilePath
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.selection import FeedResult
from feedwright.pipeline.steps import Pipeline
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings


class Failure(TypedDict):
    error: str
    error_type: str
    """The error's class, such as `DnsError`."""
    code: str


class FeedChoices(TypedDict, total=False):
    """As the flags of `feedwright extract`."""

    since: When
    until: When
    limit: int | None
    include: Iterable[str]
    exclude: Iterable[str]
    query: str | None
    full_text: bool | None


class Session:
    """A pipeline with a fetcher of its own. It keeps a cache if it has settings that say where."""

    def __init__(self, cache_settings: Settings | None = None) -> None:
        self._fetcher = fetcher = Fetcher()
        self.pipeline = Pipeline.cached(fetcher, cache_settings) if cache_settings else Pipeline(fetcher)

    async def build(self, definition: FeedDefinition, data: bytes | str | None) -> FeedResult:
        """With `data`, that is read in place of the first page."""
        if data is None:
            return await self.pipeline.build(definition)
        return await self.pipeline.build(
            definition, held_response(as_bytes(data), definition.address), "prefetched"
        )

    async def close(self) -> None:
        try:
            await self.pipeline.close()
        finally:
            await self._fetcher.close()


class AsyncFeedService:
    """Use it within one event loop, and close it, best by `async with`.

    With no `settings` it takes the defaults; pass `Settings.resolve()` to read the file and the variables.
    `plugins` stand in for the installed ones, and `bridges`, as files or folders, for the usual ones.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        use_cache: bool = True,
        plugins: Iterable[Any] | None = None,
        bridges: Iterable[FilePath] | FilePath | None = None,
    ) -> None:
        self.settings = given_settings(settings)
        self._pattern = _request_pattern(self.settings, plugins, bridges)
        self._session = Session(self.settings if use_cache else None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._session.close()

    async def get_feed(
        self,
        url: str,
        force_refresh: bool = False,
        explicit_spec: FeedSpec | Mapping[str, Any] | None = None,
        max_pages: int = 1,
        data: bytes | str | None = None,
        **choices: Unpack[FeedChoices],
    ) -> Feed:
        """The feed of the page or feed at `url`. With `data`, that is read in place of the first page."""
        request = _chosen(_request(self._pattern, url, force_refresh, explicit_spec, max_pages), choices)
        return (await self._session.build(request, data)).feed

    async def get_feeds(
        self,
        urls: Iterable[str],
        max_workers: int = 4,
        force_refresh: bool = False,
        use_async: bool | None = None,
    ) -> dict[str, Feed | Failure]:
        """Each address's feed or failure. `use_async` has no effect, since fetching always is."""
        return await _feeds(self._session, replace(self._pattern, refresh=force_refresh), urls, max_workers)

    async def get_article(self, url: str, force_refresh: bool = False) -> Article:
        """The whole story at `url`. Raises a `ContentError` if the page has none."""
        return await article_at(self._session.pipeline.pages, self.settings, url, refresh=force_refresh)

    def articles(
        self,
        site: str,
        *,
        since: When = None,
        until: When = None,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
        domains: Iterable[str] = (),
        limit: int | None = None,
    ) -> AsyncGenerator[Article]:
        """The stories of a whole site, as they arrive. Nothing is stored. Close it to stop early."""
        crawl = site_crawl(self.settings, site, (since, until), (allow, deny), domains, limit)
        return site_articles(self._session.pipeline.pages, self.settings, crawl)

    async def search_archive(
        self, query: str = "", *, limit: int = 20, offset: int = 0, **choices: Unpack[ArchiveChoices]
    ) -> list[PlainHit]:
        """The archive's best matches. With no query, its newest records."""
        return await asyncio.to_thread(search_records, self.settings, query, choices, limit, offset)

    def iter_archive(self, query: str = "", **choices: Unpack[ArchiveChoices]) -> AsyncGenerator[PlainRecord]:
        """All the archive's records that match, oldest first, with few in memory at a time."""
        return records_in_thread(self.settings, query, choices)


class FeedService:
    """`AsyncFeedService` for ordinary code. Threads may share one. Closing it is optional."""

    def __init__(
        self,
        settings: Settings | None = None,
        use_cache: bool = True,
        plugins: Iterable[Any] | None = None,
        bridges: Iterable[FilePath] | FilePath | None = None,
    ) -> None:
        self.settings = given_settings(settings)
        self._pattern = _request_pattern(self.settings, plugins, bridges)
        self._blocking = Blocking(partial(Session, self.settings if use_cache else None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._blocking.close()

    def get_feed(
        self,
        url: str,
        force_refresh: bool = False,
        explicit_spec: FeedSpec | Mapping[str, Any] | None = None,
        max_pages: int = 1,
        data: bytes | str | None = None,
        **choices: Unpack[FeedChoices],
    ) -> Feed:
        """The feed of the page or feed at `url`. With `data`, that is read in place of the first page."""
        request = _chosen(_request(self._pattern, url, force_refresh, explicit_spec, max_pages), choices)
        return self._blocking.run(lambda session: session.build(request, data)).feed

    def get_feeds(
        self,
        urls: Iterable[str],
        max_workers: int = 4,
        force_refresh: bool = False,
        use_async: bool | None = None,
    ) -> dict[str, Feed | Failure]:
        """Each address's feed or failure. `use_async` has no effect, since fetching always is."""
        pattern = replace(self._pattern, refresh=force_refresh)
        return self._blocking.run(lambda session: _feeds(session, pattern, urls, max_workers))

    def get_article(self, url: str, force_refresh: bool = False) -> Article:
        """The whole story at `url`. Raises a `ContentError` if the page has none."""
        return self._blocking.run(
            lambda session: article_at(session.pipeline.pages, self.settings, url, refresh=force_refresh)
        )

    def articles(
        self,
        site: str,
        *,
        since: When = None,
        until: When = None,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
        domains: Iterable[str] = (),
        limit: int | None = None,
    ) -> Generator[Article]:
        """The stories of a whole site, as they arrive. Nothing is stored. Close it to stop early."""
        crawl = site_crawl(self.settings, site, (since, until), (allow, deny), domains, limit)
        return self._blocking.iterate(
            lambda session: site_articles(session.pipeline.pages, self.settings, crawl)
        )

    def search_archive(
        self, query: str = "", *, limit: int = 20, offset: int = 0, **choices: Unpack[ArchiveChoices]
    ) -> list[PlainHit]:
        """The archive's best matches. With no query, its newest records."""
        return search_records(self.settings, query, choices, limit, offset)

    def iter_archive(self, query: str = "", **choices: Unpack[ArchiveChoices]) -> Generator[PlainRecord]:
        """All the archive's records that match, oldest first, with few in memory at a time."""
        return (record for batch in record_batches(self.settings, query, choices) for record in batch)


def _request_pattern(
    settings: Settings, plugins: Iterable[Any] | None, bridges: Iterable[FilePath] | FilePath | None
) -> FeedDefinition:
    """What all the requests of one service share."""
    return FeedDefinition(
        "",
        settings,
        typed=True,
        plugins=None if plugins is None else given_plugins(plugins),
        bridges=None if bridges is None else _loaded_bridges(bridges),
    )


def _loaded_bridges(given: Iterable[FilePath] | FilePath) -> tuple[Bridge, ...]:
    places = map(Path, [given] if isinstance(given, str | os.PathLike) else given)
    return tuple(
        load_bridge(path) for place in places for path in (bridge_files(place) if place.is_dir() else [place])
    )


def _request(
    pattern: FeedDefinition,
    url: str,
    refresh: bool,
    spec: FeedSpec | Mapping[str, Any] | None,
    max_pages: int,
) -> FeedDefinition:
    if max_pages < 1:
        raise InputError("max_pages must be at least 1.")
    own = None if spec is None else unwrapped(spec)
    return replace(pattern, url=given_address(url), refresh=refresh, spec=own, max_pages=max_pages)


def _chosen(request: FeedDefinition, choices: FeedChoices) -> FeedDefinition:
    given_choices(choices, FeedChoices)
    settings = request.settings
    if (full_text := choices.get("full_text")) is not None:
        settings = settings.replace(full_text=full_text)
    since, until = given_period(choices.get("since"), choices.get("until"), settings)
    include, exclude = given_texts(choices.get("include")), given_texts(choices.get("exclude"))
    wanted = ItemFilter.parse(
        include, exclude, query=choices.get("query"), since=since, until=until, limit=choices.get("limit")
    )
    return replace(request, settings=settings, wanted=wanted)


async def _feeds(
    session: Session, pattern: FeedDefinition, urls: Iterable[str], max_workers: int
) -> dict[str, Feed | Failure]:
    unique = [urls] if isinstance(urls, str) else list(dict.fromkeys(urls))
    requests = [replace(pattern, url=str(url)) for url in unique]
    results = await session.pipeline.build_each(requests, max(max_workers, 1))
    return {
        url: _failure(result) if isinstance(result, FeedwrightError) else result
        for url, result in zip(unique, results, strict=True)
    }


def _failure(error: FeedwrightError) -> Failure:
    return Failure(error=str(error), error_type=type(error).__name__, code=error.code)
