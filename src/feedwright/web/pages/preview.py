"""From an address to its stories, its feed's address and a saved source."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from feedwright.discover import ScanOptions, scan_result, scan_site
from feedwright.extraction.spec import NoListingError
from feedwright.formats import FORMATS
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.feed import Item
from feedwright.model.report import Report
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
    to_preview,
    with_list,
    without_list,
)
from feedwright.web.pages.rendering import redirect, render, saying
from feedwright.web.problems import Problem
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.refresh import is_due
from feedwright.web.served.versions import FeedVersion, SourceFailedError, address_version, read_feed
from feedwright.web.vetting import import_vetted

router = APIRouter()

_MOST_CARDS = 60
_LONGEST_NAME = 200
_FRESH_FOR = 300.0
"""Seconds. Someone who looks at a preview compares it with the site, as a feed reader does not."""
_SCAN = ScanOptions(total_timeout=15)
_FORMAT_NAMES = {"atom": "Atom", "jsonfeed": "JSON Feed", "markdown": "Markdown"}

Rank = Annotated[int | None, Query(ge=0)]


@router.get("/")
@router.head("/")
async def preview(
    request: Request, context: ServerContext, group: Rank = None, address: str = ""
) -> Response:
    """`address` is what stands in the box above a preview, whose `url` the other choices were made for."""
    query = FeedQuery(urls=tuple(request.query_params.getlist("url")[:1]))
    try:
        query = parse_choices(request.query_params.multi_items())
        if typed := address.strip():
            is_same = query.urls == (typed,)
            return to_preview(request, query if is_same else replace(without_list(query), urls=(typed,)))
        if not query.urls:
            return render(request, "start.html")
        query = await with_list(query, context, group)
        try:
            query.item_filter(context.settings, datetime.now(UTC))
        except InputError as error:
            return await _stories_page(request, context, query, bad_filter=Problem.of(error))
        return await _stories_page(request, context, query)
    except FeedwrightError as error:
        problem = Problem.of(error)
        is_page = isinstance(error, NoListingError)
        return _no_feed(request, query, problem, 200 if is_page else problem.status, is_page=is_page)


@router.post("/refresh")
async def refresh(request: Request, context: ServerContext) -> Response:
    """Reads the page again for the preview, and so for its link."""
    query = parse_choices((await request.form()).multi_items())
    with suppress(FeedwrightError):  # The preview meets it too, and shows it.
        await address_version(context.refresher, query, refresh=True)
    return to_preview(request, query)


def _no_feed(
    request: Request,
    query: FeedQuery,
    problem: Problem | None,
    status: int = 200,
    *,
    is_page: bool = True,
    listing: str | None = None,
) -> Response:
    return render(
        request,
        "preview.html",
        status,
        **_form(query),
        problem=problem,
        feed=None,
        is_page=is_page,
        listing=listing,
    )


def _listing_of_story(report: Report | None) -> str | None:
    """Where the page is a single story, the report suggests reading another page that is no feed."""
    if report is None:
        return None
    feeds = {feed.url for feed in report.declared_feeds}
    others = (hint.url for hint in report.hints if hint.subcommand == "extract")
    return next((url for url in others if url and url not in feeds), None)


async def _recent_version(context: Context, query: FeedQuery) -> FeedVersion:
    version = await address_version(context.refresher, query, refresh=False)
    if is_due(version.polled_on_demand[0], _FRESH_FOR, datetime.now(UTC)) and not version.stale:
        return await address_version(context.refresher, query, refresh=True)
    return version


async def _stories_page(
    request: Request, context: Context, asked: FeedQuery, bad_filter: Problem | None = None
) -> Response:
    """Draws the very feed that its link gives. While a filter is wrong, that is every story and no link."""
    settings, now = context.settings, datetime.now(UTC)
    query = replace(asked, query=None, include=(), exclude=(), since=None) if bad_filter else asked
    query.check(settings, now)
    try:
        version = await _recent_version(context, query)
    except SourceFailedError:
        # The store keeps only the words of a failure, and the page shows a remedy for its kind.
        built = await read_page(query, context)
        if not (built.feed["items"] or "native_format" in built.feed):
            problem = Problem.of(built.failure) if built.failure else None
            return _no_feed(request, asked, problem, listing=_listing_of_story(built.report))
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
        bad_filter.status if bad_filter else 200,
        **_form(asked),
        problem=None,
        listing=None,
        bad_filter=bad_filter,
        state=version.polled_on_demand[0],
        is_stale=version.stale,
        # A stale feed's first warning says so to a reader. The page has its own words for that.
        warnings=feed["provenance"]["warnings"][version.stale :],
        feed=feed,
        is_page="native_format" not in feed,
        items=items,
        item_count=len(feed["items"]),
        found=len(unfiltered["items"]),
        word_counts=[_word_count(item) for item in items if query.full_text],
        texts_follow=context.refresher.is_fetching_texts(version.source_ids[0]),
        feed_address="" if bad_filter else context.links(request).feed(query),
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
    return saying(redirect(request, f"/sources/{source.slug}"), f"You are watching “{source.label}”.")


def _save(connection: Connection, entry: SourceEntry, title: str, settings: Settings) -> Source:
    known = sources.find_by_address(connection, entry.url)
    named = entry if known and known.saved else replace(entry, name=title[:_LONGEST_NAME])
    import_vetted(connection, [named], settings)
    return find_saved(connection, entry.url)
