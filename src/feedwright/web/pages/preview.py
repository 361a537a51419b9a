"""From an address to its stories, its feed's address and a saved source."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime

from fastapi import APIRouter, Request
from starlette.responses import Response

from feedwright.discover import ScanOptions, scan_result, scan_site
from feedwright.extraction.spec import dump_spec
from feedwright.formats import FORMATS
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Item
from feedwright.model.source import Source, SourceEntry, SourceOptions
from feedwright.page.markup import html_to_text
from feedwright.settings import Settings
from feedwright.store import Connection, sources
from feedwright.watch.sources import find_saved
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.choices import pairs_of, parse_choices, read_page, request_for
from feedwright.web.pages.rendering import redirect, render
from feedwright.web.problems import Problem
from feedwright.web.served.query import FeedQuery
from feedwright.web.vetting import import_vetted

router = APIRouter()

_MOST_CARDS = 60
_LONGEST_NAME = 200
_FULL_TEXT_TRIALS = 3
_SCAN = ScanOptions(total_timeout=15)
_FORMAT_NAMES = {"atom": "Atom", "jsonfeed": "JSON Feed", "markdown": "Markdown"}


@router.get("/")
@router.head("/")
async def preview(request: Request, context: ServerContext) -> Response:
    query = FeedQuery(urls=tuple(request.query_params.getlist("url")[:1]))
    try:
        query = parse_choices(request.query_params.multi_items())
        if not query.urls:
            return render(request, "start.html")
        return await _stories_page(request, context, query)
    except FeedwrightError as error:
        problem = Problem.of(error)
        return render(request, "preview.html", problem.status, **_form(query), problem=problem, feed=None)


async def _stories_page(request: Request, context: Context, query: FeedQuery) -> Response:
    built = await read_page(query, context)
    feed_request = request_for(query, context)
    items = query.item_filter(context.settings, datetime.now(UTC)).apply(built.feed)["items"]
    items[:_FULL_TEXT_TRIALS] = await context.builder.with_full_text(feed_request, items[:_FULL_TEXT_TRIALS])
    known = await context.store.read(sources.find_by_address, feed_request.address)
    return render(
        request,
        "preview.html",
        **_form(query),
        problem=built.failure and Problem.of(built.failure),
        feed=built.feed,
        items=items[:_MOST_CARDS],
        item_count=len(items),
        word_counts=[_word_count(item) for item in items[:_FULL_TEXT_TRIALS] if query.full_text],
        feed_address=context.links(request).feed(query),
        saved=known if known and known.saved else None,
    )


def _form(query: FeedQuery) -> dict[str, object]:
    return {
        "query": query,
        "chosen": pairs_of(query, example=query.example),
        "untaught": pairs_of(query, example=None),
        "formats": {name: _FORMAT_NAMES.get(name, name.upper()) for name in FORMATS},
    }


def _word_count(item: Item) -> int:
    return len(html_to_text(item.get("content", "")).split())


@router.get("/site-feeds")
async def site_feeds(request: Request, context: ServerContext) -> Response:
    query = parse_choices(request.query_params.multi_items())
    async with context.scans:
        scan = await scan_site(context.fetcher, request_for(query, context), _SCAN)
    return render(request, "site_feeds.html", query=query, found=scan_result(scan))


@router.post("/watch")
async def watch(request: Request, context: ServerContext) -> Response:
    """A source that is saved already takes the choices that were made, and keeps its others."""
    query = parse_choices((await request.form()).multi_items())
    built = await read_page(query, context)
    if built.failure:
        raise built.failure
    options = SourceOptions(
        include=query.include,
        exclude=query.exclude,
        full_text=query.full_text or None,
        spec=dump_spec(built.spec) if query.example and built.spec else None,
    )
    entry = SourceEntry(url=request_for(query, context).address, options=options)
    source = await context.store.write(_save, entry, built.feed["title"], context.settings)
    if not source.paused:
        await context.poller.poll(source.id)
    return redirect(request, f"/sources/{source.slug}", done="watching")


def _save(connection: Connection, entry: SourceEntry, title: str, settings: Settings) -> Source:
    known = sources.find_by_address(connection, entry.url)
    named = entry if known and known.saved else replace(entry, name=title[:_LONGEST_NAME])
    import_vetted(connection, [named], settings)
    return find_saved(connection, entry.url)
