"""Empty the outbox: one message at a time per destination, oldest first, within its rate.

A message is marked only after its attempt, under a lock that dies with its process. So a crash loses
nothing, and repeats at most the one message in flight, with the same key.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from feedwright.deliver.outlets import STDOUT, route_of
from feedwright.deliver.schedule import retry_wait
from feedwright.model.delivery import Channel, DeliveryResult, Digest, ItemMessage, Message
from feedwright.settings import Settings
from feedwright.store import Connection, Store, outbox
from feedwright.store.outbox import QueuedMessage, Scope

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 5.0
"""A longer wait is left to the caller, so that the lock is free meanwhile."""
_DIGEST_ENTRIES = 2000
_SUSPECT_AFTER = 8
"""Failed attempts after which the message, and not the service, may be at fault."""


@dataclass(frozen=True, slots=True)
class SendReport:
    state: Literal["empty", "busy", "waiting", "failed"]
    """`busy`: another process is sending to this destination. `waiting`: it is too soon to go on."""
    wait: float = 0
    """Seconds until another call is worth making."""
    sent: int = 0
    parked: int = 0


class _Parcel(NamedTuple):
    """What one attempt sends."""

    message: Message
    entries: list[QueuedMessage]

    @property
    def ids(self) -> list[int]:
        return [entry.id for entry in self.entries]


class Sender:
    """Delivers for one channel. Any number may run at once, in any number of processes."""

    def __init__(
        self,
        store: Store,
        channel: Channel,
        settings: Settings,
        *,
        scope: Scope = "all",
        stopping: asyncio.Event | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """`scope` is for standard output, of which each process has its own. `stopping` ends a drain."""
        self._store, self._channel, self._settings, self._clock = store, channel, settings, clock
        self._route = route_of(channel)
        self._scope: Scope = scope if channel.destination == STDOUT else "all"
        self._stopping = stopping or asyncio.Event()
        self._sent = self._parked = 0

    async def deliver(self, *, eager: bool = False) -> SendReport:
        """Send what is due until none is left or an attempt fails. `eager` skips backoff, not Retry-After."""
        self._sent = self._parked = 0
        async with self._store.exclusively(f"{self._route.destination} {self._scope}") as confirm_lock:
            if confirm_lock is None:
                return SendReport("busy")
            state, wait = await self._drain(confirm_lock, eager)
        return SendReport(state, wait, self._sent, self._parked)

    async def _drain(
        self, confirm_lock: Callable[[], Awaitable[None]], eager: bool
    ) -> tuple[Literal["empty", "waiting", "failed"], float]:
        while not self._stopping.is_set():
            parcel = await self._next_parcel()
            if parcel is None:
                return "empty", 0
            backoff = 0 if eager else self._seconds_until(parcel.entries[0].retry_at)
            if (wait := max(backoff, await self._rate_wait())) > _LONGEST_PAUSE:
                return "waiting", wait
            if wait > 0:
                await pause(self._stopping, wait)
                continue
            await confirm_lock()
            result = await self._attempt(parcel)
            if result.status == "retryable" and not await self._got_past(parcel):
                return "failed", result.retry_after or 0
        return "waiting", 0

    async def _got_past(self, stuck: _Parcel) -> bool:
        """Park a message that keeps failing while the next goes through, so that it blocks no others."""
        if stuck.entries[0].attempts < _SUSPECT_AFTER or not await self._paced():
            return False
        following = await self._next_parcel(behind=stuck)
        if following is None or (await self._attempt(following, is_probe=True)).status != "success":
            return False
        if await self._paced():
            await self._attempt(stuck, is_last=True)
        return True

    async def _paced(self) -> bool:
        """Wait out the rate rule, unless that takes long."""
        wait = await self._rate_wait()
        return wait <= _LONGEST_PAUSE and await pause(self._stopping, wait)

    async def _rate_wait(self) -> float:
        return self._seconds_until(await self._store.read(outbox.ready_at, self._route.destination))

    def _seconds_until(self, moment: datetime | None) -> float:
        return max((moment - self._clock()).total_seconds(), 0) if moment else 0

    async def _next_parcel(self, behind: _Parcel | None = None) -> _Parcel | None:
        skipped = set(behind.ids if behind else ())
        head = next((entry for entry in await self._due(len(skipped) + 1) if entry.id not in skipped), None)
        if head is None:
            return None
        if self._channel.digest is None or not isinstance(head.message, ItemMessage):
            return _Parcel(head.message, [head])
        if head.batch is None:
            await self._store.write(self._pack, await self._due(len(skipped) + _DIGEST_ENTRIES))
            return await self._next_parcel(behind)
        entries = await self._due(_DIGEST_ENTRIES, head.batch)
        messages = tuple(entry.message for entry in entries if isinstance(entry.message, ItemMessage))
        return _Parcel(Digest(messages), entries) if entries else None

    async def _due(self, limit: int, batch: str | None = None) -> list[QueuedMessage]:
        now = self._clock()
        return await self._store.read(
            outbox.due_messages, self._route, now, limit, scope=self._scope, batch=batch
        )

    def _pack(self, connection: Connection, entries: list[QueuedMessage]) -> None:
        """Fix which items travel together before any attempt, so that a retry has the same key."""
        loose = [entry for entry in entries if entry.batch is None]
        ids = {entry.message.idempotency_key: entry.id for entry in loose}
        for digest in self._channel.pack(
            [one.message for one in loose if isinstance(one.message, ItemMessage)]
        ):
            members = [ids[message.idempotency_key] for message in digest.entries]
            outbox.join_batch(connection, members, digest.idempotency_key)

    async def _send(self, message: Message) -> DeliveryResult:
        try:
            return await self._channel.send(message)
        except Exception as error:  # Else one message would end every run that reaches it.
            log.debug("Sending to %s raised:", self._channel.name, exc_info=True)
            return DeliveryResult(
                "terminal", f"Unexpected {type(error).__name__}. Run with -vv for the details."
            )

    async def _attempt(
        self, parcel: _Parcel, *, is_probe: bool = False, is_last: bool = False
    ) -> DeliveryResult:
        result = await self._send(parcel.message)
        now, head = self._clock(), parcel.entries[0]
        retry_at = None
        too_long = now - (head.failing_since or now) > timedelta(days=self._settings.delivery_retry_days)
        if result.status == "retryable" and not is_last and not too_long:
            retry_at = now + timedelta(seconds=retry_wait(head.attempts + 1, self._settings.delivery_backoff))

        def record(connection: Connection) -> None:
            if result.status == "success":
                outbox.finish(connection, parcel.ids, "sent", now)
            elif not is_probe:
                outbox.record_failure(connection, parcel.ids, result.detail, now, retry_at)
            if rest := max(self._channel.min_interval, result.retry_after or 0):
                outbox.set_ready_at(connection, self._route.destination, now + timedelta(seconds=rest))

        await self._store.write(record)
        if result.status == "success":
            self._sent += len(parcel.entries)
            log.info("Sent to %s: %s", self._channel.name, head.title)
        elif retry_at and not is_probe:
            log.warning(
                "%s did not take '%s', which stays queued: %s", self._channel.name, head.title, result.detail
            )
        elif not is_probe:
            self._parked += len(parcel.entries)
            rest = "The channel rests for now. " if result.retry_after else ""
            hint = {"code": "parked", "hint": f"{rest}Mend the cause, then run: feedwright outbox retry"}
            log.error("%s refused '%s': %s", self._channel.name, head.title, result.detail, extra=hint)
        return result


async def pause(stopping: asyncio.Event, seconds: float) -> bool:
    """Sleep, unless `stopping` is or gets set. Says whether to go on."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await stopping.wait()
    return not stopping.is_set()
