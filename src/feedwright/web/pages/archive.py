"""Searching and exporting the archive, and reading a story."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response, StreamingResponse

from feedwright.archive.events import related
from feedwright.archive.export import export_archive
from feedwright.archive.retry import retry_story
from feedwright.archive.selection import Selection
from feedwright.formats.text import one_line, paragraphs
from feedwright.model.article import Record, Scope
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.page.markup import sanitize_html
from feedwright.page.snapshot import without_refused_media
from feedwright.pipeline.full_text import FullText
from feedwright.settings import Settings
from feedwright.store import Connection, sources, topics
from feedwright.store.archive import records
from feedwright.topics.feed import Origins
from feedwright.watch.archivist import Archivist
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.checklists import archived_source_checklist, tag_checklist
from feedwright.web.pages.matches import Refusal, best_matches, mentions
from feedwright.web.pages.rendering import may_load, redirect, render, saying
from feedwright.web.problems import NotFoundError, Problem

router = APIRouter(prefix="/archive")

_PAGE_SIZE = 20
_PIECE = 65536
# The byte order mark is how a spreadsheet knows that a file is in UTF-8.
_EXPORTS = {
    "csv": ("csv", "text/csv", "utf-8-sig"),
    "jsonl": ("jsonl", "application/x-ndjson", "utf-8"),
    "markdown": ("md", "text/markdown", "utf-8"),
}


class Asked(BaseModel):
    q: str = ""
    source: list[str] = []
    tag: list[str] = []
    topic: str = ""
    since: str = ""
    until: str = ""
    failed: Literal["", "1"] = ""

    def scope(self, connection: Connection, settings: Settings) -> Scope:
        selection = Selection(
            one_line(self.q),
            sources=self.source,
            tags=self.tag,
            topic=one_line(self.topic),
            since=self.since,
            until=self.until,
        )
        return replace(selection.scope(connection, settings), has_failed=bool(self.failed))

    def pairs(self) -> list[tuple[str, str]]:
        given = {name: getattr(self, name) for name in Asked.model_fields}
        return [
            (name, one)
            for name, value in given.items()
            for one in ([value] if isinstance(value, str) else value)
            if one.strip()
        ]


class Search(Asked):
    page: int = Field(1, ge=1)
    live: bool = False
    """The script wants only the results."""


class Export(Asked):
    format: Literal["csv", "jsonl", "markdown"] = "csv"


@router.get("")
async def search(request: Request, context: ServerContext, asked: Annotated[Search, Query()]) -> Response:
    def read(connection: Connection) -> dict[str, object]:
        return {
            "sources": [] if asked.live else archived_source_checklist(connection, _filled(asked.source)),
            "tags": tag_checklist(connection, _filled(asked.tag)),
            "topics": topics.all_topics(connection),
            "is_empty": records.is_empty(connection),
        }

    show = partial(render, request, "archive.html", asked=asked, **await context.store.read(read))
    try:
        scope = await context.store.read(asked.scope, context.settings)
        matches = await context.store.read(best_matches, scope, _PAGE_SIZE, (asked.page - 1) * _PAGE_SIZE)
    except InputError as error:
        return show(200 if asked.live else 400, refusal=Refusal.of(error, one_line(asked.q)), matches=None)
    return show(refusal=None, matches=matches)


def _filled(values: list[str]) -> list[str]:
    return list(filter(None, map(one_line, values)))


@router.get("/export")
async def export(context: ServerContext, asked: Annotated[Export, Query()]) -> Response:
    suffix, media_type, encoding = _EXPORTS[asked.format]

    # Through a file, so that a slow download holds no connection to the database.
    def write(connection: Connection) -> IO[bytes]:
        scope = asked.scope(connection, context.settings)
        file = TemporaryFile()  # noqa: SIM115
        file.write("".encode(encoding))
        file.writelines(piece.encode() for piece in export_archive(connection, asked.format, scope))
        return file

    pieces = _read_back(await context.store.read(write))
    return StreamingResponse(pieces, headers=attachment("stories", suffix), media_type=media_type)


def attachment(name: str, suffix: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}-{datetime.now(UTC):%Y-%m-%d}.{suffix}"'}


def _read_back(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, _PIECE), b"")


async def _archived(context: ServerContext, record_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Record:
    record = await context.store.read(records.get_record, record_id)
    if record is None:
        raise NotFoundError("The archive has no such story.", "Search for it by its title.")
    return record


Archived = Annotated[Record, Depends(_archived)]


@router.get("/{record_id}")
async def read(request: Request, context: ServerContext, record: Archived) -> Response:
    return await _story_page(request, context, record)


@router.post("/{record_id}")
async def retry(request: Request, context: ServerContext, record: Archived) -> Response:
    full_text = FullText(context.pipeline.pages, context.executor)
    archivist = Archivist(context.store, full_text, context.settings, partial(datetime.now, UTC))
    if (record.error or not record.crawled_at) and (failure := await retry_story(archivist, record)):
        return await _story_page(request, context, record, failure)
    return saying(redirect(request, f"/archive/{record.id}"), "The story's page has been read.")


async def _story_page(
    request: Request, context: Context, record: Record, failure: FeedwrightError | None = None
) -> Response:
    def read(connection: Connection) -> dict[str, object]:
        source = sources.get_source(connection, record.source_id)
        return {
            "outlet": Origins(connection).name(record.source_id, record.source),
            "outlet_key": source.slug if source and source.saved else record.source,
            "related": mentions(connection, related(connection, record)),
        }

    # Sanitised again here, so that this page does not depend on what wrote the record.
    html = sanitize_html(record.content_html or "", record.link)
    return render(
        request,
        "story.html",
        record=record,
        html=without_refused_media(html, partial(may_load, context.settings)),
        paragraphs=paragraphs(record.full_content or record.summary or ""),
        problem=failure and Problem.of(failure),
        **await context.store.read(read),
    )
