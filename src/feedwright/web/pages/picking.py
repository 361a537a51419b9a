"""Choosing another list, or correcting a field of its cards: among offers, or by a click in a snapshot."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import NamedTuple

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response

from feedwright.extraction.spec import Memory, NoListingError, Spec, parse_spec
from feedwright.extraction.spec.correcting import FIELD_WORDS, Correction, FieldName, Offer
from feedwright.model.links import clean_link
from feedwright.model.response import Response as Fetched
from feedwright.model.source import Source
from feedwright.page import Page
from feedwright.page.snapshot import START, SnapshotOptions, snapshot
from feedwright.pipeline.definition import FeedDefinition
from feedwright.store import sources
from feedwright.watch.reading import learned_of
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.choices import (
    pairs_of,
    parse_choices,
    read_page,
    request_for,
    to_preview,
    with_spec,
    without_list,
)
from feedwright.web.pages.offers import looks_like_menu, other_lists
from feedwright.web.pages.rendering import may_load, path, render, saying
from feedwright.web.problems import Problem
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.refresh import ServedAddress

router = APIRouter()

# The sandbox holds even where the snapshot is opened outside its frame.
_SNAPSHOT_HEADERS = {
    "Content-Security-Policy": (
        "sandbox allow-top-navigation-by-user-activation; default-src 'none'; img-src http: https:; "
        "style-src http: https: 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
}


class _Doubt(NamedTuple):
    titles: list[str]
    taught: list[tuple[str, str]]
    """The choices with this list after all."""


@router.get("/pick")
async def pick(
    request: Request,
    context: ServerContext,
    field: FieldName | None = None,
    plain: bool = False,
    saved: bool = False,
) -> Response:
    """`saved` starts from the list that was chosen for the address's source, with its corrections."""
    query = parse_choices(request.query_params.multi_items())
    served = ServedAddress(
        request_for(query, context).address, query.full_text, query.example, query.chosen_list
    )
    source = await context.store.read(sources.find_by_address, served.url, "" if saved else served.variant)
    await _catch_up_with(source, query, context)
    if source and (spec := source.options.chosen_list):
        # After a redesign, only what the polls have learned still fits the page.
        learned = learned_of(source, FeedDefinition.of_source(source, context.settings))
        memory = Memory.from_json(learned.memory) if learned else None
        query = await with_spec(query, context, memory.spec if memory else parse_spec(spec))
    return await _picker(request, context, query, field, plain)


async def _catch_up_with(source: Source | None, query: FeedQuery, context: Context) -> None:
    """Polls pass the cache by, so its copy of the page may be older than the stories that the user saw."""
    wanted, ttl = request_for(query, context), context.settings.content_ttl
    if source and (read_at := source.state.last_success_at) and not context.settings.render:
        pages, age = context.pipeline.pages, (datetime.now(UTC) - read_at).total_seconds()
        await pages.keep(
            wanted.address, await pages.load(wanted.address, wanted.fetch_options(), ttl=min(ttl, age))
        )


async def _picker(
    request: Request,
    context: Context,
    query: FeedQuery,
    field: FieldName | None,
    plain: bool,
    *,
    problem: Problem | None = None,
    doubt: _Doubt | None = None,
) -> Response:
    built = await read_page(query, context)
    if not built.feed["items"] and query != without_list(query):
        # The list has left the page, and the others are still to be shown.
        query = without_list(query)
        built = await read_page(query, context)
    can_correct = built.spec is not None and any(not each.items.data for each in built.spec.lists)
    field = field if can_correct else None
    offers: list[Offer] = []
    if field and (spec := built.spec):
        fetched = await _fetched(query, context)
        offers = await asyncio.to_thread(lambda: _correction(spec, field, fetched, context).offers())
    clusters = built.report.clusters if built.report else []
    return render(
        request,
        "pick.html",
        feed=built.feed,
        chosen=pairs_of(query),
        untaught=pairs_of(without_list(query)),
        lists=other_lists(clusters, built.feed),
        fields=FIELD_WORDS if can_correct else {},
        field=field,
        offers=offers,
        plain=plain,
        start=START,
        problem=problem,
        doubt=doubt,
    )


