"""Queueing by host: so many at once, so many for each host, and a pause between a host's visits.

`HostLimiter` and `by_turns` queue jobs, such as polls. A `Pacer` queues the requests that those jobs make.
"""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Generic, NamedTuple, Protocol, TypeVar

from feedwright.model.fetch_errors import HostBusyError

T = TypeVar("T")

_FIRST_SWEEP = 256


class _Line(Generic[T]):
    """Jobs in the order of their turns. One whose host is full stands aside, and holds up no other."""

    def __init__(self) -> None:
        self.ready: deque[tuple[str, T]] = deque()
        self._places: Counter[str] = Counter()
        self._aside: defaultdict[str, deque[T]] = defaultdict(deque)

    def join(self, host: str, job: T, per_host: int) -> None:
        if per_host and self._places[host] >= per_host:
            self._aside[host].append(job)
        else:
            self._places[host] += 1
            self.ready.append((host, job))

    def leave(self, host: str) -> None:
        """A job that was taken from `ready` has ended. Its host's next one goes to the back."""
        if waiting := self._aside.get(host):
            self.ready.append((host, waiting.popleft()))
            if not waiting:
                del self._aside[host]
        elif self._places[host] > 1:
            self._places[host] -= 1
        else:
            del self._places[host]


class HostLimiter:
    """Lets `at_once` jobs run, and `per_host` of them for one host. 0 is no cap."""

    def __init__(self, at_once: int = 0, per_host: int = 0) -> None:
        self._at_once, self._per_host = at_once, per_host or at_once
        self._line = _Line[asyncio.Future[None]]()
        self.active = 0
        """The jobs that hold a slot."""

    @asynccontextmanager
    async def slot(self, host: str) -> AsyncIterator[None]:
        await self.acquire(host, self._per_host)
        try:
            yield
        finally:
            self.release(host)

    async def acquire(self, host: str, per_host: int) -> None:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._line.join(host, turn, per_host)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # The slot came in the same moment.
                self.release(host)
            raise

    def release(self, host: str) -> None:
        self.active -= 1
        self._line.leave(host)
        self._admit()

    def _admit(self) -> None:
        while self._line.ready and not 0 < self._at_once <= self.active:
            host, turn = self._line.ready.popleft()
            if turn.cancelled():
                self._line.leave(host)
            else:
                self.active += 1
                turn.set_result(None)


async def by_turns(
    hosts: Iterable[str], work: Callable[[int], Awaitable[None]], *, at_once: int, per_host: int
) -> None:
    """Await `work` for each position in `hosts`, under a `HostLimiter`'s rule but with no task for a waiting job.

    The hosts take turns, so a list sorted by host is as fast as a mixed one. The first failure ends the rest.
    """
    names, line, seen = list(hosts), _Line[int](), Counter[str]()

    def round_of(position: int) -> int:
        seen[names[position]] += 1
        return seen[names[position]]

    for position in sorted(range(len(names)), key=round_of):
        line.join(names[position], position, per_host or at_once)

    async def take_turns() -> None:
        while line.ready:
            host, position = line.ready.popleft()
            await work(position)
            line.leave(host)

    tasks = [asyncio.create_task(take_turns()) for _ in range(min(at_once, len(line.ready)))]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class HostPace(NamedTuple):
    concurrency: int
    """0 is no cap."""
    delay: float | None
    """Seconds until the next visit may start. None for a request that is part of a visit already begun."""
    max_wait: float


class Pacer(Protocol):
    def turn(self, host: str, pace: HostPace) -> AbstractAsyncContextManager[None]:
        """Wait until a request to `host` may start. Raises HostBusyError if a pause exceeds `max_wait`."""

    async def pause(self, host: str, seconds: float) -> None:
        """Start no request to `host` for this long, as its Retry-After asked."""


@dataclass(slots=True)
class _Host:
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0
    next_visit: float = 0
    paused_until: float = 0

    def is_idle(self, now: float) -> bool:
        return not self.users and max(self.next_visit, self.paused_until) <= now


class LocalPacer:
    """Paces the requests of one event loop, first come first served. It forgets idle hosts."""

    def __init__(self) -> None:
        self._limiter = HostLimiter()
        self._hosts: dict[str, _Host] = {}
        self._sweep_at = _FIRST_SWEEP

    def __len__(self) -> int:
        return len(self._hosts)

    @asynccontextmanager
    async def turn(self, host: str, pace: HostPace) -> AsyncIterator[None]:
        state = self._state(host)
        state.users += 1
        try:
            if pace.delay is None:
                await self._take_slot(host, state, pace)
            else:
                async with state.queue:
                    await wait_until(state.next_visit, host, pace)
                    await self._take_slot(host, state, pace)
                    state.next_visit = monotonic() + pace.delay
            try:
                yield
            finally:
                self._limiter.release(host)
        finally:
            state.users -= 1
            if state.is_idle(monotonic()):
                del self._hosts[host]

    async def pause(self, host: str, seconds: float) -> None:
        state = self._state(host)
        state.paused_until = max(state.paused_until, monotonic() + seconds)

    async def _take_slot(self, host: str, state: _Host, pace: HostPace) -> None:
        while True:
            await wait_until(state.paused_until, host, pace)
            await self._limiter.acquire(host, pace.concurrency)
            # The request whose slot this was may have been told to pause.
            if state.paused_until <= monotonic():
                return
            self._limiter.release(host)

    def _state(self, host: str) -> _Host:
        if host not in self._hosts:
            if len(self._hosts) >= self._sweep_at:
                now = monotonic()
                self._hosts = {name: state for name, state in self._hosts.items() if not state.is_idle(now)}
                self._sweep_at = max(_FIRST_SWEEP, 2 * len(self._hosts))
            self._hosts[host] = _Host()
        return self._hosts[host]


async def wait_until(moment: float, host: str, pace: HostPace) -> None:
    wait = moment - monotonic()
    if wait > pace.max_wait:
        message = f"{host} wants no request for another {wait:.0f} seconds."
        raise HostBusyError(message, retry_after=wait, passing=True)
    if wait > 0:
        await asyncio.sleep(wait)
