"""Fetch a page by way of the cache."""

from __future__ import annotations

import asyncio
import logging
import time
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from feedwright.fetch.cookies import cookies_for
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from feedwright.model.addresses import host_of
from feedwright.model.response import Response, Validators
from feedwright.model.secrets import redact
from feedwright.pipeline.cache import CacheEntry, DiskCache
from feedwright.pipeline.selection import CacheState

if TYPE_CHECKING:
    from feedwright.fetch.browser import Renderer

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Loaded:
    response: Response
    """Its `fetched_at` is when these bytes first came, which is what their relative dates count from."""
    cache_state: CacheState
    key: str = ""


class PageLoader:
    def __init__(self, fetcher: Fetcher, cache: DiskCache | None = None) -> None:
        self.fetcher = fetcher
        self._cache = cache

    async def fetch_if_changed(
        self, url: str, options: FetchOptions, known: Validators, known_url: str
    ) -> Response:
        """The one conditional GET. `known_url` is where the answer that gave `known` came from."""
        response = await self.fetcher.fetch(url, options, known)
        if response.not_modified and redact(response.url) != redact(known_url):
            # The address now redirects elsewhere, and the old page's validators say nothing about that one.
            return await self.fetcher.fetch(url, options)
        return response

    async def load(self, url: str, options: FetchOptions, *, ttl: float, refresh: bool = False) -> Loaded:
        """A copy younger than `ttl` is used as it is, and an older one if its server says that it holds."""
        if self._cache is None:
            return Loaded(await self.fetcher.fetch(url, options), "off")
        key = _key(url, options)
        entry = None if refresh else await asyncio.to_thread(self._cache.get, key)
        kept = _response(entry) if entry else None
        if entry and kept and _is_fresh(entry, ttl):
            log.info("Using the cached copy of %s", redact(url))
            return Loaded(kept, "hit", key)
        known = (kept.validators, kept.url) if kept else (Validators(), "")
        response = await self.fetch_if_changed(url, options, *known)
        if kept and response.not_modified:
            await asyncio.to_thread(self._cache.touch, key)
            return Loaded(kept, "revalidated", key)
        return Loaded(response, "miss", key)

    async def load_rendered(
        self, url: str, options: FetchOptions, renderer: Renderer, *, ttl: float, refresh: bool = False
    ) -> Loaded:
        """No server can say whether an old copy holds, since the page's data changes and its shell does not."""
        if self._cache is None:
            return Loaded(await renderer.render(url, options), "off")
        key = f"rendered {_key(url, options)}"
        entry = None if refresh else await asyncio.to_thread(self._cache.get, key)
        if entry and _is_fresh(entry, ttl):
            return Loaded(_response(entry), "hit", key)
        return Loaded(await renderer.render(url, options), "miss", key)

    async def keep(self, url: str, loaded: Loaded) -> None:
        """Call this once the page has been read well, so that an error page is never served again."""
        if self._cache is not None and loaded.cache_state == "miss":
            response = loaded.response
            facts = {"url": response.url, "headers": response.headers, "at": response.fetched_at.isoformat()}
            await asyncio.to_thread(self._cache.put, loaded.key, url, facts, response.body)


def _key(url: str, options: FetchOptions) -> str:
    """All that can change the answer or forbid the request.

    So the server never hands out an intranet page, or one behind a login, that the command cached.
    """
    policy = options.policy
    cookies = cookies_for(options.cookies_file, url) if options.cookies_file else {}
    rules = replace(policy, typed_hosts=frozenset()), policy.allows_private(host_of(url))
    checks = options.verify_tls, options.respect_robots, options.max_bytes
    headers = (options.home_origin, sorted(options.headers.items())) if options.headers else None
    sent = options.user_agent, headers, options.cookies_file, cookies, options.proxy
    return repr((url.partition("#")[0], rules, checks, sent))


def _is_fresh(entry: CacheEntry, ttl: float) -> bool:
    return 0 <= time.time() - entry.stored_at < ttl


def _response(entry: CacheEntry) -> Response:
    facts = entry.facts
    fetched_at = datetime.fromisoformat(facts["at"])
    return Response(url=facts["url"], headers=facts["headers"], body=entry.body, fetched_at=fetched_at)
