"""`feedwright watch`: poll, deliver and prune in one process."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from feedwright.deliver.channels import ChannelFlags
from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import pause
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.limiter import HostLimiter
from feedwright.model.errors import InputError
from feedwright.model.source import SourceOptions
from feedwright.pipeline.processes import reader_pool
from feedwright.pipeline.steps import Pipeline
from feedwright.run.dispatch import Dispatcher
from feedwright.run.lifecycle import PRUNE_EVERY, TICK, Outages, stopping_on_signal, task_group
from feedwright.run.topics import TopicRunner
from feedwright.settings import Settings
from feedwright.store import Store, StoreError, outbox, sources
from feedwright.store.hosts import pacer_for
from feedwright.store.outbox import Scope
from feedwright.store.sources import Due
from feedwright.topics.sending import digest_writer
from feedwright.watch.history import prune
from feedwright.watch.poll import Polled, Poller, PollPlan
from feedwright.watch.sources import KEEP_WATCHED, watch_addresses

_LONGEST_BOUNDED_HOLD = 60.0


class LocalRunner:
    def __init__(
        self, store: Store, poller: Poller, outlets: Outlets, settings: Settings, scope: Scope = "saved"
    ) -> None:
        """`scope` names the sources that this process watches."""
        self._store, self._poller, self._settings, self._scope = store, poller, settings, scope
        self._stopping = asyncio.Event()
        self._dispatcher = Dispatcher(store, outlets, settings, scope, self._stopping)
        self._topics = TopicRunner(poller, outlets, scope, self._dispatcher.wake)
        self._limiter = HostLimiter(settings.watch_concurrency, settings.per_host_concurrency)
        self._failed: set[int] = set()
        self._outages = Outages()

    def stop(self) -> None:
        """Drop the polls under way, finish the messages in flight, and let the run return."""
        self._stopping.set()

    async def follow_schedule(self) -> None:
        """Poll the saved sources as they fall due, until stopped. Changes to them count at once."""
        await self._run(self._poll_when_due(), bounded=False)

    async def repeat(self, watched: Sequence[Due], rounds: int) -> bool:
        """Poll each source `rounds` times, or for ever if that is 0, each at its own pace.

        Says whether every source's last poll succeeded and nothing is left undelivered.
        """

        async def poll_all() -> None:
            # A Crawl-delay may leave a run one visit to a host. It goes to the source that has waited longest.
            leaders: dict[str, asyncio.Event] = {}
            async with asyncio.TaskGroup() as group:
                for source in await self._store.read(sources.in_turn, watched):
                    is_first = source.host not in leaders
                    turn = leaders.setdefault(source.host, asyncio.Event())
                    group.create_task(self._poll_repeatedly(source, rounds, turn, is_first=is_first))

        delivered = await self._run(poll_all(), bounded=rounds > 0)
        return (not rounds and self._stopping.is_set()) or (delivered and not self._failed)

    async def _run(self, polling: Coroutine[Any, Any, None], *, bounded: bool) -> bool:
        async with task_group() as group:
            following = group.create_task(self._topics.run())
            delivering = group.create_task(self._dispatcher.run(bounded=bounded))
            pruning = None if bounded else group.create_task(self._every(PRUNE_EVERY, self._prune))
            polls = group.create_task(polling)
            stopped = group.create_task(self._stopping.wait())
            polls.add_done_callback(lambda _: self._topics.finish())
            await asyncio.wait((following, stopped), return_when=asyncio.FIRST_COMPLETED)
            for task in (polls, following, stopped, pruning):
                if task:
                    task.cancel()
            self._dispatcher.finish()
        if bounded and not self._stopping.is_set():
            await self._prune()
        return delivering.result()

    async def _poll_when_due(self) -> None:
        under_way: set[int] = set()

        async def poll(source: Due) -> None:
            await self._poll_patiently(source, only_if_due=True)
            under_way.discard(source.id)

        async def start_due() -> None:
            for source in await self._store.read(sources.due_sources, datetime.now(UTC)):
                if source.id not in under_way:
                    under_way.add(source.id)
                    group.create_task(poll(source))

        async with asyncio.TaskGroup() as group:
            await self._every(TICK, start_due)

    async def _poll_repeatedly(
        self, source: Due, rounds: int, turn: asyncio.Event, *, is_first: bool
    ) -> None:
        if not is_first:
            await turn.wait()
        done = 0
        while True:
            polled = await (self._poll(source) if rounds else self._poll_patiently(source))
            turn.set()
            done += 1
            (self._failed.add if polled and polled.failed else self._failed.discard)(source.id)
            wait = polled.wait if polled else self._settings.watch_interval
            state = polled and polled.source.state
            long_hold = state and state.hold_until and wait > _LONGEST_BOUNDED_HOLD
            if done == rounds or (rounds and long_hold):
                return
            await asyncio.sleep(wait)
            self._dispatcher.try_again()

    async def _poll_patiently(self, source: Due, *, only_if_due: bool = False) -> Polled | None:
        try:
            return await self._poll(source, only_if_due=only_if_due)
        except StoreError as error:
            # The source is not fetched again meanwhile, as nothing could be kept.
            await asyncio.sleep(self._outages.note(error))
        return None

    async def _poll(self, source: Due, *, only_if_due: bool = False) -> Polled | None:
        async with self._limiter.slot(source.host):
            await self._dispatcher.make_way()
            polled = await self._poller.poll(source.id, only_if_due=only_if_due)
        if polled and polled.queued:
            self._dispatcher.wake()
        return polled

    async def _prune(self) -> None:
        now = datetime.now(UTC)
        if isinstance(self._scope, tuple):
            await self._store.write(sources.keep_until, self._scope, now + KEEP_WATCHED)
        await prune(self._store, self._settings, now)

    async def _every(self, seconds: float, step: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await step()
            except StoreError as error:
                await asyncio.sleep(self._outages.note(error))
            if not await pause(self._stopping, seconds):
                return


@dataclass(frozen=True, kw_only=True)
class Watch:
    urls: Sequence[str] = ()
    """With none, the saved sources are watched."""
    filters: SourceOptions | None = None
    otherwise: Sequence[str] = ()
    """The default channels if nothing else chooses any."""
    channels: Sequence[str] = ()
    flags: ChannelFlags | None = None
    interval: float | None = None
    backfill: int | None = None
    rounds: int = 0
    """0 is endless."""
    only_due: bool = False


async def run_watch(watch: Watch, settings: Settings) -> bool:
    """Says whether the run ended well: no source failed, and nothing is left undelivered."""
    with Store(settings) as store, pacer_for(store) as pacer, reader_pool(settings) as pool:
        async with Fetcher(pacer) as fetcher, Pipeline(fetcher, executor=pool) as pipeline:
            outlets = Outlets(
                settings, fetcher, watch.channels, watch.flags, store=store, otherwise=watch.otherwise
            )
            outlets.write_digest = digest_writer(store, settings, fetcher)
            watched = await _sources(watch, store)
            interval = settings.watch_interval if watch.urls and watch.interval is None else watch.interval
            plan = PollPlan(scheduled=not watch.urls, interval=interval, backfill=watch.backfill)
            poller = Poller(store, pipeline, settings, outlets, plan)
            scope: outbox.Scope = tuple(source.id for source in watched) if watch.urls else "saved"
            runner = LocalRunner(store, poller, outlets, settings, scope)
            with stopping_on_signal(runner.stop):
                if watch.urls or watch.rounds:
                    return await runner.repeat(watched, watch.rounds)
                await runner.follow_schedule()
                return True


async def _sources(watch: Watch, store: Store) -> list[sources.Due]:
    now = datetime.now(UTC)
    if watch.urls:
        return await store.write(watch_addresses, watch.urls, now, watch.filters)
    if not await store.read(sources.saved_sources, limit=1) and not await store.read(outbox.backlogs, now):
        raise InputError(
            "There is nothing to watch.", "Give a URL, or save one with: feedwright sources add URL"
        )
    await store.write(sources.wake_stalled, now)
    return await store.read(sources.due_sources, now if watch.only_due else None)
