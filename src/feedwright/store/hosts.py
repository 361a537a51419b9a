"""Pace each host as one, across all the processes that share a PostgreSQL store.

A turn is one of the host's advisory locks, so it ends with its process. Waits are measured by the server's
clock, so machines need not agree on the time.
"""

from __future__ import annotations

import asyncio
import random
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from time import monotonic
from typing import Any, Literal

from sqlalchemy import Connection, delete, func

from feedwright.fetch.limiter import HostPace, LocalPacer, Pacer, wait_until
from feedwright.model.fetch_errors import HostBusyError
from feedwright.store.database import Store
from feedwright.store.errors import StoreError, explaining_failures
from feedwright.store.locks import lock_number
from feedwright.store.tables import hosts

_SLOT_RETRY = 0.05
_WAIT = """coalesce((
    SELECT extract(epoch FROM greatest(paused_until, CASE WHEN %(is_visit)s THEN next_visit END) - now())
    FROM hosts WHERE host = %(host)s
), 0)::float"""
# A lock of null is not tried.
_TAKE = f"SELECT pg_try_advisory_lock(%(lock)s::bigint), {_WAIT}"
_RELEASE = "SELECT pg_advisory_unlock(%(lock)s::bigint)"
_BEGIN_VISIT = """
    INSERT INTO hosts (host, next_visit) VALUES (%(host)s, now() + make_interval(secs => %(seconds)s))
    ON CONFLICT (host) DO UPDATE SET next_visit = excluded.next_visit
    WHERE hosts.next_visit IS NULL OR hosts.next_visit <= now() RETURNING host"""
_PAUSE = """
    INSERT INTO hosts (host, paused_until) VALUES (%(host)s, now() + make_interval(secs => %(seconds)s))
    ON CONFLICT (host) DO UPDATE SET paused_until = greatest(hosts.paused_until, excluded.paused_until)
    RETURNING host"""


class HostTurns:
    """One process's turns, on one connection. Use it from one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._connection: Connection | None = None
        self._held: dict[object, int] = {}

    def take(
        self, ticket: object, host: str, slots: int, delay: float | None
    ) -> float | Literal["taken"] | None:
        """Begin a turn, or give the seconds to wait before trying again. None if others have every slot.

        `slots` of 0 is no cap. `delay` is the gap to the next visit, and None within a visit.
        """
        try:
            return self._take(ticket, host, slots, delay)
        except StoreError:
            # The connection may only have been idle while the server restarted.
            return self._take(ticket, host, slots, delay)

    def release(self, ticket: object) -> None:
        if (lock := self._held.pop(ticket, None)) is not None:
            self._run(_RELEASE, lock=lock)

    def pause(self, host: str, seconds: float) -> None:
        self._run(_PAUSE, host=host, seconds=seconds)

    def close(self) -> None:
        """Ends every turn."""
        self._held.clear()
        if connection := self._connection:
            self._connection = None
            connection.invalidate()
            connection.close()

    def _take(
        self, ticket: object, host: str, slots: int, delay: float | None
    ) -> float | Literal["taken"] | None:
        # A session may take a lock that it holds again, so those are left out.
        numbers = (lock_number(f"host {host} {slot}") for slot in range(slots))
        for lock in (n for n in numbers if n not in self._held.values()) if slots else [None]:
            [(is_locked, wait)] = self._run(_TAKE, lock=lock, host=host, is_visit=delay is not None)
            if is_locked and lock is not None:
                self._held[ticket] = lock
            if wait <= 0 and is_locked is False:
                continue
            if wait <= 0 and (not delay or self._run(_BEGIN_VISIT, host=host, seconds=delay)):
                return "taken"
            self.release(ticket)
            return max(float(wait), 0)
        return None

    def _run(self, statement: str, **values: object) -> list[tuple[Any, ...]]:
        try:
            with explaining_failures(self._store.location):
                if self._connection is None:
                    self._connection = self._store.session()
                    # A crash of the server may forget a delay, which is cheaper than a wait for the disk.
                    self._connection.exec_driver_sql("SET synchronous_commit = off")
                return list(map(tuple, self._connection.exec_driver_sql(statement, values)))
        except StoreError:
            self.close()
            raise


def forget_idle(connection: Connection) -> None:
    connection.execute(
        delete(hosts).where(func.greatest(hosts.c.next_visit, hosts.c.paused_until) < func.now())
    )


@contextmanager
def pacer_for(store: Store) -> Iterator[Pacer]:
    """For a `Fetcher`. On SQLite, each process paces itself."""
    if not store.is_shared:
        yield LocalPacer()
        return
    turns = HostTurns(store)
    with ThreadPoolExecutor(1, "host-turns") as thread:
        try:
            yield _SharedPacer(turns, thread)
        finally:
            thread.submit(turns.close)


class _SharedPacer:
    """Requests queue in their own process first, so that only those at the front ask the database."""

    def __init__(self, turns: HostTurns, thread: ThreadPoolExecutor) -> None:
        self._turns, self._thread = turns, thread
        self._local = LocalPacer()

    @asynccontextmanager
    async def turn(self, host: str, pace: HostPace) -> AsyncIterator[None]:
        ticket = object()
        async with self._local.turn(host, pace):
            try:
                await self._take(ticket, host, pace)
                yield
            finally:
                # The one thread keeps the order, so this also ends a turn that a cancelled call went on to take.
                self._thread.submit(self._turns.release, ticket)

    async def pause(self, host: str, seconds: float) -> None:
        await self._local.pause(host, seconds)
        await asyncio.wrap_future(self._thread.submit(self._turns.pause, host, seconds))

    async def _take(self, ticket: object, host: str, pace: HostPace) -> None:
        waited = 0.0
        while True:
            attempt = self._thread.submit(self._turns.take, ticket, host, pace.concurrency, pace.delay)
            wait = await asyncio.wrap_future(attempt)
            if wait == "taken":
                return
            if wait is not None:
                await wait_until(monotonic() + wait, host, pace)
            elif waited > pace.max_wait:
                raise HostBusyError(
                    f"Other processes have kept {host} busy for {waited:.0f} seconds.", passing=True
                )
            else:
                waited += await asyncio.sleep(nap := _SLOT_RETRY * random.uniform(0.5, 1.5), nap)
