"""From an address to its stories, its feed's address and a saved source."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from feedwright.discover import ScanOptions, scan_result, scan_site
from feedwright.extraction.spec import NoListingError
from feedwright.formats import FORMATS
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Item
from feedwright.model.source import Source, SourceEntry, SourceOptions
from feedwright.page.markup import html_to_text
from feedwright.settings import Settings
from feedwright.store import Connection, sources
from feedwright.watch.sources import find_saved
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.choices import (
    chosen_spec,
    pairs_of,
    parse_choices,
    read_page,
    request_for,
    with_list,
    without_list,
)
from feedwright.web.pages.rendering import redirect, render
from feedwright.web.problems import Problem
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.versions import SourceFailedError, address_version, read_feed
from feedwright.web.vetting import import_vetted

router = APIRouter()

_MOST_CARDS = 60
_LONGEST_NAME = 200
_SCAN = ScanOptions(total_timeout=15)
_FORMAT_NAMES = {"atom": "Atom", "jsonfeed": "JSON Feed", "markdown": "Markdown"}

Rank = Annotated[int | None, Query(ge=0)]


@router.get("/")
@router.head("/")
async def preview(request: Request, context: ServerContext, group: Rank = None) -> Response:
    query = FeedQuery(urls=tuple(request.query_params.getlist("url")[:1]))
    try:
        query = parse_choices(request.query_params.multi_items())
        if not query.urls:
            return render(request, "start.html")
        query = await with_list(query, context, group)
        return await _stories_page(request, context, query)
    except FeedwrightError as error:
        problem = Problem.of(error)
        is_page = isinstance(error, NoListingError)
        return render(
            request,
            "preview.html",
            200 if is_page else problem.status,
            **_form(query),
            problem=problem,
            feed=None,
            is_page=is_page,
        )


async def _stories_page(request: Request, context: Context, query: FeedQuery) -> Response:
    """Draws the very feed that its link gives."""
    settings, now = context.settings, datetime.now(UTC)
    query.check(settings, now)
    try:
        version = await address_version(context.refresher, query, refresh=False)
    except SourceFailedError:
        # The store keeps only the words of a failure, and the page shows a remedy for its kind.
        built = await read_page(query, context)
        if not (built.feed["items"] or "native_format" in built.feed):
            problem = built.failure and Problem.of(built.failure)
            return render(request, "preview.html", **_form(query), problem=problem, feed=None, is_page=True)
        version = await address_version(context.refresher, query, refresh=True)
    feed, unfiltered = [
        await context.store.read(
            read_feed, version, one.item_filter(settings, now), settings, for_reader=False
        )
        for one in (query, FeedQuery())
    ]
    known = await context.store.read(sources.find_by_address, query.addresses()[0])
    items = feed["items"][:_MOST_CARDS]
    return render(
        request,
        "preview.html",
        **_form(query),
        problem=None,
        feed=feed,
        is_page="native_format" not in feed,
        items=items,
        item_count=len(feed["items"]),
        found=len(unfiltered["items"]),
        word_counts=[_word_count(item) for item in items if query.full_text],
        texts_follow=context.refresher.is_fetching_texts(version.source_ids[0]),
        feed_address=context.links(request).feed(query),
        saved=known if known and known.saved else None,
    )


def _form(query: FeedQuery) -> dict[str, object]:
    return {
        "query": query,
        "chosen": pairs_of(query),
        "untaught": pairs_of(without_list(query)),
        "formats": {name: _FORMAT_NAMES.get(name, name.upper()) for name in FORMATS},
    }


def _word_count(item: Item) -> int:
    return len(html_to_text(item.get("content", "")).split())


@router.get("/site-feeds")
async def site_feeds(request: Request, context: ServerContext) -> Response:
    query = parse_choices(request.query_params.multi_items())
    async with context.scans:
        scan = await scan_site(
            context.fetcher, request_for(query, context), replace(_SCAN, executor=context.executor)
        )
    return render(request, "site_feeds.html", query=query, found=scan_result(scan, for_screen=True))


@router.post("/watch")
async def watch(request: Request, context: ServerContext) -> Response:
    """A source that is saved already takes the choices that were made, and keeps its others."""
    query = await with_list(parse_choices((await request.form()).multi_items()), context)
    built = await read_page(query, context)
    if built.failure:
        raise built.failure
    options = SourceOptions(
        query=query.query,
        include=query.include,
        exclude=query.exclude,
        full_text=query.full_text or None,
        chosen_list=await chosen_spec(query, context),
    )
    entry = SourceEntry(url=request_for(query, context).address, options=options)
    source = await context.store.write(_save, entry, built.feed["title"], context.settings)
    if not source.paused:
        await context.refresher.poll_now(context.poller, source.id)
    return redirect(request, f"/sources/{source.slug}", done="watching")


def _save(connection: Connection, entry: SourceEntry, title: str, settings: Settings) -> Source:
    known = sources.find_by_address(connection, entry.url)
    named = entry if known and known.saved else replace(entry, name=title[:_LONGEST_NAME])
    import_vetted(connection, [named], settings)
    return find_saved(connection, entry.url)