@router.get("/pick-link")
async def pick_link(
    request: Request, context: ServerContext, link: str, menu: bool = False, plain: bool = False
) -> Response:
    """A click on a link. The earlier choice stands unless this one gives a list of stories."""
    query = parse_choices(request.query_params.multi_items())
    built = await read_page(replace(without_list(query), example=link), context)
    items = built.feed["items"]
    if not items:
        cause = (
            "That link is in a menu, not in a list of stories."
            if menu
            else "That link is in no list of stories."
        )
        error = NoListingError(cause, "Your feed is unchanged. Click a headline instead.")
        return await _picker(request, context, query, None, plain, problem=Problem.of(error))
    taught = await with_spec(query, context, built.spec)
    titles, dates = [item["title"] for item in items], sum(bool(item["pubdate"]) for item in items)
    if looks_like_menu(titles, is_dated=2 * dates > len(items), in_menu=menu):
        doubt = _Doubt(titles, pairs_of(taught))
        return await _picker(request, context, query, None, plain, doubt=doubt)
    return to_preview(request, taught)


@router.get("/pick-part")
async def pick_part(
    request: Request, context: ServerContext, field: FieldName, part: str, plain: bool = False
) -> Response:
    """A click on a part of a card. The correction goes into the spec of the chosen list."""
    query = parse_choices(request.query_params.multi_items())
    spec, fetched = (await read_page(query, context)).spec, await _fetched(query, context)
    try:
        if spec is None:
            raise NoListingError("The page has changed since it was shown.", "Choose the list again.")
        corrected = await asyncio.to_thread(
            lambda: _correction(spec, field, fetched, context).spec_with(part)
        )
    except NoListingError as error:
        return await _picker(request, context, query, field, plain, problem=Problem.of(error))
    preview = to_preview(request, await with_spec(query, context, corrected))
    return saying(preview, f"Each {FIELD_WORDS[field]} now comes from the part that you chose.")


@router.get("/snapshot")
async def show_snapshot(
    request: Request, context: ServerContext, field: FieldName | None = None, plain: bool = False
) -> Response:
    query = parse_choices(request.query_params.multi_items())
    built, fetched = await read_page(query, context), await _fetched(query, context)
    chosen = pairs_of(query)
    options = SnapshotOptions(
        link_for=lambda link, menu: path(request, "/pick-link", chosen, link=link, menu=menu, plain=plain),
        may_load=cache(partial(may_load, context.settings)),
        chosen={clean_link(item["link"]) for item in built.feed["items"]},
        styled=not plain,
    )

    def draw() -> str:
        if not (field and built.spec):
            return snapshot(Page(fetched.body, fetched.url, fetched.content_type), options)
        correction = _correction(built.spec, field, fetched, context)
        parts = {
            element: path(request, "/pick-part", chosen, field=field, part=part, plain=plain)
            for element, part in correction.parts.items()
        }
        return snapshot(correction.page, replace(options, parts=parts))

    return HTMLResponse(await asyncio.to_thread(draw), headers=_SNAPSHOT_HEADERS)


async def _fetched(query: FeedQuery, context: Context) -> Fetched:
    wanted, ttl = request_for(query, context), context.settings.content_ttl
    return (await context.pipeline.pages.load(wanted.address, wanted.fetch_options(), ttl=ttl)).response


def _correction(spec: Spec, field: FieldName, fetched: Fetched, context: Context) -> Correction:
    options = context.settings.read_options(fetched.fetched_at, fetched.headers.get("content-language"))
    return Correction(spec, field, Page(fetched.body, fetched.url, fetched.content_type), options)
