"""Keep a sender going for each channel that has messages due, so that a slow one holds up no other."""

from __future__ import annotations

import asyncio
import logging
from datetime import UTC, datetime

from feedwright.deliver.outlets import STDOUT, Outlets
from feedwright.deliver.schedule import retry_wait
from feedwright.deliver.sender import Sender, pause
from feedwright.model.delivery import Channel
from feedwright.model.userfiles import WriteError
from feedwright.run.lifecycle import GRACE, TICK, Outages
from feedwright.settings import Settings
from feedwright.store import Connection, Store, StoreError, outbox
from feedwright.store.outbox import Route, Scope

log = logging.getLogger(__name__)

_BUSY_WAIT = 0.2
_LONGEST_NAP = 2.0
"""A waiting sender looks again this often, in case the user has retried or dropped its message."""
_LONGEST_BOUNDED_WAIT = 60.0
_LONGEST_WAY = 5.0
_WAY_STEP = 0.1


class Dispatcher:
    def __init__(
        self, store: Store, outlets: Outlets, settings: Settings, scope: Scope, stopping: asyncio.Event
    ) -> None:
        self._store, self._outlets, self._settings, self._scope = store, outlets, settings, scope
        self._stopping = stopping
        self._woken = asyncio.Event()
        self._bounded = self._finishing = False
        self._senders: dict[Route, asyncio.Task[None]] = {}
        self._latest: dict[Route, Sender] = {}
        """Outlives its task, since it may hold an attempt that the store could not record."""
        self._given_up: set[Route] = set()
        self._parked = 0
        self._outages = Outages()

    def wake(self) -> None:
        self._woken.set()

    async def make_way(self) -> None:
        """Hold a poll back, for a few seconds at most, while polling keeps a quick channel from its messages."""
        for _ in range(round(_LONGEST_WAY / _WAY_STEP)):
            if not any(sender.is_held_up for sender in self._latest.values()):
                return
            await asyncio.sleep(_WAY_STEP)

    def try_again(self) -> None:
        """A bounded run gives a failing channel its attempts once in each round."""
        self._given_up.clear()

    def finish(self) -> None:
        """Nothing more will be queued, so `run` returns once each channel is done or has failed."""
        self._finishing = True
        self._woken.set()

    async def run(self, *, bounded: bool) -> bool:
        """Says whether all went out. A bounded run does not wait out the backoff that earlier runs left."""
        self._bounded = bounded
        if not bounded:
            await self._count_left_over(warn_of_pending=False)
        async with asyncio.TaskGroup() as group:
            while not self._stopping.is_set():
                self._woken.clear()
                is_last_look = self._finishing and not self._senders
                for route, channel in await self._due_channels():
                    self._senders[route] = group.create_task(self._serve(route, channel))
                if is_last_look and not self._senders:
                    break
                await pause(self._woken, TICK)
            if self._senders:
                _, unfinished = await asyncio.wait(self._senders.values(), timeout=GRACE)
                for task in unfinished:
                    task.cancel()
        left_over = bounded and await self._count_left_over(warn_of_pending=True)
        return not (left_over or self._parked or self._given_up)

    async def _due_channels(self) -> list[tuple[Route, Channel]]:
        def look(connection: Connection) -> list[Route]:
            now = datetime.now(UTC)
            routes = [backlog.route for backlog in outbox.backlogs(connection, now)]
            # What another process has queued for its own standard output is not ours to print.
            return [
                route
                for route in routes
                if route.destination != STDOUT or outbox.sources_due(connection, route, now, self._scope)
            ]

        try:
            routes = await self._store.read(look)
            if routes:
                await self._outlets.refresh()
        except StoreError as error:
            await self._endure(error)
            return []
        for route, sender in self._latest.items():
            sender.is_outdated = self._outlets.for_route(route) is not sender.channel
        idle = [route for route in routes if route not in self._senders and route not in self._given_up]
        return [(route, channel) for route in idle if (channel := self._outlets.for_route(route))]

    async def _serve(self, route: Route, channel: Channel) -> None:
        try:
            sender = self._latest.get(route)
            is_fresh = sender is None or sender.channel is not channel
            if sender is None or is_fresh:
                if sender:
                    await sender.record()
                sender = self._latest[route] = self._sender_for(channel)
            if not await self._deliver(sender, is_fresh) and (self._bounded or self._finishing):
                self._given_up.add(route)
        except StoreError as error:
            await self._endure(error)
        finally:
            del self._senders[route]
            if self._finishing or self._bounded:
                self._woken.set()

    def _sender_for(self, channel: Channel) -> Sender:
        alerts = self._outlets.alerts
        return Sender(
            self._store,
            channel,
            self._settings,
            scope=self._scope,
            stopping=self._stopping,
            alerts=alerts.route if alerts else None,
            write_digest=self._outlets.write_digest,
        )

    async def _deliver(self, sender: Sender, is_fresh: bool) -> bool:
        """Says whether it emptied the queue. A channel that is new to this run may have been mended."""
        channel, failures = sender.channel, 0
        while True:
            bounded = self._bounded or self._finishing
            report = await sender.deliver(eager=bounded or is_fresh)
            is_fresh = False
            self._parked += report.parked
            if report.state == "empty":
                return True
            if report.state == "failed" and channel.destination == STDOUT:
                raise WriteError("Standard output is closed or full. What was not printed stays queued.")
            failures = (0 if report.sent else failures) + (report.state == "failed")
            wait = _BUSY_WAIT if report.state == "busy" else report.wait
            if bounded and report.state == "failed":
                wait = max(wait, retry_wait(failures, self._settings.delivery_backoff))
            if report.state == "refused" or sender.is_outdated:
                return False
            if bounded and (failures >= self._settings.delivery_retries or wait > _LONGEST_BOUNDED_WAIT):
                return False
            if not await pause(self._stopping, wait if bounded else min(wait, _LONGEST_NAP)):
                return False

    async def _endure(self, error: StoreError) -> None:
        """An endless run outlasts an outage of the database."""
        if self._bounded:
            raise error
        await pause(self._stopping, self._outages.note(error))

    async def _count_left_over(self, *, warn_of_pending: bool) -> int:
        backlogs = await self._store.read(outbox.backlogs, datetime.now(UTC), self._scope)
        for route, size, _ in backlogs:
            if self._outlets.for_route(route) is None:
                hint = (
                    f"Send them elsewhere with: feedwright outbox retry --channel {route.channel} --to NAME"
                )
                message = "Waiting for %s, which this run has no settings for: %d."
                log.warning(message, route.label, size, extra={"hint": hint})
            elif warn_of_pending:
                log.warning("Still pending for %s: %d. The next run tries again.", route.channel, size)
        return sum(backlog.size for backlog in backlogs)
