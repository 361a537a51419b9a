"""Liveness, readiness and metrics, for a supervisor and for Prometheus."""

from __future__ import annotations

import asyncio
from datetime import UTC, datetime

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from feedwright.model.version import __version__
from feedwright.pipeline.cache import content_cache, spec_cache
from feedwright.run.status import read_status
from feedwright.settings import Settings
from feedwright.store import StoreError, sources
from feedwright.web.context import context_of
from feedwright.web.problems import NotFoundError

_STORE_SECONDS = 5


async def live(request: Request) -> Response:
    return JSONResponse({"status": "live", "version": __version__})


async def ready(request: Request) -> Response:
    """503 while the store does not answer, or after polling has ended on a bug."""
    context = context_of(request)
    settings, checks = context.settings, {"store": "ok", "polling": context.polling_state()}
    try:
        async with asyncio.timeout(_STORE_SECONDS):
            await context.store.read(sources.saved_sources, limit=1)
    except (StoreError, TimeoutError):
        checks["store"] = "failed"
    is_ready, limit = "failed" not in checks.values(), settings.max_concurrent_builds
    body: dict[str, object] = {
        "status": "ready" if is_ready else "unready",
        "version": __version__,
        **checks,
        "workers": {"limit": limit, "available": limit - context.refresher.limiter.active},
    }
    # It names a folder, which is not for strangers.
    if request.scope["is_own_host"] and context.access.admits(request):
        body["cache"] = await asyncio.to_thread(_cache, settings)
    return JSONResponse(body, 200 if is_ready else 503)


async def metrics(request: Request) -> Response:
    context = context_of(request)
    if context.metrics is None:
        raise NotFoundError("Metrics are off.", "Set metrics_enabled.")
    context.access.require(request)
    try:
        status = await context.store.read(read_status, datetime.now(UTC))
    except StoreError:
        status = None
    body = context.metrics.render(status, context.refresher.limiter.active, context.feed_cache.size)
    return Response(body, media_type="text/plain; version=0.0.4")


def _cache(settings: Settings) -> dict[str, object]:
    caches = {"content": content_cache(settings), "specs": spec_cache(settings)}
    listed = {name: cache.files() for name, cache in caches.items()}
    sizes = {
        name: {"entries": len(files), "bytes": sum(one.size for one in files)}
        for name, files in listed.items()
    }
    return {"directory": str(settings.cache_path), **sizes}


routes = [
    Route("/health", live),
    Route("/health/live", live),
    Route("/health/ready", ready),
    Route("/metrics", metrics),
]
