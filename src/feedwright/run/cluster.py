"""`feedwright worker`: poll, deliver and prune as one of any number of workers on PostgreSQL.

A job is a host that has sources due, so one worker at a time polls it. Every worker tops up the queue and
runs senders, and the store's locks keep them apart. No worker has a part that another could not take.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from time import monotonic

from feedwright.deliver.channels import ChannelFlags
from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import pause
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.limiter import HostLimiter, by_turns
from feedwright.model.errors import SettingsError
from feedwright.pipeline.processes import reader_pool, usable_cores
from feedwright.pipeline.steps import Pipeline
from feedwright.run.dispatch import Dispatcher
from feedwright.run.jobs import Handler, JobQueue, open_queue
from feedwright.run.lifecycle import GRACE, PRUNE_EVERY, TICK, Outages, stopping_on_signal, task_group
from feedwright.run.topics import TopicRunner
from feedwright.settings import Settings
from feedwright.store import Store, StoreError, hosts, sources
from feedwright.store.address import sqlite_file
from feedwright.store.errors import NewerStoreError, RefusedStoreError
from feedwright.store.hosts import pacer_for
from feedwright.topics.sending import digest_writer
from feedwright.watch.history import prune
from feedwright.watch.poll import NOTICE, Poller, PollPlan

log = logging.getLogger(__name__)

_POLL, _PRUNE, _TIDY = "feedwright.poll", "feedwright.prune", "feedwright.tidy"
_CHORE_EVERY = {_PRUNE: PRUNE_EVERY, _TIDY: 60.0}
_LOW_QUEUE, _FULL_QUEUE = 500, 5000
"""Finding the due hosts reads every due source, so a long backlog is queued seldom and in bulk."""
_SOURCES_PER_JOB = 2000
_SECONDS_PER_JOB = 30.0
"""A host with more due than fits in a job goes to the back of the queue."""


class ClusterRunner:
    def __init__(
        self, store: Store, poller: Poller, outlets: Outlets, settings: Settings, sender_store: Store
    ) -> None:
        """`sender_store` is the same database with threads of its own, so that no delivery waits behind polls."""
        self._store, self._poller, self._settings = store, poller, settings
        self._stopping = asyncio.Event()
        self._dispatcher = Dispatcher(sender_store, outlets, settings, "saved", self._stopping)
        self._topics = TopicRunner(poller, outlets, "saved", self._dispatcher.wake)

    def stop(self) -> None:
        """Take no more work, give what is under way a few seconds, and let `run` return."""
        self._stopping.set()

    async def run(self) -> None:
        async with task_group() as group:
            group.create_task(self._dispatcher.run(bounded=False))
            following = group.create_task(self._topics.run())
            await self._stay_connected()
            following.cancel()

    async def _stay_connected(self) -> None:
        outages = Outages()
        while not self._stopping.is_set():
            try:
                async with open_queue(self._store) as queue:
                    log.log(NOTICE, "Connected to the database, and taking jobs.")
                    await _Shift(queue, self._store, self._poller, self._settings, outages).run(
                        self._stopping
                    )
            except StoreError as error:
                await pause(self._stopping, outages.note(error))


class _Shift:
    """A worker's jobs from one connection to the queue until its end."""

    def __init__(
        self, queue: JobQueue, store: Store, poller: Poller, settings: Settings, outages: Outages
    ) -> None:
        self._outages = outages
        self._queue, self._store, self._poller, self._settings = queue, store, poller, settings
        self._limiter = HostLimiter(settings.watch_concurrency, settings.per_host_concurrency)
        self._ending = asyncio.Event()
        self._jobs: set[asyncio.Task[object]] = set()

    async def run(self, stopping: asyncio.Event) -> None:
        steps: dict[str, Handler] = {_POLL: self._poll_host, _PRUNE: self._prune, _TIDY: self._tidy}
        handlers = {kind: self._as_job(step) for kind, step in steps.items()}
        settings = self._settings
        working = asyncio.create_task(
            self._queue.work(handlers, settings.watch_concurrency, settings.worker_takeover)
        )
        try:
            while not working.done():
                await self._top_up()
                if not await pause(stopping, TICK):
                    break
        finally:
            self._ending.set()
            self._queue.stop()
            await asyncio.wait([working], timeout=GRACE)
            for job in self._jobs:
                job.cancel()
            await working

    async def _top_up(self) -> None:
        # Asked outside the lock, so that every worker notices a lost connection.
        queued, running = await self._queue.count(_POLL)
        async with self._store.exclusively("topping up") as has_lock:
            if not has_lock:
                return
            for kind, seconds in _CHORE_EVERY.items():
                await self._queue.add(kind, [""], delay=seconds)
            if queued < _LOW_QUEUE:
                due = await self._store.read(sources.due_hosts, datetime.now(UTC), _FULL_QUEUE + running)
                await self._queue.add(_POLL, due)

    def _as_job(self, step: Callable[[str], Awaitable[None]]) -> Handler:
        async def run(subject: str) -> None:
            task = asyncio.current_task()
            assert task
            self._jobs.add(task)
            task.add_done_callback(self._jobs.discard)
            try:
                await step(subject)
            except Exception as error:  # The boundary that keeps one host from ending the worker.
                if isinstance(error, StoreError):
                    rest = self._outages.note(error)
                else:
                    log.exception("A job met a bug in Feedwright. Please report it.")
                    rest = _SECONDS_PER_JOB
                # Keeping the job keeps its host from being fetched again while nothing could be stored.
                await pause(self._ending, rest)

        return run

    async def _poll_host(self, host: str) -> None:
        due = await self._store.read(
            sources.due_sources, datetime.now(UTC), host=host, limit=_SOURCES_PER_JOB
        )
        deadline = monotonic() + _SECONDS_PER_JOB

        async def poll(position: int) -> None:
            if monotonic() <= deadline:
                async with self._limiter.slot(host):
                    if not self._ending.is_set():
                        await self._poller.poll(due[position].id, only_if_due=True)

        at_once, per_host = self._settings.watch_concurrency, self._settings.per_host_concurrency
        await by_turns([host] * len(due), poll, at_once=at_once, per_host=per_host)

    async def _prune(self, _: str) -> None:
        await prune(self._store, self._settings, datetime.now(UTC))

    async def _tidy(self, _: str) -> None:
        await self._store.write(hosts.forget_idle)
        await self._queue.forget_finished([_POLL, *_CHORE_EVERY])


