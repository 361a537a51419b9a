"""The messages that have not gone out."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from feedwright.deliver import backlog
from feedwright.store import Connection, outbox, overview
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.rendering import redirect, render

router = APIRouter(prefix="/outbox")

_MOST_SHOWN = 100


@router.get("")
async def show(request: Request, context: ServerContext) -> Response:
    return await _page(request, context)


async def _page(request: Request, context: Context, retried: backlog.Retried | None = None) -> Response:
    pending, parked = await context.store.read(overview.count_unsent)
    return render(
        request,
        "outbox.html",
        entries=await context.store.read(_parked_first),
        pending=pending,
        parked=parked,
        retried=retried,
        delivers=context.runner is not None,
    )


def _parked_first(connection: Connection) -> list[outbox.QueuedMessage]:
    parked = outbox.list_messages(connection, ["parked"], limit=_MOST_SHOWN)
    return parked + outbox.list_messages(connection, ["pending"], limit=_MOST_SHOWN)


@router.post("/retry")
async def retry(
    request: Request, context: ServerContext, message: Annotated[int | None, Form()] = None
) -> Response:
    """With no message named, all of them."""
    ids = () if message is None else [message]
    retried = await backlog.retry(
        context.store, context.outlets, context.settings, ids, patience=backlog.REQUEST_PATIENCE
    )
    return (
        await _page(request, context, retried)
        if retried.reasons
        else redirect(request, "/outbox", done="retried")
    )


@router.post("/drop")
async def drop(request: Request, context: ServerContext, message: Annotated[int, Form()]) -> Response:
    await context.store.write(backlog.drop, message)
    return redirect(request, "/outbox", done="dropped")
