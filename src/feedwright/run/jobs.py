"""The cluster's job queue. No other module knows that it is PgQueuer.

A job is a kind and a subject, and no two alike are queued or running at once. It carries no state: what
is due stands in the store, so a job may be lost or run twice.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from feedwright.model.errors import MissingExtraError
from feedwright.store import Store
from feedwright.store.errors import unusable
from feedwright.store.overview import WORKER_NAME

try:
    import psycopg
    from pgqueuer import Job, PsycopgDriver, Queries, QueueManager
    from pgqueuer.errors import FailingListenerError
except ImportError:
    raise MissingExtraError.for_feature("A worker", "postgres") from None

Handler = Callable[[str], Awaitable[None]]

_JOBS_PER_CLAIM = 32
_LOOK_EVERY = timedelta(seconds=2)
"""New jobs are announced, but those of a dead worker are found only by looking."""


class JobQueue:
    """Lasts as long as its connections do."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._manager = QueueManager(queries)

    async def add(self, kind: str, subjects: Sequence[str], delay: float = 0) -> None:
        """Those that are queued or running already are left as they are."""
        if count := len(subjects):
            await self._queries.enqueue(
                [kind] * count,
                [subject.encode() for subject in subjects],
                [0] * count,
                [timedelta(seconds=delay)] * count,
                [f"{kind} {subject}" for subject in subjects],
                on_conflict="skip",
            )

    async def count(self, kind: str) -> tuple[int, int]:
        """The jobs that are queued, and those that are running."""
        sizes = {
            size.status: size.count for size in await self._queries.queue_size() if size.entrypoint == kind
        }
        return sizes.get("queued", 0), sizes.get("picked", 0)

    async def forget_finished(self, kinds: Sequence[str]) -> None:
        """PgQueuer logs three rows for each job, and never deletes them."""
        await self._queries.clear_queue_log(list(kinds))

    async def work(self, handlers: Mapping[str, Handler], at_once: int, takeover: float) -> None:
        """Run jobs until `stop`, then wait for those begun. Others take over after `takeover` silent seconds."""
        for kind, handler in handlers.items():
            self._register(kind, handler)
        await self._manager.run(
            dequeue_timeout=_LOOK_EVERY,
            batch_size=max(min(at_once // 2, _JOBS_PER_CLAIM), 1),
            max_concurrent_tasks=max(at_once, 2),
            shutdown_on_listener_failure=True,
            heartbeat_timeout=timedelta(seconds=takeover),
            log_aggregation_interval=timedelta(0),
        )

    def stop(self) -> None:
        self._manager.shutdown.set()

    def _register(self, kind: str, handler: Handler) -> None:
        @self._manager.entrypoint(kind)
        async def run(job: Job) -> None:
            await handler((job.payload or b"").decode())


class _TwoConnections(PsycopgDriver):
    """On a single connection, each query would wait up to a second for the listener to let go of it."""

    def __init__(self, listening: psycopg.AsyncConnection, querying: psycopg.AsyncConnection) -> None:
        super().__init__(listening)
        self._querying = PsycopgDriver(querying)

    async def fetch(self, query: str, *args: object) -> list[dict[str, object]]:
        return await self._querying.fetch(query, *args)

    async def execute(self, query: str, *args: object) -> str:
        return await self._querying.execute(query, *args)


@asynccontextmanager
async def open_queue(store: Store) -> AsyncIterator[JobQueue]:
    """Connect, and make or upgrade the queue's tables. A lost connection ends the block with `StoreError`."""
    arguments = store.libpq_arguments()
    named: dict[str, Any] = {**arguments, "application_name": WORKER_NAME}
    connect = psycopg.AsyncConnection.connect
    try:
        async with (
            await connect(autocommit=True, **named) as listening,
            await connect(autocommit=True, **arguments) as querying,
        ):
            queries = Queries(_TwoConnections(listening, querying))
            await _install(queries)
            yield JobQueue(queries)
    except (psycopg.Error, FailingListenerError) as error:
        raise unusable(store.location, str(error) or "it has stopped answering") from None


async def _install(queries: Queries) -> None:
    async with queries.schema_lock():
        await (queries.upgrade() if await queries.schema_is_installed() else queries.install())
