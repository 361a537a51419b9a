"""Poll a page when a reader asks for it and what is stored has grown old."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Executor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from feedwright.extraction.spec import Hint
from feedwright.fetch.policy import AddressPolicy
from feedwright.model.addresses import host_of
from feedwright.model.errors import FeedwrightError
from feedwright.model.source import PollState, Source, SourceOptions
from feedwright.pipeline.builder import Built, FeedBuilder, FeedRequest, Held
from feedwright.pipeline.learned import SpecStore
from feedwright.settings import Settings
from feedwright.store import Connection, Store, sources
from feedwright.watch.poll import Poller, PollPlan

T = TypeVar("T")


class SingleFlight(Generic[T]):
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[T]] = {}

    def __len__(self) -> int:
        return len(self._tasks)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._tasks

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The result of the work under way for `key`, else of new work. It goes on if its callers leave."""
        task = self._tasks.get(key)
        if task is None:
            task = self._tasks[key] = asyncio.create_task(work())
            task.add_done_callback(lambda _: self._land(key))
        return await asyncio.shield(task)

    async def aclose(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _land(self, key: Hashable) -> None:
        task = self._tasks.pop(key)
        if not task.cancelled():
            task.exception()  # Marks it as seen, for there may be no caller left.


_WAIT_WITH_A_COPY = 8.0
"""Readers give up after some 20 seconds, and a stale feed is better than none."""
_FIRST_RETRY = 15.0
_LONGEST_POLL = 900.0
_MOST_WAITING = 1000
_KEEP_UNREAD = timedelta(hours=1)
"""For an address that has never given a feed."""


class BusyError(FeedwrightError):
    code = "busy"


class Wanted(NamedTuple):
    """One way to read an address. Each has its own source, apart from any saved one and its login."""

    url: str
    full_text: bool = False
    example: str | None = None

    @property
    def variant(self) -> str:
        login = urlsplit(self.url).netloc.rpartition("@")[0]
        return f"served {(login, self.full_text, self.example)!r}"


class Freshened(NamedTuple):
    source: Source
    late: bool = False
    """Its poll is still under way."""


class Freshener:
    def __init__(
        self, store: Store, builder: FeedBuilder, settings: Settings, executor: Executor | None
    ) -> None:
        self._store, self._builder, self._settings, self._executor = store, builder, settings, executor
        self._policy = AddressPolicy.from_settings(settings)
        self._polls = SingleFlight[Source]()
        self._slots = asyncio.Semaphore(settings.max_concurrent_builds)
        self._host_slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self.active = 0
        """The polls that hold one of the slots."""

    async def aclose(self) -> None:
        await self._polls.aclose()

    async def address(self, wanted: Wanted, *, refresh: bool = False) -> Freshened:
        self._policy.check_host(host_of(wanted.url))
        source = await self._store.read(sources.find_by_address, wanted.url, wanted.variant)
        if source is None:
            self._check_room()
            source = await self._store.write(_new_source, wanted, datetime.now(UTC))
        if refresh or is_due(source.state, self._settings.content_ttl, datetime.now(UTC)):
            return await self._wait_for_poll(source, wanted.example)
        return Freshened(source)

    async def saved(self, source: Source, *, refresh: bool = False) -> Freshened:
        """The schedule keeps a saved source fresh. Only its first reader may come too early for that."""
        state = source.state
        unread = not state.last_success_at and is_due(state, self._settings.content_ttl, datetime.now(UTC))
        if not source.paused and (refresh or unread):
            return await self._wait_for_poll(source)
        return Freshened(source)

    async def _wait_for_poll(self, source: Source, example: str | None = None) -> Freshened:
        wait = self._settings.feed_wait
        try:
            if source.id not in self._polls:
                self._check_room()
            async with asyncio.timeout(
                min(wait, _WAIT_WITH_A_COPY) if source.state.last_success_at else wait
            ):
                return Freshened(await self._polls.share(source.id, lambda: self._poll(source, example)))
        except (TimeoutError, BusyError):
            return Freshened(source, late=True)

    def _check_room(self) -> None:
        if len(self._polls) >= _MOST_WAITING:
            raise BusyError("The server has too many pages to fetch.", "Try again in a while.")

    async def _poll(self, seen: Source, example: str | None) -> Source:
        # A page queues for its host first, so that one slow host cannot fill the slots of all.
        limit = self._settings.per_host_concurrency or self._settings.max_concurrent_builds
        host_slots = self._host_slots.setdefault(host_of(seen.url), asyncio.Semaphore(limit))
        async with host_slots, self._slots, asyncio.timeout(_LONGEST_POLL):
            source = await self._store.read(sources.get_source, seen.id) or seen
            if source.state.last_poll_at != seen.state.last_poll_at:
                return source  # Another reader or another process has just had it polled.
            builder = _ReaderBuilder(self._builder, example)
            poller = Poller(
                self._store, builder, self._settings, plan=PollPlan(scheduled=False), executor=self._executor
            )
            self.active += 1
            try:
                polled = await poller.poll(source.id)
            finally:
                self.active -= 1
        source = polled.source if polled else source
        if not source.saved and source.state.last_success_at:
            keep = timedelta(days=self._settings.feed_retention_days, seconds=self._settings.content_ttl)
            await self._store.write(sources.keep_until, [source.id], datetime.now(UTC) + keep)
        return source


def is_due(state: PollState, ttl: float, now: datetime) -> bool:
    """A failed poll is tried again sooner than a good one, and then ever less often."""
    if state.hold_until and now < state.hold_until:
        return False
    wait = min(ttl, _FIRST_RETRY * 2 ** min(state.failures - 1, 20)) if state.failures else ttl
    return state.last_poll_at is None or not 0 <= (now - state.last_poll_at).total_seconds() < wait


class _ReaderBuilder(FeedBuilder):
    """For one poll: adds the reader's example to the request."""

    def __init__(self, shared: FeedBuilder, example: str | None) -> None:
        super().__init__(shared.pages.fetcher)
        self._shared = shared
        self._lesson = Hint(examples=(example,)) if example else None

    async def gather(
        self, request: FeedRequest, held: Held | None = None, specs: SpecStore | None = None
    ) -> Built:
        return await self._shared.gather(replace(request, hint=self._lesson), held, specs)


def _new_source(connection: Connection, wanted: Wanted, now: datetime) -> Source:
    options = SourceOptions(full_text=wanted.full_text or None)
    source = sources.ensure_source(connection, wanted.url, now, options, wanted.variant)
    sources.keep_until(connection, [source.id], now + _KEEP_UNREAD)
    return source
