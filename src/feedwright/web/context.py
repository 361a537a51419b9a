"""What every route works with, open for as long as the server runs."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import Executor
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import Depends, Request

from feedwright.deliver.outlets import Outlets
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.errors import MissingExtraError
from feedwright.pipeline.steps import Pipeline
from feedwright.run.local import LocalRunner
from feedwright.settings import Settings
from feedwright.store import Store, StoreError
from feedwright.store.hosts import pacer_for
from feedwright.topics.sending import digest_writer
from feedwright.watch.history import prune
from feedwright.watch.poll import Poller
from feedwright.web.access import Access
from feedwright.web.crawls import Crawls
from feedwright.web.served.cache import FeedCache
from feedwright.web.served.links import Links
from feedwright.web.served.refresh import Refresher

if TYPE_CHECKING:
    from feedwright.web.metrics import Metrics

log = logging.getLogger(__name__)

_PRUNE_EVERY = 3600


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    settings: Settings
    access: Access
    store: Store
    fetcher: Fetcher
    executor: Executor | None
    """Runs extraction. None is the loop's threads."""
    pipeline: Pipeline
    outlets: Outlets
    poller: Poller
    """Polls a saved source as the schedule would, and queues its deliveries."""
    runner: LocalRunner | None
    """None where other processes poll and deliver."""
    background: asyncio.Task[None]
    refresher: Refresher
    feed_cache: FeedCache
    crawls: Crawls
    scans: asyncio.Semaphore
    metrics: Metrics | None

    def links(self, request: Request) -> Links:
        host = request.headers.get("host")
        return Links(self.settings, f"{request.scope['scheme']}://{host}" if host else "")

    def polling_state(self) -> Literal["on", "off", "failed"]:
        if self.background.done():
            return "failed"
        return "on" if self.runner else "off"


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _context(request: Request) -> Context:
    # FastAPI would run a plain function in a thread.
    return context_of(request)


async def require_access(request: Request) -> None:
    """A dependency that refuses a request with neither token nor session, where tokens are set."""
    context_of(request).access.require(request)


ServerContext = Annotated[Context, Depends(_context)]


@asynccontextmanager
async def open_context(settings: Settings, executor: Executor | None) -> AsyncIterator[Context]:
    metrics = _metrics() if settings.metrics_enabled else None
    async with AsyncExitStack() as stack:
        store = stack.enter_context(Store(settings))
        fetcher = await stack.enter_async_context(Fetcher(stack.enter_context(pacer_for(store))))
        outlets = Outlets(settings, fetcher, store=store)
        outlets.write_digest = digest_writer(store, settings, fetcher)
        pipeline = await stack.enter_async_context(Pipeline.cached(fetcher, settings, executor))
        poller = Poller(store, pipeline, settings, outlets)
        runner = LocalRunner(store, poller, outlets, settings) if settings.serve_polling else None
        refresher = await stack.enter_async_context(aclosing(Refresher(store, pipeline, settings)))
        yield Context(
            settings=settings,
            access=Access(settings, store),
            store=store,
            fetcher=fetcher,
            executor=executor,
            pipeline=pipeline,
            outlets=outlets,
            poller=poller,
            runner=runner,
            background=await stack.enter_async_context(_in_background(runner, store, settings)),
            refresher=refresher,
            feed_cache=await stack.enter_async_context(aclosing(FeedCache(store, refresher, settings))),
            crawls=await stack.enter_async_context(aclosing(Crawls())),
            scans=asyncio.Semaphore(settings.max_concurrent_builds),
            metrics=metrics,
        )


def _metrics() -> Metrics:
    try:
        from feedwright.web.metrics import Metrics
    except ImportError:
        raise MissingExtraError.for_feature("metrics_enabled", "metrics") from None
    return Metrics()


@asynccontextmanager
async def _in_background(
    runner: LocalRunner | None, store: Store, settings: Settings
) -> AsyncIterator[asyncio.Task[None]]:
    task = asyncio.create_task(runner.follow_schedule() if runner else _only_prune(store, settings))
    task.add_done_callback(_report_end)
    try:
        yield task
    finally:
        if runner:
            runner.stop()
        else:
            task.cancel()
        await asyncio.wait([task])


async def _only_prune(store: Store, settings: Settings) -> None:
    """Addresses that nobody asks for must expire even where nothing polls."""
    while True:
        try:
            await prune(store, settings, datetime.now(UTC))
        except StoreError as error:
            log.error("%s", error.message, extra={"code": error.code})
        await asyncio.sleep(_PRUNE_EVERY)


def _report_end(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log.error("Polling and delivery have stopped. Feeds are still served.", exc_info=error)
