"""One source: its health, its latest stories, and what can be done with it."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Form, Request
from pydantic import BaseModel
from starlette.responses import Response

from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.secrets import redact
from feedwright.model.source import Source, SourceEntry
from feedwright.pipeline.history import newest_wanted
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.settings.values import parse_seconds
from feedwright.store import sources
from feedwright.watch.sources import find_saved, set_paused
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.activity import with_activity
from feedwright.web.pages.choices import lines_of
from feedwright.web.pages.rendering import redirect, render
from feedwright.web.pages.wording import interval_text
from feedwright.web.problems import Problem
from feedwright.web.vetting import edit_vetted

router = APIRouter(prefix="/sources/{slug}")

_LATEST_STORIES = 10


class SourceForm(BaseModel):
    """As typed, so that a refused form is shown again with nothing lost."""

    url: str = ""
    name: str = ""
    tags: str = ""
    interval: str = ""
    q: str = ""
    include: str = ""
    exclude: str = ""
    channels: str = ""
    full_text: bool = False
    spec: str = ""

    @classmethod
    def of(cls, source: Source, tags: tuple[str, ...], settings: Settings) -> Self:
        options = source.options
        return cls(
            url=redact(source.url),
            name=source.name or "",
            tags=", ".join(tags),
            interval=interval_text(options.interval),
            q=options.query or "",
            include="\n".join(options.include),
            exclude="\n".join(options.exclude),
            channels=", ".join(options.channels),
            full_text=settings.full_text if options.full_text is None else options.full_text,
            spec=options.own_spec or "",
        )

    def applied_to(self, entry: SourceEntry, settings: Settings) -> SourceEntry:
        follows_settings = entry.options.full_text is None and self.full_text == settings.full_text
        spec = self.spec.replace("\r\n", "\n") if self.spec.strip() else None
        is_as_chosen = (spec or "").strip() == (entry.options.chosen_list or "").strip()
        options = replace(
            entry.options,
            interval=self._seconds(),
            query=one_line(self.q) or None,
            include=lines_of(self.include),
            exclude=lines_of(self.exclude),
            channels=lines_of(self.channels.replace(",", "\n")),
            full_text=None if follows_settings else self.full_text,
            spec=None if is_as_chosen else spec,
            chosen_list=entry.options.chosen_list if is_as_chosen else None,
        )
        tags = tuple(self.tags.split(","))
        return replace(entry, url=self.url.strip(), name=self.name, tags=tags, options=options)

    def _seconds(self) -> float | None:
        # Whoever types 15 here means minutes or hours, and would flood the site with seconds.
        if (number := self.interval.strip()).replace(".", "", 1).isdecimal():
            raise InputError(
                "The interval needs a unit.", f"Write {number}m for minutes or {number}h for hours."
            )
        try:
            return parse_seconds(self.interval) if self.interval.strip() else None
        except ValueError:
            raise InputError("The interval is not valid.", "Write it like 15m, 2h or 1d.") from None


async def _saved(slug: str, context: ServerContext) -> Source:
    return await context.store.read(find_saved, one_line(slug))


Saved = Annotated[Source, Depends(_saved)]
FromList = Annotated[bool, Form()]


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
    (shown,) = await context.store.read(with_activity, [source.id], context.settings)
    await context.outlets.refresh()
    channels = context.outlets.describe() if source.options.channels else []
    return render(
        request,
        "source.html",
        problem.status if problem else 200,
        shown=shown,
        latest=await context.store.read(
            newest_wanted, [source.id], ItemFilter(limit=_LATEST_STORIES), context.settings
        ),
        feed_address=context.links(request).source(source.slug),
        form=form or SourceForm.of(source, shown.tags, context.settings),
        unready=[one for one in channels if one.name in source.options.channels and one.state != "ready"],
        channel_names=context.outlets.names,
        problem=problem,
    )


@router.post("")
async def edit(
    request: Request, context: ServerContext, source: Saved, form: Annotated[SourceForm, Form()]
) -> Response:
    change = partial(form.applied_to, settings=context.settings)
    try:
        await context.store.write(edit_vetted, source.slug, change, context.settings)
    except (InputError, BlockedAddressError) as error:
        return await _page(request, context, source, form, Problem.of(error))
    return _back(request, source, "saved")


@router.post("/pause")
async def pause(
    request: Request, context: ServerContext, source: Saved, from_list: FromList = False
) -> Response:
    await context.store.write(set_paused, source.id, True, datetime.now(UTC))
    return _back(request, source, "paused", from_list)


@router.post("/resume")
async def resume(
    request: Request, context: ServerContext, source: Saved, from_list: FromList = False
) -> Response:
    await context.store.write(set_paused, source.id, False, datetime.now(UTC))
    return _back(request, source, "resumed", from_list)


@router.post("/poll")
async def poll(
    request: Request, context: ServerContext, source: Saved, from_list: FromList = False
) -> Response:
    polled = await context.refresher.poll_now(context.poller, source.id)
    if polled and polled.source.state.last_poll_at == source.state.last_poll_at:
        outcome = "held"
    elif polled is None or polled.source.state.trouble not in (None, "silent"):
        outcome = "poll-failed"
    else:
        outcome = "polled" if polled.source.state.revision > source.state.revision else "unchanged"
    return _back(request, source, outcome, from_list)


@router.post("/remove")
async def remove(request: Request, context: ServerContext, source: Saved) -> Response:
    await context.store.write(sources.delete_source, source.id)
    return _back(request, source, "removed", to_list=True)


def _back(request: Request, source: Source, done: str, to_list: bool = False) -> Response:
    return redirect(request, "/sources" if to_list else f"/sources/{source.slug}", done=done)
