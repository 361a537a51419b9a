"""Searching the archive, and reading a story."""

from __future__ import annotations

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from starlette.responses import Response

from feedwright.archive.search import find
from feedwright.archive.selection import Selection
from feedwright.formats.text import one_line, paragraphs
from feedwright.model.errors import InputError
from feedwright.page.markup import sanitize_html
from feedwright.page.snapshot import without_refused_media
from feedwright.store.archive import records
from feedwright.web.context import ServerContext
from feedwright.web.pages.rendering import may_load, render
from feedwright.web.problems import NotFoundError, Problem

router = APIRouter()

_PAGE_SIZE = 20


@router.get("/archive")
async def search(
    request: Request,
    context: ServerContext,
    q: str = "",
    source: str = "",
    since: str = "",
    until: str = "",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    asked = {"q": one_line(q), "source": one_line(source), "since": since, "until": until}
    show = partial(render, request, "archive.html", asked=asked, page=page)
    wanted, offset = (
        Selection(asked["q"], sources=[asked["source"]], since=since, until=until),
        (page - 1) * _PAGE_SIZE,
    )
    try:
        hits, total = await context.store.read(find, wanted, context.settings, _PAGE_SIZE, offset)
    except InputError as error:
        return show(400, problem=Problem.of(error))
    return show(problem=None, hits=hits, total=total, has_more=total > offset + _PAGE_SIZE)


@router.get("/archive/{record_id}")
async def read(
    request: Request, context: ServerContext, record_id: Annotated[int, Path(ge=0, lt=2**63)]
) -> Response:
    record = await context.store.read(records.get_record, record_id)
    if record is None:
        raise NotFoundError("The archive has no such story.", "Search for it by its title.")
    # Sanitised again here, so that this page does not depend on what wrote the record.
    html = sanitize_html(record.content_html or "", record.link)
    return render(
        request,
        "story.html",
        record=record,
        html=without_refused_media(html, partial(may_load, context.settings)),
        paragraphs=paragraphs(record.full_content or record.summary or ""),
    )
