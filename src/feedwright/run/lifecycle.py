"""What every long run shares: its rhythm, how it outlasts an outage of the database, and how it ends."""

from __future__ import annotations

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from time import monotonic

from feedwright.store import StoreError

log = logging.getLogger(__name__)

TICK = 1.0
PRUNE_EVERY = 3600.0
GRACE = 8.0
"""What work in flight is given after a stop. Docker kills a container after ten seconds."""
_SHORTEST_REST, _LONGEST_REST = 1.0, 15.0
_OVER_AFTER = 60.0
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Outages:
    def __init__(self) -> None:
        self._began = self._latest = self._reported = float("-inf")

    def note(self, error: StoreError) -> float:
        """The seconds to rest before another try: as long as the outage has lasted, so a restart costs little.

        Hundreds of polls fail together, so one error is logged for each rest.
        """
        now = monotonic()
        if now - self._latest > _OVER_AFTER:
            self._began = now
        self._latest = now
        rest = min(max(now - self._began, _SHORTEST_REST), _LONGEST_REST)
        if now - self._reported >= rest / 2:
            self._reported = now
            log.error("%s", error.message, extra={"code": error.code})
        return rest


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A group that raises its first failure as it is, so that the user gets that error's message."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as failures:
        first: BaseException = failures
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from None


@contextmanager
def stopping_on_signal(stop: Callable[[], None]) -> Iterator[None]:
    """The first signal stops cleanly. A second ends the process at once, which loses nothing either."""
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop)

    previous = {number: signal.signal(number, handle) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
