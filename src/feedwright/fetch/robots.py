"""robots.txt by RFC 9309, remembered for many hosts in little memory."""

from __future__ import annotations

import asyncio
import zlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from time import monotonic
from weakref import WeakValueDictionary

from protego import Protego

from feedwright.model.fetch_errors import FetchError

MAX_ROBOTS_BYTES = 512 * 1024
_LIFETIME = 86400
# While the file cannot be had, the old rules hold for this long before we ask again.
_GRACE = 900
_MAX_CACHE_BYTES = 48 * 1024 * 1024
_BYTES_PER_ENTRY = 1000
_VERDICTS_KEPT = 8


class Robots:
    """One origin's rules for one user agent.

    Parsed rules are large, so it keeps the compressed text and its last verdicts: a source that is polled
    again costs no parse.
    """

    __slots__ = ("_agent", "_packed", "_verdicts", "crawl_delay")

    def __init__(self, content: bytes, user_agent: str) -> None:
        self._packed = zlib.compress(content)
        # Other words of our own User-Agent, such as "feed", must not match another robot's group.
        self._agent = "feedwright" if "feedwright" in user_agent.lower() else user_agent
        self._verdicts: dict[str, bool] = {}
        # A mistaken figure must not outlast the rules that gave it.
        self.crawl_delay: float = min(_parse(self._packed).crawl_delay(self._agent) or 0, _LIFETIME)

    def allows(self, url: str) -> bool:
        if url not in self._verdicts:
            if len(self._verdicts) >= _VERDICTS_KEPT:
                self._verdicts.clear()
            self._verdicts[url] = _parse(self._packed).can_fetch(url, self._agent)
        return self._verdicts[url]

    @property
    def sitemaps(self) -> list[str]:
        return list(_parse(self._packed).sitemaps)

    @property
    def size(self) -> int:
        return len(self._packed) + _BYTES_PER_ENTRY


@lru_cache(maxsize=32)
def _parse(packed: bytes) -> Protego:
    return Protego.parse(zlib.decompress(packed).decode("utf-8-sig", "replace"))


@dataclass
class _Download:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    failure: FetchError | None = None


class RobotsCache:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._entries: OrderedDict[Hashable, tuple[Robots, float]] = OrderedDict()
        self._bytes = 0
        self._downloads: WeakValueDictionary[Hashable, _Download] = WeakValueDictionary()

    async def get(self, key: Hashable, download: Callable[[], Awaitable[Robots]]) -> Robots:
        """The rules under `key`. Callers that arrive together share one download, and its failure."""
        if robots := self._fresh(key):
            return robots
        shared = self._downloads.setdefault(key, _Download())
        async with shared.lock:
            if robots := self._fresh(key):
                return robots
            if shared.failure:
                raise shared.failure
            try:
                return self._keep(key, await download(), _LIFETIME)
            except FetchError as error:
                if key in self._entries:
                    return self._keep(key, self._entries[key][0], _GRACE)
                shared.failure = error
                del self._downloads[key]
                raise

    def _fresh(self, key: Hashable) -> Robots | None:
        robots, expiry = self._entries.get(key, (None, 0))
        if robots is None or expiry <= self._clock():
            return None
        self._entries.move_to_end(key)
        return robots

    def _keep(self, key: Hashable, robots: Robots, lifetime: float) -> Robots:
        if old := self._entries.pop(key, None):
            self._bytes -= old[0].size
        self._entries[key] = robots, self._clock() + lifetime
        self._bytes += robots.size
        while self._bytes > _MAX_CACHE_BYTES:
            self._bytes -= self._entries.popitem(last=False)[1][0].size
        return robots
