"""Saved sources and their tags."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from feedwright.model.source import Source, SourceEntry
from feedwright.store import Connection, sources
from feedwright.watch.importing import Importer
from feedwright.watch.sources import describe_source, entries_of, find_saved
from feedwright.web.context import ServerContext
from feedwright.web.json_api.shapes import (
    LARGEST_ID,
    NewSource,
    SourceBody,
    SourceChange,
    SourcePage,
    TagBody,
)
from feedwright.web.served.links import Links
from feedwright.web.served.refresh import BusyError
from feedwright.web.vetting import add_vetted, edit_vetted, import_vetted

router = APIRouter(tags=["sources"])

_LIST_BODY = {"requestBody": {"required": True, "content": {"*/*": {"schema": {"type": "string"}}}}}
_LONGEST_POLL = 300


class SkippedEntry(BaseModel):
    entry: str
    reason: str


class Imported(BaseModel):
    """The lists are left out while they are empty."""

    added: int
    already_saved: int
    skipped: list[SkippedEntry] = []
    unused_columns: list[str] = []
    notes: list[str] = []


@router.get("/sources")
async def list_sources(
    request: Request,
    context: ServerContext,
    tag: str | None = None,
    after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> SourcePage:
    """The saved sources with their health, in the order they were added."""
    found = await context.store.read(sources.saved_sources, tag=tag, after_id=after, limit=limit + 1)
    bodies = await context.store.read(_bodies, found[:limit], context.links(request))
    return SourcePage(sources=bodies, next=found[limit - 1].id if len(found) > limit else None)


@router.post("/sources", status_code=201)
async def create_source(request: Request, context: ServerContext, given: NewSource) -> SourceBody:
    source = await context.store.write(add_vetted, given.applied_to(SourceEntry(url="")), context.settings)
    return await get_source(request, context, source.slug)


@router.post("/sources/import", openapi_extra=_LIST_BODY, response_model_exclude_defaults=True)
async def import_list(
    request: Request, context: ServerContext, opml_pages: bool = False, discover: bool = False
) -> Imported:
    """The body is a list of any kind that `sources import` reads. An entry that cannot be used is skipped.

    With `discover`, each home page is replaced by its site's feed.
    """
    importer = Importer(context.store, context.fetcher, context.settings, import_vetted, context.executor)
    report = await importer.import_file(
        await request.body(), "The list", opml_pages=opml_pages, as_is=not discover
    )
    return Imported(
        added=len(report.added),
        already_saved=len(report.already_saved),
        skipped=[SkippedEntry(entry=entry, reason=error.message) for entry, error in report.skipped],
        unused_columns=report.unused_columns,
        notes=report.notes,
    )


@router.get("/sources/{source_id}")
async def get_source(request: Request, context: ServerContext, source_id: str) -> SourceBody:
    source = await context.store.read(find_saved, source_id)
    return (await context.store.read(_bodies, [source], context.links(request)))[0]


@router.patch("/sources/{source_id}")
async def change_source(
    request: Request, context: ServerContext, source_id: str, given: SourceChange
) -> SourceBody:
    source = await context.store.write(edit_vetted, source_id, given.applied_to, context.settings)
    return await get_source(request, context, source.slug)


@router.delete("/sources/{source_id}", status_code=204)
async def remove_source(context: ServerContext, source_id: str) -> None:
    """Forget a source, with its history."""
    source = await context.store.read(find_saved, source_id)
    await context.store.write(sources.delete_source, source.id)


@router.post("/sources/{source_id}/poll")
async def poll_source(request: Request, context: ServerContext, source_id: str) -> SourceBody:
    """Poll now and wait for it. A poll that fails shows in the source's `status` and `error`."""
    source = await context.store.read(find_saved, source_id)
    try:
        async with asyncio.timeout(_LONGEST_POLL):
            await context.refresher.poll_now(context.poller, source.id)
    except TimeoutError:
        raise BusyError(f"The poll did not end within {_LONGEST_POLL} seconds.", "Try again later.") from None
    return await get_source(request, context, source.slug)


@router.get("/tags")
async def list_tags(request: Request, context: ServerContext) -> list[TagBody]:
    links, tags = context.links(request), await context.store.read(sources.list_tags)
    return [TagBody(name=tag.name, sources=tag.sources, feed_url=links.tag(tag.slug)) for tag in tags]


def _bodies(connection: Connection, found: Sequence[Source], links: Links) -> list[SourceBody]:
    pairs = zip(found, entries_of(connection, found), strict=True)
    return [_body(source, entry, links) for source, entry in pairs]


def _body(source: Source, entry: SourceEntry, links: Links) -> SourceBody:
    own = {"feed_url": links.source(source.slug), "error_hint": source.state.error_remedy}
    return SourceBody.model_validate(describe_source(source, entry) | own)
