"""One source: its health, its latest stories, and what can be done with it."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request
from starlette.responses import RedirectResponse, Response

from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.source import Source, SourceEntry
from feedwright.pipeline.history import newest_wanted
from feedwright.query.filters import ItemFilter
from feedwright.store import outbox, sources
from feedwright.watch.head import public_head
from feedwright.watch.sources import entries_of, find_saved, set_paused
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.activity import standing_of, title_of, with_activity
from feedwright.web.pages.rendering import path, redirect, render, saying, unconfirmed
from feedwright.web.pages.source_form import EditConflictError, SourceForm
from feedwright.web.pages.source_view import SourceView
from feedwright.web.problems import Problem
from feedwright.web.vetting import edit_vetted

router = APIRouter(prefix="/sources/{slug}")

PollOutcome = Literal["changed", "unchanged", "waiting", "failed"]

_LATEST_STORIES = 10
_POLLED: dict[PollOutcome, str] = {
    "changed": "is polled. Its stories have changed.",
    "unchanged": "is polled. Nothing is new.",
    "waiting": "is waiting: its site has asked for a pause.",
    "failed": "could not be read. The reason is shown with the source.",
}


async def _saved(slug: str, context: ServerContext) -> Source:
    return await context.store.read(find_saved, one_line(slug))


Saved = Annotated[Source, Depends(_saved)]
ListView = Annotated[str, Form()]
"""Set by a button in the list of sources, to which the answer then leads back."""


@router.get("")
async def show(request: Request, context: ServerContext, source: Saved) -> Response:
    return await _page(request, context, source)


async def _page(
    request: Request,
    context: Context,
    source: Source,
    form: SourceForm | None = None,
    problem: Problem | None = None,
) -> Response:
    (shown,) = await context.store.read(with_activity, [source], context.settings)
    (entry,) = await context.store.read(entries_of, [source])
    await context.outlets.refresh()
    channels = context.outlets.describe() if source.options.channels else []
    return render(
        request,
        "source.html",
        problem.status if problem else 200,
        shown=shown,
        warnings=public_head(source)["provenance"]["warnings"],
        latest=await context.store.read(
            newest_wanted, [source.id], ItemFilter(limit=_LATEST_STORIES), context.settings
        ),
        feed_address=context.links(request).source(source.slug),
        form=form or SourceForm.of(entry, context.settings),
        unready=[one for one in channels if one.name in source.options.channels and one.state != "ready"],
        failing=await context.store.read(outbox.failing_deliveries, source.id),
        channel_names=context.outlets.names,
        default_channels=[channel.name for channel in context.outlets.defaults],
        problem=problem,
    )


@router.post("")
async def edit(
    request: Request, context: ServerContext, source: Saved, form: Annotated[SourceForm, Form()]
) -> Response:
    change = partial(form.applied_to, settings=context.settings)
    try:
        source = await context.store.write(edit_vetted, source.slug, change, context.settings)
    except (InputError, BlockedAddressError) as error:
        if isinstance(error, EditConflictError):
            (entry,) = await context.store.read(entries_of, [source])
            form, _ = form.rebased(entry, context.settings)
        return await _page(request, context, source, form, Problem.of(error))
    return _back(request, source, "is saved.")


@router.post("/pause")
async def pause(request: Request, context: ServerContext, source: Saved, view: ListView = "") -> Response:
    await context.store.write(set_paused, source.id, True, datetime.now(UTC))
    return _back(request, source, "is paused. Its feed and its stories stay.", view)


@router.post("/resume")
async def resume(request: Request, context: ServerContext, source: Saved, view: ListView = "") -> Response:
    if source.paused:
        await context.store.write(set_paused, source.id, False, datetime.now(UTC))
    return _back(request, source, "is resumed.", view)


@router.post("/poll")
async def poll(request: Request, context: ServerContext, source: Saved, view: ListView = "") -> Response:
    source, outcome = await poll_now(context, source)
    return _back(request, source, _POLLED[outcome], view, is_well=outcome in ("changed", "unchanged"))


@router.post("/accept")
async def accept(request: Request, context: ServerContext, source: Saved, view: ListView = "") -> Response:
    """Take the page that has replaced the source's own for the right one."""
    if source.status == "replaced":
        await context.store.write(set_paused, source.id, False, datetime.now(UTC))
    return await poll(request, context, source, view)


@router.post("/ignore-robots")
async def ignore_robots(
    request: Request, context: ServerContext, source: Saved, view: ListView = ""
) -> Response:
    def change(entry: SourceEntry) -> SourceEntry:
        return replace(entry, options=replace(entry.options, ignore_robots=True))

    if ask := await unconfirmed(
        request,
        f"Ignore robots.txt for “{title_of(source)}”?",
        "The site asks robots to stay away from this page. Go on only if it is yours, or you have its permission.",
        button="Ignore robots.txt",
        back=_origin(request, source, view),
    ):
        return ask
    source = await context.store.write(edit_vetted, source.slug, change, context.settings)
    return await poll(request, context, source, view)


@router.post("/remove")
async def remove(request: Request, context: ServerContext, source: Saved) -> Response:
    if ask := await unconfirmed(
        request,
        f"Remove “{title_of(source)}”?",
        "Its feed address stops working and its history is deleted. To keep both, pause it.",
        button="Remove for good",
        back=_origin(request, source),
    ):
        return ask
    await context.store.write(sources.delete_source, source.id)
    return saying(redirect(request, "/sources"), f"“{title_of(source)}” is removed.")


async def poll_now(context: Context, source: Source) -> tuple[Source, PollOutcome]:
    polled = await context.refresher.poll_now(context.poller, source.id)
    if polled is None:
        return source, "failed"
    before, after = source.state, polled.source.state
    if after.last_poll_at == before.last_poll_at or standing_of(polled.source) == "waiting":
        return polled.source, "waiting"
    if after.trouble not in (None, "silent"):
        return polled.source, "failed"
    return polled.source, "changed" if after.revision > before.revision else "unchanged"


def _origin(request: Request, source: Source, view: str = "") -> str:
    if view:
        return path(request, "/sources", **SourceView.unpacked(view).parameters())
    return path(request, f"/sources/{source.slug}")


def _back(request: Request, source: Source, news: str, view: str = "", *, is_well: bool = True) -> Response:
    response = RedirectResponse(_origin(request, source, view), 303)
    return saying(response, f"“{title_of(source):.120}” {news}", "good" if is_well else "warn")
