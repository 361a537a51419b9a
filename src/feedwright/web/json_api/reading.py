"""Stored items, the archive, and the feeds that a site has."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field

from feedwright.archive import events
from feedwright.archive.selection import Selection
from feedwright.discover import ScanOptions, When, scan_result, scan_site
from feedwright.model.article import Record
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.history import newest_wanted
from feedwright.query.filters import ItemFilter
from feedwright.query.periods import parse_period
from feedwright.store import Connection, timeline
from feedwright.store.archive import records
from feedwright.watch.sources import find_saved
from feedwright.web.context import ServerContext
from feedwright.web.json_api.shapes import LARGEST_ID, ItemBody, ScanBody
from feedwright.web.problems import NotFoundError
from feedwright.web.served.query import MOST_RULES, FeedQuery

router = APIRouter()

_Moment = Annotated[str | None, Query(description="Such as 2026-03-01, a full timestamp, yesterday or 3d.")]
_Query = Annotated[str, Query(description='Words, "phrases", OR, -not, (brackets), prefix* and title:word.')]
_Rules = Annotated[list[str] | None, Query(max_length=MOST_RULES)]
_DEEPEST_ITEM = 10_000


class RelatedBody(BaseModel):
    id: int
    title: str
    link: str
    source: str


class HitBody(BaseModel):
    id: int
    title: str
    link: str
    source: str
    author: str | None
    published_at: datetime | None
    word_count: int
    score: float
    snippet: str
    highlights: list[tuple[int, int]] = Field(description="Each match's start and end within the snippet.")
    also: list[RelatedBody] = Field([], description="Only with `grouped`: the event's other matches.")


@router.get("/items", tags=["items"])
async def list_items(
    context: ServerContext,
    source: str | None = None,
    tag: str | None = None,
    since: _Moment = None,
    q: _Query = "",
    include: _Rules = None,
    exclude: _Rules = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=_DEEPEST_ITEM, description="How many to skip, for paging.")] = 0,
) -> list[ItemBody]:
    """The newest items of all saved sources, or of one source or tag."""
    start, _ = parse_period(since, None, context.settings.read_options(datetime.now(UTC)))
    wanted = ItemFilter.parse(include or (), exclude or (), query=q, since=start, limit=offset + limit)

    def read(connection: Connection) -> list[ItemBody]:
        ids = timeline.tagged_source_ids(connection, tag) if tag else timeline.saved_ids(connection)
        if source:
            ids = list({find_saved(connection, source).id}.intersection(ids))
        stored = newest_wanted(connection, ids, wanted, context.settings)[offset:]
        slugs = timeline.slugs_of(connection, {one.source_id for one in stored})
        return [
            ItemBody.model_validate(
                {**one.item, "source": slugs[one.source_id], "first_seen": one.first_seen}
            )
            for one in stored
            if one.source_id in slugs
        ]

    return await context.store.read(read)


@router.get("/search", tags=["archive"], response_model_exclude_unset=True)
async def search_archive(
    context: ServerContext,
    response: Response,
    q: _Query = "",
    source: Annotated[list[str] | None, Query(max_length=MOST_RULES)] = None,
    tag: Annotated[list[str] | None, Query(max_length=MOST_RULES)] = None,
    topic: Annotated[str | None, Query(description="A topic's id or name.")] = None,
    grouped: Annotated[
        bool, Query(description="Each event once. `limit` and `offset` count events.")
    ] = False,
    since: _Moment = None,
    until: _Moment = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> list[HitBody]:
    """The archived stories that match `q`, best first. With none, the newest. `X-Total-Count` counts all."""
    wanted = Selection(q, sources=source or (), tags=tag or (), topic=topic, since=since, until=until)
    scope = await context.store.read(wanted.scope, context.settings)
    find = events.search_events if grouped else events.search_stories
    hits, total, _ = await context.store.read(find, scope, limit, offset)
    response.headers["X-Total-Count"] = str(total)
    return [HitBody.model_validate(events.describe_event(hit, grouped=grouped)) for hit in hits]


@router.get("/articles/{article_id}", tags=["archive"], response_model_exclude={"source_id"})
async def get_article(
    context: ServerContext, article_id: Annotated[int, Path(ge=0, le=LARGEST_ID)]
) -> Record:
    record = await context.store.read(records.get_record, article_id)
    if record is None:
        raise NotFoundError(f"The archive has no story {article_id}.")
    return record


@router.get("/articles/{article_id}/related", tags=["archive"])
async def get_related(
    context: ServerContext, article_id: Annotated[int, Path(ge=0, le=LARGEST_ID)]
) -> list[RelatedBody]:
    """The other stories about its event, oldest first."""
    found = await context.store.read(events.related, await get_article(context, article_id))
    return [RelatedBody.model_validate(events.describe_heading(one)) for one in found]


@router.get("/scan", tags=["scan"])
async def scan(request: Request, context: ServerContext, url: str, sitemap: bool = False) -> ScanBody:
    """The feeds that a site already has, the best first. If it has none, its pages that would make one."""
    options = ScanOptions(sitemaps=When.ALWAYS if sitemap else When.NEVER, executor=context.executor)
    async with context.scans:
        found = await scan_site(context.fetcher, FeedDefinition(url, context.settings), options)
    if found.error:
        raise found.error
    result, links = await asyncio.to_thread(scan_result, found, for_screen=True), context.links(request)
    pages = [
        {**page, "feed_url": links.feed(FeedQuery(urls=(page["url"],)))}
        for page in result.get("suggestions", [])
    ]
    return ScanBody.model_validate({**result, "suggestions": pages})
