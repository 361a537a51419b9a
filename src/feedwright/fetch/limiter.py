"""Politeness to each host: how many requests at once, and how far apart."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple, Protocol

from feedwright.model.fetch_errors import HostBusyError

_NO_CAP = 1_000_000
_FIRST_SWEEP = 256


class Pace(NamedTuple):
    concurrency: int
    """0 is no cap."""
    delay: float | None
    """Seconds until the next visit may start. None for a request that is part of a visit already begun."""
    max_wait: float


class Pacer(Protocol):
    def turn(self, host: str, pace: Pace) -> AbstractAsyncContextManager[None]:
        """Wait until a request to `host` may start. Raises HostBusyError if a pause exceeds `max_wait`."""

    async def pause(self, host: str, seconds: float) -> None:
        """Start no request to `host` for this long, as its Retry-After asked."""


@dataclass(slots=True)
class _Host:
    slots: asyncio.Semaphore
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0
    next_visit: float = 0
    paused_until: float = 0

    def is_idle(self, now: float) -> bool:
        return not self.users and max(self.next_visit, self.paused_until) <= now


class LocalPacer:
    """Paces the requests of one event loop, first come first served. It forgets idle hosts."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._sweep_at = _FIRST_SWEEP

    def __len__(self) -> int:
        return len(self._hosts)

    @asynccontextmanager
    async def turn(self, host: str, pace: Pace) -> AsyncIterator[None]:
        state = self._state(host, pace.concurrency)
        state.users += 1
        try:
            if pace.delay is None:
                await _take_slot(host, state, pace)
            else:
                async with state.queue:
                    await wait_until(state.next_visit, host, pace)
                    await _take_slot(host, state, pace)
                    state.next_visit = monotonic() + pace.delay
            try:
                yield
            finally:
                state.slots.release()
        finally:
            state.users -= 1
            if state.is_idle(monotonic()):
                del self._hosts[host]

    async def pause(self, host: str, seconds: float) -> None:
        state = self._state(host, 1)
        state.paused_until = max(state.paused_until, monotonic() + seconds)

    def _state(self, host: str, concurrency: int) -> _Host:
        if host not in self._hosts:
            if len(self._hosts) >= self._sweep_at:
                now = monotonic()
                self._hosts = {name: state for name, state in self._hosts.items() if not state.is_idle(now)}
                self._sweep_at = max(_FIRST_SWEEP, 2 * len(self._hosts))
            self._hosts[host] = _Host(asyncio.Semaphore(concurrency or _NO_CAP))
        return self._hosts[host]


async def _take_slot(host: str, state: _Host, pace: Pace) -> None:
    while True:
        await wait_until(state.paused_until, host, pace)
        await state.slots.acquire()
        # The request whose slot this was may have been told to pause.
        if state.paused_until <= monotonic():
            return
        state.slots.release()


async def wait_until(moment: float, host: str, pace: Pace) -> None:
    wait = moment - monotonic()
    if wait > pace.max_wait:
        message = f"{host} wants no request for another {wait:.0f} seconds."
        raise HostBusyError(message, retry_after=wait, passing=True)
    if wait > 0:
        await asyncio.sleep(wait)


async def by_turns(
    hosts: Iterable[str], work: Callable[[int], Awaitable[None]], *, at_once: int, per_host: int
) -> None:
    """Await `work` for each position in `hosts`. The hosts take turns; a `per_host` of 0 is no cap.

    Nothing is begun that would only wait for its host, so a list sorted by host is as fast as a mixed one.
    The first failure ends the rest and is raised.
    """
    waiting: dict[str, list[int]] = {}
    for position, host in enumerate(hosts):
        waiting.setdefault(host, []).append(position)
    for positions in waiting.values():
        positions.reverse()
    # A host stands in line once for each request that it may have under way.
    places = range(min(per_host or at_once, at_once))
    line = deque(positions for place in places for positions in waiting.values() if len(positions) > place)

    async def take_turns() -> None:
        while line:
            if positions := line.popleft():
                await work(positions.pop())
                line.append(positions)

    tasks = [asyncio.create_task(take_turns()) for _ in range(min(at_once, len(line)))]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
