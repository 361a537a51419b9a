"""The list of sources, and its way in and out as OPML."""

from __future__ import annotations

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, UploadFile
from starlette.responses import Response

from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.source import SourceEntry
from feedwright.model.userfiles import decode_text
from feedwright.store import Connection, overview, sources
from feedwright.store.overview import SourceFilter
from feedwright.watch.lists import without_repeats
from feedwright.watch.lists.export import SOURCE_LIST_WRITERS
from feedwright.watch.lists.opml import parse_opml
from feedwright.watch.sources import entries_of
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.activity import with_activity
from feedwright.web.pages.rendering import redirect, render
from feedwright.web.problems import Problem
from feedwright.web.vetting import import_vetted

router = APIRouter()

_PAGE_SIZE = 50


@router.get("/sources")
async def list_sources(
    request: Request,
    context: ServerContext,
    q: str = "",
    tag: str = "",
    troubled: bool = False,
    page: Annotated[int, Query(ge=1, le=100_000)] = 1,
    added: int = 0,
    known: int = 0,
) -> Response:
    wanted = SourceFilter(text=one_line(q), tag=one_line(tag), troubled=troubled)
    return await _list_page(request, context, wanted, page, added=added, known=known)


async def _list_page(
    request: Request,
    context: Context,
    wanted: SourceFilter,
    page: int,
    problem: Problem | None = None,
    **counts: int,
) -> Response:
    def look(connection: Connection) -> dict[str, object]:
        ids = overview.source_ids(connection, wanted, _PAGE_SIZE + 1, (page - 1) * _PAGE_SIZE)
        return {
            "rows": with_activity(connection, ids[:_PAGE_SIZE], context.settings),
            "has_more": len(ids) > _PAGE_SIZE,
            "tags": sources.list_tags(connection),
            "total": overview.count_saved(connection)[0],
            "troubled": sum(overview.count_troubles(connection).values()),
        }

    found = await context.store.read(look)
    status, links = problem.status if problem else 200, context.links(request)
    return render(
        request,
        "sources.html",
        status,
        wanted=wanted,
        page=page,
        problem=problem,
        links=links,
        **found,
        **counts,
    )


@router.post("/sources")
async def import_opml(request: Request, context: ServerContext, file: UploadFile) -> Response:
    """Only OPML, so that a file chosen by mistake is not taken for a list of addresses."""
    name = one_line(file.filename) or "The file"
    try:
        entries = await asyncio.to_thread(_entries_in, await file.read(), name)
        added = await context.store.write(import_vetted, entries, context.settings)
    except (InputError, BlockedAddressError) as error:
        return await _list_page(request, context, SourceFilter(), 1, Problem.of(error))
    return redirect(request, "/sources", done="imported", added=added, known=len(entries) - added)


def _entries_in(content: bytes, name: str) -> list[SourceEntry]:
    text = decode_text(content, name)
    entries = parse_opml(text, name, prefer_pages=False) if text.lstrip().startswith("<") else []
    if not entries:
        hint = (
            "Choose an OPML file, as feed readers export it. For other lists: feedwright sources import FILE"
        )
        raise InputError(f"{name} is no OPML file with feeds in it.", hint)
    return without_repeats(entries)


@router.get("/sources.opml")
async def export_opml(context: ServerContext, tag: str = "") -> Response:
    def write(connection: Connection) -> str:
        saved = sources.saved_sources(connection, tag=one_line(tag) or None)
        return SOURCE_LIST_WRITERS["opml"](entries_of(connection, saved))

    headers = {"Content-Disposition": 'attachment; filename="feedwright-sources.opml"'}
    return Response(await context.store.read(write), headers=headers, media_type="text/x-opml")
