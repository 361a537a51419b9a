"""Give each new record its group."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime

from feedwright.archive.grouping import REMEMBERED, SPAN, Grouper, Headline
from feedwright.store import Connection, Store
from feedwright.store.archive import groups
from feedwright.store.archive.groups import Heading

_AT_ONCE = 200
_BUSY_WAIT = 0.1


class Groups:
    """Any number of processes may have one. They take turns, and each reads what the others have decided."""

    def __init__(self, store: Store, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._store, self._clock = store, clock
        self._grouper, self._last_id = Grouper(), 0
        self._one_at_a_time = asyncio.Lock()

    async def catch_up(self) -> None:
        """Returns once all that was archived in the last few days has a group."""
        async with self._one_at_a_time:
            while await self._store.read(self._waiting, 1):
                async with self._store.exclusively("grouping") as has_lock:
                    if has_lock:
                        await self._group_some()
                    else:
                        await asyncio.sleep(_BUSY_WAIT)

    async def _group_some(self) -> None:
        # Put back only once the store has the same, so that a failure leaves no story in it twice.
        grouper, last_id, self._grouper, self._last_id = self._grouper, self._last_id, Grouper(), 0
        placed, last_id = await self._store.read(self._place, grouper, last_id)
        if placed:
            await self._store.write(groups.set_groups, placed)
        self._grouper, self._last_id = grouper, last_id

    def _waiting(self, connection: Connection, limit: int) -> list[Heading]:
        first = groups.first_id_since(connection, self._clock() - SPAN)
        return groups.ungrouped(connection, first, limit) if first else []

    def _place(self, connection: Connection, grouper: Grouper, last_id: int) -> tuple[dict[int, int], int]:
        first = groups.first_id_since(connection, self._clock() - SPAN) or 0
        known = groups.latest_grouped(connection, max(first, last_id + 1), REMEMBERED)
        for one in known:
            grouper.recall(_headline(one), one.group_id or one.id)
        waiting = sorted(self._waiting(connection, _AT_ONCE), key=lambda one: one.dated_at)
        placed = {one.id: grouper.place(_headline(one), one.id) for one in waiting}
        return placed, max([last_id, *placed, *(one.id for one in known)])


def _headline(heading: Heading) -> Headline:
    return Headline(heading.title, heading.summary, heading.dated_at)