async def _open_stores(settings: Settings) -> list[Store] | None:
    """Waits for a database that is down, as a running worker does. None if the worker is stopped first."""
    stopping, outages = asyncio.Event(), Outages()
    with stopping_on_signal(stopping.set):
        while not stopping.is_set():
            try:
                with ExitStack() as opened:
                    stores = [
                        opened.enter_context(await asyncio.to_thread(Store, settings)) for _ in range(2)
                    ]
                    if not stopping.is_set():
                        opened.pop_all()
                        return stores
            except (NewerStoreError, RefusedStoreError):
                raise
            except StoreError as error:
                await pause(stopping, outages.note(error))
    return None


async def run_worker(
    settings: Settings,
    channels: Sequence[str],
    flags: ChannelFlags,
    interval: float | None = None,
    processes: int | None = None,
) -> None:
    if sqlite_file(settings):
        raise SettingsError(
            "A worker needs PostgreSQL, and the setting database_url does not name one.",
            "On SQLite, run `feedwright watch`. To move, see: feedwright db copy --help",
        )
    if not (stores := await _open_stores(settings)):
        return
    with (
        stores[0] as store,
        stores[1] as sender_store,
        pacer_for(store) as pacer,
        # On the loop or in its threads, a heavy page would hold up the heartbeats.
        reader_pool(settings, processes or usable_cores()) as pool,
    ):
        async with Fetcher(pacer) as fetcher, Pipeline(fetcher, executor=pool) as pipeline:
            outlets = Outlets(settings, fetcher, channels, flags, store=sender_store, otherwise=["stdout"])
            outlets.write_digest = digest_writer(store, settings, fetcher)
            poller = Poller(store, pipeline, settings, outlets, PollPlan(interval=interval))
            runner = ClusterRunner(store, poller, outlets, settings, sender_store)
            with stopping_on_signal(runner.stop):
                await runner.run()
