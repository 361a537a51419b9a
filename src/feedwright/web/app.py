"""The server as one ASGI application."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Match, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from feedwright.model.errors import FeedwrightError
from feedwright.model.version import __version__
from feedwright.settings import Settings
from feedwright.web import health, json_api, pages
from feedwright.web.access import check_exposure
from feedwright.web.context import Context, open_context
from feedwright.web.gate import SAFE_METHODS, Gate
from feedwright.web.problems import Problem
from feedwright.web.served import routes
from feedwright.web.served.rendered import is_browser, wants_page

_USAGE = f"""Feedwright {__version__}

GET /feed?url=ADDRESS&format=atom    the feed of any news page
GET /s/ID, /t/ID, /q/ID              the feed of a saved source, a tag or a topic
GET /feeds.opml                      all of those, for a reader
GET /openapi.json                    the JSON API
GET /health, /health/ready, /metrics

Open this address in a browser for the web app.
"""


def create_app(settings: Settings, executor: Executor | None = None) -> FastAPI:
    """`executor` runs extraction; None is the loop's threads."""
    check_exposure(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with open_context(settings, executor) as app.state.context:
            yield

    app = FastAPI(title="Feedwright", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.openapi = _describing_tokens(app.openapi)  # type: ignore[method-assign]
    app.router.routes += [*health.routes, *routes.routes, _NotForBrowsers("/", _usage)]
    app.include_router(json_api.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(pages.router, include_in_schema=False)
    for kind in (FeedwrightError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Gate, settings=settings, on_answer=_note_answer)
    if settings.cors_allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/") for origin in settings.cors_allowed_origins],
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["ETag", "Retry-After", "X-Request-ID", "X-Feedwright-Stale"],
        )
    return app


def _note_answer(scope: Scope, status: int, seconds: float) -> None:
    context: Context = scope["app"].state.context
    if scope["method"] not in SAFE_METHODS:
        context.feed_cache.doubt()
    if context.metrics:
        context.metrics.count(scope["path"], status, seconds)


def _describing_tokens(describe: Callable[[], dict[str, Any]]) -> Callable[[], dict[str, Any]]:
    schemes = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "apiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    }

    def described() -> dict[str, Any]:
        document = describe()
        document["components"]["securitySchemes"] = schemes
        document["security"] = [{name: []} for name in schemes]
        return document

    return described


class _NotForBrowsers(Route):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, found = super().matches(scope)
        return (
            (match, found)
            if match is Match.FULL and not wants_page(Headers(scope=scope))
            else (Match.NONE, {})
        )


async def _usage(request: Request) -> Response:
    return PlainTextResponse(_USAGE, headers={"Vary": "Accept"})


async def _explain(request: Request, error: Exception) -> Response:
    problem = _problem(error)
    if is_browser(request.headers) and not request.scope["path"].startswith("/api/"):
        page = pages.error_page(request, problem)
        page.headers.update(problem.headers)
        return page
    return problem.response(request.scope["request_id"])


def _problem(error: Exception) -> Problem:
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, FeedwrightError):
            return Problem.of(error.__cause__)
        code = "not_found" if error.status_code == 404 else "bad_request"
        return Problem(
            error.status_code, code, f"{error.detail.rstrip('.')}.", headers=dict(error.headers or {})
        )
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):
            hint = "Send it with the header Content-Type: application/json, as curl --json does."
            return Problem(400, "bad_input", "The body was not sent as JSON.", hint)
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:5])
        return Problem(400, "bad_input", " ".join(faults), "The API is described at /openapi.json.")
    assert isinstance(error, FeedwrightError)
    return Problem.of(error)
