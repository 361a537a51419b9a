"""Where the spec that was learned from a page is kept until its next reading."""

from __future__ import annotations

import asyncio
from typing import Protocol

from feedwright.model.source import Learned
from feedwright.pipeline.cache import DiskCache
from feedwright.pipeline.definition import FeedRequest


class SpecStore(Protocol):
    async def recall(self, request: FeedRequest) -> Learned | None: ...

    async def remember(self, request: FeedRequest, learned: Learned) -> None: ...


class CachedSpecs:
    """In the cache's folder, one for each address and way of reading it."""

    def __init__(self, cache: DiskCache) -> None:
        self._cache = cache

    async def recall(self, request: FeedRequest) -> Learned | None:
        entry = await asyncio.to_thread(self._cache.get, _key(request))
        return Learned(entry.body.decode(), entry.facts["since"]) if entry else None

    async def remember(self, request: FeedRequest, learned: Learned) -> None:
        facts, body = {"since": learned.since}, learned.memory.encode()
        await asyncio.to_thread(self._cache.put, _key(request), request.address, facts, body)


class HeldSpec:
    """One source's, for a caller that stores `learned` in a transaction of its own."""

    def __init__(self, learned: Learned | None) -> None:
        self.learned = learned

    async def recall(self, request: FeedRequest) -> Learned | None:
        return self.learned

    async def remember(self, request: FeedRequest, learned: Learned) -> None:
        self.learned = learned


def _key(request: FeedRequest) -> str:
    settings = request.settings
    shown = settings.render, settings.cookies_file, sorted(settings.extra_headers.items())
    read = settings.default_language, settings.default_timezone, settings.structured_data
    return repr((request.address.partition("#")[0], request.hint or None, shown, read))
