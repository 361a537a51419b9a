"""The messages that have not gone out."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from feedwright.deliver import backlog
from feedwright.store import Connection, outbox, overview, sources
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.activity import title_of
from feedwright.web.pages.rendering import path, redirect, render, saying, unconfirmed
from feedwright.web.pages.wording import counted

router = APIRouter(prefix="/outbox")

_MOST_SHOWN = 100


@router.get("")
async def show(request: Request, context: ServerContext) -> Response:
    return await _page(request, context)


async def _page(request: Request, context: Context, retried: backlog.Retried | None = None) -> Response:
    pending, parked = await context.store.read(overview.count_unsent)
    entries = await context.store.read(_parked_first)
    return render(
        request,
        "outbox.html",
        entries=entries,
        titles=await context.store.read(_source_titles, entries),
        pending=pending,
        parked=parked,
        retried=retried,
        delivers=context.runner is not None,
    )


def _parked_first(connection: Connection) -> list[outbox.QueuedMessage]:
    parked = outbox.list_messages(connection, ["parked"], limit=_MOST_SHOWN)
    return parked + outbox.list_messages(connection, ["pending"], limit=_MOST_SHOWN)


def _source_titles(
    connection: Connection, entries: list[outbox.QueuedMessage]
) -> dict[int, tuple[str, bool]]:
    """Each source's title, and whether it has a page."""
    ids = {entry.source_id for entry in entries if entry.source_id}
    found = filter(None, (sources.get_source(connection, source_id) for source_id in ids))
    return {source.id: (title_of(source), source.saved) for source in found}


@router.post("/retry")
async def retry(
    request: Request, context: ServerContext, message: Annotated[int | None, Form()] = None
) -> Response:
    """With no message named, all of them."""
    ids = () if message is None else [message]
    retried = await backlog.retry(
        context.store, context.outlets, context.settings, ids, patience=backlog.REQUEST_PATIENCE
    )
    if retried.reasons:
        return await _page(request, context, retried)
    return saying(redirect(request, "/outbox"), f"Sent {counted(retried.sent, 'message')}.")


@router.post("/drop")
async def drop(request: Request, context: ServerContext, message: Annotated[int, Form()]) -> Response:
    (entry,) = await context.store.read(backlog.choose_messages, [message])
    if ask := await unconfirmed(
        request,
        "Drop this message?",
        f"“{entry.title}” will never be sent to {entry.channel}.",
        button="Drop it",
        back=path(request, "/outbox"),
    ):
        return ask
    await context.store.write(backlog.drop, message)
    return saying(redirect(request, "/outbox"), f"“{entry.title:.120}” is dropped.")
