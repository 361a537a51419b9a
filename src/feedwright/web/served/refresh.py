"""Poll a page when a reader asks for it and what is stored has grown old."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlsplit

from feedwright.extraction.spec import Hint
from feedwright.fetch.limiter import HostLimiter
from feedwright.fetch.policy import AddressPolicy
from feedwright.model.addresses import host_of
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.source import PollState, Source, SourceOptions
from feedwright.pipeline.definition import has_full_text
from feedwright.pipeline.steps import Pipeline
from feedwright.settings import Settings
from feedwright.store import Connection, Store, sources
from feedwright.watch.poll import Polled, Poller, PollPlan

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
        return await asyncio.shield(self.start(key, work))

    async def wait(self, key: Hashable, seconds: float) -> None:
        """Until the work under way for `key`, if any, has ended or the time is up."""
        if task := self._tasks.get(key):
            await asyncio.wait([task], timeout=seconds)

    def start(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        task = self._tasks.get(key)
        if task is None:
            task = self._tasks[key] = asyncio.create_task(work())
            task.add_done_callback(lambda _: self._land(key))
        return task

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


class ServedAddress(NamedTuple):
    """One way to read an address. Each has its own source, apart from any saved one and its login."""

    url: str
    full_text: bool = False
    example: str | None = None
    chosen_list: str | None = None

    @property
    def variant(self) -> str:
        login = urlsplit(self.url).netloc.rpartition("@")[0]
        return f"served {(login, self.full_text, self.example)!r}{self.chosen_list or ''}"


class Refreshed(NamedTuple):
    source: Source
    late: bool = False
    """Its poll is still under way."""


class Refresher:
    def __init__(self, store: Store, pipeline: Pipeline, settings: Settings) -> None:
        self._store, self._pipeline, self._settings = store, pipeline, settings
        self._texts = SingleFlight[Polled]()
        self._policy = AddressPolicy.from_settings(settings)
        self._polls = SingleFlight[Source]()
        self.limiter = HostLimiter(settings.max_concurrent_builds, settings.per_host_concurrency)

    async def aclose(self) -> None:
        await self._polls.aclose()
        await self._texts.aclose()

    async def poll_now(self, poller: Poller, source_id: int) -> Polled | None:
        """Returns once the headlines are stored. Their texts follow."""
        if polled := await poller.poll_page(source_id):
            self._start_texts(poller, polled)
        return polled

    def is_fetching_texts(self, source_id: int) -> bool:
        return (source_id, False) in self._texts

    def _start_texts(self, poller: Poller, polled: Polled) -> None:
        if has_full_text(polled.source.options, self._settings):
            self._texts.start((polled.source.id, bool(polled.channels)), lambda: poller.add_texts(polled))

    async def address(self, wanted: ServedAddress, *, refresh: bool = False) -> Refreshed:
        self._policy.check_host(host_of(wanted.url))
        source = await self._store.read(sources.find_by_address, wanted.url, wanted.variant)
        if source is None:
            self._check_room()
            source = await self._store.write(_new_source, wanted, datetime.now(UTC))
        if refresh or is_due(source.state, self._settings.content_ttl, datetime.now(UTC)):
            return await self._wait_for_poll(source, wanted.example)
        return Refreshed(source)

    async def saved(self, source: Source, *, refresh: bool = False) -> Refreshed:
        """The schedule keeps a saved source fresh. Only its first reader may come too early for that."""
        state = source.state
        unread = not state.last_success_at and is_due(state, self._settings.content_ttl, datetime.now(UTC))
        if not source.paused and (refresh or unread):
            return await self._wait_for_poll(source)
        return Refreshed(source)

    async def _wait_for_poll(self, source: Source, example: str | None = None) -> Refreshed:
        wait, started = self._settings.feed_wait, monotonic()
        try:
            if source.id not in self._polls:
                self._check_room()
            async with asyncio.timeout(
                min(wait, _WAIT_WITH_A_COPY) if source.state.last_success_at else wait
            ):
                source = await self._polls.share(source.id, lambda: self._poll(source, example))
        except (TimeoutError, BusyError):
            return Refreshed(source, late=True)
        if self.is_fetching_texts(source.id):
            await self._texts.wait((source.id, False), min(wait, _WAIT_WITH_A_COPY) - (monotonic() - started))
            current = await self._store.read(sources.get_source, source.id)
            source = current or source
        return Refreshed(source)

    def _check_room(self) -> None:
        if len(self._polls) >= _MOST_WAITING:
            raise BusyError("The server has too many pages to fetch.", "Try again in a while.")

    async def _poll(self, seen: Source, example: str | None) -> Source:
        async with self.limiter.slot(host_of(seen.url)), asyncio.timeout(_LONGEST_POLL):
            source = await self._store.read(sources.get_source, seen.id) or seen
            if source.state.last_poll_at != seen.state.last_poll_at:
                return source  # Another reader or another process has just had it polled.
            plan = PollPlan(scheduled=False, hint=Hint(examples=(example,)) if example else None)
            poller = Poller(self._store, self._pipeline, self._settings, plan=plan)
            polled = await self.poll_now(poller, source.id)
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


def _new_source(connection: Connection, wanted: ServedAddress, now: datetime) -> Source:
    spec = spec_of_list(connection, wanted.chosen_list)
    options = SourceOptions(full_text=wanted.full_text or None, chosen_list=spec)
    source = sources.ensure_source(connection, wanted.url, now, options, wanted.variant)
    sources.keep_until(connection, [source.id], now + _KEEP_UNREAD)
    return source


def spec_of_list(connection: Connection, list_id: str | None) -> str | None:
    if list_id is None:
        return None
    if list_id.isalnum() and (spec := sources.chosen_list(connection, list_id)):
        return spec
    raise InputError("This server knows no such list.", "Choose the list again in the preview.")
