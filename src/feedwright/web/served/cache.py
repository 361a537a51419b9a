"""Finished feeds, kept in memory until the store has something else."""

from __future__ import annotations

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from feedwright.model.errors import InputError
from feedwright.settings import Settings
from feedwright.store import Store, StoreError, timeline
from feedwright.store.timeline import Mark
from feedwright.web.served import versions
from feedwright.web.served.refresh import Refresher, SingleFlight
from feedwright.web.served.rendered import Order, RenderedFeed, render
from feedwright.web.served.versions import FeedVersion


class MarkReader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._rounds = SingleFlight[dict[int, Mark]]()
        self._one_at_a_time = asyncio.Lock()
        self._next_round = 0
        self._wanted: set[int] = set()

    async def aclose(self) -> None:
        await self._rounds.aclose()

    async def read(self, source_ids: Iterable[int]) -> dict[int, Mark]:
        """These sources' marks, among others, from a query that begins after this call."""
        self._wanted.update(source_ids)
        return await self._rounds.share(self._next_round, self._read_wanted)

    async def _read_wanted(self) -> dict[int, Mark]:
        async with self._one_at_a_time:
            wanted, self._wanted = list(self._wanted), set()
            self._next_round += 1
            return await self._store.read(timeline.marks_of, wanted)


_TRUST_SECONDS = 0.25
"""How long a feed is served without asking the store, which other processes also write to."""
_GRACE_SECONDS = 1.0
"""The same while one reader is asking, so that a crowd does not queue behind that one."""
_BYTES_PER_SOURCE = 4096


@dataclass(slots=True)
class _Kept:
    rendered: RenderedFeed
    version: FeedVersion
    minute: int
    checked_at: float
    size: int
    is_being_checked: bool = False


class FeedCache:
    def __init__(self, store: Store, refresher: Refresher, settings: Settings) -> None:
        self._store, self._refresher, self._settings = store, refresher, settings
        self._kept: OrderedDict[Order, _Kept] = OrderedDict()
        self._builds = SingleFlight[RenderedFeed]()
        self._marks = MarkReader(store)
        self._doubted_at = 0.0
        self.size = 0

    async def aclose(self) -> None:
        await self._builds.aclose()
        await self._marks.aclose()

    def doubt(self) -> None:
        """Something was changed through this process, and the next reader must see it."""
        self._doubted_at = time.monotonic()

    async def get(self, order: Order, *, refresh: bool = False) -> RenderedFeed:
        kept = self._kept.get(order)
        if kept:
            self._kept.move_to_end(order)
        try:
            if kept and not refresh and await self._is_current(order, kept):
                return kept.rendered
            return await self._builds.share(
                (order, refresh, self._doubted_at), lambda: self._build(order, refresh)
            )
        except StoreError:
            if kept:
                return kept.rendered.unconfirmed()
            raise

    async def _is_current(self, order: Order, kept: _Kept) -> bool:
        """The cheap test. Where it cannot tell, it says no."""
        started, ttl = time.monotonic(), self._settings.content_ttl
        trust = min(_GRACE_SECONDS if kept.is_being_checked else _TRUST_SECONDS, ttl)
        if kept.checked_at > max(self._doubted_at, started - trust):
            return True
        version, now = kept.version, datetime.now(UTC)
        if kept.minute != _minute(order, now) or not version.may_stand(ttl, now):
            return False
        kept.is_being_checked = True
        try:
            if matches := version.matches(await self._marks.read(version.source_ids)):
                kept.checked_at = started
            return matches
        finally:
            kept.is_being_checked = False

    async def _build(self, order: Order, refresh: bool) -> RenderedFeed:
        started, now, settings = time.monotonic(), datetime.now(UTC), self._settings
        order.query.check(settings, now)
        version, minute = await self._version(order, refresh), _minute(order, now)
        if refresh:
            self.doubt()
        kept = self._kept.get(order)
        if kept and (kept.version, kept.minute) == (version, minute):
            rendered = kept.rendered
        else:
            feed = await self._store.read(
                partial(versions.read_feed, for_reader=order.is_for_reader),
                version,
                order.query.item_filter(settings, now),
                settings,
            )
            before = kept.rendered if kept else None
            rendered = await asyncio.to_thread(render, order, version, feed, before, settings)
        size = len(rendered.body) + len(rendered.gzipped) + 2 * len(order.self_link)
        size += _BYTES_PER_SOURCE * max(len(version.source_ids), 1)
        self._keep(order, _Kept(rendered, version, minute, started, size))
        return rendered

    async def _version(self, order: Order, refresh: bool) -> FeedVersion:
        query = order.query
        if order.kind == "address":
            return await versions.address_version(self._refresher, query, refresh=refresh)
        if query.urls or query.full_text or query.example or query.chosen_list:
            raise InputError(
                "url, full_text, example and list belong to /feed.", "Edit the saved source instead."
            )
        if order.kind == "source":
            return await versions.source_version(self._store, self._refresher, order.slug, refresh=refresh)
        return await self._store.read(
            versions.tag_version if order.kind == "tag" else versions.topic_version, order.slug
        )

    def _keep(self, order: Order, kept: _Kept) -> None:
        if old := self._kept.pop(order, None):
            self.size -= old.size
        if kept.size > self._settings.feed_memory_bytes:
            return
        self._kept[order] = kept
        self.size += kept.size
        while self.size > self._settings.feed_memory_bytes:
            self.size -= self._kept.popitem(last=False)[1].size


def _minute(order: Order, now: datetime) -> int:
    """`since=3d` moves with the clock."""
    return int(now.timestamp() // 60) if order.query.since else 0
