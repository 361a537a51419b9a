"""The list of sources, and its ways in and out."""

from __future__ import annotations

import asyncio
import math
import re
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, UploadFile
from starlette.responses import Response

from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.source import SourceEntry
from feedwright.store import Connection, sources
from feedwright.store.tags import spelled
from feedwright.watch.importing import Importer, ImportReport
from feedwright.watch.lists.export import SOURCE_LIST_WRITERS, left_out
from feedwright.watch.sources import entries_of
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.activity import with_activity
from feedwright.web.pages.rendering import render
from feedwright.web.pages.source_view import ORDER_LABELS, SourceView, is_troubled
from feedwright.web.pages.wording import counted, label
from feedwright.web.problems import Problem
from feedwright.web.vetting import import_vetted

router = APIRouter()

_PAGE_SIZE = 50
_EXPORTS = {
    "yaml": ("yaml", "application/yaml"),
    "opml": ("opml", "text/x-opml"),
    "txt": ("urls", "text/plain"),
}
_OPTION_NAME = re.compile(r"(?<= )[a-z]+_[a-z_]+(?=[,.])")


@router.get("/sources")
async def list_sources(
    request: Request, context: ServerContext, view: Annotated[SourceView, Query()]
) -> Response:
    return await _list_page(request, context, view)


async def _list_page(
    request: Request,
    context: Context,
    view: SourceView,
    *,
    report: ImportReport | None = None,
    problem: Problem | None = None,
    typed: dict[str, object] | None = None,
) -> Response:
    def look(connection: Connection) -> dict[str, object]:
        everything = sources.saved_sources(connection)
        tag = spelled(connection, one_line(view.tag)) if view.tag else ""
        matches = view.arrange(sources.saved_sources(connection, tag=tag) if tag else everything)
        # An action may have emptied the last page.
        pages = max(1, math.ceil(len(matches) / _PAGE_SIZE))
        page = min(view.page, pages)
        rows = matches[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
        return {
            "view": view.model_copy(update={"tag": tag, "page": page}),
            "rows": with_activity(connection, rows, context.settings),
            "matches": [source.slug for source in matches],
            "pages": pages,
            "tags": sources.list_tags(connection),
            "total": len(everything),
            "troubled": sum(map(is_troubled, everything)),
            "paused": sum(source.paused for source in everything),
        }

    await context.outlets.refresh()
    return render(
        request,
        "sources.html",
        problem.status if problem else 200,
        orders=ORDER_LABELS,
        channel_names=context.outlets.names,
        links=context.links(request),
        report=report,
        problem=problem,
        typed=typed or {},
        **await context.store.read(look),
    )


@router.post("/sources")
async def import_list(
    request: Request,
    context: ServerContext,
    file: UploadFile | None = None,
    pasted: Annotated[str, Form()] = "",
    tags: Annotated[str, Form()] = "",
    as_is: Annotated[bool, Form()] = False,
) -> Response:
    importer = Importer(context.store, context.fetcher, context.settings, import_vetted, context.executor)
    try:
        content, name = await _given_list(file, pasted)
        report = await importer.import_file(content, name, tags=tags.split(","), as_is=as_is)
    except (InputError, BlockedAddressError) as error:
        typed: dict[str, object] = {"pasted": pasted, "tags": tags, "as_is": as_is}
        return await _list_page(request, context, SourceView(), problem=Problem.of(error), typed=typed)
    return await _list_page(request, context, SourceView(), report=report)


async def _given_list(file: UploadFile | None, pasted: str) -> tuple[bytes, str]:
    if file and file.filename:
        if pasted.strip():
            raise InputError("There is both a file and a pasted list.", "Import one, and then the other.")
        return await file.read(), one_line(file.filename)
    if not pasted.strip():
        raise InputError("There is nothing to import.", "Choose a file, or paste some addresses.")
    return pasted.encode(errors="replace"), "The pasted list"


@router.get("/sources/export")
async def choose_export(request: Request, context: ServerContext, tag: str = "") -> Response:
    entries = await context.store.read(_entries, tag)
    lacks = {
        ending: [
            _OPTION_NAME.sub(lambda name: label(name[0]).lower(), line) for line in left_out(entries, kind)
        ]
        for ending, (kind, _) in _EXPORTS.items()
    }
    if logins := sum(bool(entry.options.cookies_file) for entry in entries):
        lacks["yaml"].append(f"The export has left out the cookie file of {counted(logins, 'source')}.")
    return render(request, "export.html", tag=one_line(tag), count=len(entries), lacks=lacks)


@router.get("/sources.{ending}")
async def export(context: ServerContext, ending: Literal["yaml", "opml", "txt"], tag: str = "") -> Response:
    kind, media_type = _EXPORTS[ending]
    # No request may name a file on the server, so an export that did could not be imported here.
    entries = [
        replace(entry, options=replace(entry.options, cookies_file=None))
        for entry in await context.store.read(_entries, tag)
    ]
    text = await asyncio.to_thread(SOURCE_LIST_WRITERS[kind], entries)
    headers = {"Content-Disposition": f'attachment; filename="feedwright-sources.{ending}"'}
    return Response(text, headers=headers, media_type=media_type)


def _entries(connection: Connection, tag: str) -> list[SourceEntry]:
    return entries_of(connection, sources.saved_sources(connection, tag=one_line(tag) or None))
