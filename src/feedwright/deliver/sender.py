"""Empty the outbox: one message at a time per channel, oldest first, within its rate.

A message is marked only after its attempt, under a lock that dies with its process. So a crash loses
nothing, and repeats at most the one message in flight, with the same key.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Literal

from feedwright.deliver.documents import DigestWriter
from feedwright.deliver.health import note_attempt
from feedwright.deliver.parcels import Parcel, Queue
from feedwright.deliver.schedule import LONGEST_REST, rest_wait, retry_wait
from feedwright.model.delivery import STDOUT, Channel, DeliveryResult, Route
from feedwright.model.response import MAX_RETRY_AFTER
from feedwright.settings import Settings
from feedwright.store import Connection, Store, outbox
from feedwright.store.outbox import Scope

log = logging.getLogger(__name__)

State = Literal["empty", "busy", "waiting", "failed", "refused"]

_LONGEST_PAUSE = 5.0
"""A longer wait is left to the caller, so that the lock is free meanwhile."""
_SUSPECT_AFTER = 8
"""Failed attempts after which the message, and not the service, may be at fault."""
_STDOUT_LOCKS = 256
"""Sources share locks beyond this number, since each lock leaves a file."""
_QUICK_ANSWER = 0.05
_LAG = timedelta(seconds=1)


@dataclass(frozen=True, slots=True)
class SendReport:
    state: State
    """`busy`: another process is sending these messages. `waiting`: it is too soon to go on.
    `refused`: the channel takes nothing until it is mended."""
    wait: float = 0
    """Seconds until another call is worth making."""
    sent: int = 0
    parked: int = 0
    problem: str = ""
    """Why the last failed attempt failed."""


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
        alerts: Route | None = None,
        write_digest: DigestWriter | None = None,
    ) -> None:
        """`scope` is for standard output, of which each process has its own. `stopping` ends a drain."""
        self.channel = channel
        self.is_outdated = False
        """Set once the channel is edited or removed. It ends a drain."""
        self.is_held_up = False
        """Messages are late although the receiver is quick, so it is this process that is slow."""
        self._store, self._settings, self._clock = store, settings, clock
        self._scope, self._alerts, self._write_digest = scope, alerts, write_digest
        self._stopping = stopping or asyncio.Event()
        self._longest_backoff = max(LONGEST_REST, settings.delivery_backoff)
        self._longest_rest = max(MAX_RETRY_AFTER, channel.min_interval)
        self._sent = self._parked = 0
        self._problem = ""
        self._answered_at = 0.0
        self._unrecorded: Callable[[Connection], None] | None = None

    async def deliver(self, *, eager: bool = False) -> SendReport:
        """Send what is due until none is left or an attempt fails. `eager` skips backoff, not Retry-After."""
        self._sent = self._parked = 0
        self._problem = ""
        try:
            await self.record()
            state, wait = await self._drain_all(eager)
        finally:
            self.is_held_up = False
        return SendReport(state, wait, self._sent, self._parked, self._problem)

    async def record(self) -> None:
        """Write down the last attempt. While the store fails, as on a full disk, nothing more is sent."""
        if self._unrecorded:
            await self._store.write(self._unrecorded)
            self._unrecorded = None

    async def _drain_all(self, eager: bool) -> tuple[State, float]:
        route = self.channel.route
        queue = Queue(self._store, self.channel, self._clock, self._write_digest)
        if route.destination == STDOUT:
            # A lock for each source: runs that share one print it once, and the others do not wait for them.
            ids = await self._store.read(outbox.sources_due, route, self._clock(), self._scope)
            queues = [([f"{route} {one % _STDOUT_LOCKS}"], replace(queue, source_id=one)) for one in ids]
        else:
            # Channels with one recipient share its rate.
            shared = [self.channel.destination] if self.channel.min_interval else []
            queues = [([str(route), *shared], queue)]
        is_busy = False
        for names, queue in queues:
            async with AsyncExitStack() as stack:
                locks = [await stack.enter_async_context(self._store.exclusively(name)) for name in names]
                if not (locks[0] and locks[-1]):
                    is_busy = True
                elif (outcome := await self._drain(queue, locks[0], eager))[0] != "empty":
                    return outcome
        return "busy" if is_busy else "empty", 0

    async def _drain(
        self, queue: Queue, confirm_lock: Callable[[], Awaitable[None]], eager: bool
    ) -> tuple[State, float]:
        while not (self._stopping.is_set() or self.is_outdated):
            parcel = await queue.next_parcel()
            if parcel is None:
                return "empty", 0
            backoff = 0 if eager else self._seconds_until(parcel.head.retry_at, self._longest_backoff)
            if (
                wait := max(backoff, self._seconds_until(parcel.ready_at, self._longest_rest))
            ) > _LONGEST_PAUSE:
                return "waiting", wait
            if wait > 0:
                self.is_held_up = False
                await pause(self._stopping, wait)
                continue
            await confirm_lock()
            if not self._sent + self._parked:
                # Else each run on a full disk would send the same message, and fail to mark it.
                await self._store.write(outbox.touch, self._clock())
            result = await self._attempt(parcel)
            stays = result.status == "retryable" or result.blames_channel
            if stays and not await self._got_past(queue, parcel, result):
                return "refused" if result.blames_channel else "failed", result.retry_after or 0
        return "waiting", 0

    async def _got_past(self, queue: Queue, stuck: Parcel, result: DeliveryResult) -> bool:
        """Park a message that fails while the next goes through, so that it blocks no others."""
        is_suspect = result.blame == "either" or (
            result.status == "retryable" and stuck.head.attempts >= _SUSPECT_AFTER
        )
        if not is_suspect:
            return False
        following = await queue.next_parcel(behind=stuck) if await self._paced() else None
        if following is None or (await self._attempt(following, is_probe=True)).status != "success":
            if result.blame == "either":
                await self._store.write(self._note, result, self._clock())
            return False
        if await self._paced():
            await self._attempt(stuck._replace(reached=stuck.reached | result.reached), is_last=True)
        return True

    async def _paced(self) -> bool:
        """Wait out the rate rule, unless that takes long."""
        wait = self._seconds_until(
            await self._store.read(outbox.ready_at, self.channel.destination), self._longest_rest
        )
        return wait <= _LONGEST_PAUSE and await pause(self._stopping, wait)

    def _seconds_until(self, moment: datetime | None, longest: float) -> float:
        """A wait beyond `longest` was set while the clock was ahead, and is void."""
        wait = (moment - self._clock()).total_seconds() if moment else 0
        return wait if 0 < wait <= longest + _LONGEST_PAUSE else 0

    async def _send(self, parcel: Parcel) -> DeliveryResult:
        began = monotonic()
        try:
            result = await self.channel.send(parcel.message, parcel.reached)
        except Exception as error:  # Else one message would end every run that reaches it.
            log.debug("Sending to %s raised:", self.channel.name, exc_info=True)
            result = DeliveryResult(
                "terminal", f"Unexpected {type(error).__name__}. Run with -vv for the details."
            )
        ours, self._answered_at = began - self._answered_at, monotonic()
        is_quick = result.status == "success" and self._answered_at - began < max(ours, _QUICK_ANSWER)
        is_late = self._clock() - parcel.head.due_at > _LAG
        self.is_held_up = is_quick and is_late and self._sent > 0
        return result

    async def _attempt(
        self, parcel: Parcel, *, is_probe: bool = False, is_last: bool = False
    ) -> DeliveryResult:
        result = await self._send(parcel)
        if is_last:
            result = replace(result, blame="message")
        now = self._clock()
        retry_at = None if is_last else self._retry_at(parcel, result, now)

        def record(connection: Connection) -> None:
            if result.status == "success":
                outbox.finish(connection, parcel.ids, "sent", now)
            elif not is_probe:
                outbox.record_failure(connection, parcel.ids, result.detail, now, retry_at)
            if result.status != "success":
                outbox.add_reached(connection, parcel.head.id, result.reached)
            # Where either may be at fault, the next message shows which.
            if result.status == "success" or not (is_probe or result.blame == "either"):
                self._note(connection, result, now)
            if rest := max(self.channel.min_interval, result.retry_after or 0):
                outbox.set_ready_at(connection, self.channel.destination, now + timedelta(seconds=rest))

        self._unrecorded = record
        await self.record()
        if result.status == "success":
            self._sent += len(parcel.entries)
            log.info("Sent to %s: %s", self.channel.name, parcel.head.title)
        elif not is_probe:
            self._report_failure(parcel, result, is_parked=retry_at is None)
        return result

    def _note(self, connection: Connection, result: DeliveryResult, now: datetime) -> None:
        after = self._settings.alert_after_failures
        note_attempt(connection, self.channel.route, result, now, alerts=self._alerts, alert_after=after)

    def _retry_at(self, parcel: Parcel, result: DeliveryResult, now: datetime) -> datetime | None:
        """None parks the message. A channel's own fault never does."""
        head, settings = parcel.head, self._settings
        if result.blames_channel:
            return now + timedelta(seconds=rest_wait(head.attempts + 1))
        too_long = now - (head.failing_since or now) > timedelta(days=settings.delivery_retry_days)
        if result.status != "retryable" or too_long:
            return None
        return now + timedelta(seconds=retry_wait(head.attempts + 1, settings.delivery_backoff))

    def _report_failure(self, parcel: Parcel, result: DeliveryResult, *, is_parked: bool) -> None:
        name, title, self._problem = self.channel.name, parcel.head.title, result.detail
        hint = "Mend the cause, then run: feedwright outbox retry"
        if is_parked:
            self._parked += len(parcel.entries)
            log.error(
                "%s refused '%s': %s", name, title, result.detail, extra={"code": "parked", "hint": hint}
            )
        elif result.blames_channel:
            extra = {"code": "channel_refused", "hint": hint}
            log.error("%s rests, and its messages wait: %s", name, result.detail, extra=extra)
        else:
            log.warning("%s did not take '%s', which stays queued: %s", name, title, result.detail)


async def pause(stopping: asyncio.Event, seconds: float) -> bool:
    """Sleep, unless `stopping` is or gets set. Says whether to go on."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await stopping.wait()
    return not stopping.is_set()
