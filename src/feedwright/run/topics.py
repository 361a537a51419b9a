"""The work that follows polls: topics' alerts, the grouping of stories, and tones.

Each goes at its own pace, so a slow page holds up no other source, and a slow model no alert.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from feedwright.archive.groups import Groups
from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import pause
from feedwright.run.lifecycle import TICK, Outages, task_group
from feedwright.store import StoreError, arrivals
from feedwright.store.outbox import Scope
from feedwright.topics.alerts import Alerts
from feedwright.topics.language_model import LanguageModel
from feedwright.watch.poll import Poller

log = logging.getLogger(__name__)

_SOURCES_AT_ONCE = 8
"""On PostgreSQL each holds a connection for its lock."""
_LOCKS = 256
"""Sources share locks beyond this number, since on SQLite each lock leaves a file."""
_GROUP_EVERY, _RATE_EVERY, _REST = 3.0, 5.0, 60.0
_LAST_TONES = 120.0
"""Seconds that a bounded run stays for them. The next run goes on with the rest."""


class TopicRunner:
    def __init__(self, poller: Poller, outlets: Outlets, scope: Scope, on_queued: Callable[[], None]) -> None:
        archivist, settings = poller.archivist, poller.archivist.settings
        self._store, self._clock = archivist.store, archivist.clock
        self._own = set(scope) if isinstance(scope, tuple) else None
        self._alerts, self._groups = Alerts(archivist, outlets), Groups(self._store, self._clock)
        self._model = LanguageModel.of(settings, poller.fetcher)
        self._on_queued, self._outages = on_queued, Outages()
        self._slots = asyncio.Semaphore(min(_SOURCES_AT_ONCE, settings.watch_concurrency))
        self._under_way: dict[int, asyncio.Task[None]] = {}
        self._finishing = asyncio.Event()

    def finish(self) -> None:
        """No more polls will come, so `run` returns once it has dealt with what they left."""
        self._finishing.set()

    async def run(self) -> None:
        async with task_group() as group:
            chores = [group.create_task(self._repeat(_GROUP_EVERY, self._groups.catch_up))]
            rating = group.create_task(self._repeat(_RATE_EVERY, self._rate))
            await self._repeat(TICK, lambda: self._start_due(group))
            await asyncio.gather(*self._under_way.values())
            await self._start_due(group)
            await asyncio.gather(*self._under_way.values(), *chores)
            rating.cancel()
        await self._groups.catch_up()
        if self._model:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._rate(), _LAST_TONES)

    async def _repeat(self, seconds: float, step: Callable[[], Awaitable[None]]) -> None:
        while await pause(self._finishing, seconds):
            try:
                await step()
            except StoreError as error:
                await pause(self._finishing, self._outages.note(error))

    async def _start_due(self, group: asyncio.TaskGroup) -> None:
        is_last = self._finishing.is_set()
        for source_id in await self._store.read(arrivals.due_sources, self._clock(), is_last_look=is_last):
            if source_id not in self._under_way and (self._own is None or source_id in self._own):
                self._under_way[source_id] = group.create_task(self._serve(source_id, is_last))

    async def _serve(self, source_id: int, is_last: bool) -> None:
        try:
            while await self._take_batch(source_id, is_last):
                pass
        except StoreError as error:
            if is_last:
                raise
            await pause(self._finishing, self._outages.note(error))
        except Exception:  # The boundary that keeps one source's stories from ending the watch of all.
            log.exception("Topics met a bug in Feedwright. Please report it.")
            await pause(self._finishing, _REST)
        finally:
            del self._under_way[source_id]

    async def _take_batch(self, source_id: int, is_last: bool) -> bool:
        """Says whether more may be due. A source with many stories goes to the back of the line after each."""
        async with self._slots, self._store.exclusively(f"topics {source_id % _LOCKS}") as has_lock:
            taken = await self._alerts.take_batch(source_id, is_last_look=is_last) if has_lock else None
        if taken is None:
            # A last look waits for the lock's holder, who may be at work on another source.
            await asyncio.sleep(TICK / 10)
            return is_last
        if taken.queued:
            self._on_queued()
        return taken.has_more

    async def _rate(self) -> None:
        if not self._model:
            return
        async with self._store.exclusively("tones") as has_lock:
            if has_lock and not await self._model.rate_matches(self._store, self._clock()):
                await pause(self._finishing, _REST)
