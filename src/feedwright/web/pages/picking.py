"""Choosing another list: among the runners-up, or by a click in a snapshot of the page."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import cache, partial

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response

from feedwright.extraction.listing.hints import Example
from feedwright.model.feed import Feed
from feedwright.model.links import clean_link
from feedwright.model.report import Cluster
from feedwright.page import Page
from feedwright.page.snapshot import SnapshotOptions, snapshot
from feedwright.web.context import ServerContext
from feedwright.web.pages.choices import pairs_of, parse_choices, read_page, request_for, without_list
from feedwright.web.pages.rendering import may_load, path, render

router = APIRouter()

# The sandbox holds even where the snapshot is opened outside its frame.
_SNAPSHOT_HEADERS = {
    "Content-Security-Policy": (
        "sandbox allow-top-navigation-by-user-activation; default-src 'none'; img-src http: https:; "
        "style-src http: https: 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
}


@router.get("/pick")
async def pick(request: Request, context: ServerContext, plain: bool = False) -> Response:
    query = parse_choices(request.query_params.multi_items())
    built = await read_page(query, context)
    if not built.feed["items"] and query != without_list(query):
        # The list has left the page, and the others are still to be shown.
        query = without_list(query)
        built = await read_page(query, context)
    clusters = built.report.clusters if built.report else []
    offered = [one for one in clusters if one.chosen or _is_alternative(one, built.feed)]
    lists = [(one, [*pairs_of(without_list(query)), ("group", str(one.number - 1))]) for one in offered]
    return render(
        request,
        "pick.html",
        feed=built.feed,
        chosen=pairs_of(query),
        lists=lists,
        plain=plain,
    )


def _is_alternative(cluster: Cluster, feed: Feed) -> bool:
    """An example that the feed has already, as in a box of its most read stories, would change nothing."""
    if cluster.links < 2 or not (cluster.example and cluster.selectable):
        return False
    example = Example(cluster.example, feed["link"])
    return not any(example.fit(item["title"], item["link"]) for item in feed["items"])


@router.get("/snapshot")
async def show_snapshot(request: Request, context: ServerContext, plain: bool = False) -> Response:
    query = parse_choices(request.query_params.multi_items())
    feed, wanted = (await read_page(query, context)).feed, request_for(query, context)
    loaded = await context.pipeline.pages.load(
        wanted.address, wanted.fetch_options(), ttl=context.settings.content_ttl
    )
    response = loaded.response
    options = SnapshotOptions(
        link_for=lambda link: path(request, "/", pairs_of(replace(without_list(query), example=link))),
        may_load=cache(partial(may_load, context.settings)),
        chosen={clean_link(item["link"]) for item in feed["items"]},
        styled=not plain,
    )
    html = await asyncio.to_thread(
        lambda: snapshot(Page(response.body, response.url, response.content_type), options)
    )
    return HTMLResponse(html, headers=_SNAPSHOT_HEADERS)
